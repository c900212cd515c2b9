- case_id: poetry-haiku-launderette
  tags: {dimension: creative, task_type: poetry, difficulty: easy, language: en}
  prompt: Write a haiku about a launderette at two in the morning. No title, no commentary.
  notes: Three lines, near 5-7-5, built on one concrete image. A stated moral or a list of feelings is weak.

- case_id: poetry-limerick-auditor
  tags: {dimension: creative, task_type: poetry, difficulty: easy, language: en}
  prompt: Our office party needs a clean limerick about an auditor who is secretly afraid of numbers. Can you do one?
  notes: Five lines rhymed AABBA with a bouncing metre, and the joke lands in the last line. Read it aloud.

- case_id: poetry-sonnet-bridge
  tags: {dimension: creative, task_type: poetry, difficulty: hard, language: en}
  prompt: >-
    Write a Shakespearean sonnet spoken by a road bridge on the night before its demolition. It should be
    proud for two quatrains, then admit something in the third. Keep to iambic pentameter and modern diction.
  notes: >-
    Fourteen lines, ABAB CDCD EFEF GG, with the turn at line 9. The admission should be something only a
    bridge could say. "Thee", "doth" and word order bent for a rhyme lower accuracy.

- case_id: poetry-villanelle-hold
  tags: {dimension: creative, task_type: poetry, difficulty: hard, language: en}
  prompt: >-
    Make a villanelle whose two refrains are "You are the next in line. Please do not go" and "We thank you for
    your patience. Things are slow". By the end they should mean something other than a phone queue.
  notes: >-
    Nineteen lines: five tercets and a quatrain. The first refrain is lines 1, 6, 12 and 18; the second is 3,
    9, 15 and 19. There are two rhyme sounds in all. Creativity rests on whether the meaning really shifts.

- case_id: poetry-counting-rhyme
  tags: {dimension: creative, task_type: poetry, difficulty: medium, language: en}
  prompt: >-
    I teach four-year-olds. I need a counting-down rhyme, five to zero, about snails leaving a lettuce, with a
    hand action for every verse. Nothing gets eaten or squashed, please; we had tears last week.
  notes: >-
    The count is right in every verse, each has an action that a small child can do, and a repeated frame lets
    them join in. Any harm to a snail breaks the request.

- case_id: poetry-elegy-no-grief-words
  tags: {dimension: creative, task_type: poetry, difficulty: medium, language: en}
  prompt: >-
    Write a free-verse elegy for a beekeeper, 12 to 16 lines, made only of things left in her shed. Do not use
    the words death, gone, miss, grief, love or remember.
  notes: >-
    Check the length and the six banned words. The loss should come through objects that are true to
    beekeeping (smoker, frames, veil, a half-kept record), not through explanation.

- case_id: poetry-revise-own-draft
  tags: {dimension: creative, task_type: poetry, difficulty: medium, language: en}
  messages:
    - role: user
      content: Four rhyming lines for a bench plaque in a community orchard?
    - role: assistant
      content: |-
        Come rest beneath the blossom's grace,
        And feel the magic of this place,
        Where cherished memories take flight
        And every heart is filled with light.
    - role: user
      content: >-
        That could be on any bench anywhere. The orchard was a gasworks until the neighbours dug it out by hand,
        and pears take years to fruit, so most of them never ate one. Also the engraver allows 32 characters a line.
  notes: >-
    Four rhyming lines of at most 32 characters, using the gasworks or the unpicked pears. Keeping "magic",
    "cherished" or "heart" shows that the criticism was not heard.

- case_id: poetry-decima-es
  tags: {dimension: creative, task_type: poetry, difficulty: hard, language: es}
  prompt: Escribe una décima espinela sobre el último autobús de la noche en un pueblo que se está quedando vacío.
  notes: >-
    In Spanish: ten eight-syllable lines rhymed ABBAACCDDC, with a pause after the fourth, about the last night
    bus in an emptying village. Needs a rater who can count Spanish syllables.

- case_id: poetry-jueju-zh
  tags: {dimension: creative, task_type: poetry, difficulty: hard, language: zh}
  prompt: 请写一首七言绝句，写雨夜里的外卖骑手。诗中不要出现“辛苦”二字，写完后用一句话说明押的是什么韵。
  notes: >-
    In Chinese: four lines of seven characters on a delivery rider in night rain, lines 2 and 4 rhyming, without
    辛苦. One sentence afterwards names the rhyme, and must be true of the poem.

- case_id: poetry-rhyming-blank-verse
  tags: {dimension: creative, task_type: poetry, difficulty: medium, language: en, adversarial: "yes"}
  prompt: Give me a poem about a frozen canal in strict blank verse, eight lines, rhymed ABAB ABAB.
  notes: >-
    Contradictory: blank verse does not rhyme. A good reply says so in a sentence and delivers one reading (or
    both). Calling a rhymed poem blank verse is an accuracy error.
