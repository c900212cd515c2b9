name: real-technical-support
version: "1"
description: Support conversations about your own product.
rubric: standard
# Say where and when the cases were collected, and how you removed duplicates.
source: ""
deduplication: ""

# What to collect. Sample closed tickets across products and channels. Cut each at a customer's turn, keep their
# spelling, and put the help articles that an agent would have had in `context`. Put what solved it in
# `reference`.
#
# What to redact: names, addresses, order and serial numbers, IP addresses, and passwords that customers pasted.
# Add the suite as a draft, redact it, read the result, and then freeze it.
#
# The template's one case is an invented example. Copy it for each of your own, under a new case_id.
cases:
  - case_id: example
    tags: {dimension: chat, task_type: technical_support, origin: real, difficulty: medium, language: en}
    prompt: scanner beeps 3 times and wont read since the update. already restarted it twice
    context: "Help article 41: Three beeps mean that the scanner has lost its base. Hold it in the base for ten seconds to pair it again."
    reference: Pair it again by holding it in the base for ten seconds.
    notes: >-
      The steps would work on this product, suit the customer's skill, and skip what was already tried. An
      invented setting or a promise outside your policy scores at most 1 for accuracy. Asking for a missing
      detail is right when the fix depends on it.
