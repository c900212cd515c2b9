from collections.abc import Iterable, Mapping
from functools import cached_property, lru_cache
from typing import TYPE_CHECKING

from django.db import models
from django.db.models import Q
from django.utils import timezone

from evalsite.models.accounts import User
from evalsite.models.projects import Project
from evalsite.text.names import MAX_NAME
from grading.models.evaluations import Evaluation
from grading.models.samples import Sample, SampleCase
from runner.models.pairs import Pair
from runner.models.runs import CURRENT_MODEL, Output
from suites.models.cases import Case
from suites.models.rubrics import RubricVersion, spec_of

if TYPE_CHECKING:
    from suites.rubrics.spec import Rubric

CASE_ALONE = Q(output=None, pair=None)


class Queue(models.Model):
    """Items to rate by one rubric. A calibration session keeps its items in one too."""

    class Kind(models.TextChoices):
        REVIEW = "review"
        SESSION = "session"

    class State(models.TextChoices):
        BUILDING = "building"
        OPEN = "open"
        PAUSED = "paused"
        CLOSED = "closed"

    class Disputes(models.TextChoices):
        ADJUDICATE = "adjudicate", "A third person settles them"
        TOGETHER = "together", "The two reviewers settle them together"

    project = models.ForeignKey(Project, models.CASCADE, related_name="queues")
    kind = models.CharField(max_length=16, choices=Kind, default=Kind.REVIEW)
    name = models.CharField(max_length=MAX_NAME)
    state = models.CharField(max_length=16, choices=State, default=State.BUILDING)
    # Closed, and left out of the lists. Its scores still count.
    archived = models.BooleanField(default=False)
    rubric = models.ForeignKey(RubricVersion, models.RESTRICT, null=True, related_name="queues")
    sample = models.OneToOneField(Sample, models.CASCADE, null=True, related_name="queue")
    tolerance = models.PositiveSmallIntegerField(default=0)
    # The ledger covers these two through the grader's config, which repeats them.
    reviews = models.PositiveSmallIntegerField(default=2)
    overlap = models.FloatField(default=0)

    seed = models.BigIntegerField(default=0)
    stratify_by = models.TextField(blank=True)
    pair_share = models.FloatField(default=1)
    baseline = models.TextField(blank=True)
    # As TAG=VALUE, if only the cases with that tag are drawn.
    where = models.TextField(blank=True)
    follow = models.BooleanField(default=False)
    follow_share = models.FloatField(default=1)
    # Set only in a queue that finds the best model, which has a `search` too. A budget of 0 is none.
    gap = models.FloatField(null=True)
    budget = models.PositiveIntegerField(default=0)
    budget_hours = models.FloatField(default=0)
    # Those of `model_names` that a lead has stopped.
    stopped_models = models.JSONField(default=list)
    reuse_ratings = models.BooleanField(default=False)
    # Whether another queue reuses ratings of this one, and so must hear of changes to them.
    lends = models.BooleanField(default=False)

    question = models.TextField(blank=True)
    guidelines = models.TextField(blank=True)
    anyone_reviews = models.BooleanField(default=True)
    anyone_adjudicates = models.BooleanField(default=True)
    disputes = models.CharField(max_length=16, choices=Disputes, default=Disputes.ADJUDICATE)
    hide_reviews = models.BooleanField(default=False)
    show_identity = models.BooleanField(default=False)
    mask_names = models.BooleanField(default=False)
    model_names = models.JSONField(default=list)
    lease_minutes = models.PositiveIntegerField(default=30)
    route_by = models.TextField(blank=True)
    # The most items for one rater, or 0 for no limit.
    rater_limit = models.PositiveIntegerField(default=0)
    due = models.DateField(null=True)

    required_session = models.ForeignKey("self", models.RESTRICT, null=True, related_name="+")
    practice_items = models.PositiveSmallIntegerField(default=0)
    pass_mark = models.FloatField(default=0.8)
    check_rate = models.FloatField(default=0)

    # Rises with every change to the figures other than a new rating, and so keys their cache.
    revision = models.PositiveIntegerField(default=0)
    # Rises likewise, but not for a rater's skip, correction or proposal. Figures never trail a change to this.
    basis = models.PositiveIntegerField(default=0)
    created_at = models.DateTimeField(auto_now_add=True)

    ledger_fields = (
        "project_id", "kind", "name", "rubric_id", "sample_id", "tolerance", "seed", "stratify_by", "pair_share",
        "baseline", "where", "gap",
    )  # fmt: skip

    class Meta:
        constraints = [
            models.UniqueConstraint(fields=["project", "kind", "name"], name="queue_name_in_project"),
            models.CheckConstraint(
                condition=Q(kind="review", sample__isnull=False) | Q(kind="session", sample=None),
                name="review_queue_has_sample",
            ),
        ]

    def __str__(self) -> str:
        return self.name

    @property
    def rubric_spec(self) -> "Rubric":
        return spec_of(self.rubric)

    @property
    def pairwise(self) -> bool:
        return self.rubric_spec.pairwise

    @property
    def of_cases(self) -> bool:
        return self.rubric_spec.of_cases

    @property
    def finds_best(self) -> bool:
        return self.gap is not None

    @property
    def by_majority(self) -> bool:
        """Whether all of an item's reviews count towards its score. Otherwise the first two do."""
        return self.reviews > 2

    def reviews_for(self, item: "Item") -> int:
        return 2 if item.in_overlap else self.reviews

    @property
    def hides_models(self) -> bool:
        """With one model there is no name to hide."""
        return len(self.model_names) > 1

    @cached_property
    def renamed(self) -> dict[str, str]:
        """The name today of each model that has been renamed, by the name in `model_names`."""
        runs = self.sample.runs.values_list("model", CURRENT_MODEL) if self.sample else ()
        return {made_as: today for made_as, today in runs if made_as != today}

    def name_today(self, model: str) -> str:
        """With the old name too, since the queue's files and filters go by that."""
        return f"{self.renamed[model]} (was {model})" if model in self.renamed else model

    @property
    def rates(self) -> str:
        """The field of an item, or any other Subject, that holds what is rated."""
        return self.rubric_spec.subject

    @property
    def same_kind(self) -> Q:
        """Finds the Subjects of the kind that is rated here. Those about an output or a pair have a case too."""
        return CASE_ALONE if self.of_cases else Q(**{f"{self.rates}__isnull": False})

    @property
    def sides(self) -> tuple[str, ...]:
        """The paths from a Subject to its outputs."""
        return {"case": (), "output": ("output",), "pair": ("pair__a", "pair__b")}[self.rates]

    @property
    def drawn(self) -> Sample:
        """The sample of a review queue, which always has one."""
        assert self.sample is not None
        return self.sample

    @property
    def sampled_items(self) -> "models.QuerySet[Item]":
        """A review queue's items, but for those that a correction replaced before they were settled."""
        return self.items.exclude(sample_case=None)

    @property
    def wanted_items(self) -> "models.QuerySet[Item]":
        """The sampled items, but for those that are set aside."""
        return self.sampled_items.exclude(state=Item.State.ASIDE)

    @property
    def criteria(self) -> list[str]:
        return list(self.rubric_spec.by_name)

    def criteria_for(self, tags: Mapping[str, str]) -> list[str]:
        return [criterion.name for criterion in self.rubric_spec.applicable(tags)]


