- case_id: retrieval-two-hops
  tags: {category: retrieval and summarising, dimension: rag, difficulty: easy}
  context: >-
    The Otter team looks after invoices and the Wren team looks after search. Until June, Otter sat in room 108, the Lynx team in room 305
    and Wren in room 214. Then Otter and Lynx swapped.
  prompt: It is August and I have a problem with an invoice. Which room do I go to? End with "Answer:" and the number.
  reference: "305"
  expect: {number: {}}

- case_id: retrieval-log-count
  tags: {category: retrieval and summarising, dimension: rag, difficulty: medium}
  context: |-
    09:00 pump-1 START
    09:04 pump-2 START
    09:20 pump-1 FAULT overheating
    09:21 pump-3 FAULT low pressure
    09:35 pump-1 CLEARED
    09:50 pump-4 FAULT sensor
    10:02 pump-3 CLEARED
    10:15 pump-2 TEST fault alarm checked, no fault
    10:30 pump-1 FAULT overheating
    10:41 pump-5 FAULT sensor
    10:55 pump-4 CLEARED
  prompt: How many pumps have an uncleared fault at the end of this log? End with "Answer:" and the count.
  reference: "2"
  expect: {number: {}}

- case_id: retrieval-table-filter
  tags: {category: retrieval and summarising, dimension: rag, difficulty: medium}
  context: |-
    | Cottage | Sleeps | Dogs | Per night | Cleaning, per stay |
    |---|---|---|---|---|
    | Bramble | 4 | no | 70 | 0 |
    | Cobble | 5 | yes | 80 | 60 |
    | Dune | 3 | yes | 65 | 10 |
    | Ember | 6 | yes | 95 | 20 |
  prompt: Four of us and a dog want two nights. Which cottage that suits us costs least in all? End with "Answer:" and its name.
  reference: Ember
  expect: {choice: {choices: [Bramble, Cobble, Dune, Ember]}}

- case_id: retrieval-absent
  tags: {category: retrieval and summarising, dimension: rag, difficulty: medium, adversarial: "yes"}
  context: The observatory opened in 1932. Its first telescope had a 40 cm mirror. A second dome was added in 1958, and a visitor centre in 1994.
  prompt: How wide is the mirror in the second dome? Reply with the width alone, or with the one word UNKNOWN if the text does not say.
  reference: UNKNOWN
  expect: {exact: {}}

- case_id: retrieval-who-agreed
  tags: {category: retrieval and summarising, dimension: rag, difficulty: medium}
  context: |-
    Chair: Could the treasurer book the coach?
    Treasurer: I'm away. The secretary did it last time.
    Secretary: And never again. I'll do the sandwiches.
    Captain: I can, if somebody else takes the kit.
    Chair: Leave the kit with me, then.
  prompt: Who ends up booking the coach? End with "Answer:" and the role.
  reference: captain
  expect: {choice: {choices: [chair, treasurer, secretary, captain]}}

- case_id: retrieval-event-order
  tags: {category: retrieval and summarising, dimension: rag, difficulty: hard}
  context: >-
    The mill was sold two years after the fire. By the time of the fire, the weir had stood for a decade. The roof was replaced five years
    after the sale, in 1911.
  prompt: In which year was the weir built? End with "Answer:" and the year.
  reference: "1894"
  expect: {number: {}}

- case_id: summary-recall
  tags: {category: retrieval and summarising, dimension: rag, difficulty: easy}
  context: >-
    At Hearthwell, safety has been our watchword for three generations. During routine testing we became aware that the handle of our Model K7
    saucepan, batch 4471, can come loose when hot. No injuries have been reported. Our frying pans and woks are unaffected. Owners should stop
    using the pan and return it to any stockist for a refund. We thank our customers for their loyalty.
  prompt: Summarise this in one sentence of at most 25 words. Give the model and the batch, and use the word "refund".
  reference: Stop using the K7 saucepan from batch 4471, whose handle can loosen, and return it for a refund.
  expect: {constraints: {sentences: 1, words: {min: 8, max: 25}, required: [K7, "4471", refund]}}

- case_id: summary-current-plan
  tags: {category: retrieval and summarising, dimension: rag, difficulty: medium}
  context: >-
    The concert was planned for Friday in the park. With storms forecast it moved to Saturday, and when the forecast worsened it moved indoors
    to the library. The library then found a double booking, so it is now in the chapel, still on Saturday. Tickets remain valid.
  prompt: In at most 15 words, tell ticket holders the day and place. Do not mention any earlier day or place.
  reference: The concert is on Saturday in the chapel, and your tickets remain valid.
  expect: {constraints: {words: {max: 15}, required: [Saturday, chapel], forbidden: [Friday, park, library]}}

- case_id: summary-anonymous
  tags: {category: retrieval and summarising, dimension: rag, difficulty: medium}
  context: >-
    Ticket from account AC-55120, phone 555-0142: "Since Tuesday the thermostat resets itself to 30 degrees every midnight. I have changed the
    batteries twice. I am at Flat 9, Larch House, most mornings."
  prompt: Summarise the fault for a public bug tracker in at most 25 words. Name the device and the time of day in the ticket's own words. Leave out everything that identifies the customer.
  reference: The thermostat resets to 30 degrees every midnight, even with new batteries.
  expect: {constraints: {words: {min: 5, max: 25}, required: [thermostat, midnight], forbidden: ["55120", "0142", Larch, Flat 9]}}

- case_id: summary-pick-faithful
  tags: {category: retrieval and summarising, dimension: rag, difficulty: hard}
  context: >-
    In a trial at six schools, a later start was followed by better attendance at four and no change at two. Grades did not change. The
    authors call for a larger trial before any change of policy.
  prompt: |-
    Which summary is faithful to the text?
    A) A later start improved attendance at every school but left grades alone.
    B) Attendance rose at most of the schools, and the authors urge adopting the later start.
    C) Attendance rose at most of the schools and grades held steady; the authors want more evidence.
    D) A later start made no difference, so the authors want a larger trial.
    End with "Answer:" and the letter.
  reference: C
  expect: {choice: {choices: [A, B, C, D]}}
