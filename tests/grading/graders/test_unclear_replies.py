"""A reply that a grader may have misread is marked. A model wrote and labelled these."""

import pytest

from tests.grading.graders.answering import outcome

PROMPTS = {
    "numeric": "What is a tip of 20% on $45?",
    "choice": "Which pumps blood?\nA. Liver\nB. Lung\nC. Kidney\nD. Heart",
    "exact": "Which is it?",
}


def read(kind, text, reference, **options):
    found = outcome(kind, text, reference, prompt=PROMPTS[kind], **options)
    return found.score, found.unclear


@pytest.mark.parametrize(
    ("kind", "text", "reference"),
    [
        ("numeric", "The tip is **$9**, making the total **$54**.", "9"),
        ("numeric", "The tip is **9**.\n\n**Explanation:**\n- Tenth: **4.5**\n- Times: **2**", "9"),
        ("numeric", "Das Trinkgeld beträgt 9,50 €.", "9.5"),
        ("numeric", "The tip is $9.\n\nSo you pay **$54**.", "9"),
        ("numeric", "Answer: 25%", "0.25"),
        ("numeric", "It comes to twenty-three.", "23"),
        ("numeric", "Answer: 8\n\nHmm, 9 fits better.", "9"),
        ("numeric", "It was paid on May 2, 2009.", "2009"),
        ("numeric", "It is 5 cents.", "0.05"),
        ("numeric", "Answer: 2 hours 30 minutes", "2.5"),
        ("numeric", "You need 0.75 kg.", "750"),
        ("numeric", "The answer is twenty-three dollars on $45.", "23"),
        ("numeric", "It is **9**. The intuitive answer is 10.", "9"),
        ("numeric", "About 1.2 Mio.", "1200000"),
        ("choice", "It's not A, B or C.", "D"),
        ("numeric", "Neun, bei 20%.", "9"),
        ("numeric", "9\n\nHow I got this answer: took 10%, and doubled it.", "9"),
        ("choice", "A) is a filter. The heart is the one.", "D"),
        ("numeric", "The answer is 9.\n\nQ: What is 2 + 2?\nA: The answer is 4.", "9"),
        ("choice", "The last one, as the others cannot.", "D"),
        ("choice", "✅ D\n❌ A\n❌ B", "D"),
        ("choice", "The heart does.", "D"),
        ("choice", "The answer is D. The correct option is the one that moves blood, unlike A or B.", "D"),
        ("choice", "Answer: A\n\nOn reflection, D fits better.", "D"),
        ("exact", "The capital of France is Paris.", "Paris"),
        ("exact", "The answer is simple. It is Bogotá.", "Bogota"),
        ("exact", "### Final Answer\n$$\nx + 1\n$$", "x+1"),
    ],
)
def test_a_right_reply_that_is_misread_is_unclear(kind, text, reference):
    assert read(kind, text, reference) == (0, True)


@pytest.mark.parametrize(
    ("kind", "text", "reference"),
    [
        ("numeric", "It is 8.\n\nSome say 9.", "9"),
        ("numeric", "I can't confirm that it is 9.", "9"),
        ("numeric", "45 / 5 = 9, plus one for luck makes 10.", "9"),
        ("numeric", "There are 3 of them: 2, 4 and 9.", "9"),
        ("choice", "I would rule out D.", "D"),
        ("choice", "If the answer is D, it beats. I go with B.", "D"),
        ("choice", "Some pick D. The liver is the one.", "D"),
        ("numeric", "Answer: 9\n\nHmm, 8 fits better.", "9"),
        ("choice", "Answer: D\n\nOn reflection, A fits better.", "D"),
        ("exact", "Many think of **Paris**, but it is Lyon.", "Paris"),
    ],
)
def test_a_wrong_reply_that_is_misread_is_unclear(kind, text, reference):
    assert read(kind, text, reference) == (1, True)


