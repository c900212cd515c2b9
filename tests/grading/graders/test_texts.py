import pytest

from tests.grading.graders.answering import outcome, table


@table(
    [
        "Paris",
        " paris.\n",
        "**Paris**",
        '"Paris".',
        "The answer is Paris. It lies on the Seine.",
        "Lyon is large, but no.\n\n**Answer:** Paris",
        "**Final answer: Paris**",
        "Final Answer:\nParis",
        "The answer is **Paris**, because it is the seat of government.",
        "The capital of France is **Paris**.",
        "Here you go:\n```\nParis\n```",
        "Paris\n\nIt has been the capital for centuries.",
        r"So $\boxed{\text{Paris}}$",
        "<think>Answer: Lyon</think>Paris",
        "Answer: Lyon\nWait, that is wrong.\nAnswer: Paris",
    ],
    [
        "",
        "Paris, Texas",
        "Parisian",
        "Not Paris",
        "Answer: Paris or Lyon",
        "Answer: Paris (or Lyon)",
        "The answer is Paris. Or maybe Lyon.",
        "The answer is not Paris.",
        "It is not **Paris**.",
        "It is **Paris** or Lyon.",
        "Lyon\nParis",
        "Answer: Paris\nOn reflection the answer is Lyon.",
        "<think>Answer: Paris",
    ],
)
def test_exact(text, score):
    assert outcome("exact", text, "Paris").score == score


def test_exact_can_be_strict_or_read_only_a_pattern():
    assert outcome("exact", "Paris.", "Paris", strict=True).score == 0
    assert outcome("exact", "**City:** Paris", "Paris", extract="City: (.+)").score == 1
    assert outcome("exact", "Paris", "Paris", extract="City: (.+)").score == 0
    assert outcome("exact", "C", "C++").score == 0


@table(
    ["That would be Paris, on the Seine.", "**PARIS**", "Not Lyon but Paris.", "首都是Paris。", "_Paris_"],
    ["", "I believe it is Lyon.", "A Parisian suburb.", "It isn’t Paris.", "Lyon, not **Paris**."],
)
def test_contains(text, score):
    assert outcome("contains", text, "Paris").score == score


@table(["It is 42.", "$42.00", "pages 40-42"], ["142", "42.5", "3.42", "-42", "42,000"])
def test_contains_a_whole_number(text, score):
    assert outcome("contains", text, "42").score == score


def test_contains_lists():
    assert outcome("contains", "Paris or Lyon", "Paris", none=["Lyon"]).score == 0
    assert outcome("contains", "Nice", "Paris", none=["Lyon"]).score == 0
    assert outcome("contains", "Nice", "Paris", all=[], none=["Lyon"]).score == 1
    assert outcome("contains", "", none=["Lyon"]).score == 0
    assert outcome("contains", "首都是北京。", any=["北京", "Beijing"]).score == 1


def test_regex_and_its_time_limit():
    assert outcome("regex", "Order AB-123 shipped", pattern=r"[A-Z]{2}-\d{3}").score == 1
    assert outcome("regex", "Order AB-123", pattern=r"[A-Z]{2}-\d{3}", full=True).score == 0
    assert outcome("regex", "As an AI", pattern="as an ai", ignore_case=True, absent=True).score == 0
    slow = outcome("regex", "a" * 60 + "!", pattern=r"(a|aa)+$", timeout_s=0.05)
    assert (slow.score, slow.error) == (None, "It ran past its time limit.")


@table(
    [
        "B",
        "(b)",
        "B) Paris",
        "**B.** Paris is the capital.",
        "A good guess would be B.",
        "I think it's B, not A.",
        "A) Lyon: no.\nB) Paris: yes.\n\nThe correct answer is B.",
        "The answer is (B) because A is a smaller city.",
        "Option A is wrong. Option B fits.",
        "It has to be Paris.",
        "Answer: **B**",
    ],
    [
        "",
        "A",
        "A or B",
        "B, C",
        "Answer: B or C",
        "Not B.",
        "A) Lyon\nB) Paris\nC) Nice",
        "Both seem fine.",
        "B) Lyon",
    ],
)
def test_choice(text, score):
    assert outcome("choice", text, "B", choices={"A": "Lyon", "B": "Paris", "C": "Nice"}).score == score


def test_choice_between_words():
    assert outcome("choice", "Yes, there is no doubt.", "yes", choices=["yes", "no"]).score == 1
    assert outcome("choice", "Yes and no.", "yes", choices=["yes", "no"]).score == 0
    verdicts = ["supported", "not supported"]
    assert outcome("choice", "The claim is not supported.", "supported", choices=verdicts).score == 0
    assert outcome("choice", "The claim is not supported.", "not supported", choices=verdicts).score == 1


def test_ordered_parts():
    parts = ["plan", "build", "ship"]
    assert outcome("ordered_parts", "1. Plan\n2. Build\n3. Ship", parts=parts).score == 1
    assert (
        outcome("ordered_parts", "Plan, ship, build", parts=parts).details["reason"]
        == "“ship” is out of order."
    )
    assert outcome("ordered_parts", "Plan, then ship", parts=parts, partial=True).score == pytest.approx(
        2 / 3
    )


@pytest.mark.parametrize(
    ("text", "options", "score"),
    [
        ("- one\n- well-known two\n\n3. three", {"bullets": 3, "lines": 3, "words": 4}, 1),
        ("Sure:\n- one\n- two", {"lines": 2}, 0),
        ("**Bold** start\n---", {"bullets": 0, "lines": 1}, 1),
        ("Dr. Lee paid $3.50 today. Was it fair? Yes!", {"sentence_lengths": [5, 3, 1]}, 1),
        ("it rains. we stay in.", {"sentences": 2, "letter_case": "lower"}, 1),
        ("One two three. Four.", {"sentence_words": {"max": 2}}, 0),
        ("```\na\nb\n```", {"lines": 2, "line_pattern": "[a-z]"}, 1),
        ("", {"words": {"max": 5}}, 0),
        ("A very good day", {"forbidden": ["very"], "required": ["day"], "partial": True}, 0.5),
        ("Every day\n\nThe end.", {"forbidden": ["very"], "paragraphs": 2, "ends_with": "The end."}, 1),
    ],
)
def test_constraints(text, options, score):
    assert outcome("constraints", text, **options).score == score
