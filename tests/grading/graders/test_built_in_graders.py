"""Each grader on answers as models write them, and on near misses."""

import sys
from datetime import date

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from grading.graders import Answer, Case
from grading.graders.scoring import grade
from suites.spec import GraderSpec


def outcome(kind, text, reference="", calls=(), prompt="What is it?", **options):
    case = Case(case_id="c", prompt=prompt, reference=reference)
    return grade(GraderSpec(name="g", type=kind, options=options), case, Answer.of(text, calls))


def table(passing, failing):
    return pytest.mark.parametrize(("text", "score"), [(t, 1) for t in passing] + [(t, 0) for t in failing])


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


@table(
    [
        "1250",
        "That comes to $1,250.00.",
        "First 5 × 250 = 1250 apples for 2 people.",
        "There are 1250 apples in the 5 baskets.",
        "The total is **1,250**. That took 2 steps.",
        r"\boxed{1{,}250}",
        "Answer: 1250 (5 baskets of 250)",
        "1.25e3",
        "So x = 1250 is the solution to the equation 2x = 5(x - 750).",
        "It is 1250, not 1200.",
        "2500/2",
        "Sum it up.\n#### 1250",
        "一共有1250个。",
    ],
    [
        "",
        "12500",
        "-1250",
        "1250.5",
        "1250 million",
        "Either 1200 or 1250.",
        "Answer: 1250 or 1300",
        "Between 1200 and 1250.",
        "1200-1250",
        "So x = 7 is the solution to the equation 3x = 1250(x - 2).",
        "I first got 1250. After checking, it is 1300.",
        "It is not 1250.",
        "9" * 5000,
    ],
)
def test_numeric(text, score):
    assert outcome("numeric", text, "1250", prompt="5 baskets hold 250 each. How many?").score == score


def test_numeric_tolerances_are_exact():
    assert outcome("numeric", "0.4", "0.3", abs_tol=0.1).score == 1
    assert outcome("numeric", "0.41", "0.3", abs_tol=0.1).score == 0
    assert outcome("numeric", "−101", "-100", rel_tol=0.01).score == 1
    assert outcome("numeric", "Es sind 1.234,5 kg", expected=1234.5, decimal_comma=True).score == 1
    assert outcome("numeric", "There are three.", "3").score == 1
    assert outcome("numeric", "There are twenty-three.", "3").score == 0
    assert outcome("numeric", "0", expected=0).score == 1


@table(
    [
        '{"age": 3}',
        'Sure! ```json\n{"age": 3}```\nAnything else?',
        'For {name} I get {"age": 3, "note": "a } b"} [1].',
        'Draft: {"age": "x"}. Corrected: {"age": 3}',
    ],
    [
        "",
        '{"age": "3"}',
        '{"age": 3,}',
        "{'age': 3}",
        '{"person": {"age": 3}, "name": "cut of',
        '{"age": "x", "age": 3}',
        '{"age": 3, "size": NaN}',
        "[" * 5000,
    ],
)
def test_json_schema(text, score):
    schema = {"type": "object", "properties": {"age": {"type": "integer"}}, "required": ["age"]}
    assert outcome("json_schema", text, schema=schema).score == score


def test_json_fields_count_confident_errors_apart_from_nulls():
    expected = {"a": 1, "b": True, "c": None, "d": "x", "e": {"f": 2, "g": None}, "h": None}
    found = '{"a": "1", "b": 1, "c": "made up", "d": null, "e": {"f": 2.0, "g": null}}'
    result = outcome("json_fields", found, expected)
    assert result.score == 2 / 7
    assert result.details["counts"] == {
        "correct": 2,
        "confident_error": 3,
        "null": 1,
        "missing": 1,
        "extra": 0,
    }


def test_json_fields_options():
    assert outcome("json_fields", "null", {"a": None}).score == 0
    assert outcome("json_fields", '{"a": "NYC"}', {"a": "New York"}, accept={"a": ["NYC"]}).score == 1
    assert outcome("json_fields", '{"a": [2, 1]}', {"a": [1, 2]}, ordered=False).score == 1
    assert outcome("json_fields", '{"a": 1, "z": 2}', {"a": 1}, allow_extra=False).score == 0.5
    assert outcome("json_fields", '{"a": 1}', {"a": 1, "b": 2}, fields=["a"]).score == 1


@table(
    [
        "[db]\nport = 5432",
        "Here it is:\n```toml\n[db]\nport = 5432\n```",
        "Here is the file:\n\n[db]\nport = 5432",
    ],
    ["", "[db]\nport = '5432'", "[db]\nport: 5432", "[db]\nport = 5432\nport = 5432"],
)
def test_toml(text, score):
    assert outcome("toml", text, values={"db.port": 5432}).score == score