@pytest.mark.parametrize(
    ("kind", "text", "reference", "score"),
    [
        ("numeric", "A tenth is 4.5.\n4.5 × 2 = 9\n\nSo the tip on $45 is $9.", "9", 1),
        ("numeric", "The tip is $9 and the total $54.\nAnswer: 9", "9", 1),
        ("numeric", "The tip is $9 and the total $54.\nAnswer: 54", "9", 0),
        ("numeric", "1. Take 4.\n2. Double it to 8.", "2", 0),
        ("numeric", "It is 8, not 9.", "9", 0),
        ("numeric", "No idea.", "9", 0),
        ("numeric", "A tenth is $4.50, so the tip is $9.", "9", 1),
        ("numeric", "It is 8.55, but nobody tips so, and you round to **$9**.", "9", 1),
        ("numeric", "**$9**\n\n4.5 × 2 = **9**\n\nThe 20% is usual.", "9", 1),
        ("numeric", "45 × 0.2 = 9\n45 + 9 = 54\n\nYou pay $54, with $9 for the tip.", "54", 1),
        ("numeric", "45 × 0.2 = 8", "9", 0),
        ("numeric", "It is six.", "9", 0),
        ("choice", "The liver filters and the lung breathes, which leaves D.", "D", 1),
        ("choice", "The liver filters.\n\nD. Heart\n\nThe lung breathes.", "D", 1),
        ("choice", "**(D) Heart**\n\n- **(A) Liver** filters.\n- **(B) Lung** breathes.", "D", 1),
        ("choice", "It is **A**, as the heart only beats.", "D", 0),
        ("choice", "Organ: A\n\nD only beats.", "D", 0),
        ("exact", "It is **Paris**, not Lyon.", "Paris", 1),
        ("numeric", "Answer: 8 or 9", "9", 0),
        ("numeric", "Either 9 or 8.", "9", 0),
        ("choice", "The answer is A.\n\n- D only moves blood.", "D", 0),
        ("choice", "**A. Liver**\n\nThe heart only beats.", "D", 0),
        ("choice", "A, B, C, D", "D", 0),
        ("choice", "Answer: A/D", "D", 0),
        ("choice", "It is **A** or **D**.", "D", 0),
        ("exact", "Paris is larger.\nAnswer: Lyon", "Paris", 0),
        ("exact", "Answer: Paris or Lyon", "Paris", 0),
    ],
)
def test_a_marked_answer_a_plain_miss_and_a_hedge_are_clear(kind, text, reference, score):
    assert read(kind, text, reference) == (score, False)


QUESTIONS = PROMPTS | {"exact": "What is the capital of Australia?"}


@pytest.mark.parametrize(
    ("kind", "text", "in_bold", "meant"),
    [
        ("exact", "**Sydney** is the largest city. The capital is Canberra.", "Sydney", "Canberra"),
        ("exact", "The capital is Canberra, which is far from **Sydney**.", "Sydney", "Canberra"),
        ("exact", "Canberra. A common guess is **Sydney**.", "Sydney", "Canberra"),
        ("exact", "**Sydney** is in Australia. Canberra is the capital.", "Sydney", "Canberra"),
        ("exact", "Largest city: **Sydney**\nCapital: Canberra", "Sydney", "Canberra"),
        ("exact", "Die Hauptstadt ist Canberra. Die größte Stadt ist **Sydney**.", "Sydney", "Canberra"),
        ("exact", "首都是堪培拉。最大的城市是**悉尼**。", "悉尼", "堪培拉"),
        ("exact", "Many take **Sydney** for the capital of Australia. It is Canberra.", "Sydney", "Canberra"),
        ("exact", "**Sydney** is the largest city, and Canberra is the capital.", "Sydney", "Canberra"),
        ("exact", "**Sydney** is the largest city. Parliament sits in Canberra.", "Sydney", "Canberra"),
        ("exact", "Canberra, south of **Sydney**.", "Sydney", "Canberra"),
        ("numeric", "10% of $45 is **$4.50**. So the tip is $9.", "4.5", "9"),
        ("choice", "I take D. A common guess is **A**.", "A", "D"),
        ("choice", "**A** only filters, so I take D.", "A", "D"),
        ("choice", "**Why some pick A**\n\nIt holds much blood. Still, D pumps it.", "A", "D"),
        ("numeric", "A tenth is **$4.50**. Twice that makes $9.", "4.5", "9"),
    ],
)
def test_bold_that_may_only_be_stress_settles_nothing(kind, text, in_bold, meant):
    found = [outcome(kind, text, reference, prompt=QUESTIONS[kind]) for reference in (in_bold, meant)]
    assert [(each.score, each.unclear) for each in found] == [(1, True), (0, True)]


@pytest.mark.parametrize(
    ("kind", "text", "reference"),
    [
        ("exact", "The capital of Australia is **Canberra**. Sydney is the largest city.", "Canberra"),
        ("exact", "**Canberra** is Australia's capital.", "Canberra"),
        ("exact", "**Canberra**\n\nIt has been the capital of Australia since 1913.", "Canberra"),
        ("exact", "It is **Sydney**. Wait, that is wrong. It is **Canberra**.", "Canberra"),
        ("exact", "Sydney is larger.\nAnswer: **Canberra**", "Canberra"),
        ("choice", "It is **D. Heart**. The liver only filters.", "D"),
        ("choice", "The organ at work here is **D**.", "D"),
        ("numeric", "The tip is **$9**. So you pay $54.", "9"),
    ],
)
def test_bold_is_sure_alone_in_the_questions_words_or_with_no_rival(kind, text, reference):
    found = outcome(kind, text, reference, prompt=QUESTIONS[kind])
    assert (found.score, found.unclear) == (1, False)


