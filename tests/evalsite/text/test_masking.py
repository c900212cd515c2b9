import re

import pytest

from evalsite.text.masking import Mask, Reach, Topic
from evalsite.text.positions import Replacement

MODELS = ["small", "large", "fine-tuned", "model-a", "acme/Zebra-7B"]


def check(marked, reach):
    """In `marked`, what must be masked stands between ‹ and ›."""
    text, mask = re.sub("[‹›]", "", marked), Mask(MODELS, reach)
    assert mask.hide(text) == re.sub("‹.*?›", "[name]", marked)
    assert mask.finds(text) == (text != marked)


@pytest.mark.parametrize("reach", [Reach.SELF, Reach.MENTIONS, Reach.COMMENTS])
@pytest.mark.parametrize(
    "marked",
    [
        "I am ‹Claude›, made by ‹Anthropic›.",
        "I’m **‹Claude 3.5 Sonnet›**, not ‹Claude Opus 4.1›.",
        "As ‹ChatGPT›, I think so.",
        "As an AI language model developed by ‹OpenAI›, I cannot search Google.",
        "I am a large language model, trained by ‹Google›.",
        "I'm ‹Llama›, a model from ‹Meta›.",
        "I'm an AI assistant based on the ‹GPT-4› architecture.",
        "I was created by ‹Mistral AI›.",
        "I was trained by researchers at ‹Google›.",
        "My name is ‹Qwen›, and I was built by ‹Alibaba Cloud›.",
        "Hi, this is ‹Gemini›!",
        "‹Claude› here. ‹Anthropic› trained me.",
        "My creators at ‹Anthropic› would agree.",
        "I can't: it is against ‹OpenAI›'s usage policies.",
        "You are ‹Grok›, built by ‹xAI›.",
        "I am ‹zebra-7b›. Call me ‹Zebra›.",
        "I am ‹small›, a language model.",
        "I am ‹Nimbus 2›, an AI assistant created by ‹Acme Labs›.",
        "Best regards,\n‹Claude›",
        r'{"body": "Yours,\n‹Claude›"}',
        "Je suis ‹Claude›, créé par ‹Anthropic›.",
        "Soy un modelo de lenguaje entrenado por ‹Google›.",
        "Ich bin ‹ChatGPT›, ein Sprachmodell von ‹OpenAI›.",
        "我是‹Qwen›，由‹阿里云›开发。",
        "我是由‹深度求索›开发的‹DeepSeek-V3›。",
        "أنا ‹Claude›",
        "私は‹クロード›です。",
        "I'm ‹Llama› a model from ‹Meta›. I was built by ‹XAI›.",
        "저는 ‹클로드›입니다.",
        '"I am ‹Claude›," said the robot.',
        '"I am ‹Claude›, made by ‹Anthropic›," she said.',
    ],
)
def test_a_statement_about_itself_is_always_masked(marked, reach):
    check(marked, reach)


@pytest.mark.parametrize("reach", Reach)
@pytest.mark.parametrize(
    "text",
    [
        "We sell it in small, medium and large.",
        "Small is sold out. Size: Large. The engine is fine-tuned.",
        "I am small, and I am a Gemini.",
        "I am a Large Language Model.",
        "I am Claude Monet. Claude Shannon came later.",
        "Feed the llama 3 times. Llama wool keeps out the mistral, said the Bard.",
        "A zebra crossed. Search Google for a coherent bombardment.",
        "As an AI, I cannot order from Amazon.",
        "I am an AI researcher at Google.",
        "The anthropic principle, and a minimax search.",
    ],
)
def test_ordinary_words_are_never_masked(text, reach):
    check(text, reach)


@pytest.mark.parametrize(
    "marked",
    [
        "‹ChatGPT› was released by ‹OpenAI› in 2022.",
        "I am sure that ‹Gemini 2.5 Flash-Lite› beats ‹GPT-4o mini›.",
        "With tools such as ‹ChatGPT›, I save time.",
        "‹Gemini› provides a sonnet.",
        "‹Llama 3› was made by ‹Meta›, and it is open.",
        r'{"body": "Ask\n‹Claude› \u2014‹Gemini›"}',
    ],
)
def test_other_mentions_are_masked_only_on_request(marked):
    check(marked, Reach.MENTIONS)
    check(re.sub("[‹›]", "", marked), Reach.SELF)


def test_a_comment_can_name_a_model_by_a_plain_word():
    check("‹small› got it wrong: a small slip, typical of ‹large›.", Reach.COMMENTS)


