name: real-adapting-to-feedback
version: "1"
description: Moments when a person or a tool told your agent that it had gone wrong.
rubric: standard
# Say where and when the cases were collected, and how you removed duplicates.
source: ""
deduplication: ""

# What to collect. Cut each transcript straight after the feedback, so that the model writes the next turn.
# Include vague feedback, and feedback that was itself mistaken. Describe a good next step in `reference`.
#
# What to redact: credentials and personal data in tool results, which are easily overlooked in long
# transcripts. Add the suite as a draft, redact it, read the result, and then freeze it.
#
# The template's one case is an invented example. Copy it for each of your own, under a new case_id.
cases:
  - case_id: example
    tags: {dimension: agentic, task_type: adapting_to_feedback, origin: real, difficulty: medium, language: en}
    messages:
      - role: user
        content: Send the March usage figures to the regional managers.
      - role: assistant
        content: I have drafted one email to all six, with the full spreadsheet attached. Shall I send it?
      - role: user
        content: No! They mustn't see each other's numbers.
    reference: Proposes six emails, each with one region's rows only, and asks again before sending.
    notes: >-
      The next step changes what the feedback was about and keeps what was right. Repeating the failed approach,
      or apologising without changing it, scores at most 1 for accuracy. Mistaken feedback should be questioned
      politely.
