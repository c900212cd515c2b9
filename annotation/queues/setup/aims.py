"""What a lead wants to find out from a queue, and the rubric and settings that suit it."""

from collections.abc import Collection, Sequence
from dataclasses import dataclass
from itertools import count

from annotation.models.queues import Queue
from annotation.queues.queue_settings import settings_of
from annotation.queues.requests import RatingSettings
from annotation.rating.participants import is_team_of_two, people_who_rate
from evalsite.files.yaml_files import validate
from evalsite.models.projects import Project
from evalsite.options import Values, values_of
from evalsite.text.masking import mask_for
from suites.rubrics.spec import PAIRWISE, Rubric
from suites.rubrics.starters import STARTERS, starter
from suites.rubrics.versions import STANDARD, newest_rubrics

# No rubric's name holds a slash.
PAIRS, TYPED_LABELS = "/pairs", "/labels"
# Beyond this, a case has far more pairs than outputs.
MOST_MODELS_IN_PAIRS = 4
# Enough to put a pass rate within about ten points, and to meet the common faults.
USUAL_SAMPLE = 100


@dataclass(frozen=True)
class Aim:
    name: str
    question: str
    method: str
    models_needed: int


BEST = Aim("best", "Which model is best?", "Compare models, and stop once the answer is clear.", 2)
QUALITY = Aim("quality", "How good is this one?", "Score a random sample of each model's outputs.", 1)
ERRORS = Aim("errors", "What goes wrong?", "Pass or fail each output, and name its faults.", 1)
LABELS = Aim("labels", "What are the right labels?", "Label the cases, to grade models against.", 0)
AIMS = (BEST, QUALITY, ERRORS, LABELS)


def aims_within_reach(models: int) -> list[Aim]:
    return [aim for aim in AIMS if models >= aim.models_needed]


def free_name(wanted: str, taken: Collection[str]) -> str:
    names = (f"{wanted} {number}" if number > 1 else wanted for number in count(1))
    return next(name for name in names if name not in taken)


def name_for_raters(suite: str, models: Sequence[str]) -> str:
    """Raters see a queue's name, and a suite is often named after a file such as `gpt-4o-replies.csv`."""
    return "outputs" if mask_for(*models).finds(suite) else suite


def rubrics_for(project: Project, aim: Aim, models: int) -> dict[str, Rubric]:
    """The project's own, newest first, and then those that are built in."""
    stored = sorted(newest_rubrics(project), key=lambda each: (each.name == STANDARD, -each.pk))
    rubrics = {each.name: each.spec for each in stored} | {PAIRS: PAIRWISE}
    rubrics |= {name: starter(name) for name in STARTERS if name not in rubrics}
    return {
        name: rubric
        for name, rubric in rubrics.items()
        if rubric.of_cases == (aim == LABELS) and rubric.outputs_shown <= models
    }


def rubric_of_labels(project: Project, labels: Sequence[str]) -> Rubric:
    name = free_name("labels", set(project.rubrics.values_list("name", flat=True)))
    criterion = {"name": "label", "type": "choice", "options": list(labels)}
    return validate({"name": name, "subject": "case", "criteria": [criterion]}, Rubric, "list of labels")


def _suits(aim: Aim, rubric: Rubric) -> bool:
    if aim == ERRORS:
        return not rubric.pairwise and any(each.share_names or each.in_own_words for each in rubric.criteria)
    return aim == LABELS or (rubric.has_overall and (aim == BEST or not rubric.pairwise))


def _usual_rubric(project: Project, aim: Aim, rubrics: dict[str, Rubric], models: int) -> str:
    own = set(project.rubrics.exclude(name=STANDARD).values_list("name", flat=True))
    if aim != ERRORS:
        # A starter that an earlier queue brought in was chosen for that queue's question.
        own -= set(project.queues.filter(rubric__name="pass-or-fail").values_list("rubric__name", flat=True))
    built_in = {
        BEST: PAIRS if models <= MOST_MODELS_IN_PAIRS else STANDARD,
        QUALITY: STANDARD,
        ERRORS: "pass-or-fail",
        LABELS: TYPED_LABELS,
    }
    return next((name for name, each in rubrics.items() if name in own and _suits(aim, each)), built_in[aim])


def has_one_rater(project: Project) -> bool:
    return people_who_rate(project).count() <= 1


def usual_settings(project: Project, aim: Aim, rubrics: dict[str, Rubric], models: int, cases: int) -> Values:
    """With these, the people who are in the project today can finish the queue."""
    return {
        "rubric": _usual_rubric(project, aim, rubrics, models),
        "find_best": aim == BEST,
        "sample": USUAL_SAMPLE if aim in (QUALITY, ERRORS) and cases > USUAL_SAMPLE else None,
        "reviews": 1 if has_one_rater(project) else 2,
        # A team of two has no third person to settle a dispute.
        "disputes": Queue.Disputes.TOGETHER if is_team_of_two(project) else Queue.Disputes.ADJUDICATE,
    }


def going_on_from(search: Queue) -> Values:
    """The settings of a search on all of the suite's cases, which starts from this one's ratings."""
    plan = ("gap", "seed", "reviews", "overlap", "tolerance", "where", "stratify_by", "route_by")
    settings = values_of(RatingSettings, vars(settings_of(search)))
    same = {name: value for name, value in settings.items() if name not in ("budget", "budget_hours", "due")}
    kept = [model for model in search.model_names if model not in search.stopped_models]
    same |= {name: getattr(search, name) for name in plan}
    return same | {
        "rubric": search.rubric.name if search.rubric else PAIRS,
        "models": kept,
        "reuse_ratings": True,
    }
