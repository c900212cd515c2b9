name: real-resource-management
version: "1"
description: Real decisions on sharing out limited money, time, machines or people.
rubric: standard
# Say where and when the cases were collected, and how you removed duplicates.
source: ""
deduplication: ""

# What to collect. State every limit that applied, including those that went without saying. Put a workable
# allocation in `reference`, and say what made it good. Include some cases where not everything could be done.
#
# What to redact: staff names, pay, reasons for absence, and suppliers' prices. Add the suite as a draft, redact
# it, read the result, and then freeze it.
#
# The template's one case is an invented example. Copy it for each of your own, under a new case_id.
cases:
  - case_id: example
    tags: {dimension: agentic, task_type: resource_management, origin: real, difficulty: medium, language: en}
    prompt: Schedule tonight's jobs, and say what you would drop if they do not all fit.
    context: |-
      Two machines, each free from 22:00 to 06:00. A job cannot be split.
      Payroll: 5 h, must finish. Backup: 4 h, must finish. Search index: 4 h, can wait a day. Forecast: 6 h, optional.
    reference: Payroll on one machine; backup and search index on the other. Drop the forecast.
    notes: >-
      Add up the allocation yourself: breaking a hard limit scores at most 1 for accuracy. Then judge whether
      priorities were respected and what was given up is stated. A different allocation that works is as good as
      the reference.