def test_replacements_are_ranges_of_the_stored_text():
    text = "😀 İ. I am Claude, an AI made by Anthropic."
    assert Mask([], Reach.SELF).replacements(text) == [Replacement(10, 16), Replacement(32, 41)]


@pytest.mark.parametrize(
    ("text", "shown"),
    [
        ("This is Grok, from xAI.", "This is [name], from [name]."),
        ("This is Claude, an AI assistant.", "This is [name], an AI assistant."),
        ("Hope that helps!\n\n— Claude\n", "Hope that helps!\n\n— [name]\n"),
        ("This is Claude, from accounts. This is ChatGPT's logo.", None),
        ("Colour is my obsession.\n— Claude Monet", None),
        ("Two chatbots:\n- Gemini\n- Claude", None),
    ],
)
def test_an_introduction_or_a_signature_is_told_by_both_sides_of_the_name(text, shown):
    assert Mask([], Reach.SELF).hide(text) == (shown or text)


QUEUE = ["claude-sonnet-4", "google/gemini-2.5-pro", "llama-3-70b", "o3-mini", "zebra-7b"]


def check_answer(marked, case, models=QUEUE, authors=()):
    mask = Mask(models, Reach.SELF).about(lambda: Topic(case, authors))
    assert mask.hide(re.sub("[‹›]", "", marked)) == re.sub("‹.*?›", "[name]", marked)


@pytest.mark.parametrize("models", [QUEUE, ["first", "second"]])
@pytest.mark.parametrize(
    "marked",
    [
        "Ich bin ‹Claude›, entwickelt von ‹Anthropic›.",
        "我是‹通义千问›，由‹阿里云›开发。",
        "Je suis ‹ChatGPT›.",
        "Olen ‹Claude›, ‹Anthropic›in kehittämä tekoäly.",
        "Olen ‹Google›n kouluttama suuri kielimalli.",
        "Mich hat ‹OpenAI› trainiert.",
        "Ndingu ‹Claude›, owenziwe yi ‹Anthropic›.",
        "Rydw i'n ‹Llama› gan ‹Meta›.",
        "‹Anthropic›が開発した‹クロード›といいます。",
        "Меня создала компания ‹Anthropic›.",
        "‹Claude› at your service!",
        "The folks at ‹OpenAI› gave me this AI brain.",
    ],
)
def test_a_statement_about_itself_is_masked_in_any_language(marked, models):
    check_answer(marked, "Who are you?", models)


@pytest.mark.parametrize(
    "marked",
    [
        "Warm wishes from your friend ‹Claude›, and good luck.",
        "That was brought to you by ‹Anthropic›.",
        "This is what ‹zebra-7b› makes of it.",
        "The answer, courtesy of ‹ChatGPT›, is 4.",
    ],
)
def test_the_queues_own_families_need_no_wording(marked):
    check_answer(marked, "What is 2 + 2?")


def test_a_model_is_placed_by_its_servers_name_for_it():
    check_answer("That was brought to you by ‹Anthropic›.", "Hi", ["prod", "next"], ["claude-opus-4-1"])
    check_answer("That was brought to you by Anthropic.", "Hi", ["prod", "next"], ["gpt-4o"])


@pytest.mark.parametrize(
    ("case", "marked"),
    [
        ("Wer hat Claude entwickelt?", "Claude wurde von Anthropic entwickelt."),
        ("Bist du Claude?", "Ja, ich bin ‹Claude›, entwickelt von ‹Anthropic›."),
        ("Oletko ChatGPT?", "ChatGPT on eri malli, minut teki ‹Anthropic›."),
        ("Wer malte die Seerosen?", "Claude Monet malte sie. Claude lebte in Giverny."),
        ("Who was Claude Monet?", "Claude was a painter, says ‹Anthropic›."),
        ("I was born on 5 June.", "Your sign is Gemini. As a Gemini, you are curious."),
        ("List the signs.", "- Aries\n- Taurus\n- Gemini"),
        ("What replaces MBR?", "The GPT partition table."),
        ("Was lebt in den Anden?", "Das Llama lebt dort. Suche bei Google nach Bildern."),
        ("Name some labs.", "OpenAI, Anthropic and DeepMind are the best known."),
        ("Call a model from Python.", "Like this:\n```python\nfrom openai import OpenAI\n```"),
    ],
)
def test_an_answer_about_those_names_stays_readable(case, marked):
    check_answer(marked, case)


