"""Overlap with a reference, by each metric's usual library. The libraries load slowly, so only when used."""

from functools import cache
from typing import Annotated, Any, Literal

import regex
from pydantic import Field

from grading.graders.interface import Answer, Case, Grade, expected_texts
from grading.graders.reading.fences import python_code
from suites.spec import Spec, Texts

TOKEN = regex.compile(
    r"[\p{Han}\p{Hiragana}\p{Katakana}]|[\w--[_\p{Han}\p{Hiragana}\p{Katakana}]]+", regex.V1
)


class OverlapOptions(Spec):
    expected: Texts | None = None


class BleuOptions(OverlapOptions):
    # sacrebleu's other tokenizers download a model or need further packages.
    tokenize: Literal["13a", "intl", "zh", "char", "none"] = "13a"


class ChrfOptions(OverlapOptions):
    word_order: Annotated[int, Field(ge=0, le=4)] = 0


class RougeOptions(OverlapOptions):
    variant: Literal["rouge1", "rouge2", "rouge3", "rouge4", "rougeL"] = "rougeL"
    stem: bool = False
    tokenize: Literal["english", "unicode"] = "english"


def bleu(case: Case, answer: Answer, options: BleuOptions) -> Grade:
    from sacrebleu.metrics import BLEU

    return _sacrebleu(BLEU(tokenize=options.tokenize, effective_order=True), case, answer, options)


def chrf(case: Case, answer: Answer, options: ChrfOptions) -> Grade:
    from sacrebleu.metrics import CHRF

    return _sacrebleu(CHRF(word_order=options.word_order), case, answer, options)


def _sacrebleu(metric: Any, case: Case, answer: Answer, options: OverlapOptions) -> Grade:
    score = metric.sentence_score(answer.text.strip(), expected_texts(options.expected, case)).score
    return Grade(round(score / 100, 12), {"signature": str(metric.get_signature())})


class UnicodeTokenizer:
    def tokenize(self, text: str) -> list[str]:
        return TOKEN.findall(text.casefold())


@cache
def _rouge_scorer(variant: str, stem: bool, tokenize: str) -> Any:
    from rouge_score.rouge_scorer import RougeScorer
    from rouge_score.tokenizers import DefaultTokenizer

    return RougeScorer(
        [variant], tokenizer=UnicodeTokenizer() if tokenize == "unicode" else DefaultTokenizer(stem)
    )


def rouge(case: Case, answer: Answer, options: RougeOptions) -> Grade:
    references = expected_texts(options.expected, case)
    letters = [letter for reference in references for letter in reference if letter.isalpha()]
    if options.tokenize == "english" and 2 * sum(map(str.isascii, letters)) < len(letters):
        raise ValueError("ROUGE's usual tokenizer drops this reference's letters. Set `tokenize: unicode`.")
    scorer = _rouge_scorer(options.variant, options.stem, options.tokenize)
    score = scorer.score_multi(references, answer.text)[options.variant]
    return Grade(score.fmeasure, {"precision": score.precision, "recall": score.recall})


def code_bleu(case: Case, answer: Answer, options: OverlapOptions) -> Grade:
    try:
        from codebleu import calc_codebleu
    except ImportError as error:
        raise ValueError("CodeBLEU is an optional extra. Install evalsite[codebleu].") from error

    references = [python_code(text) or text for text in expected_texts(options.expected, case)]
    if not (code := python_code(answer.text)).strip():
        return Grade(0.0, {"reason": "The answer holds no Python code."})
    parts = calc_codebleu([references], [code], "python")
    return Grade(round(parts.pop("codebleu"), 12), parts)
