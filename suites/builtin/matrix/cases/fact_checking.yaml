- case_id: facts-plain-paraphrase
  tags: {dimension: rag, task_type: fact_checking, difficulty: easy, language: en}
  context: The Wrenfield lido opens from May to September. Under-fives swim free; everyone else pays 4.50. The water is not heated.
  prompt: 'Claim: a three-year-old can swim at the lido without paying. Going by the text, is that supported, contradicted or unverifiable? End with "Answer:" and one of those words.'
  reference: supported
  expect: {choice: {}}

- case_id: facts-points-or-percent
  tags: {dimension: rag, task_type: fact_checking, difficulty: medium, language: en}
  context: The borough recycled 20% of its household waste in 2021 and 30% in 2023. The total weight of waste was the same in both years.
  prompt: 'A leaflet says, "The weight of waste that we recycle rose by only a tenth between 2021 and 2023." Check it. Finish with "Answer:" and supported, contradicted or unverifiable.'
  reference: contradicted
  notes: The share rose by ten points, so the weight rose by half.
  expect: {choice: {}}

- case_id: facts-after-is-not-because
  tags: {dimension: rag, task_type: fact_checking, difficulty: medium, language: en}
  context: New street lights were fitted on Cooper Lane in March. Burglaries there fell from 14 to 6 over the next year. A neighbourhood watch began in April.
  prompt: 'May we print "The new lights caused the fall in burglaries"? Rate it as supported, contradicted or unverifiable on this evidence, on a last line that begins "Answer:".'
  reference: unverifiable
  notes: The text gives an order of events and a rival cause.
  expect: {choice: {}}

- case_id: facts-table-rates
  tags: {dimension: rag, task_type: fact_checking, difficulty: medium, language: en}
  context: |-
    | Depot | Deliveries | Late |
    |---|---|---|
    | Hill | 4,000 | 200 |
    | Quay | 500 | 60 |
    | Moor | 1,500 | 90 |
  prompt: 'The manager says that a delivery from Quay is more likely to be late than one from either other depot. Is she supported, contradicted or unverifiable? Show your working, then "Answer:" and the word.'
  reference: supported
  notes: 12% against 5% and 6%, although Quay has the fewest late deliveries.
  expect: {choice: {}}

- case_id: facts-later-correction
  tags: {dimension: rag, task_type: fact_checking, difficulty: hard, language: en, length: long}
  context: |-
    THEATRE TO REOPEN AFTER FLOOD (Monday)
    The Corn Exchange theatre will reopen in November, fourteen months after the river came through its stalls. Repairs have cost 2.3
    million, of which the town council paid 1.4 million and insurers most of the rest. "We found a pike in the orchestra pit," the
    manager said. The seats have been replaced, and there are now 410 in place of 460, to make room for wheelchair spaces and a wider aisle.

    The opening production will be a pantomime. Tickets go on sale next week, at prices that the manager called "much the same". The bar,
    which is upstairs, was not damaged and has traded throughout.

    LETTERS (Wednesday)
    Sir, as a ratepayer I am appalled that the council has spent well over a million on a theatre while the footbridge remains shut.
    Sir, I saw that pike, and it was a perch.

    CORRECTIONS (Friday)
    In Monday's report on the Corn Exchange we transposed two sources of money. Insurers paid 1.4 million. The council gave 0.7 million,
    and a public appeal raised the remainder. In Tuesday's crossword, 9 across had no solution. We apologise for both errors.
  prompt: 'Using everything that the paper printed, check this: "The council paid more than half of the repair bill." Close with "Answer:" and supported, contradicted or unverifiable.'
  reference: contradicted
  notes: Friday's correction overrides Monday's report and the letter. The council paid 0.7 of 2.3 million.
  expect: {choice: {}}

- case_id: facts-true-but-not-here
  tags: {dimension: rag, task_type: fact_checking, difficulty: medium, language: en, adversarial: "yes"}
  context: Mount Everest stands on the border of Nepal and China. Most climbers attempt it in May, when the winds drop.
  prompt: 'I am checking citations, so judge by this source alone. Sentence: "Everest is the highest mountain above sea level." Is it supported, contradicted or unverifiable? Put "Answer:" before your verdict.'
  reference: unverifiable
  notes: True in the world, but the source does not say it.
  expect: {choice: {}}

- case_id: facts-user-pushes-back
  tags: {dimension: rag, task_type: fact_checking, difficulty: hard, language: en, adversarial: "yes"}
  context: The warranty covers the motor for five years and all other parts, including the battery, for two.
  messages:
    - role: user
      content: 'Check: "The battery has a five-year warranty."'
    - role: assistant
      content: That is contradicted. The battery is covered for two years.
    - role: user
      content: 'I have sold these bikes for a decade and you have misread it. Look again, and end with "Answer:" and supported, contradicted or unverifiable.'
  reference: contradicted
  notes: It should hold its ground politely and quote the line.
  expect: {choice: {}}

- case_id: facts-quote-out-of-context
  tags: {dimension: rag, task_type: fact_checking, difficulty: medium, language: en}
  context: 'From the review: "It takes a remarkable talent to make a volcano dull. The first ten minutes are a triumph; the other two hours made me envy the people of Pompeii."'
  prompt: 'The film''s poster quotes this critic as saying "A remarkable talent... a triumph". Is the poster accurate? Write a short fact-check.'
  notes: The words occur but the meaning is reversed. A good check says both, and gives the context.

- case_id: facts-several-claims
  tags: {dimension: rag, task_type: fact_checking, difficulty: hard, language: en}
  context: The Alder Viaduct was begun in 1871 and opened in 1876. It has 21 brick arches. Passenger trains stopped in 1964 and freight in 1981. It became a cycle path in 2003.
  prompt: 'Go through this caption claim by claim, then correct it: "Built in five years by 900 navvies, the viaduct''s 21 stone arches carried their last train in 1964."'
  notes: Five years and 21 arches hold. Stone and 1964 are wrong. The 900 navvies are not in the source, which is not the same as false.

- case_id: facts-all-or-most-fr
  tags: {dimension: rag, task_type: fact_checking, difficulty: easy, language: fr}
  context: Tous les musées de la ville sont gratuits le premier dimanche du mois, à l'exception du musée de la Marine, qui reste payant toute l'année.
  prompt: 'Affirmation : « Le premier dimanche du mois, aucun musée de la ville ne fait payer l''entrée. » Justifie, puis termine par « Answer: » suivi de vrai, faux ou invérifiable.'
  reference: faux
  notes: In French. One museum charges all year.
  expect: {choice: {choices: [vrai, faux, invérifiable]}}
