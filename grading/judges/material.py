"""What a judge is shown: named fields of a case and its outputs, and nothing that names a model."""

from collections.abc import Callable, Collection, Sequence
from dataclasses import dataclass, replace

from evalsite.text.positions import Replacement
from runner.formats.reasoning import without_reasoning
from runner.models.pairs import Pair
from runner.models.runs import Output
from runner.providers.parts import is_step, text_of
from runner.providers.shapes import Json
from suites.criteria.shown import Shown
from suites.models.cases import Case


@dataclass(frozen=True)
class Material:
    case: Case
    outputs: tuple[Output, ...]
    """One, or a pair's two in the order shown."""
    hide: Callable[[str], str] = str
    """Applied to the conversation and the outputs."""
    names_in: Callable[[str], Sequence[Replacement]] | None = None
    """Finds what `hide` masks."""
    hide_in_step: Callable[[str], str] = str
    """Applied to tool calls and their results as well."""

    def reversed(self) -> "Material":
        return replace(self, outputs=self.outputs[::-1])

    @property
    def shown(self) -> Shown:
        return Shown(
            lambda: (self.case, self.outputs), hide=self.hide, names_in=self.names_in, for_judge=True
        )

    @property
    def output_labels(self) -> tuple[str, ...]:
        return ("output",) if len(self.outputs) == 1 else ("output a", "output b")

    def sections(self) -> list[tuple[str, str]]:
        """Each piece of text under its label."""
        case = self.case
        turns = [
            (f"{turn['role']} message", self.hide(_turn(turn, self.hide_in_step)))
            for turn in without_reasoning(case.messages)[0]
        ]
        aids = [
            ("context", case.context),
            ("reference answer", case.reference),
            ("grading notes", case.notes),
        ]
        answers = [self.hide(_answer(output, self.hide_in_step)) for output in self.outputs]
        return [*turns, *(aid for aid in aids if aid[1]), *zip(self.output_labels, answers, strict=True)]

    @property
    def text(self) -> str:
        return "\n".join(text for _, text in self.sections())


def _turn(turn: Json, hide_in_step: Callable[[str], str]) -> str:
    text = _with_calls(text_of(turn), turn.get("tool_calls"))
    return hide_in_step(text) if is_step(turn) else text


def _answer(output: Output, hide_in_step: Callable[[str], str]) -> str:
    """The final reply, after any turns that led to it."""
    steps = [f"[{turn['role']}] {_turn(turn, hide_in_step)}" for turn in without_reasoning(output.turns)[0]]
    reply = "\n".join(filter(None, [output.answer, hide_in_step(_with_calls("", output.tool_calls))]))
    return "\n".join([*steps, f"[final reply] {reply}"]) if steps else reply


def _with_calls(text: str, calls: list[Json] | None) -> str:
    # A call's id is left out: its prefix names the provider.
    functions = [call.get("function", {}) for call in calls or ()]
    lines = [f"[tool call] {function.get('name')}({function.get('arguments', '')})" for function in functions]
    return "\n".join(filter(None, [text, *lines]))


def load_material(units: Collection[int], pairwise: bool) -> dict[int, Material]:
    """By the id of each output or pair that still exists."""
    if pairwise:
        pairs = Pair.objects.filter(pk__in=units).select_related("a__case", "b")
        return {pair.pk: Material(pair.a.case, (pair.a, pair.b)) for pair in pairs}
    outputs = Output.objects.filter(pk__in=units).select_related("case")
    return {output.pk: Material(output.case, (output,)) for output in outputs}
