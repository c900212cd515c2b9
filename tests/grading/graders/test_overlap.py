import sys

import pytest

from tests.grading.graders.answering import outcome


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
