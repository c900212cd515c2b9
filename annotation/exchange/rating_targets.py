"""Finding the item that a row of ratings is about."""

from collections import defaultdict
from collections.abc import Iterable
from functools import cached_property
from operator import attrgetter
from typing import NamedTuple

from django.db.models import Exists, OuterRef

from annotation.exchange.rating_files import RatingRow
from annotation.models.queues import Queue
from annotation.queues.setup.later_runs import each_once, replaced_items
from evalsite.errors import Refusal
from runner.models.runs import Output, Run
from runner.outputs.selection import scorable_outputs
from suites.models.cases import Traits


class RatingTarget(NamedTuple):
    item: int
    outputs: tuple[tuple[int, int], ...]
    """The run and repeat of the output, or of the pair's `a` and `b`."""
    criteria: tuple[str, ...]
    replaced: bool
    """Whether a correction has put another output in its place."""
    output_ids: tuple[int, ...]


class NotInQueue(Refusal):
    pass


def items_by_name(queue: Queue) -> dict[tuple[str, ...], list[RatingTarget]]:
    """The queue's items, by case id and model names."""
    model = dict(queue.drawn.runs.values_list("pk", "model"))
    columns = [f"{side}__{column}" for side in queue.sides for column in ("run", "repeat", "id")]
    targets = defaultdict(list)
    replaced = set(replaced_items(queue) if queue.pairwise else ())
    if not queue.pairwise and len(model) > len(set(model.values())):
        standing = each_once(queue, Output.objects.filter(run__in=list(model)))
        replaced.update(queue.items.exclude(output__in=standing).values_list("pk", flat=True))
    # Reading each item's tags would be most of the work here.
    asked: dict[int, tuple[str, ...]] = {}
    if not queue.rubric_spec.asks_all_cases_alike:
        cases = queue.items.values_list("case", Traits("case__"))
        asked = {case: tuple(queue.criteria_for(tags)) for case, tags in cases.iterator()}
    everything = tuple(queue.criteria)
    for pk, case, key, *rest in queue.items.values_list("pk", "case", "case__key", *columns).iterator():
        runs = rest[::3]
        targets[key, *map(model.__getitem__, runs)].append(
            RatingTarget(
                pk,
                tuple(zip(runs, rest[1::3], strict=True)),
                asked.get(case, everything),
                pk in replaced,
                tuple(rest[2::3]),
            )
        )
    return targets


def _before_correction(alike: Iterable[list[RatingTarget]]) -> dict[int, list[RatingTarget]]:
    """For each item of a corrected output, the items that it took the place of."""
    earlier = defaultdict(list)
    for found in alike:
        for old in found:
            for new in found if old.replaced else ():
                if not new.replaced and all(
                    a[1] == b[1] for a, b in zip(old.outputs, new.outputs, strict=True)
                ):
                    earlier[new.item].append(old)
    return earlier


class RatingTargets:
    """The queue's items and, in a search, those that it may come to make, which have numbers below zero."""

    def __init__(self, queue: Queue) -> None:
        self._made = items_by_name(queue)
        self._outputs: dict[tuple[str, ...], list[tuple[int, int, int]]] = defaultdict(list)
        self._criteria: dict[str, tuple[str, ...]] = {}
        self._sides = len(queue.sides)
        self.before_correction = _before_correction(self._made.values())
        if queue.finds_best:
            order = queue.drawn.cases.filter(position__lt=queue.search.cases)
            for key, tags in order.values_list("case__key", Traits("case__")):
                self._criteria[key] = tuple(queue.criteria_for(tags))
            outputs = scorable_outputs(queue.drawn.current_runs).filter(case__in=order.values("case"))
            columns = ("case__key", "run__model", "pk", "run", "repeat")
            for key, model, pk, run, repeat in outputs.order_by("repeat").values_list(*columns):
                self._outputs[key, model].append((pk, run, repeat))

    @cached_property
    def numbers(self) -> dict[tuple[int, ...], int]:
        return {each.output_ids: each.item for found in self._made.values() for each in found}

    def number(self, output_ids: tuple[int, ...]) -> int:
        return self.numbers.setdefault(output_ids, -len(self.numbers) - 1)

    def on(self, case_id: str, models: list[str]) -> list[RatingTarget]:
        if made := self._made.get((case_id, *models)):
            return made
        if not (criteria := self._criteria.get(case_id)) or len(set(models)) != self._sides:
            return []
        found = []
        for outputs in zip(*(self._outputs.get((case_id, model), ()) for model in models), strict=False):
            ids = tuple(pk for pk, _, _ in outputs)
            found.append(
                RatingTarget(self.number(ids), tuple(each[1:] for each in outputs), criteria, False, ids)
            )
        return found


