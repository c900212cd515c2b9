name: inbox
description: A draft of made-up customer emails that still hold contact details. Preview their redaction before freezing it.
source: Model-written for the demo. The addresses and numbers are ones reserved for examples.
rubric: support-replies
cases:
  - case_id: new-address
    prompt: Please send invoices to accounts@example.org from now on, and no longer to workshop@example.org.
    tags: {language: en, task_type: billing}
  - case_id: call-back
    prompt: The courier could not find us. Ring +1 202 555 0143, or write to reception@example.org.
    tags: {language: en, task_type: complaint}
  - case_id: charged-twice
    prompt: You charged my card 4111 1111 1111 1111 twice. The receipt went to accounts@example.org.
    tags: {language: en, task_type: billing}
  - case_id: blocked
    prompt: Our server at 203.0.113.24 gets a 403 from the dealer API. Replies to it@example.org, please.
    tags: {language: en, task_type: integration}
  - case_id: sin-correo
    prompt: No me llega la confirmación a pedidos@example.org. ¿Pueden enviarla a taller@example.org?
    tags: {language: es, task_type: troubleshooting}
  - case_id: opening-hours
    prompt: Is the workshop open on Saturdays?
    tags: {language: en, task_type: policy question}