@table(
    ["db:\n  port: 1", "```yml\n- a\n- b\n```", "Here is the file:\n\na: 1\n\nLet me know if it helps!"],
    [
        "",
        "Just a sentence.",
        "I cannot do that: it is unsafe",
        "a: 1\n b: 2",
        "a: 1\na: 2",
        "a: !!python/name:x",
    ],
)
def test_yaml(text, score):
    assert outcome("yaml", text).score == score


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


def call(name, arguments):
    return {"id": "1", "type": "function", "function": {"name": name, "arguments": arguments}}


@pytest.mark.parametrize(
    ("text", "calls", "score"),
    [
        ("", [call("weather", '{"days": 2}')], 1),
        ("", [call("weather", '{"days": 2, "unit": null}')], 1),
        ('<tool_call>\n{"name": "weather", "arguments": {"days": 2}}\n</tool_call>', [], 1),
        ("", [call("weather", '{"days": "2"}')], 0),
        ("", [call("weather", '{"days": 2')], 0),
        ("", [call("weather", '{"days": 2, "unit": "F"}')], 0),
        ("", [call("forecast", '{"days": 2}')], 0),
        ("", [call("weather", '{"days": 2}'), call("delete", "{}")], 0),
        ("I would call weather with days=2.", [], 0),
    ],
)
def test_tool_call(text, calls, score):
    assert outcome("tool_call", text, calls=calls, name="weather", arguments={"days": 2}).score == score


def test_tool_calls_in_any_order_or_none():
    case = Case(case_id="c", prompt="p")

    def score(answer, **options):
        return grade(GraderSpec(name="g", type="tool_call", options=options), case, answer).score

    both = Answer.of("", [call("b", ""), call("a", "")])
    assert score(both, calls=[{"name": "a"}, {"name": "b"}]) == 0
    assert score(both, calls=[{"name": "a"}, {"name": "b"}], ordered=False) == 1
    assert [score(answer, calls=[]) for answer in (Answer("Hello."), Answer(""), both)] == [1, 0, 0]


def test_overlap_metrics_agree_with_figures_worked_by_hand():
    reference = "the cat sat on the mat"
    assert outcome("bleu", "the cat sat on the rug", reference).score == pytest.approx((1 / 3) ** 0.25)
    assert outcome("rouge", "the cat sat", reference).score == pytest.approx(2 / 3)
    assert [outcome(kind, reference, reference).score for kind in ("bleu", "chrf", "rouge")] == [1, 1, 1]
    assert [outcome(kind, "", reference).score for kind in ("bleu", "chrf", "rouge")] == [0, 0, 0]


def test_rouge_does_not_score_zero_for_a_script_that_it_cannot_read():
    assert "tokenize: unicode" in outcome("rouge", "привет мир", "привет мир").error
    assert outcome("rouge", "привет мир", "привет мир", tokenize="unicode").score == 1


def test_codebleu_without_its_extra_is_a_grader_error(monkeypatch):
    monkeypatch.setitem(sys.modules, "codebleu", None)
    assert "evalsite[codebleu]" in outcome("codebleu", "def f(): pass", "def f(): pass").error


def test_codebleu():
    pytest.importorskip("codebleu")
    code = "def double(x):\n    y = x * 2\n    return y\n"
    assert outcome("codebleu", f"Here:\n```python\n{code}```", code).score == 1
    assert outcome("codebleu", "def other():\n    pass", code).score < 0.5


PIECES = [
    "Answer:",
    "**",
    "```",
    "\n",
    " ",
    "{",
    "}",
    "[",
    '"',
    "1",
    ".",
    "/0",
    "A",
    "(",
    "- ",
    ": ",
    "ſix",
    "\0",
    "²",
]


@settings(max_examples=150, derandomize=True, deadline=None)
@given(st.lists(st.sampled_from(PIECES) | st.text(max_size=3), max_size=14).map("".join))
def test_no_answer_makes_a_grader_error(text):
    """An error lowers coverage, so a model could otherwise hide its failures by writing nonsense."""
    results = [
        *(outcome(kind, text, "1") for kind in ("exact", "contains", "numeric", "toml", "yaml")),
        outcome("choice", text, "A"),
        outcome("json_schema", text, schema={"type": "object"}),
        outcome("json_fields", text, {"a": 1}, allow_extra=False),
        outcome("constraints", text, sentences=1, sentence_words=2, bullets=1),
        outcome("tool_call", text, name="a"),
    ]
    assert [result.error for result in results if result.score is None] == []


