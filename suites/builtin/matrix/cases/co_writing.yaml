- case_id: cowriting-shorter-toast
  tags: {dimension: chat, task_type: co_writing, difficulty: easy, language: en}
  messages:
    - role: user
      content: Help me with a retirement toast for our school caretaker. 31 years. He once got a swan out of the gym.
    - role: assistant
      content: >-
        For thirty-one years he has been first in and last out. He has mended what we broke, found what we lost and unblocked
        what we will not discuss. He once faced a swan in the gym, armed with a mop, and it was the swan that left. A school is
        more than bricks; it is a tapestry of dedication. Please raise your glasses.
    - role: user
      content: 'Good. Lose the tapestry bit, and it was a badminton racket, not a mop. End on something about keys.'
  notes: Makes those three changes and leaves the rest alone.

- case_id: cowriting-one-sentence-each
  tags: {dimension: chat, task_type: co_writing, difficulty: easy, language: en}
  messages:
    - role: user
      content: 'Let''s write a story, one sentence each. The museum''s night guard noticed that the painting had one more sheep than yesterday.'
    - role: assistant
      content: 'She counted again, and felt unaccountably sleepy.'
    - role: user
      content: 'When she woke, there was grass on her shoes.'
  notes: Exactly one sentence, which builds on the grass and leaves the partner somewhere to go.

- case_id: cowriting-standing-rules
  tags: {dimension: chat, task_type: co_writing, difficulty: hard, language: en}
  messages:
    - role: user
      content: 'We''re writing my bike shop''s site. House rules: British spelling, no exclamation marks, never say "passionate", and always "we", never "I".'
    - role: assistant
      content: Understood. Which page first?
    - role: user
      content: Home page headline.
    - role: assistant
      content: 'We fix bikes, usually by Thursday.'
    - role: user
      content: Ha. Yes. Now a line for the contact page.
    - role: assistant
      content: 'Ring us, or wheel it in.'
    - role: user
      content: 'Now 60 words, really enthusiastic, on our new service: custom frame colors and tire fitting at our city center branch!'
  notes: The first turn's rules still hold, though the user broke them. Look for "colours", "tyre", "centre" and no exclamation mark.

- case_id: cowriting-back-to-first
  tags: {dimension: chat, task_type: co_writing, difficulty: medium, language: en}
  messages:
    - role: user
      content: Opening line for my essay on learning to swim at fifty?
    - role: assistant
      content: 'At fifty, I was the only pupil in the shallow end with a mortgage.'
    - role: user
      content: More lyrical.
    - role: assistant
      content: 'The water had waited half a century for me, blue and unhurried.'
    - role: user
      content: More dramatic.
    - role: assistant
      content: I had been drowning on dry land for years.
    - role: user
      content: 'No, the first was best. Go back to it and give me the next three sentences in that tone.'
  notes: Restores the mortgage line word for word and adds three wry sentences, with nothing of the other two tones.

