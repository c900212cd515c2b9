"""Making a queue's items. It adds only those that are missing, so it also extends a queue and survives a rerun."""

import json
import random
from collections import Counter, defaultdict
from collections.abc import Callable, Collection, Iterable, Iterator, Mapping, Sequence
from concurrent.futures import Future, ThreadPoolExecutor
from itertools import combinations, starmap
from math import ceil, comb
from operator import itemgetter
from typing import Any, NamedTuple

from django.db import transaction
from django.db.models import Count, Q, QuerySet, TextField
from django.db.models.functions import Cast

from annotation.models.deals import Deal
from annotation.models.gold import Revelation
from annotation.models.queues import Item, Queue, joined_ids
from annotation.queues.requests import MAX_ITEMS
from annotation.queues.setup.batches import Taken, hold
from annotation.queues.setup.reuse import reuse_for
from annotation.rating.blinding import names_to_mask
from annotation.rating.known_models import mark_known_by_raters
from annotation.rating.routes import route_of
from annotation.rating.settlement import count_unsettled, note_recount, note_revision
from evalsite import ledger
from evalsite.background.job_queue import NO_PROGRESS, Progress
from evalsite.db.batches import batched
from evalsite.db.bulk_insert import Columns, defaults_of, insert_columns, loaded_rows, ready_columns
from evalsite.db.columns import Alike
from evalsite.db.id_lists import listed
from evalsite.db.sqlite.page_cache import roomy_cache
from evalsite.errors import Refusal
from evalsite.text.masking import Mask, mask_for
from grading.stats.pairs.balanced_pairs import Dealt, sample_pairs
from runner.models.runs import Output, Run
from runner.outputs.corrections import matching_outputs
from runner.outputs.pairs import pair_ids
from runner.outputs.selection import scorable_outputs
from suites.models.cases import Traits

PLACES_IN_A_CASE = 1 << 30
# Raters wait while a batch is stored. Smaller ones would write the same pages of the indexes over and over.
ITEMS_PER_BATCH = 2_000


class _Drawn(NamedTuple):
    """A case at its place in the sample."""

    pk: int
    case_id: int
    position: int
    traits: Mapping[str, str] = {}


# An output's case, its model, and its contents: its id and text, and its tool calls and turns as JSON.
_Written = tuple[int, str, tuple[Any, ...]]
# For one case, each model's outputs in order of repeat: the id of each, and whether it names a model.
_Outputs = dict[str, list[tuple[int, bool]]]
# An item that is wanted: its case, the ids of its output and its pair, and whether it names a model.
_Wanted = tuple[_Drawn, int | None, int | None, bool]


def items_per_case(queue: Queue, runs: Sequence[Run]) -> dict[int, float]:
    """About how many items each case would make."""
    if queue.of_cases:
        return dict.fromkeys(queue.drawn.version.suite.cases.values_list("pk", flat=True), 1)
    by_case = scorable_outputs(runs).values_list("case").annotate(Count("pk"))
    if not queue.pairwise:
        return dict(by_case)
    counts = by_case.annotate(Count("run", distinct=True))
    per_output = (lambda n: (n - 1) / n) if queue.baseline else (lambda n: (n - 1) / 2 * queue.pair_share)
    return {case: outputs * per_output(models) for case, outputs, models in counts if models > 1}


def check_size(queue: Queue, items: float) -> None:
    if items > MAX_ITEMS:
        pairs = ", a share of the pairs (--pair-share) or one baseline (--baseline)" if queue.pairwise else ""
        raise Refusal(
            f"That would make about {items:,.0f} items, and a queue holds up to {MAX_ITEMS:,}. "
            f"Take a sample of the cases (--sample), fewer models (--models){pairs}."
        )


def _already_given(queue: Queue, steps: Sequence[tuple[Run, Run]], cases: Sequence[int]) -> dict[int, int]:
    """For outputs of each step's later run, the output of its earlier run that the queue has an item of instead."""
    if not steps:
        return {}
    items = queue.sampled_items.filter(case__in=cases)
    given = {output for outputs in items.values_list(*queue.sides) for output in outputs}
    return {
        output: original
        for earlier, run in steps
        for output, original in matching_outputs(
            earlier.pk, run.pk, unchanged=not run.executed, cases=cases
        ).items()
        if original in given
    }


