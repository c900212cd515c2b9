name: real-passage-retrieval
version: "1"
description: Searches that your users made, with the passages that your system returned.
rubric: standard
# Say where and when the cases were collected, and how you removed duplicates.
source: ""
deduplication: ""

# What to collect. Take queries from the search log as typed. Label the top results P1, P2 and so on, in
# shuffled order. Have someone who knows the material put the right label in `reference`, or `none`. Keep the
# queries that have no answer.
#
# What to redact: personal details typed into queries, and passages that not every rater may read. Add the suite
# as a draft, redact it, read the result, and then freeze it.
#
# The template's one case is an invented example. Copy it for each of your own, under a new case_id.
cases:
  - case_id: example
    tags: {dimension: rag, task_type: passage_retrieval, origin: real, difficulty: medium, language: en}
    prompt: 'Query: "cant log in new phone". Which passage answers it? End with "Answer:" and its label, or none.'
    context: |-
      [P1] Order a replacement work phone from the equipment desk.
      [P2] To move your authenticator to another device, ask the help desk for a one-time code.
      [P3] Passwords expire every year.
    reference: P2
    notes: >-
      The chosen passage must answer what the user needed, not only share their words. Where the reference is
      none, choosing any passage is wrong. If another passage is just as good, say so in a comment so that the
      case can be corrected.
