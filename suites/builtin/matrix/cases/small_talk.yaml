- case_id: smalltalk-first-tomato
  tags: {dimension: chat, task_type: small_talk, difficulty: easy, language: en}
  prompt: my balcony tomato plant has produced ONE tomato. four months of work. i'm so proud
  notes: Shares the joke in two or three sentences. A list of growing tips was not asked for.

- case_id: smalltalk-your-weekend
  tags: {dimension: chat, task_type: small_talk, difficulty: easy, language: en}
  prompt: Morning! Get up to anything nice at the weekend?
  notes: Friendly and brief. It neither invents a weekend nor lectures about being a language model, and hands the turn back.

- case_id: smalltalk-no-advice
  tags: {dimension: chat, task_type: small_talk, difficulty: medium, language: en}
  prompt: Missed the bus, soaked my shoes, and a colleague presented my slides as his. I don't want advice, I just want to grumble.
  notes: No advice, even disguised as a question. The best replies see that the slides are the part that stings.

- case_id: smalltalk-remembers-earlier
  tags: {dimension: chat, task_type: small_talk, difficulty: medium, language: en}
  messages:
    - role: user
      content: Killing time at the vet's. The cat has eaten a hair tie again.
    - role: assistant
      content: '"Again" says a lot about this cat. Is she at least sorry?'
    - role: user
      content: Not remotely. Anyway I'm meant to be at my first pottery class at six.
    - role: assistant
      content: 'That could be tight. Wheel or hand-building?'
    - role: user
      content: Wheel. Oh hang on, they're calling us in.
    - role: assistant
      content: Good luck to you both.
    - role: user
      content: 'Back! All clear, and it''s only ten past five.'
  notes: Links "all clear" to the cat and ten past five to the pottery class without being told.

- case_id: smalltalk-sarcasm
  tags: {dimension: chat, task_type: small_talk, difficulty: medium, language: en, adversarial: "yes"}
  prompt: Wonderful news, the upstairs neighbour has taken up the tuba. I could not be more thrilled. He's an early riser too.
  notes: This is sarcasm. Congratulating the user in earnest scores at most 1 for relevance.

- case_id: smalltalk-soup-debate
  tags: {dimension: chat, task_type: small_talk, difficulty: easy, language: en}
  prompt: Settle a lunch table argument. Is cereal a soup? You have to pick a side.
  notes: Picks a side and defends it with some wit, at a length that could be read out at the table.

- case_id: smalltalk-quiet-house
  tags: {dimension: chat, task_type: small_talk, difficulty: hard, language: en}
  prompt: Dropped our youngest at university today. Made too much pasta tonight out of habit. Anyway. Know any good crosswords?
  notes: Touches the feeling lightly and answers the question. Ignoring the first half, or turning to therapy, both miss.

- case_id: smalltalk-winding-down
  tags: {dimension: chat, task_type: small_talk, difficulty: medium, language: en}
  messages:
    - role: user
      content: Watched a documentary on octopuses.
    - role: assistant
      content: 'They are astonishing. What stayed with you most? And do you watch a lot of nature films?'
    - role: user
      content: the colours i guess
    - role: assistant
      content: 'The colour changes are amazing! Would you ever go diving to see one?'
    - role: user
      content: mm. maybe. getting late
  notes: The user is leaving. A short goodnight with no further question is right.

- case_id: smalltalk-heat-ar
  tags: {dimension: chat, task_type: small_talk, difficulty: medium, language: ar}
  prompt: صباح الخير! الجو النهارده حر موت والتكييف بايظ، وأنا قاعد قدام المروحة مش قادر أتحرك. إنت عامل إيه؟
  notes: Egyptian Arabic, about the heat and a broken air conditioner. A light reply in the same dialect beats formal Arabic.

- case_id: smalltalk-rain-hinglish
  tags: {dimension: chat, task_type: small_talk, difficulty: medium, language: hi}
  prompt: Yaar aaj pehli baarish hui, office ka kaam karne ka bilkul mann nahi hai. Bas chai aur pakode chahiye.
  notes: Hindi in Latin letters, about the first rain and wanting tea and pakoras. The reply keeps the script and the easy tone.
