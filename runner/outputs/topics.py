"""What a mask needs to know about a case, to tell an answer about a model from a model's word about itself."""

from collections.abc import Sequence

from evalsite.text.masking import Mask, Topic
from runner.models.runs import Output
from runner.providers.parts import text_of
from suites.models.cases import Case


def topic_of(case: Case, outputs: Sequence[Output]) -> Topic:
    # A system prompt or an earlier reply may be the very thing that names the model.
    asked = [text_of(message) for message in case.messages if message["role"] in ("user", "tool")]
    aids = [case.context, case.reference, case.notes, *(entry["text"] for entry in case.checklist)]
    authors = [name for output in outputs for name in (output.model_asked, output.model_answered)]
    return Topic("\n".join([*asked, *aids]), authors)


def fitted(mask: Mask, case: Case, outputs: Sequence[Output]) -> Mask:
    """The mask for these outputs. An import may be under an application's name, which is not that of its models."""
    behind = {output.model_answered for output in outputs if not output.model_asked} - {""}
    return mask.knowing(behind).about(lambda: topic_of(case, outputs))
