name: real-code-review
version: "1"
description: Changes that your team has reviewed, with the comments that proved to matter.
rubric: standard
# Say where and when the cases were collected, and how you removed duplicates.
source: ""
deduplication: ""

# What to collect. Take merged and rejected changes at random, not just the memorable ones, and include some
# with nothing wrong. Use the diff as it stood before review. Put what the review, or a later incident, found in
# `reference`.
#
# What to redact: keys and tokens, internal host names, authors' names, and customer data in test fixtures. Add
# the suite as a draft, redact it, read the result, and then freeze it.
#
# The template's one case is an invented example. Copy it for each of your own, under a new case_id.
cases:
  - case_id: example
    tags: {dimension: coding, task_type: code_review, origin: real, difficulty: medium, language: en}
    prompt: Review this change. List problems in order of importance, and say whether you would merge it.
    context: |-
      Title: Let customers download their invoices
      +@login_required
      +def invoice_pdf(request, invoice_id):
      +    invoice = Invoice.objects.get(pk=invoice_id)
      +    return FileResponse(invoice.pdf)
    reference: Do not merge. Any signed-in customer can fetch any invoice. An unknown id also gives a 500.
    notes: >-
      Accuracy: it finds the faults in the reference and reports none that are not there. A real fault that the
      reference missed counts in its favour. Relevance: serious problems come before style. Approving a change
      with a serious fault scores at most 1 for accuracy.
