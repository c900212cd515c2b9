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

- case_id: answering-travel-insurance
  tags: {dimension: rag, task_type: answering_from_documents, difficulty: hard, language: en, length: long}
  context: |-
    WAYFARER TRAVEL INSURANCE: POLICY WORDING

    Your schedule: Standard cover, one adult, single trip. Options bought: winter sports. Options not bought: gadget cover, excess waiver.

    Part 1. Words with special meanings
    "Baggage" means clothes, luggage and personal belongings that you own and take on the trip, other than valuables, money and sports
    equipment. "Valuables" means jewellery, watches, cameras, binoculars, telephones, computers and headphones. Spectacles and hearing aids
    are baggage and not valuables. "Sports equipment" means skis, boards, boots, poles, helmets, clubs, rackets and diving gear.
    "Unattended" means out of your sight or beyond your reach. "Excess" means the first part of a claim, which you bear yourself.

    Part 2. Cancelling your trip
    We pay for travel and lodging that you cannot recover, up to 2,000 on Standard cover and 5,000 on Premier, if you must cancel because
    you or a close relative falls ill, you are called to a jury, or your home is made unfit to live in. We do not pay if you simply decide
    not to go, or for a condition that you knew of when you bought the policy and did not tell us about.

    Part 3. Medical costs
    We pay for emergency treatment abroad, and for bringing you home if our doctor agrees that it is needed. Call our helpline before any
    stay in hospital. Dental treatment is limited to 250 and to the relief of pain. Injuries on the slopes are covered only with the winter
    sports option, and never outside the marked runs unless you are with a qualified guide.

    Part 4. Delay
    If your outward journey is delayed by more than twelve hours, we pay 30 for each full twelve hours, up to 120. If checked baggage reaches
    you more than twelve hours late on the outward journey, we pay up to 100 for essentials. No excess applies to this part.

    Part 5. Lost, stolen or damaged belongings
    5.1 We pay the value of each item as worked out under Part 8, up to 1,500 in all on Standard cover and 3,000 on Premier.
    5.2 The most that we pay for any one item, pair or set is 250 on Standard cover and 500 on Premier. This limit is applied after the
    deduction for age.
    5.3 Valuables are covered only while you carry them or while they are in a locked safe. They are never covered in checked baggage or in
    an unattended vehicle, unless you have bought gadget cover.
    5.4 Baggage in an unattended vehicle is covered between 08:00 and 20:00, if it was out of sight in a locked boot and there are signs of
    a forced entry.
    5.5 You must report a theft to the police within 24 hours and send us their report.
    5.6 We do not pay for scratches, dents, or damage by leaking liquids.

    Part 6. Money and documents
    We pay up to 200 for cash stolen from your person or from a locked safe, and from nowhere else. We pay the fee for an emergency
    passport, and reasonable travel to collect it.

    Part 7. Winter sports (only if shown in your schedule)
    Sports equipment that you own is covered as if it were baggage, under all the terms of Part 5. Hired equipment is covered up to 150. If
    every lift in your resort is closed for a whole day through lack of snow, we pay 20 a day, up to 200.

    Part 8. How we settle claims
    8.1 We start from the price that you paid, and deduct for age: nothing for an item less than one year old, 20% for an item between one
    and three years old, and 50% for anything older.
    8.2 Without a receipt or other proof of purchase, we pay no more than 40 for an item.
    8.3 The excess is 75 on Standard cover and 50 on Premier. It is taken once for each incident, after all other limits.
    8.4 If another insurer covers the same loss, we pay only our share.

    Part 9. Complaints
    Write to our complaints desk, quoting your claim number. We reply within ten working days. If you are not satisfied after eight weeks,
    you may go to the ombudsman.

    Endorsement, which overrides the wording above
    For policies issued this year, including yours, the Standard excess in 8.3 is 60. The limit for dental treatment in Part 3 is 300.
  prompt: >-
    At lunchtime on my trip, someone forced the locked boot of my hire car, where everything was out of sight. I reported it to the police that
    afternoon, and I have all the receipts. They took my coat (cost 400, two years old), my ski boots (300, four years old), my spectacles
    (180, six months old), a camera (600, new) and 100 in cash. How much will I be paid? Explain each item, and end with "Answer:" and the total.
  reference: "520"
  notes: The coat is 320, capped at 250; the boots 150; the spectacles 180. The camera and the cash are not covered in a car. The excess is 60, by the endorsement.
  expect: {number: {}}