def target_of(queue: Queue, targets: RatingTargets, row: RatingRow) -> RatingTarget:
    named = sorted(row.outputs, key=attrgetter("model")) if len(row.outputs) > 1 else row.outputs
    found = targets.on(row.case_id, [output.model for output in named])
    for side, output in enumerate(named):
        if output.repeat is not None:
            found = [target for target in found if target.outputs[side][1] == output.repeat]
    if len(found) == 1:
        return found[0]
    models = " and ".join(repr(output.model) for output in named)
    what = f"case {row.case_id!r}{models and f' with {models}'}"
    if not found:
        raise NotInQueue(
            f"Queue {queue} has no item for {what}. To leave such rows out, add --skip-unmatched."
        )
    if (repeats := len({tuple(repeat for _, repeat in target.outputs) for target in found})) > 1:
        raise Refusal(f"{repeats} items fit {what}. Add the repeat to say which.")

    def fit(target: RatingTarget) -> tuple[bool, bool, bool, int]:
        """After a correction, a row is about the output as it was in the run that it names, or else as it is."""
        runs = [(output.run, run) for output, (run, _) in zip(named, target.outputs, strict=True)]
        in_that_run = all(wanted == run for wanted, run in runs)
        there_by_then = all(not wanted or run <= wanted for wanted, run in runs)
        return in_that_run, there_by_then, not target.replaced, target.item

    return max(found, key=fit)


def which_output(rater: str, earlier: RatingTarget, corrected: RatingTarget) -> Refusal:
    old, new = (" and ".join(str(run) for run, _ in each.outputs) for each in (earlier, corrected))
    columns = "the columns run_a and run_b" if len(corrected.outputs) > 1 else "the column run"
    return Refusal(
        f"{rater} gave this same rating before the output was corrected. Say which they rated in {columns}: "
        f"{old} for the earlier output, or {new} for the corrected one."
    )


class OtherRuns:
    """A row from another queue's export can be about what the same model wrote in another run."""

    def __init__(self, queue: Queue) -> None:
        self._own = {run.model: run.pk for run in queue.drawn.current_runs}
        runs = Run.objects.filter(version__suite=queue.drawn.version.suite_id)
        self._models = dict(runs.exclude(samples=queue.drawn).values_list("pk", "model"))
        self._unlike: dict[int, set[tuple[str, int]]] = {}

    def _unlike_own(self, run: int) -> set[tuple[str, int]]:
        if run not in self._unlike:
            alike = {field: OuterRef(field) for field in ("case", "repeat", "text")}
            own = Output.objects.filter(run=self._own[self._models[run]], **alike)
            unlike = Output.objects.filter(~Exists(own), run=run)
            self._unlike[run] = set(unlike.values_list("case__key", "repeat"))
        return self._unlike[run]

    def check(self, row: RatingRow) -> None:
        for output in row.outputs:
            if (
                output.run
                and self._models.get(output.run) == output.model
                and (row.case_id, output.repeat or 1) in self._unlike_own(output.run)
            ):
                raise NotInQueue(
                    f"This rates run {output.run}, where case {row.case_id!r} or its output is not as in the "
                    f"queue's run {self._own[output.model]}. To leave such rows out, add --skip-unmatched."
                )