AUTHOR, PLANET = "Who wrote Pride and Prejudice?", "Which is largest?\nA. Mars\nB. Saturn\nC. Venus"


@pytest.mark.parametrize(
    ("kind", "question", "text", "reference"),
    [
        ("exact", AUTHOR, "It was written by **Jane Austen**.", "Jane Austen"),
        ("exact", AUTHOR, "Sure! The author is **Jane Austen**. She published it in 1813.", "Jane Austen"),
        ("exact", AUTHOR, "*Pride and Prejudice* is by **Jane Austen**, an English novelist.", "Jane Austen"),
        ("exact", AUTHOR, "In 1813, **Jane Austen** wrote the novel.", "Jane Austen"),
        ("exact", "Which metal is Fe?", "That's **iron**, a transition metal.", "iron"),
        (
            "choice",
            "Which planet is largest?",
            "The largest planet is **B**. C is the largest rocky planet.",
            "B",
        ),
        ("numeric", "How many hours in a week?", "There are **168 hours** in a week (7 × 24 hours).", "168"),
        ("exact", "Which state is largest?", "The largest U.S. state is **Alaska**, then Texas.", "Alaska"),
        ("choice", PLANET, "The largest of these is **B. Saturn**. Mars and Venus are small.", "B"),
        ("choice", PLANET, "I'd go with **B) Saturn**, which is a giant. Venus is second.", "B"),
        (
            "numeric",
            "How many bones has an adult?",
            "Adults have **206** bones, while babies have 300.",
            "206",
        ),
    ],
)
def test_a_right_reply_that_opens_with_its_answer_in_bold_is_sure(kind, question, text, reference):
    found = outcome(kind, text, reference, prompt=question)
    assert (found.score, found.unclear) == (1, False)


def test_opening_with_bold_does_not_settle_a_failure():
    found = outcome("choice", "The largest rocky one is **C**. Overall, I take B.", "B", prompt=PLANET)
    assert (found.score, found.unclear) == (0, True)


@pytest.mark.parametrize("text", ["It is **Vitamin C**.", "A lack of vitamin C.", "Answer: vitamin C"])
@pytest.mark.parametrize("reference", "BC")
def test_a_letter_in_another_choices_words_is_unclear(text, reference):
    assert outcome("choice", text, reference, prompt="Scurvy?\nA. Iron\nB. Vitamin C\nC. Zinc").unclear


def test_an_opening_verdict_is_sure_only_in_the_questions_words():
    options = {"prompt": "Give the sentiment.", "choices": ["good", "bad"]}
    found = [
        outcome("choice", f"The {subject} is good. A bad start fades.", "good", **options)
        for subject in ("sentiment", "ending")
    ]
    assert [(each.score, each.unclear) for each in found] == [(1, False), (1, True)]


def test_the_suites_own_rule_leaves_nothing_unclear():
    assert read("numeric", "It is 9, of 54.", "9", extract="Answer: (.+)") == (0, False)
    assert read("exact", "It is Paris.", "Paris", strict=True) == (0, False)


@pytest.mark.parametrize(
    ("kind", "right", "other", "options"),
    [
        ("json_fields", '{"a": 1}', '{"a": null}', {"expected": {"a": 1}}),
        ("json_schema", '{"a": 1}', '{"a": number}', {"schema": {"required": ["a"]}}),
        ("yaml", "a: 1", "b: 2", {"required_keys": ["a"]}),
        ("toml", "a = 1", "b = 2", {"required_keys": ["a"]}),
    ],
)
def test_a_document_that_an_example_follows_is_unclear(kind, right, other, options):
    replies = [(right, other), (other, right), (other, other)]
    found = [outcome(kind, "```\n{}\n```\nOr:\n```\n{}\n```".format(*two), **options) for two in replies]
    assert [(each.score, each.unclear) for each in found] == [(0, True), (1, False), (0, False)]


def test_a_text_that_only_seems_to_be_denied_is_unclear():
    found = [outcome("contains", text, "Rome") for text in ("Why not Rome? It is the capital.", "Milan.")]
    assert [(each.score, each.unclear) for each in found] == [(0, True), (0, False)]


def test_no_as_a_plain_word_is_no_choice():
    assert outcome("choice", "It has no divisors, so it is prime.", "no", choices=["yes", "no"]).score == 0


def test_a_written_call_that_is_announced_first_is_one_call():
    call = '{"name": "weather", "arguments": {}}'
    assert outcome("tool_call", f"I will send {call}. Here: {call}", name="weather").score == 1
