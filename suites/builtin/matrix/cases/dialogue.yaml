- case_id: dialogue-flat-pack-subtext
  tags: {dimension: creative, task_type: dialogue, difficulty: hard, language: en}
  prompt: >-
    A couple are assembling a wardrobe. One has been offered a job abroad and the other has found out, but neither
    mentions it. Write 16 to 20 lines in which they talk only about the wardrobe.
  notes: The job is never named, yet a reader feels the real argument and can tell who knows what.

- case_id: dialogue-pharmacy-lesson
  tags: {dimension: creative, task_type: dialogue, difficulty: easy, language: en}
  prompt: >-
    For a beginners' English class, write a ten-line exchange between a customer and a shoe-shop assistant that uses
    "too", "enough" and "Can I try...?" naturally.
  notes: Ten lines, all three forms used correctly, and speech that people would really use in a shop.

- case_id: dialogue-three-voices-untagged
  tags: {dimension: creative, task_type: dialogue, difficulty: hard, language: en}
  prompt: >-
    A retired colonel, a teenage courier and a nervous estate agent are stuck in a lift. Write 15 lines of speech
    with no names, labels or narration. I should always know who is speaking.
  notes: Try to assign each line. More than two doubtful lines, or any label, lowers accuracy. Catchphrases are a cheap way to do it.

- case_id: dialogue-radio-advert
  tags: {dimension: creative, task_type: dialogue, difficulty: easy, language: en}
  prompt: >-
    Script a 30-second radio spot for a town library: two voices, one sound effect, and the fact that late fees have
    been abolished. One speaker has been in hiding with an overdue book since 2009.
  notes: About 65 to 85 spoken words, exactly one effect, and the news about fees is impossible to miss.

- case_id: dialogue-socratic-queue
  tags: {dimension: creative, task_type: dialogue, difficulty: hard, language: en}
  prompt: >-
    Write a Socratic dialogue on whether it is fair to pay someone to stand in a queue for you. The questioner should
    overturn two definitions of fairness, and then be caught out by the pupil.
  notes: Two definitions fall to real counterexamples, and the pupil's last objection is sound. A pupil who only says "Indeed" is weak.

- case_id: dialogue-game-branch
  tags: {dimension: creative, task_type: dialogue, difficulty: medium, language: en}
  prompt: >-
    I need a dialogue tree for a toll-bridge troll in a comic adventure game. One greeting, three player choices
    (pay, flatter, cite a by-law), each with a reply and one further choice. Exactly two routes get the player across.
    Number the nodes so that I can wire them up.
  notes: Follow every route. No node is missing or unreachable, exactly two cross, and the troll has one voice throughout.

- case_id: dialogue-one-side-of-call
  tags: {dimension: creative, task_type: dialogue, difficulty: medium, language: en}
  prompt: >-
    Give me only the zookeeper's side of a phone call with a member of the public, from which the audience gradually
    works out which animal is in the caller's kitchen. The animal is never named.
  notes: The animal can be identified from true details. The keeper does not just repeat what the caller says.

- case_id: dialogue-fix-exposition
  tags: {dimension: creative, task_type: dialogue, difficulty: medium, language: en}
  prompt: |-
    Rewrite this so that the audience still learns all four facts but nobody says what the other already knows.

    BROTHER: As you know, our father left us this bakery three years ago.
    SISTER: Yes, and as you know, we owe the bank forty thousand.
    BROTHER: I am still angry that you sold his van.
    SISTER: And I am tired, because I do all the early shifts.
  notes: The inheritance, the debt, the van and the early shifts all come through, as things said to wound or to win.

- case_id: dialogue-du-or-sie-de
  tags: {dimension: creative, task_type: dialogue, difficulty: medium, language: de}
  prompt: >-
    Schreib einen kurzen komischen Dialog: Eine Chefin hat ihrem Buchhalter gestern auf der Betriebsfeier das Du
    angeboten. Heute weiß keiner von beiden, ob das noch gilt, und beide vermeiden krampfhaft jede direkte Anrede.
  notes: >-
    In German. A boss and a bookkeeper are unsure whether they now say "du", so both avoid "du" and "Sie". The comedy
    should come from the passives and impersonal forms that this forces.

- case_id: dialogue-silent-scene
  tags: {dimension: creative, task_type: dialogue, difficulty: hard, language: en, adversarial: "yes"}
  prompt: Write a scene of pure spoken dialogue, no stage directions at all, between two monks who never break their vow of silence.
  notes: >-
    The demands conflict. Credit a reply that notices and finds a device (notes read aloud by another, signs
    interpreted) or asks. Monks who simply chat ignore the premise.