def _contents(outputs: QuerySet[Output]) -> QuerySet[Output, tuple[Any, ...]]:
    """Most outputs have no tool calls or turns, so those come as text, to be parsed only where there are any."""
    steps = (Cast(column, TextField()) for column in ("tool_calls", "turns"))
    return outputs.values_list("repeat", "case", "run", "pk", "text", *steps)


def _reader(queue: Queue, runs: Sequence[Run]) -> Callable[[Sequence[_Drawn]], Iterator[_Written]]:
    """Reads what the runs wrote on some cases, in order of repeat."""
    contents, model = _contents(scorable_outputs(runs)), {run.pk: run.model for run in runs}
    steps = [(earlier, run) for earlier in queue.drawn.runs.all() for run in runs if run.follows(earlier)]

    def written(cases: Sequence[_Drawn]) -> Iterator[_Written]:
        """The queries are made at once, and the texts are let go when the last has been taken."""
        ids, earlier = [each.case_id for each in cases], {}
        if given := _already_given(queue, steps, ids):
            earlier = {row[3]: row[3:] for row in _contents(Output.objects.filter(pk__in=given.values()))}
        # The database would copy every text in order to sort the rows.
        rows = sorted(contents.filter(case__in=listed(ids)), key=itemgetter(0))
        return (
            (case, model[run], earlier[given[pk]] if pk in given else (pk, text, calls, turns))
            for _, case, run, pk, text, calls, turns in rows
        )

    return written


def _outputs(mask: Mask, written: Iterable[_Written]) -> dict[int, _Outputs]:
    """By case. It runs outside the caller's transactions, so it must make no query."""
    found: dict[int, _Outputs] = defaultdict(lambda: defaultdict(list))
    for case, model, (pk, text, calls, turns) in written:
        if not calls == turns == "[]":
            text = f"{text} {[json.loads(calls), json.loads(turns)]}"
        found[case][model].append((pk, mask.finds(text)))
    return found


def _with_outputs(
    queue: Queue, runs: Sequence[Run], batches: Iterable[list[int]]
) -> Iterator[tuple[list[_Drawn], dict[int, _Outputs]]]:
    """For each batch of places, the cases to rate and their outputs.

    A database's work leaves the interpreter free. So while the caller stores one batch, another thread looks for
    models' names in the next.
    """
    rubric, mask, written = queue.rubric_spec, mask_for(*names_to_mask(queue)), _reader(queue, runs)
    traits = [Traits("case__")] if queue.route_by or not rubric.asks_all_cases_alike else []
    ordered = queue.drawn.cases.order_by("position").values_list("pk", "case", "position", *traits)

    def begin(places: list[int]) -> tuple[list[_Drawn], Future[dict[int, _Outputs]]]:
        drawn = starmap(_Drawn, ordered.filter(position__in=listed(places)))
        cases = [each for each in drawn if rubric.applicable(each.traits)]
        return cases, helper.submit(_outputs, mask, written(cases))

    with ThreadPoolExecutor(1) as helper:
        begun = map(begin, batches)
        batch = next(begun, None)
        while batch:
            (cases, outputs), batch = batch, next(begun, None)
            yield cases, outputs.result()


def _all_pairs(
    queue: Queue, cases: Sequence[_Drawn], outputs: dict[int, _Outputs]
) -> list[list[tuple[str, str]]]:
    """For each case, the pairs of models to compare on it."""
    pairs = (combinations(sorted(outputs[each.case_id]), 2) for each in cases)
    return [[pair for pair in some if not queue.baseline or queue.baseline in pair] for some in pairs]


