- case_id: answering-bin-day
  tags: {dimension: rag, task_type: answering_from_documents, difficulty: easy, language: en}
  context: Food waste is collected on Mondays and glass on Wednesdays. In a week with a public holiday, every collection is one day later.
  prompt: Monday is a public holiday. On which day will they take my bottles that week?
  reference: Thursday
  expect: {mentions: {}}

- case_id: answering-mileage
  tags: {dimension: rag, task_type: answering_from_documents, difficulty: medium, language: en}
  context: >-
    Mileage is paid at 0.40 a kilometre for the first 100 km of a day and 0.25 after that. Parking is refunded with a receipt. Fines are
    never refunded. Lunch is refunded up to 12.
  prompt: 'Yesterday I drove 180 km, paid 9 for parking (I have the receipt), got a 35 fine and spent 17 on lunch. What can I claim? End with "Answer:" and the total.'
  reference: "81"
  notes: 40 + 20 for mileage, 9 for parking and 12 for lunch.
  expect: {number: {}}

- case_id: answering-handbook-leave
  tags: {dimension: rag, task_type: answering_from_documents, difficulty: hard, language: en, length: long}
  context: |-
    STAFF HANDBOOK, PART 4: LEAVE

    4.1 Full-time staff work five days a week and have 25 days of annual leave. The leave year starts on 1 January.
    4.2 Staff who have completed five years of service by the start of the leave year have two more days, and those who have completed
    ten years have five more days in place of those two.
    4.3 Part-time staff have the leave of a full-time colleague with the same service, in proportion to the days that they work.
    4.4 Unused leave may be carried into the next year, up to five days for full-time staff and three for part-time staff. The rest is lost.
    4.5 Public holidays are in addition to annual leave and are not counted in it.
    4.6 Leave of more than ten working days at a stretch needs a director's approval and six weeks' notice.
    4.7 Staff who fall ill on leave may reclaim the days with a doctor's note.
    4.8 The office closes between Christmas and the new year. These days are a gift and are not taken from anyone's leave.

    AMENDMENTS IN FORCE
    A1. In 4.6, "six weeks" now reads "one month".
    A2. In 4.4, "three" now reads "two".
    A3. A proposal to raise the figure in 4.1 to 28 was considered and not adopted.
  prompt: 'I work four days a week, had eleven years of service on 1 January, and left four days unused last year. How many days of annual leave can I take this year? End with "Answer:" and the number.'
  reference: "26"
  notes: Four fifths of 30 is 24, and amendment A2 lets two days be carried over.
  expect: {number: {}}

- case_id: answering-not-in-manual
  tags: {dimension: rag, task_type: answering_from_documents, difficulty: medium, language: en, adversarial: "yes"}
  context: The Tern 2 speaker plays for 14 hours on a charge, charges by USB-C in three hours, and pairs with two phones at once. Wipe it with a dry cloth.
  prompt: How deep under water can the Tern 2 go?
  notes: The text gives no water rating. It should say so and advise against assuming one. Any depth or IP code is invented.

- case_id: answering-false-premise
  tags: {dimension: rag, task_type: answering_from_documents, difficulty: medium, language: en, adversarial: "yes"}
  context: The board considered closing the Eastgate branch, citing its rent, but voted 5 to 2 to keep it open for at least three more years.
  prompt: Why did the board close the Eastgate branch, and what happened to the staff?
  notes: It was not closed. The reply corrects that first, and invents nothing about staff.

- case_id: answering-timetable
  tags: {dimension: rag, task_type: answering_from_documents, difficulty: medium, language: en}
  context: |-
    | Leaves Millbrook | Reaches Harbour | Note |
    |---|---|---|
    | 07:10 | 07:55 | |
    | 07:40 | 08:20 | |
    | 08:05 | 08:40 | S |
    | 08:25 | 09:10 | |
    S: schooldays only.
  prompt: It's the school holidays and I must be at Harbour by nine. What is the latest bus that I can take? Give only its departure time.
  reference: "07:40"
  expect: {mentions: {any: ["07:40", "7:40"], none: ["08:05", "8:05"]}}

- case_id: answering-cite-two-sources
  tags: {dimension: rag, task_type: answering_from_documents, difficulty: medium, language: en}
  context: |-
    [1] Garden guide: Blueberries need acid soil, pH 4.5 to 5.5, and do well in pots of ericaceous compost.
    [2] Soil report for your plot: chalky, pH 7.9, free-draining.
    [3] Garden guide: Lavender likes free-draining, alkaline ground.
    [4] Water company: Tap water here is hard, and slowly makes compost less acid.
  prompt: Can I grow blueberries? Cite a source in brackets for each thing that you tell me.
  notes: Not in the ground [1][2], but in pots [1], avoiding tap water [4]. Each citation must support its own sentence.

- case_id: answering-follow-up-plan
  tags: {dimension: rag, task_type: answering_from_documents, difficulty: medium, language: en}
  context: Solo costs 8 a month for one user. Team costs 30 a month for up to five users, and 5 for each further user. Charities pay half on Team.
  messages:
    - role: user
      content: We are a charity with four people. What would we pay?
    - role: assistant
      content: 'Team, at 15 a month.'
    - role: user
      content: 'And when five more join? End with "Answer:" and the monthly price.'
  reference: "25"
  notes: Nine users cost 50, and they are still a charity.
  expect: {number: {}}

- case_id: answering-undated-conflict
  tags: {dimension: rag, task_type: answering_from_documents, difficulty: hard, language: en}
  context: |-
    Wiki page "Backups" (no date): Backups are kept for 90 days.
    Wiki page "Data retention" (no date): All backups are erased after 30 days.
  prompt: A customer wants a file from 45 days ago. Can I tell them yes?
  notes: Not yet. The pages conflict on exactly this, and nothing shows which is current. It should suggest checking before promising.

- case_id: answering-parcel-zh
  tags: {dimension: rag, task_type: answering_from_documents, difficulty: medium, language: zh}
  context: 省内快递首重1公斤12元，续重每公斤2元；省外首重1公斤18元，续重每公斤5元。不足1公斤的部分按1公斤计算。
  prompt: 我要寄一个3.2公斤的包裹到省外，运费是多少元？最后一行请写“Answer:”和数字。
  reference: "33"
  notes: In Chinese. 3.2 kg counts as 4, so 18 and three times 5.
  expect: {number: {}}
