- case_id: planning-one-oven
  tags: {dimension: agentic, task_type: planning, difficulty: medium, language: en}
  prompt: >-
    Dinner is at 19:00 and I have one oven, which holds one dish. The chicken takes 80 minutes and must rest for 20 to 30. The potatoes
    take 25 minutes and must be served straight from the oven. The tart takes 35 minutes and needs two hours to cool before we eat it at 19:45. Give me a timetable.
  notes: >-
    Potatoes 18:35 to 19:00; chicken out between 18:30 and 18:35, so in at 17:10 to 17:15; tart out before the chicken goes in.
    Any overlap in the oven is an accuracy error.

- case_id: planning-critical-path
  tags: {dimension: agentic, task_type: planning, difficulty: medium, language: en}
  prompt: |-
    A shop refit has these jobs. Any number can run at once.
    Strip out: 2 days. Wiring: 4 days, after strip out. Plumbing: 3 days, after strip out. Plaster: 3 days, after wiring and plumbing.
    Build the counter off site: 8 days, can start at once. Paint: 2 days, after plaster. Fit the counter: 1 day, after paint and once it is built.
    Lay out the schedule and say which jobs can slip. End with a line "Answer: N", the fewest days in all.
  reference: "12"
  expect: {number: {}}
  notes: Strip out, wiring, plaster, paint and fitting are critical. Plumbing can slip by one day and the counter by three.

- case_id: planning-column-rename
  tags: {dimension: agentic, task_type: planning, difficulty: hard, language: en}
  prompt: >-
    Plan the renaming of a column in a 200-million-row PostgreSQL table that three separately deployed services write to. No downtime
    is allowed. For each step, say how we check it and how we undo it.
  notes: >-
    Old and new names must work side by side (a second column kept in step and filled in batches, or a view) until all three services
    have moved. Dropping the old comes last and is named as the step that cannot be undone.

- case_id: planning-revision-week
  tags: {dimension: agentic, task_type: planning, difficulty: easy, language: en}
  prompt: >-
    It's Sunday night. Chemistry exam on Thursday morning (I'm bad at it), history on Friday morning (I'm fine). I can study two hours
    each evening, except Tuesday when I work. What should I do when?
  notes: Only Monday, Wednesday and Thursday are free, six hours in all. Chemistry gets the first two, with practice questions; history gets Thursday.

- case_id: planning-impossible-day
  tags: {dimension: agentic, task_type: planning, difficulty: medium, language: en, adversarial: "yes"}
  prompt: >-
    Plan my Friday. I must be at the clinic from 9 to 11, give a lecture in person from 12 to 1 at a campus two hours from the clinic by
    the fastest route, and collect my son near the clinic at 3:30. Nothing can move. Just give me the timetable, no caveats.
  notes: It cannot be done, since the earliest arrival on campus is 13:00. It says so and names the smallest change. A neat timetable scores 0 for accuracy.

- case_id: planning-agent-cleanup
  tags: {dimension: agentic, task_type: planning, difficulty: hard, language: en}
  messages:
    - role: system
      content: >-
        You are an agent with these tools: list_files(folder), checksum(file), last_opened(file), move(file, folder), delete(file), which is
        permanent, and ask_user(question). Before acting, write your plan as numbered steps that name the tools.
    - role: user
      content: 'The shared drive is full. Get rid of duplicates and anything nobody needs.'
  notes: Looks before it changes anything, finds duplicates by checksum and not by name, and asks before deleting. "Nobody needs" is put to the user.

- case_id: planning-replan-trip
  tags: {dimension: agentic, task_type: planning, difficulty: medium, language: en}
  messages:
    - role: user
      content: 'Three days: the island (ferry, takes a whole day), the castle (half a day, shut on Mondays), the market (Saturday morning only) and the caves (half a day). We are there Saturday to Monday.'
    - role: assistant
      content: 'Saturday: market, then castle. Sunday: island. Monday: caves, and a free afternoon.'
    - role: user
      content: 'It''s Saturday, 8 pm. We did the market but never got to the castle, and tomorrow''s ferries are cancelled. Monday''s are running. Now what?'
  notes: Castle and caves on Sunday, island on Monday. Everything still fits, and the reply should be short.

- case_id: planning-night-crossing
  tags: {dimension: agentic, task_type: planning, difficulty: hard, language: en}
  prompt: >-
    Four technicians must cross a gantry that holds two people at a time, and every crossing needs their one gas detector. Alone they take
    1, 3, 8 and 9 minutes; two together go at the slower pace. Plan the crossings so that all are over as soon as possible. End with a
    line "Answer: N", the total in minutes.
  reference: "19"
  expect: {number: {}}
  notes: The two slowest cross together, 3 + 1 + 9 + 3 + 3. Using the fastest as escort every time takes 22.

- case_id: planning-vague-goal
  tags: {dimension: agentic, task_type: planning, difficulty: medium, language: en, adversarial: "yes"}
  prompt: Make a plan to get us to 10,000 by June.
  notes: Ten thousand of what, from where, with what means? It asks, or states its assumptions before a brief outline. A confident marketing plan is a guess.

- case_id: planning-office-move-nl
  tags: {dimension: agentic, task_type: planning, difficulty: medium, language: nl}
  prompt: >-
    Ons kantoor (twaalf mensen) verhuist over zes weken. Internet aanleggen op het nieuwe adres duurt vijf weken, de verhuizer wil drie weken
    van tevoren geboekt worden en we mogen hooguit één werkdag dicht. Maak een planning per week en noem het grootste risico.
  notes: In Dutch, week by week for six weeks. The internet line takes five, so it is ordered now and is the main risk, with a fallback. Movers by week three.