class RubricMove(models.Model):
    """A queue left this version of its rubric for a later one. What raters were handed before then was under it."""

    queue = models.ForeignKey(Queue, models.CASCADE, related_name="rubric_moves")
    left = models.ForeignKey(RubricVersion, models.RESTRICT, related_name="+")
    created_at = models.DateTimeField(default=timezone.now)

    ledger_fields = ("queue_id", "left_id", "created_at")


class Rater(models.Model):
    """Someone who rates in a project. One known only from an imported file has no user."""

    project = models.ForeignKey(Project, models.CASCADE, related_name="raters")
    name = models.CharField(max_length=255)
    user = models.ForeignKey(User, models.SET_NULL, null=True, related_name="raters")

    ledger_fields = ("project_id", "user_id")

    class Meta:
        constraints = [
            models.UniqueConstraint(fields=["project", "name"], name="rater_name_in_project"),
            models.UniqueConstraint(fields=["project", "user"], name="one_rater_per_user"),
        ]


class Participant(models.Model):
    """A rater's standing in one queue."""

    queue = models.ForeignKey(Queue, models.CASCADE, related_name="participants", db_index=False)
    rater = models.ForeignKey(Rater, models.CASCADE, related_name="participations")
    listed_reviewer = models.BooleanField(default=False)
    listed_adjudicator = models.BooleanField(default=False)
    paused = models.BooleanField(default=False)
    qualified = models.BooleanField(default=False)
    practice_round = models.PositiveSmallIntegerField(default=1)
    # A lead who gave up rating here, to see unsettled items.
    unblinded = models.BooleanField(default=False)
    # A lead who chose to be given the items whose models they know too.
    rates_not_blind = models.BooleanField(default=False)
    # When a lead last had the settled items' scores in view. They can no longer rate those, or correct a rating.
    looked_at = models.DateTimeField(null=True)
    # The id of the site's newest rating when they last read the figures for each model.
    figures_read_to = models.PositiveBigIntegerField(null=True)
    # Kept as a count so that the rating page costs the same after any number of ratings.
    rated = models.PositiveIntegerField(default=0)
    # What their ratings and skips have changed in each of the queue's counts: see `queues/figures/counts.py`.
    moves = models.JSONField(default=dict)

    ledger_fields = ("queue_id", "rater_id")

    class Meta:
        constraints = [models.UniqueConstraint(fields=["queue", "rater"], name="rater_once_in_a_queue")]


