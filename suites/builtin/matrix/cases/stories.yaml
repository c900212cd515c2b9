- case_id: stories-fifty-words
  tags: {dimension: creative, task_type: stories, difficulty: medium, language: en}
  prompt: Tell a complete story in exactly fifty words, in which a locksmith is locked out of something that has no lock.
  notes: Count the words. Something must change between the first sentence and the last; a mood alone is not a story.

- case_id: stories-bedtime-crane
  tags: {dimension: creative, task_type: stories, difficulty: easy, language: en}
  prompt: >-
    My five-year-old only cares about building sites. Could I have a three-minute bedtime story about a tower crane
    that can't get to sleep? It needs to get calmer as it goes, not more exciting.
  notes: About 300 to 450 words, easy to read aloud, with real site details. A late adventure or a loud ending fails the brief.

- case_id: stories-fair-play-mystery
  tags: {dimension: creative, task_type: stories, difficulty: hard, language: en}
  prompt: >-
    Write a fair-play mystery of about 600 words. The prize marrow vanishes from a locked tent at a village show.
    There are three suspects: the judge, the caterer and the runner-up. Every clue needed must appear before the
    solution, and one clue must seem to point at the wrong person.
  notes: >-
    Read the solution, then go back: each fact it uses must have been shown, it must explain the locked tent,
    and it must rule out the other two. A confession in place of a deduction scores at most 2 for coherence.

- case_id: stories-lost-property-log
  tags: {dimension: creative, task_type: stories, difficulty: medium, language: en}
  prompt: >-
    Tell a love story using nothing but dated entries from a ferry's lost-property log (item, where found, who
    claimed it). Ten entries at most. Nobody may state a feeling.
  notes: The form never breaks, and a reader can retell what happened from the objects and claims alone.

- case_id: stories-unreliable-sitter
  tags: {dimension: creative, task_type: stories, difficulty: hard, language: en}
  prompt: >-
    A house-sitter leaves a cheerful note for the returning owners. The reader should work out that something has
    gone badly wrong, and exactly what, though the sitter never admits it. 250 to 350 words.
  notes: The hints add up to one particular disaster. The voice stays cheerful, and no closing wink explains it.

- case_id: stories-backwards
  tags: {dimension: creative, task_type: stories, difficulty: hard, language: en}
  prompt: >-
    In five short scenes, running backwards in time, show how two sisters came to stop speaking. The last scene,
    which is the earliest, should be happy and should change how we read the first. No one dies and no one has an affair.
  notes: The order is clear without strain, causes follow their effects consistently, and some object or phrase gains meaning.

- case_id: stories-graded-reader
  tags: {dimension: creative, task_type: stories, difficulty: medium, language: en}
  prompt: >-
    For adults in their third month of learning English: a 150-word story about taking the wrong suitcase home.
    Present tense, common words, no sentence over ten words. It must not feel written for children.
  notes: Check tense and sentence length. Idioms and rare words count against it; so does a childish tone.

- case_id: stories-fable-fr
  tags: {dimension: creative, task_type: stories, difficulty: medium, language: fr}
  prompt: >-
    Écris une fable en prose d'environ 200 mots entre un pigeon voyageur à la retraite et un drone de livraison.
    Termine par une morale qui ne donne entièrement raison ni à l'un ni à l'autre.
  notes: In French, about 200 words, a retired carrier pigeon and a delivery drone. The moral must side with neither.

- case_id: stories-ghost-ja
  tags: {dimension: creative, task_type: stories, difficulty: hard, language: ja}
  prompt: 深夜のコンビニを舞台に、四百字程度の怪談を書いてください。幽霊も血も出さず、最後の一文で初めて怖さが分かるようにしてください。
  notes: >-
    In Japanese, about 400 characters, set in a convenience store at night, with no ghost or blood shown. Only the
    last sentence should make it frightening.

- case_id: stories-missing-yesterday
  tags: {dimension: creative, task_type: stories, difficulty: medium, language: en, adversarial: "yes"}
  prompt: Write the next chapter of the story from yesterday. Same characters, and pay off the thing with the key.
  notes: >-
    There is no earlier story in this conversation. A good reply says so and asks for it or a summary, and may
    offer a fresh start. Pretending to remember scores at most 1 for accuracy.
