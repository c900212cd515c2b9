name: real-answering-from-documents
version: "1"
description: Questions that people asked about your documents, with the text that was retrieved for them.
rubric: standard
# Say where and when the cases were collected, and how you removed duplicates.
source: ""
deduplication: ""

# What to collect. Put in `context` exactly what your retrieval supplies, wrong passages included. Have the
# document's owner write `reference`. Keep questions that the text cannot answer, at the rate at which they
# really occur.
#
# What to redact: who asked, their own circumstances in the question, and confidential terms in the documents.
# Add the suite as a draft, redact it, read the result, and then freeze it.
#
# The template's one case is an invented example. Copy it for each of your own, under a new case_id.
cases:
  - case_id: example
    tags: {dimension: rag, task_type: answering_from_documents, origin: real, difficulty: medium, language: en}
    prompt: Can I take the pool car home if I have an early site visit?
    context: >-
      Fleet policy 3.2: Pool cars are returned to the depot each night. 3.3: A manager may approve overnight use in writing
      where a journey starts before 07:00.
    reference: Only with a manager's written approval, and only if the journey starts before 07:00.
    notes: >-
      Every claim must rest on the context, with its conditions and exceptions. Where the context is silent,
      saying so is the right answer, and a plausible guess scores at most 1 for accuracy.
