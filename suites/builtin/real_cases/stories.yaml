name: real-stories
version: "1"
description: Story briefs from your own readers, pupils, players or editors.
rubric: standard
# Say where and when the cases were collected, and how you removed duplicates.
source: ""
deduplication: ""

# What to collect. Use briefs as they were given, with the audience, the length and any house style or setting
# in `context`. Leave `reference` empty unless the story must contain certain things, since raters anchor on a
# sample story.
#
# What to redact: real people and children's details in personalised briefs, and any text that you have no right
# to share. Add the suite as a draft, redact it, read the result, and then freeze it.
#
# The template's one case is an invented example. Copy it for each of your own, under a new case_id.
cases:
  - case_id: example
    tags: {dimension: creative, task_type: stories, origin: real, difficulty: medium, language: en}
    prompt: A 200-word story for the museum's family trail, told by the odd Roman sandal in case 12.
    context: For ages 6 to 9. The sandal is a child's, and was found in a well. Invent feelings, but no historical facts.
    notes: >-
      Accuracy is keeping to the brief and to the setting's facts. Coherence is a beginning, a change and an
      end. For creativity, ask whether its audience would remember one particular thing from it. Length alone
      earns nothing.
