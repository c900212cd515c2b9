"""What a mask needs to know about a case, to tell an answer about a model from a model's word about itself."""

from collections.abc import Iterable, Sequence
from typing import Any

from django.db.models import QuerySet

from evalsite.text.masking import Mask, Topic
from runner.models.runs import CURRENT_MODEL, Output, Run
from runner.providers.parts import text_of
from suites.models.cases import Case


def topic_of(case: Case, outputs: Sequence[Output]) -> Topic:
    # A system prompt or an earlier reply may be the very thing that names the model.
    asked = [text_of(message) for message in case.messages if message["role"] in ("user", "tool")]
    aids = [case.context, case.reference, case.notes, *(entry["text"] for entry in case.checklist)]
    authors = [name for output in outputs for name in (output.model_asked, output.model_answered)]
    return Topic("\n".join([*asked, *aids]), authors)


def name_rows(runs: QuerySet[Run]) -> QuerySet[Run, tuple[Any, ...]]:
    return runs.values_list("model", CURRENT_MODEL, "version__suite__traced_models")


def names_in(rows: Iterable[tuple[Any, ...]]) -> list[str]:
    """From `name_rows`: the old and new names of each model, and the models that its suite's traces call."""
    return sorted({name for made_as, today, traced in rows for name in (made_as, today, *(traced or ()))})


def names_of(runs: Iterable[Run]) -> list[str]:
    """Every name that could give away these runs' models."""
    return names_in(name_rows(Run.objects.filter(pk__in=[run.pk for run in runs])))


def fitted(mask: Mask, case: Case, outputs: Sequence[Output]) -> Mask:
    """The mask for these outputs. An import may be under an application's name, which is not that of its models."""
    behind = {output.model_answered for output in outputs if not output.model_asked} - {""}
    return mask.knowing(behind).about(lambda: topic_of(case, outputs))
