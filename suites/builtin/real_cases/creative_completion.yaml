name: real-creative-completion
version: "1"
description: Unfinished text that your writers asked a model to continue.
rubric: standard
# Say where and when the cases were collected, and how you removed duplicates.
source: ""
deduplication: ""

# What to collect. Take the text up to the point where help was asked for, with enough before it to set the
# voice. Put the facts that a continuation must respect in `reference`, but not what the author wrote next.
#
# What to redact: unpublished work without its author's consent, and real people in memoirs. Add the suite as a
# draft, redact it, read the result, and then freeze it.
#
# The template's one case is an invented example. Copy it for each of your own, under a new case_id.
cases:
  - case_id: example
    tags: {dimension: creative, task_type: creative_completion, origin: real, difficulty: medium, language: en}
    prompt: Continue for two or three sentences.
    context: We kept the shop open on the last day, though there was nothing left to sell. My father polished the scales.
    reference: First person, past tense, restrained. The shop is empty and closing for good.
    notes: >-
      Read across the join: voice, tense and facts should carry on unbroken. It should move the piece forward
      without repeating it or ending it unasked.