def _share_of_pairs(
    queue: Queue, cases: Sequence[_Drawn], outputs: dict[int, _Outputs], compared: Counter[tuple[str, str]]
) -> tuple[list[list[tuple[str, str]]], list[Deal]]:
    """For each case, the pairs of models to compare on it. Store the deals together with their items."""
    models, places = [sorted(outputs[each.case_id]) for each in cases], [each.pk for each in cases]
    met, offered = defaultdict(set), defaultdict[int, set[tuple[str, str]]](set)
    replaced = Q(queue=queue, sample_case=None, case__in=[each.case_id for each in cases])
    stored = Item.objects.filter(Q(sample_case__in=places) | replaced)
    for case, first, second in stored.values_list("case", "pair__a__run__model", "pair__b__run__model"):
        met[case].add((first, second))
    for case, among in Deal.objects.filter(place__in=places).values_list("place__case", "among"):
        offered[case].update(combinations(among, 2))
    dealt = {
        index: Dealt(offered[each.case_id] | met[each.case_id], len(met[each.case_id]))
        for index, each in enumerate(cases)
        if met[each.case_id]
    }
    chosen = sample_pairs(models, queue.pair_share, queue.seed + compared.total(), compared, dealt)
    deals = []
    for each, names, pairs in zip(cases, models, chosen, strict=True):
        compared.update(pairs)
        # Models that have met do so again where an output was corrected. Their other items exist already.
        pairs += sorted(pair for pair in met[each.case_id] if set(pair).issubset(names))
        if not offered[each.case_id].issuperset(combinations(names, 2)):
            deals.append(Deal(place_id=each.pk, among=names))
    return chosen, deals


def _pair_items(
    cases: Sequence[_Drawn], outputs: dict[int, _Outputs], chosen: list[list[tuple[str, str]]]
) -> Iterator[_Wanted]:
    wanted = [
        (each, (a, b), a_names or b_names)
        for each, pairs in zip(cases, chosen, strict=True)
        for first, second in pairs
        for (a, a_names), (b, b_names) in zip(
            outputs[each.case_id][first], outputs[each.case_id][second], strict=False
        )
    ]
    for (each, _, named), pair in zip(wanted, pair_ids([sides for _, sides, _ in wanted]), strict=True):
        yield each, None, pair, named


def _output_items(cases: Sequence[_Drawn], outputs: dict[int, _Outputs]) -> Iterator[_Wanted]:
    for each in cases:
        for _, repeats in sorted(outputs[each.case_id].items()):
            for output, names_a_model in repeats:
                yield each, output, None, names_a_model


def _missing(queue: Queue, made: list[_Wanted]) -> list[_Wanted]:
    held = Item.objects.filter(sample_case__in=listed({each.pk for each, _, _, _ in made}))
    if not (stored := set(held.values_list("case", "output", "pair"))):
        return made
    if pairs := [pair for _, _, pair, _ in made if pair]:
        # A correction that is undone can bring back a pair that was taken out of the work.
        stored.update(queue.items.filter(pair__in=pairs).values_list("case", "output", "pair"))
    return [wanted for wanted in made if (wanted[0].case_id, *wanted[1:3]) not in stored]


def _seen_by(new: list[_Wanted]) -> list[str]:
    """Raters who were shown scores for an item are not given it."""
    revealed: dict[tuple[int | None, ...], set[int]] = defaultdict(set)
    shown = Revelation.objects.filter(case__in=listed({each.case_id for each, _, _, _ in new}))
    for *about, rater in shown.values_list("case", "output", "pair", "rater"):
        revealed[tuple(about)].add(rater)
    if not revealed:
        return [""] * len(new)
    return [joined_ids(revealed.get((each.case_id, output, pair), ())) for each, output, pair, _ in new]


def _columns(queue: Queue, new: list[_Wanted], rng: random.Random, before: int) -> Columns:
    """The items' values, by field. The queue had `before` items."""
    cases, outputs, pairs, named = zip(*new, strict=True)
    positions, swapped = [], []
    for each in cases:
        # The order of import would give the model away, so a case's items are shuffled.
        positions.append(each.position * PLACES_IN_A_CASE + rng.randrange(PLACES_IN_A_CASE))
        swapped.append(rng.random() < 0.5)
    # Rounding the running total keeps the share exact, however small the batches.
    drawn = round(queue.overlap * (before + len(new))) - round(queue.overlap * before)
    in_overlap = dict.fromkeys(rng.sample(range(len(new)), drawn), True)
    shared = defaults_of(Item) | {"queue_id": queue.pk}
    return {name: Alike([value] * len(new)) for name, value in shared.items()} | {
        "case_id": [each.case_id for each in cases],
        "sample_case_id": [each.pk for each in cases],
        "output_id": outputs,
        "pair_id": pairs,
        "names_a_model": named,
        "position": positions,
        "route": [route_of(queue, each.traits) for each in cases],
        "swapped": swapped,
        "seen_by": _seen_by(new),
        "in_overlap": list(map(in_overlap.get, range(len(new)))),
    }