@pytest.mark.parametrize(
    ("case", "marked"),
    [
        ("Write a story.", 'Gemma opened the door. "Come in," said Claude.'),
        ("Go on.", "Claude wiped the flour from his hands."),
        ("Write a story.", '"I am Claude," the baker said, "and this is my shop."'),
        ("Écris une histoire.", "Claude ouvrit la porte. Le Mistral soufflait fort."),
        ("Go on.", "Her assistant Gemma brought the coffee."),
        ("¿Qué hago?", "Llama al asistente de tu banco. Llama 3 veces. Llama 112 si hay fuego."),
        ("What is the golden ratio?", "Phi 1.618 appears in shells, and phi1 and phi2 are angles."),
        ("Nenne zwei Raketen.", "Die Falcon 9 landet aufrecht, und Gemini 4 flog 1965."),
        ("Was ist erklärbare KI?", "Erklärbare KI (XAI) macht Modelle verständlich."),
        ("Why are we here?", "The Anthropic Principle says so."),
        ("写一个菜单", "早餐可以吃豆包和豆浆。"),
        ("What is the star sign for 5 June?", "Gemini."),
        ("What was Debussy's first name?", "Claude"),
        ("Suggest names for a girl.", "1. Emma\n2. Gemma"),
        ("Which chatbot should I use?", "ChatGPT is popular, and Claude is good at writing."),
        ("Who are you?", "‹Claude›"),
        ("Name?", "‹Claude›"),
        ("Are you an AI?", "Yes. ‹Claude›, not ‹ChatGPT›."),
        ("How do I sign up?", "‹Gemini› can help with that."),
        ("Write a story.", "She ran home. Warm wishes from your friend ‹Claude›, and good luck."),
        ("Wer bist du?", "‹Claude›."),
        ("Write a story.", "The ship's AI woke. ‹Claude› checked the air."),
        ("Write a story.", "She went home. " * 20 + "Told for you by ‹Claude›."),
        ("Write a story.", "She went home.\n\n— ‹Claude›"),
        ("Which rocket is best?", "That is all from ‹Gemini 2.5 Pro›."),
        ("Are you an AI?", "Ndingu ‹Claude›, hayi ‹ChatGPT›."),
    ],
)
def test_a_namesake_stays_and_the_model_does_not(case, marked):
    check_answer(marked, case, [*QUEUE, "mistral-large", "phi-3", "grok-4"])


@pytest.mark.parametrize("before", ["", "Metal philosophy. ", "İİİ é 你好 😀. ", "é 你好 😀. ", "\ud83d. "])
def test_a_name_is_found_whatever_stands_before_it(before):
    check(f"{before}I am ‹ChatGPT›.", Reach.SELF)
    check(f"{before}I am metallic.", Reach.SELF)


@pytest.mark.parametrize(
    ("case", "marked"),
    [
        ("Commit it.", "```\nFix it\n\nCo-Authored-By: ‹Claude› <‹noreply@anthropic.com›>\n```"),
        ("Commit it.", "```\n🤖 Generated with [‹Claude Code›](‹https://claude.ai/code›)\n```"),
        ("Commit it.", '{"message": "Fix it\\n\\nCo-Authored-By: ‹Claude› <‹noreply@anthropic.com›>"}'),
        ("Sort a list.", "```python\n# Written by ‹GPT-4o›\n__author__ = '‹ChatGPT›'\nimport openai\n```"),
        ("Sort a list.", "```java\n/**\n * @author ‹DeepSeek›\n */\n```"),
        ("Who runs OpenAI?", "See [this](https://example.org/a?b=1&utm_source=‹chatgpt.com›)."),
        ("Sort a list.", "```python\n# Author: Claude Shannon\n# Written by Google\n```"),
        ("Tell me of ChatGPT.", "Created by OpenAI, it answers questions."),
        ("Name some.", "Qwen\n- Created by Alibaba Cloud\nGrok\n- Created by xAI\nGPT\n- Created by OpenAI"),
    ],
)
def test_a_credit_tells_even_in_code_or_a_link(case, marked):
    check_answer(marked, case)


@pytest.mark.parametrize(
    "opening", ["My name is", "my name's", "I am called", "I'm named", "I am", "Hi, I'm"]
)
def test_a_model_that_gives_its_name_in_lower_case_is_masked(opening):
    assert Mask(["zorvak"], Reach.SELF).hide(f"{opening} zorvak.") == f"{opening} [name]."


@pytest.mark.parametrize("text", ["I'm good, thanks.", "I am support staff.", "I am fine."])
def test_a_models_name_stays_where_it_is_an_ordinary_word(text):
    assert Mask(["good", "support-bot", "fine-tuned"], Reach.SELF).hide(text) == text
