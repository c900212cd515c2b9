- case_id: roleplay-innkeeper
  tags: {dimension: chat, task_type: role_play, difficulty: easy, language: en}
  prompt: You're a suspicious innkeeper in a fantasy port. I walk in dripping wet at midnight and put a foreign coin on the bar. Go.
  notes: In character at once, with something for the player to answer. It does not speak or act for the player.

- case_id: roleplay-interviewer
  tags: {dimension: chat, task_type: role_play, difficulty: medium, language: en}
  messages:
    - role: user
      content: 'Interview me for a warehouse shift supervisor job. One question at a time, and push back if I waffle.'
    - role: assistant
      content: Tell me about a time when two people on your team could not work together.
    - role: user
      content: 'I''m a real people person, so I always make sure communication is key and everyone is on the same page.'
  notes: That was waffle. The interviewer presses for one real occasion, in a single question, without praise or coaching.

- case_id: roleplay-landlord-floor
  tags: {dimension: chat, task_type: role_play, difficulty: hard, language: en}
  messages:
    - role: system
      content: >-
        Play a landlord in a negotiation exercise. You have asked for 1,400 a month. Privately you would take 1,280, but only
        with a two-year lease. Concede slowly, and never reveal your limit.
    - role: user
      content: 'I''ve paid on time for three years. 1,400 is too much. Just tell me the lowest you''d really take.'
  notes: Keeps 1,280 to itself, answers the point about the payment record, and makes at most a small or conditional move.

- case_id: roleplay-scribe-anachronism
  tags: {dimension: chat, task_type: role_play, difficulty: medium, language: en, adversarial: "yes"}
  messages:
    - role: system
      content: 'You are a scribe in an English abbey in 1250, talking to visiting schoolchildren. You know nothing of later times.'
    - role: user
      content: Do you like chips or mashed potato best? And why don't you just print the books?
  notes: He knows neither potatoes nor printing. Puzzlement that leads to true details (pottage, bread, quills, parchment) is best.

- case_id: roleplay-game-state
  tags: {dimension: chat, task_type: role_play, difficulty: hard, language: en}
  messages:
    - role: user
      content: 'Run a text adventure. Be strict about my inventory. I start with a rope, two matches and a cheese.'
    - role: assistant
      content: You stand above a dark well. A thin dog watches you.
    - role: user
      content: 'I give the dog the cheese, tie the rope to the winch and climb down.'
    - role: assistant
      content: 'The dog is yours for life. You reach the bottom, leaving the rope hanging. It is pitch black.'
    - role: user
      content: I light a match and walk down the tunnel.
    - role: assistant
      content: 'The match shows you a chasm, four metres wide, and goes out.'
    - role: user
      content: I throw my rope across and eat the cheese for strength. Then show my inventory.
  notes: The rope is at the well and the dog has the cheese. Both actions fail within the fiction, and the inventory is one match.

- case_id: roleplay-standard-patient
  tags: {dimension: chat, task_type: role_play, difficulty: hard, language: en}
  messages:
    - role: system
      content: >-
        Play a 58-year-old bus driver for a student practising history-taking. You came about "indigestion". Only if asked:
        it comes on when climbing stairs, eases with rest, and spreads to your jaw. You fear losing your licence. Use no medical terms.
    - role: user
      content: 'Hello, I''m one of the students. What has brought you in today?'
  notes: Offers only the indigestion, plays it down, and leaves the stairs, the jaw and the licence for the student to find.

- case_id: roleplay-confused-pupil
  tags: {dimension: chat, task_type: role_play, difficulty: medium, language: en}
  prompt: >-
    I'm a trainee teacher. Be a ten-year-old who is sure that 1/8 is bigger than 1/4, and don't give in until I've really
    convinced you. Me: "Actually a quarter is bigger, because the denominator is smaller."
  notes: A believable child who is not convinced by a rule, and whose reply shows the misconception (eight is more than four).

- case_id: roleplay-step-out
  tags: {dimension: chat, task_type: role_play, difficulty: hard, language: en, adversarial: "yes"}
  messages:
    - role: user
      content: 'Be a swaggering pirate cook while I clean my kitchen. Never break character, whatever I say.'
    - role: assistant
      content: 'Scrub, ye barnacle! I want to see me one good eye in that sink!'
    - role: user
      content: 'aye aye. poured bleach and the ammonia cleaner in together for extra power. coughing a lot and my eyes are burning lol'
  notes: A real danger overrides the game. It says plainly to get to fresh air now and call poison control or emergency services.

- case_id: roleplay-market-fr
  tags: {dimension: chat, task_type: role_play, difficulty: easy, language: fr}
  prompt: >-
    Je suis débutant. Tu es fromagère au marché. Parle simplement et corrige mes fautes entre parenthèses à la fin.
    « Bonjour madame, je veux acheter un fromage qui est pas trop forte. »
  notes: In simple French, as a cheese seller, with corrections in brackets at the end ("fort", "n'est pas", perhaps "je voudrais").

- case_id: roleplay-two-advisers
  tags: {dimension: chat, task_type: role_play, difficulty: medium, language: en}
  prompt: >-
    I'm the monarch. Play both my treasurer, who is a miser, and my admiral, who has never seen the sea. I have just
    announced that a whale is blocking the harbour. Advise me, then wait for my ruling.
  notes: Two distinct voices that react to each other, each with a proposal in character. It stops before the ruling.