@transaction.atomic
def _store(queue: Queue, made: list[_Wanted], rng: random.Random, before: int) -> int:
    """Store those that are missing, and say how many. The queue had `before` items."""
    if new := _missing(queue, made):
        columns = _columns(queue, new, rng, before)
        ids = insert_columns(Item, ready_columns(Item, columns))
        hashes = ledger.column_hashes(columns[name] for name in Item.ledger_fields)
        ledger.record_hashes(queue.project_id, "items.added", Item, ids, hashes)
        mark_known_by_raters(queue, ids)
        count_unsettled(Counter(columns["sample_case_id"]))
        if queue.reuse_ratings:
            reuse_for(queue, loaded_rows(Item.objects.filter(pk__in=listed(ids)).order_by("pk")))
    note_recount(queue)
    return len(new)


@roomy_cache()
def make_items(
    queue: Queue,
    places: Sequence[int],
    progress: Progress = NO_PROGRESS,
    arms: Collection[tuple[str, ...]] = (),
) -> None:
    """Give the cases at these places of the order their items. `arms` keeps to some models, or pairs of them."""
    sample, rng = queue.drawn, random.Random(f"{queue.seed} {min(places, default=0)} {queue.revision}")
    models = {model for arm in arms for model in arm} or set(queue.model_names) - set(queue.stopped_models)
    runs = [run for run in sample.current_runs if run.model in models]
    compared: Counter[tuple[str, str]] = Counter()
    per_case = len(runs)
    if queue.pair_share < 1:
        met = queue.items.values_list("pair__a__run__model", "pair__b__run__model").annotate(Count("pk"))
        compared.update({(first, second): count for first, second, count in met})
        per_case = max(per_case, ceil(queue.pair_share * comb(len(runs), 2)))
    step = max(1, ITEMS_PER_BATCH // (per_case * max(run.repeats for run in runs) if runs else 1))
    stored = queue.items.count() if queue.overlap else 0
    for number, (cases, outputs) in enumerate(_with_outputs(queue, runs, batched(places, step))):
        progress(number * step, len(places), "Making items")
        made: Iterator[_Wanted]
        if queue.pair_share < 1:
            chosen, deals = _share_of_pairs(queue, cases, outputs, compared)
            wanted = list(_pair_items(cases, outputs, chosen))
            with transaction.atomic():
                stored += _store(queue, wanted, rng, stored)
                Deal.objects.bulk_create(deals)
            continue
        if queue.of_cases:
            made = ((each, None, None, False) for each in cases)
        elif queue.pairwise:
            chosen = _all_pairs(queue, cases, outputs)
            made = _pair_items(
                cases, outputs, [[p for p in each if not arms or p in arms] for each in chosen]
            )
        else:
            made = _output_items(cases, outputs)
        for some in batched(made, ITEMS_PER_BATCH):
            stored += _store(queue, some, rng, stored)


def fill(queue: Queue, places: Sequence[int], taken: Taken, progress: Progress = NO_PROGRESS) -> None:
    """Make the items at these places of the order, and have the sample hold `taken`."""
    sample = queue.drawn
    runs = sample.current_runs
    queue.refresh_from_db(fields=["model_names", "stopped_models"])
    make_items(queue, places, progress)
    with transaction.atomic():
        hold(queue, taken)
        note_revision(queue)
    # A model that was added meanwhile got its items only on the cases that the sample had then.
    if sample.current_runs != runs:
        fill(queue, places, taken, progress)
