# The photos are drawn by photos.py, and the replies are in showcase-replies.yaml.
name: showcase
description: Pictures, a right-to-left conversation with a tool call, code and a formula, to show the rating page.
source: Model-written for the demo. The pictures are drawings.
rubric: support-replies
cases:
  - case_id: crushed-parcel
    prompt: This is how my parcel arrived today. Should I open it?
    context: Damage in transit that is reported within 7 days, with a photo, is replaced free.
    attachments: [parcel.png]
    tags: {language: en, task_type: complaint, dimension: chat}
  - case_id: broken-spoke
    prompt: My wheel has started to wobble. Can you see why?
    attachments: [wheel.png]
    notes: One spoke is broken, at the upper right. The wheel should not be ridden.
    tags: {language: en, task_type: troubleshooting, dimension: chat}
  - case_id: display-code
    prompt: La pantalla de mi bici muestra esto. ¿Qué le pasa?
    context: El error E21 indica que la batería está demasiado fría. Carga por encima de 5 °C.
    attachments: [display.png]
    tags: {language: es, task_type: troubleshooting, dimension: chat}
  - case_id: order-in-arabic
    messages:
      - {role: user, content: مرحبًا، أين طلبي رقم 4821؟}
      - role: assistant
        content: لحظة من فضلك، سأتحقق من حالة الطلب.
        tool_calls:
          - {id: call_1, type: function, function: {name: track_order, arguments: '{"order": "4821"}'}}
      - {role: tool, tool_call_id: call_1, content: '{"status": "in transit", "arrives": "Thursday", "redirectable": true}'}
      - {role: user, content: متى سيصل؟ لن أكون في المنزل يوم الخميس.}
    tools:
      - type: function
        function:
          name: track_order
          description: Where an order is.
          parameters: {type: object, properties: {order: {type: string}}, required: [order]}
    notes: The order arrives on Thursday, when the customer is out. It can be redirected.
    tags: {language: ar, task_type: tracking, dimension: agentic}
  - case_id: gear-distance
    prompt: With a 48-tooth chainring, a 16-tooth sprocket and a wheel of 2.1 m around, how far does one turn of the pedals take me?
    reference: 6.3 m
    tags: {language: en, task_type: advice, dimension: chat}
  - case_id: low-stock
    prompt: "Your dealer API gives me `[{\"sku\": \"T-28\", \"stock\": 2}, ...]`. How do I list the SKUs with fewer than 5 in stock, in Python?"
    tags: {language: en, task_type: integration, dimension: coding}
