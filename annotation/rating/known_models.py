"""Who knows which model wrote an item.

`SeenOutput` is the record. Each unsettled item repeats it in `known_by`, where claiming can seek past it.
"""

from collections import defaultdict
from collections.abc import Collection
from typing import Any

from django.db import transaction
from django.db.models import BigIntegerField, Exists, OuterRef, Q, QuerySet
from django.db.models.functions import Coalesce
from django.db.models.lookups import IsNull

from annotation.models.gold import Gold
from annotation.models.queues import Item, Participant, Queue, ids_in, joined_ids
from annotation.models.seen_outputs import PreviewedOutput, SeenOutput
from annotation.rating.participants import people_who_rate
from annotation.rating.previewed_outputs import previewed_among
from evalsite.db.batches import batched
from evalsite.db.prepared import Slot, prepared
from evalsite.models.accounts import User
from runner.models.pairs import Pair
from runner.models.runs import Output, Run
from runner.outputs.disclosure import Disclosure


def seen_outputs(user_id: int | None) -> QuerySet[Output]:
    theirs = SeenOutput.objects.filter(user=user_id or 0)
    return Output.objects.filter(
        Exists(theirs.filter(output=OuterRef("pk"))) | Exists(theirs.filter(output=None, run=OuterRef("run")))
    )


def _among(outputs: QuerySet[Output]) -> Exists:
    """Whether an output is one of these, or has the same words from the same model in another run."""
    return Exists(outputs.filter(**{field: OuterRef(field) for field in ("case", "text", "run__model")}))


def _holding(outputs: QuerySet[Output]) -> Q:
    def holds(field: str) -> Exists:
        return Exists(Output.objects.filter(_among(outputs), pk=OuterRef(field)))

    return Q(holds("output") | Exists(Pair.objects.filter(holds("a") | holds("b"), pk=OuterRef("pair"))))


def showing(gold: QuerySet[Gold], outputs: QuerySet[Output]) -> QuerySet[Gold]:
    return gold.filter(_holding(outputs))


def given_away(
    items: QuerySet[Item], user_id: int | None, shown: QuerySet[Output] | None = None
) -> QuerySet[Item]:
    """Those whose model this person can tell from all that they have seen, or can tell once these are `shown`.

    Whoever has seen every other model's output for a case knows whose the last one is. A session has no runs
    of its own, so there every model that answered the case counts.
    """
    seen = seen_outputs(user_id)
    outputs = seen if shown is None else shown
    in_queue = Exists(Run.objects.filter(pk=OuterRef("run"), samples=OuterRef(OuterRef("queue__sample"))))
    in_session = IsNull(Coalesce(OuterRef("queue__sample"), None, output_field=BigIntegerField()), True)
    rivals = Output.objects.filter(
        ~Q(run__model=OuterRef("output__run__model")),
        Q(in_queue) | Q(in_session),
        case=OuterRef("case"),
        repeat=OuterRef("output__repeat"),
    )
    unseen = rivals.filter(~_among(seen), *([] if shown is None else [~_among(shown)]))
    return items.filter(_holding(outputs) | Q(Exists(rivals.filter(_among(outputs))), ~Exists(unseen)))


def outputs_of(items: QuerySet[Item]) -> QuerySet[Output]:
    ids = [items.values(side) for side in ("output", "pair__a", "pair__b")]
    return Output.objects.filter(pk__in=ids[0].order_by().union(*(side.order_by() for side in ids[1:])))


def knows_model(queue: Queue, participant: Participant, item: Item) -> bool:
    """`item` is as it was last read from the database."""
    if not queue.hides_models:
        return False
    user_id = participant.rater.user_id
    if item.settled_at and not participant.unblinded:
        return given_away(Item.objects.filter(pk=item.pk), user_id).exists()
    return participant.unblinded or user_id in ids_in(item.known_by)


def is_not_blind(queue: Queue, participant: Participant, item: Item) -> bool:
    return participant.rater.user_id in ids_in(item.inferred_by) or knows_model(queue, participant, item)


def unknown_to(user_id: int) -> QuerySet[Item]:
    """Unsettled items, of queues and sessions, that are not marked as known to this person."""
    return Item.objects.filter(settled_at=None).exclude(known_by__contains=f",{user_id},")


def record_seen(user_id: int, disclosure: Disclosure) -> None:
    rows = [(run, None) for run in disclosure.whole_runs] or disclosure.outputs.exclude(
        Exists(seen_outputs(user_id).filter(pk=OuterRef("pk")))
    ).values_list("run", "pk")
    for batch in batched(list(rows)):
        new = [SeenOutput(user_id=user_id, run_id=run, output_id=output) for run, output in batch]
        SeenOutput.objects.bulk_create(new, ignore_conflicts=True)


def mark_known(user_id: int, items: QuerySet[Item]) -> None:
    _add_to_each("known_by", user_id, items)


def mark_inferred(user_id: int, items: QuerySet[Item]) -> None:
    _add_to_each("inferred_by", user_id, items)


def _add_to_each(column: str, user_id: int, items: QuerySet[Item]) -> None:
    """In short transactions, so that others go on rating."""
    for batch in batched(list(items.values_list("pk", flat=True))):
        with transaction.atomic():
            locked = Item.objects.select_for_update().filter(pk__in=batch).order_by("pk")
            alike = defaultdict(list)
            for pk, users in locked.values_list("pk", column):
                alike[users].append(pk)
            for users, ids in alike.items():
                Item.objects.filter(pk__in=ids).update(**{column: joined_ids({*ids_in(users), user_id})})


@prepared
def _previewers() -> QuerySet[PreviewedOutput, Any]:
    previews = PreviewedOutput.objects.filter(user__memberships__project=Slot("project"))
    return previews.values_list("user").distinct()


@prepared
def _raters_who_saw() -> QuerySet[User, Any]:
    saw = Exists(SeenOutput.objects.filter(user=OuterRef("pk")))
    return people_who_rate(Slot("project")).filter(saw).values_list("pk")  # type: ignore[arg-type]


def mark_known_by_raters(queue: Queue, item_ids: Collection[int]) -> None:
    """For items that are new or were settled, and so missed the marks made when their outputs were shown."""
    # An engineer may come to rate later, so every member's previews are matched.
    for user_id in _previewers(project=queue.project_id):
        outputs = Output.objects.filter(case__in=Item.objects.filter(pk__in=item_ids).values("case"))
        record_seen(user_id, Disclosure(Output.objects.filter(pk__in=previewed_among(user_id, outputs))))
    for user_id in _raters_who_saw(project=queue.project_id):
        mark_known(user_id, given_away(unknown_to(user_id).filter(pk__in=item_ids), user_id))
