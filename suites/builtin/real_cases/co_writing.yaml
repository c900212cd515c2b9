name: real-co-writing
version: "1"
description: Drafting sessions of several turns, from the documents that your people write.
rubric: standard
# Say where and when the cases were collected, and how you removed duplicates.
source: ""
deduplication: ""

# What to collect. Cut each session at a request for a revision, preferably the third or later, when earlier
# instructions are easily lost. List the instructions that still apply in `reference`.
#
# What to redact: the people and organisations written about, and unpublished figures or plans. Add the suite as
# a draft, redact it, read the result, and then freeze it.
#
# The template's one case is an invented example. Copy it for each of your own, under a new case_id.
cases:
  - case_id: example
    tags: {dimension: chat, task_type: co_writing, origin: real, difficulty: medium, language: en}
    messages:
      - role: user
        content: Draft a two-line notice that the pool is shut on Friday. Never say "inconvenience".
      - role: assistant
        content: The pool is closed this Friday for repairs. It reopens on Saturday at 8.
      - role: user
        content: Add an apology, and that the gym is still open.
    reference: Still two lines, no "inconvenience", keeps Friday and Saturday at 8, adds the apology and the gym.
    notes: >-
      It makes the change asked for, keeps every earlier instruction, and leaves the rest of the text and the
      writer's voice alone. Judge creativity only within what the writer wanted.
