name: standard
scale: {min: 0, max: 5}
criteria:
  - name: accuracy
    description: Are the facts, reasoning and results right?
    levels:
      0: Wrong altogether
      1: Mostly wrong, with a correct detail or two
      2: Partly right, but an error spoils the core
      3: The core is right, with some errors
      4: Right, apart from a small slip or an unsupported claim
      5: Right and justified throughout
  - name: coherence
    description: Does it hold together from start to finish?
    levels:
      0: Makes no sense
      1: Fragments that rarely connect
      2: Hard to follow, or contradicts itself
      3: Has gaps, but can be followed
      4: Clear, with an awkward step or two
      5: Flows, and never contradicts itself
  - name: relevance
    description: Does it answer what was asked?
    levels:
      0: Unrelated to the request
      1: Touches the topic, but not the request
      2: Answers a small part, or a different question
      3: Wanders, but stays on topic
      4: Answers the request, with a little missing or extra
      5: Answers exactly what was asked
  - name: creativity
    description: Is it original and engaging?
    applies_to: [chat, creative]
    levels:
      0: No creativity at all
      1: Stock phrases from start to finish
      2: Flat, with one idea of its own
      3: Adequate, but predictable
      4: Fresh in places, and holds attention
      5: Original and engaging
