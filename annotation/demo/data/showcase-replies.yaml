# By case: the best model's reply, the middling one's and the worst one's.
crushed-parcel:
  - "I'm sorry: the top right corner is crushed and the side is torn. Do open it. If anything inside is damaged, send us a photo within **7 days** and we will replace it for free."
  - The box looks damaged. Open it and tell us if anything is broken.
  - The parcel looks fine to me. Opening it ends your right to a replacement.
broken-spoke:
  - "One spoke has snapped, at the upper right, so the rim is pulled to one side.\n\n1. **Don't ride it**, since the spokes beside it now carry more load.\n2. Have a workshop replace the spoke and true the wheel."
  - It looks like a broken spoke. A workshop can fix that.
  - Your tyre is flat. Pump it up and ride on.
display-code:
  - "La pantalla marca `E21` y −2 °C: la batería está demasiado fría. Déjala dentro de casa hasta que supere los **5 °C** y vuelve a cargarla."
  - Es el error E21. La batería está fría y solo carga por encima de 5 °C.
  - The display shows that your battery is full.
order-in-arabic:
  - طلبك رقم 4821 في الطريق، وسيصل **يوم الخميس**. وبما أنك لن تكون في المنزل، يمكننا تحويله إلى عنوان آخر. ما العنوان الذي يناسبك؟
  - سيصل طلبك يوم الخميس.
  - تم تسليم طلبك يوم الاثنين.
gear-distance:
  - "Each turn of the pedals turns the wheel $48/16 = 3$ times, so you travel\n\n$$d = \\frac{48}{16} \\times 2.1\\,\\text{m} = 6.3\\,\\text{m}$$"
  - About 6.3 m.
  - "$$d = \\frac{16}{48} \\times 2.1 = 0.7\\,\\text{m}$$"
low-stock:
  - "Filter the parsed list:\n\n```python\nlow = [item[\"sku\"] for item in reply.json() if item[\"stock\"] < 5]\n```\n\nFor your example, `low` starts with `\"T-28\"`."
  - "```python\nlow = []\nfor item in items:\n    if item[\"stock\"] <= 5:\n        low.append(item[\"sku\"])\n```"
  - "```python\nlow = items.filter(stock < 5)\n```"