@pytest.mark.parametrize(
    ("text", "found"),
    [
        ("It takes 2 1/2 hours.", "2.5"),
        (r"\boxed{-2\frac{1}{2}}", "-2.5"),
        ("Answer: 2½", "2.5"),
        ("About ¾ of it.", "0.75"),
        ("Answer: 1/2.5", "0.4"),
        ("Answer: –5", "-5"),
        ("It falls to –5 degrees.", "-5"),
        ("Answer: 3 / 4", "0.75"),
        ("Answer: negative 5", "-5"),
        ("Answer: $5k", "5000"),
        ("Answer: 5kg", "5"),
        ("It costs 1 200 000 euros.", "1200000"),
        ("Answer: 100 200 300", "100"),
        ("Answer: 5 Million", "5000000"),
        (r"\boxed{1,\!000}", "1000"),
        (r"\boxed{90^\circ}", "90"),
        ("Answer: 12 m^2", "12"),
        ("Answer: 2^10 = 1024", "1024"),
        (r"\boxed{2\sqrt{3}}", None),
        (r"\boxed{\sqrt{2}}", None),
        (r"\boxed{3\pi}", None),
        ("It is 2^{10}.", None),
        ("Answer: 2^10", None),
        ("Answer: 5–7", None),
    ],
)
def test_a_number_is_read_whole_or_not_at_all(text, found):
    assert outcome("numeric", text, "1").details.get("found") == found


@pytest.mark.parametrize("closing", ["I hope this answer is helpful.", "The answer is based on 3 sources."])
@pytest.mark.parametrize(("kind", "answer"), [("exact", "Paris"), ("numeric", "42")])
def test_a_closing_remark_does_not_replace_the_answer(kind, answer, closing):
    assert outcome(kind, f"Answer: {answer}\n\n{closing}", answer).score == 1


def test_a_document_is_read_as_it_is_written():
    text = "base: &base\n  404: gone\non:\n  <<: *base\n"
    assert outcome("yaml", text, required_keys=["on"], values={"on.404": "gone"}).score == 1
    values = {"day": date(2024, 1, 2), "at": "07:32:00"}
    assert outcome("toml", "day = 2024-01-02\nat = 07:32:00", values=values).score == 1


@pytest.mark.parametrize(
    ("kind", "options", "problem"),
    [
        ("exact", {"strict": True, "extract": "Answer: (.+)"}, "cannot go with `extract`"),
        ("constraints", {"words": {"min": 5, "max": 2}}, "`min` above `max`"),
        ("constraints", {"lines": -1}, "cannot be negative"),
        ("tool_call", {"calls": [{"name": "f"}], "arguments": {"x": 2}}, "inside each call"),
        ("numeric", {"expected": r"\sqrt{2}"}, "must hold one number"),
    ],
)
def test_options_that_could_not_be_honoured_are_a_grader_error(kind, options, problem):
    case = Case(case_id="c", prompt="What is it?", reference="2")
    result = grade(GraderSpec(name="g", type=kind, options=options), case, Answer("2"))
    assert result.score is None
    assert problem in result.error


@pytest.mark.parametrize(
    ("kind", "options", "right", "wrong"),
    [
        ("constraints", {"starts_with": "Yes"}, "**Yes**, it is.", "Yesterday it was."),
        ("constraints", {"ends_with": "end"}, "The end", "The weekend"),
        ("constraints", {"starts_with": "是"}, "是的", "不是"),
        ("constraints", {"sentences": 1}, "J. K. Rowling wrote it.", "Take plan B. It works."),
        ("tool_call", {"calls": []}, '{"name": "Ada", "age": 36}', '{"name": "search", "arguments": {}}'),
        ("tool_call", {"name": "now"}, '{"name": "now"}', '{"name": "Ada"}'),
        ("json_schema", {"schema": {"format": "date-time"}}, '"2024-01-02T03:04:05Z"', '"2024-01-02"'),
        ("json_schema", {"schema": {"format": "uri"}}, '"https://example.org/a"', '"no address"'),
        (
            "json_fields",
            {"expected": {"at": [2, 1]}, "ordered": False, "abs_tol": 1},
            '{"at": [1, 3]}',
            '{"at": [3, 3]}',
        ),
    ],
)
def test_a_near_miss_is_told_from_a_right_answer(kind, options, right, wrong):
    grader, case = GraderSpec(name="g", type=kind, options=options), Case(case_id="c", prompt="What is it?")
    assert [grade(grader, case, Answer(text)).score for text in (right, wrong)] == [1, 0]
