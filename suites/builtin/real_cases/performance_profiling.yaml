name: real-performance-profiling
version: "1"
description: Slow code with its profile or query plan, from problems that you have since solved.
rubric: standard
# Say where and when the cases were collected, and how you removed duplicates.
source: ""
deduplication: ""

# What to collect. Give the measurements that the engineer had at the start, and nothing found later. Put the
# true cause and the measured gain in `reference`. Include cases where the obvious suspect was innocent.
#
# What to redact: literal values in queries and traces, user ids, host names and file paths. Add the suite as a
# draft, redact it, read the result, and then freeze it.
#
# The template's one case is an invented example. Copy it for each of your own, under a new case_id.
cases:
  - case_id: example
    tags: {dimension: coding, task_type: performance_profiling, origin: real, difficulty: medium, language: en}
    prompt: The order list takes four seconds. Where does the time go, and what would you change first?
    context: |-
      calls  total_s  function
          1     4.10  order_list
        501     3.72  cursor.execute
          1     0.21  render_template
        500     0.09  format_currency
    reference: One query per order, for its customer. A join cut the page to 0.4 s.
    notes: >-
      Accuracy: the diagnosis follows from the figures given, and the first change proposed addresses the
      largest cost. Credit a plan to measure again. General advice that ignores the profile scores at most 2 for
      relevance.