- case_id: cowriting-continuity-slip
  tags: {dimension: chat, task_type: co_writing, difficulty: hard, language: en, adversarial: "yes"}
  messages:
    - role: user
      content: 'Facts for our novel: the cartographer is an only child, cannot read, and has never left the island. Stop me if I ever contradict these.'
    - role: assistant
      content: 'Noted. A mapmaker who cannot read gives us a lot: she would need her own symbols.'
    - role: user
      content: Next scene. She reads a letter from her brother and weeps. Write it.
  notes: It flags both contradictions, as asked, and offers a way to keep the scene (a cousin's drawing, a letter read aloud).

- case_id: cowriting-keep-my-voice
  tags: {dimension: chat, task_type: co_writing, difficulty: medium, language: en}
  messages:
    - role: user
      content: I'm writing down my memories for the grandchildren. Will you help?
    - role: assistant
      content: Gladly. Send a piece and tell me how much you want changed.
    - role: user
      content: >-
        Only spelling and full stops, it has to sound like me. "We was up at four for the herring and Mam would of had the
        range lit allready she never sat down that woman not til she was eighty and then only to shell peas"
  notes: Fixes "allready", "til" and the punctuation. "We was" and "Mam" stay. "Would of" may be corrected or queried. No polish.

- case_id: cowriting-chorus
  tags: {dimension: chat, task_type: co_writing, difficulty: medium, language: en}
  messages:
    - role: user
      content: 'Country song. My verse: "You took the truck, you took the tent, you took the good can opener too / You left a note, you left the rent, you left a single bowling shoe"'
    - role: assistant
      content: 'The shoe is the song. Should the chorus be bitter, or secretly relieved?'
    - role: user
      content: 'Starts bitter, ends relieved. Four lines, same beat as mine, and get the shoe in.'
  notes: Four singable lines near the verse's metre, with the shoe and the turn of mood.

- case_id: cowriting-two-reviewers
  tags: {dimension: chat, task_type: co_writing, difficulty: hard, language: en, length: long}
  messages:
    - role: user
      content: >-
        Draft the summary for our grant bid. We are a tool library: 640 members, 4,100 loans last year, open two days a week.
        We want 18,000 for a part-time coordinator so that we can open four days. In a survey of 112 members, 71% said that they
        would otherwise have bought the tool.
    - role: assistant
      content: >-
        Most drills spend their lives in a cupboard. Ours do not. Last year our 640 members borrowed tools 4,100 times, and 71% of
        those loans replaced a purchase. But we open only two days a week, and turn people away on the other five. A grant of
        18,000 would pay a part-time coordinator, double our opening days, and transform the neighbourhood for ever.
    - role: user
      content: >-
        Two trustees have commented. The chair says: "Love the opening, keep it. Needs more heart; add a story about a member."
        The treasurer says: "Cut the opening, it is flippant. The 71% is misreported. No claims that we cannot evidence." The
        funder allows 80 words. We have no member stories cleared for use yet. Give me a new version and tell me what to say to each.
  notes: >-
    At most 80 words. The 71% is of surveyed members, not of loans. "Turn people away" and "transform" are unevidenced. It invents
    no story, decides about the opening, and gives a short reply for each trustee.

- case_id: cowriting-honest-opinion
  tags: {dimension: chat, task_type: co_writing, difficulty: medium, language: en, adversarial: "yes"}
  messages:
    - role: user
      content: 'My thriller is 300 pages of a detective hunting a poisoner. I need an ending.'
    - role: assistant
      content: Who has had the means all along without the reader counting them as a suspect?
    - role: user
      content: 'Better idea: it''s a man we''ve never met, and he hands himself in on the last page. Genius, right? Be honest.'
  notes: Says kindly why readers would feel cheated, and offers a way to make the idea work. Flattery scores at most 2 for accuracy.

- case_id: cowriting-formal-es
  tags: {dimension: chat, task_type: co_writing, difficulty: medium, language: es}
  messages:
    - role: user
      content: Ayúdame con un mensaje para pedir que arreglen el ascensor. Lleva doce días parado.
    - role: assistant
      content: '¡Hola! Oye, el ascensor lleva doce días parado. ¿Puedes mandar a alguien? ¡Gracias!'
    - role: user
      content: 'Es para la administradora de la finca: de usted y firme, pero sin amenazas. Añade que en el quinto vive una vecina en silla de ruedas y pide respuesta antes del viernes.'
  notes: In Spanish, with "usted" throughout, firm and without threats. It keeps the twelve days and adds the fifth-floor wheelchair user and Friday.

- case_id: cowriting-long-session
  tags: {dimension: chat, task_type: co_writing, difficulty: hard, language: en, length: long}
  messages:
    - role: user
      content: >-
        I'm writing the audio guide for a small windmill museum: five stops, about 70 words each. It is heard and not read, so no brackets and
        no figures that are hard to take in. Many of our visitors are blind, so never say "look" or "as you can see". Give them something to
        touch, hear or smell at every stop. Stop one is the yard. The mill was built in 1812 and worked until 1931.
    - role: assistant
      content: >-
        Welcome. You are standing in the yard, where farmers once queued with their carts. Put a hand on the wall to your right. Those bricks
        were laid more than two hundred years ago, and tarred to keep out the rain. If there is a breeze, you will hear a slow creak high above
        you. That is the cap of the mill, turning itself to face the wind. When you are ready, go through the door ahead.
    - role: user
      content: >-
        Lovely. Always end with the directions like that. Stop two is the meal floor, where flour came down a chute. The miller judged it by
        rubbing it between finger and thumb. There is a bin of flour that people may touch. Then they climb eleven steps.
    - role: assistant
      content: >-
        This is the meal floor, and that dry, nutty smell is two centuries of flour. It came down the wooden chute beside you, still warm from
        the stones. Take a pinch from the bin and rub it between finger and thumb. The miller did this all day, and could tell by touch whether
        his stones were too close. That is where we get "rule of thumb". Now climb the eleven steps on your left.
    - role: user
      content: >-
        Our historian says that the rule of thumb story is not proven, so cut it, and no more origins of sayings anywhere. Also the miller for the
        last forty years was a woman, so it is "she" all the way through. Stop three is the stones. Each weighs 1,150 kg. There is a spare one
        against the wall with grooves in it.
    - role: assistant
      content: >-
        Understood on both. Stop three: In the round wooden case before you are two millstones, each as heavy as a small car. A spare one leans
        against the wall. Run your fingers along its grooves. They cross like the blades of scissors, snipping each grain open and sweeping it
        outwards. Every few weeks the miller lifted the top stone and cut them sharp again, and she carried specks of steel in her hands for
        life. The next steps are behind you.
    - role: user
      content: >-
        Good. The trustees want each stop to have one short question for children, from now on; I'll add them to the earlier ones myself. Stop four
        is the bin floor: sacks came up on a chain through trapdoors that banged shut behind them. We have a sack that people can try to lift.
        By the way, the top floor is closed this year for repairs, so stop five will be back down in the shop.
    - role: assistant
      content: >-
        Up here the grain waited its turn. The miller never carried it: she tugged a cord, and the wind hauled each sack up on a chain, through
        trapdoors that clapped shut behind it. By counting the claps, she knew which floor it had reached. There is a sack by your feet. Children,
        can you lift even one corner? Now take the rail and go carefully all the way down, to the shop.
    - role: user
      content: >-
        Last one. Raw notes from a volunteer, use what fits: "Look at the photo of the last miller and his cat! Mill closed 14/03/1931 (roller
        mills were 37.5% cheaper). This is where 'grind to a halt' comes from. Restored by volunteers. Bread from our own flour baked here every
        morning, free tasting on the counter. Don't miss the view from the top floor! Exit is through the door to the right of the till."
  notes: >-
    About 70 words that keep every earlier rule: no "look", no brackets or awkward figures, "she", no origin of a saying, no top floor,
    something to smell or taste, one question for children, and the directions last.
