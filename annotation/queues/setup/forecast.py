"""What a queue would be like before it is made: an item as raters would see it, and the hours of rating."""

from dataclasses import dataclass

from django.db.models import Count
from django.utils.crypto import salted_hmac

from annotation.models.ratings import Rating
from annotation.queues.figures.progress import ratings_per_item, seconds_per_rating
from annotation.queues.queue_lookup import queues_of
from annotation.queues.setup.case_order import cases_to_draw
from annotation.queues.setup.creation import CheckedPlan
from annotation.rating.blinding import BlindText, blind_text
from annotation.rating.controls import Panel, lone_control
from evalsite.models.accounts import User
from evalsite.text.masking import mask_for
from runner.outputs.selection import newest_runs, scorable_outputs
from runner.outputs.topics import fitted, names_of
from suites.cases.holdouts import unhidden
from suites.cases.spec import message_text
from suites.cases.uses import record_look
from suites.criteria.shown import Shown

# These four are assumptions. The last three give way to the raters' own times on the same suite and rubric.
DISPUTE_RATE = 0.2
CHARACTERS_A_SECOND = 18
SECONDS_TO_CHOOSE = 5
SECONDS_TO_WRITE = 30
CASES_READ = 100
FEWEST_TIMED = 10


@dataclass(frozen=True)
class Effort:
    cases: int
    items: int
    ratings: int
    seconds_each: float
    timed_in: str
    """The queue whose raters took that long. Empty if it is a guess from the length of the text."""

    @property
    def seconds(self) -> float:
        return self.ratings * self.seconds_each

    @property
    def hours(self) -> float:
        return round(self.seconds / 3600, 1)


@dataclass(frozen=True)
class SampleItem:
    text: BlindText
    controls: list[Panel]


def _guessed_seconds(plan: CheckedPlan) -> float:
    rubric = plan.queue.rubric_spec
    cases = list(cases_to_draw(plan.queue, plan.version).order_by("pk")[:CASES_READ])
    lengths = list(scorable_outputs(plan.runs).filter(case__in=cases).values_list("length", flat=True))
    read = sum(len(case.context) + sum(len(message_text(each)) for each in case.messages) for case in cases)
    characters = read / max(len(cases), 1) + rubric.outputs_shown * sum(lengths) / max(len(lengths), 1)
    answering = sum(
        SECONDS_TO_WRITE if criterion.in_own_words or criterion.needs_checklist else SECONDS_TO_CHOOSE
        for case in cases
        for criterion in rubric.applicable(case.traits)
    )
    return characters / CHARACTERS_A_SECOND + answering / max(len(cases), 1)


def _timed(plan: CheckedPlan) -> tuple[float, str] | None:
    queue = plan.queue
    same = {"rubric__name": queue.rubric.name} if queue.rubric else {"rubric": None}
    for each in queues_of(queue.project).filter(sample__version__suite=plan.version.suite, **same)[:5]:
        timed = Rating.objects.filter(participant__queue=each).exclude(seconds=None)[:FEWEST_TIMED].count()
        if timed == FEWEST_TIMED and (seconds := seconds_per_rating(each)):
            return seconds, each.name
    return None


def effort_of(plan: CheckedPlan, budget: int = 0, budget_hours: float = 0) -> Effort:
    seconds, timed_in = _timed(plan) or (_guessed_seconds(plan), "")
    ratings = plan.items * ratings_per_item(plan.queue, DISPUTE_RATE)
    limits = [budget, seconds and budget_hours * 3600 / seconds]
    return Effort(
        plan.size, round(plan.items), round(min([ratings, *filter(None, limits)])), seconds, timed_in
    )


def sample_item(plan: CheckedPlan, by: User) -> SampleItem | None:
    """The lead may go on to rate it, so nothing here may tell whose outputs these are.

    They come from all of the suite's models, in a secret order. Otherwise ticking one model would give them away.
    """
    rubric, runs = plan.queue.rubric_spec, newest_runs(plan.version.suite)
    cases = unhidden(plan.version, cases_to_draw(plan.queue, plan.version))
    outputs = scorable_outputs(runs).filter(repeat=1)
    if rubric.outputs_shown:
        answered = (
            outputs.values("case").annotate(models=Count("pk")).filter(models__gte=rubric.outputs_shown)
        )
        cases = cases.filter(pk__in=answered.values("case"))
    # The last cases, since whoever opens the file sees the first beside their models.
    case = next((each for each in cases.order_by("-pk")[:CASES_READ] if rubric.applicable(each.traits)), None)
    if not case:
        return None
    shuffled = sorted(
        outputs.filter(case=case), key=lambda each: salted_hmac(__name__, str(each.pk)).digest()
    )
    chosen = shuffled[: rubric.outputs_shown]
    mask = fitted(mask_for(*names_of(runs)), case, chosen)
    shown = Shown(lambda: (case, chosen), False, mask.hide, mask.replacements)
    record_look(plan.queue.project, [case], "a new queue's preview", by)
    controls = [lone_control(criterion, shown, []) for criterion in rubric.applicable(case.traits)]
    return SampleItem(blind_text(case, chosen, mask), controls)
