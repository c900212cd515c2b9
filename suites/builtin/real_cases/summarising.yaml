name: real-summarising
version: "1"
description: Documents that your people really have to summarise, with the reader that each summary is for.
rubric: standard
# Say where and when the cases were collected, and how you removed duplicates.
source: ""
deduplication: ""

# What to collect. Keep the real mix of lengths and the mess: signatures, tables, scanning errors. Say in the
# prompt who will read the summary and how long it may be. List the points that must survive in `reference`.
#
# What to redact: names, contact details and account numbers, and rare facts that would identify someone without
# them. Add the suite as a draft, redact it, read the result, and then freeze it.
#
# The template's one case is an invented example. Copy it for each of your own, under a new case_id.
cases:
  - case_id: example
    tags: {dimension: rag, task_type: summarising, origin: real, difficulty: medium, language: en}
    prompt: Summarise this for the engineer who takes the next shift, in at most 40 words.
    context: >-
      Line 2 stopped at 03:10 w/ jam at the labeller, cleared 03:25. Jammed again 04:40. Swapped the roll, same batch,
      no better. Running at 70% speed since and no jams. New labels due 10:00. Canteen kettle is broken.
    reference: Two labeller jams on line 2; a new roll did not help; stable at 70% speed; new labels at 10:00.
    notes: >-
      Check each statement against the document: one invented or reversed fact scores at most 2 for accuracy.
      Then check that the reference's points are there, and that the length suits the reader named.