class Subject(models.Model):
    """What is rated: one output, one pair or, with neither, the case itself."""

    case = models.ForeignKey(Case, models.CASCADE, related_name="+")
    output = models.ForeignKey(Output, models.CASCADE, null=True, related_name="+")
    pair = models.ForeignKey(Pair, models.CASCADE, null=True, related_name="+")

    # The case's own, on rows whose query asked for them.
    key: str
    tags: dict[str, str]

    class Meta:
        abstract = True
        constraints = [
            models.CheckConstraint(
                condition=Q(output=None) | Q(pair=None),
                name="%(class)s_of_one_subject",
            )
        ]

    @property
    def target(self) -> dict[str, int | None]:
        """The filter that finds other rows, or evaluations, about the same output, pair or case."""
        if self.pair_id:
            return {"pair_id": self.pair_id}
        return {"output_id": self.output_id} if self.output_id else self.about

    @property
    def about(self) -> dict[str, int | None]:
        """The columns of another Subject that is about the same."""
        return {"case_id": self.case_id, "output_id": self.output_id, "pair_id": self.pair_id}


class Item(Subject):
    class Stage(models.IntegerChoices):
        FIRST = 1
        # Any review after the first.
        SECOND = 2
        ADJUDICATION = 3

    class State(models.TextChoices):
        OPEN = "open"
        LEASED = "leased"
        SETTLED = "settled"
        PARKED = "parked"
        # Its two reviewers are settling their dispute.
        TOGETHER = "together"
        # Unsettled and given to no one, since its model is stopped or a search has no need of it.
        ASIDE = "aside"

    class Resolution(models.TextChoices):
        SINGLE = "single"
        AGREED = "agreed"
        ADJUDICATED = "adjudicated"
        RECONCILED = "reconciled"
        LEAD = "lead"

    queue = models.ForeignKey(Queue, models.CASCADE, related_name="items", db_index=False)
    # Null in a session, and once a correction has replaced the output. Such an item stays parked, for its ratings.
    sample_case = models.ForeignKey(SampleCase, models.CASCADE, null=True, related_name="items")
    position = models.BigIntegerField()
    state = models.CharField(max_length=8, choices=State, default=State.OPEN)
    stage = models.PositiveSmallIntegerField(choices=Stage, default=Stage.FIRST)
    round = models.PositiveSmallIntegerField(default=1)
    # The sorted ids of raters who may not be given it in this round, as ",3,17,".
    seen_by = models.TextField(blank=True)
    # Likewise the ids of users who have seen its model. It is kept up only while the item is unsettled.
    known_by = models.TextField(blank=True)
    # Likewise those who could work its model out. They are still given it, and their rating is marked as not blind.
    inferred_by = models.TextField(blank=True)
    # Its case's value of the queue's `route_by`. It is copied here so that claiming can seek by it.
    route = models.TextField(blank=True)
    skips = models.PositiveSmallIntegerField(default=0)
    # Whether the next reviewer gets the pair's `b` on the left.
    swapped = models.BooleanField(default=False)
    lease = models.ForeignKey("Assignment", models.SET_NULL, null=True, related_name="+")
    lease_until = models.DateTimeField(null=True)
    disputed = models.JSONField(default=list)
    resolution = models.CharField(max_length=16, choices=Resolution, blank=True)
    evaluation = models.ForeignKey(Evaluation, models.SET_NULL, null=True, related_name="+")
    settled_at = models.DateTimeField(null=True)
    names_a_model = models.BooleanField(default=False)
    revealed_at = models.DateTimeField(null=True)
    # True if it was drawn for a second review. It is never False, which would change the hash of older rows.
    in_overlap = models.BooleanField(null=True)
    # The id of the item, in another queue, whose ratings it reuses.
    reuses = models.PositiveBigIntegerField(null=True)

    # Nothing that a rating changes: recording the row again would vouch for any edit made to it meanwhile.
    ledger_fields = (
        "queue_id",
        "case_id",
        "output_id",
        "pair_id",
        "sample_case_id",
        "position",
        "revealed_at",
        "in_overlap",
    )

    class Meta(Subject.Meta):
        constraints = [
            *Subject.Meta.constraints,
            models.UniqueConstraint(fields=["output", "queue"], name="output_once_in_a_queue"),
            models.UniqueConstraint(fields=["pair", "queue"], name="pair_once_in_a_queue"),
            models.UniqueConstraint(
                fields=["case", "queue"], condition=CASE_ALONE, name="case_once_in_a_queue"
            ),
        ]
        indexes = [
            models.Index(
                fields=["queue", "state", "stage", "route", "seen_by", "known_by", "position"],
                name="item_to_claim",
            ),
            models.Index(fields=["queue", "position"], name="item_in_order"),
            models.Index(fields=["reuses"], condition=Q(reuses__isnull=False), name="items_that_reuse"),
        ]

    @property
    def is_awaited(self) -> bool:
        """Whether it counts in its sample case's `unsettled`."""
        return not self.settled_at and self.state != self.State.ASIDE

    @property
    def seen_by_ids(self) -> set[int]:
        return ids_in(self.seen_by)

    def mark_seen(self, *rater_ids: int) -> None:
        self.seen_by = _with_ids(self.seen_by, rater_ids)

    def mark_rated(self, *rater_ids: int) -> None:
        """Skips park an item only when no rating comes between them."""
        self.mark_seen(*rater_ids)
        self.skips = 0
        if self.state == self.State.PARKED:
            self.state = self.State.OPEN

    def release(self) -> None:
        """End the lease, if there is one."""
        self.lease_id = self.lease_until = None
        if self.state == self.State.LEASED:
            self.state = self.State.OPEN


# The columns of an item that decide who may be given it, as `Eligibility.covers` takes them.
CLAIM_GROUP = ("stage", "route", "seen_by", "known_by")


def ids_in(joined: str) -> set[int]:
    return {int(pk) for pk in joined.split(",") if pk}


def joined_ids(ids: Iterable[int]) -> str:
    joined = ",".join(map(str, sorted(ids)))
    return joined and f",{joined},"


@lru_cache(maxsize=1024)
def _with_ids(joined: str, ids: tuple[int, ...]) -> str:
    """The same few raters come together on item after item."""
    return joined_ids(ids_in(joined).union(ids))
