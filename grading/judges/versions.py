"""Saving and finding a project's judges."""

from collections.abc import Collection

from django.db import transaction
from django.db.models import QuerySet

from evalsite.errors import NotFound, Refusal
from evalsite.hashing import content_hash
from evalsite.models.projects import Project
from grading.judges.spec import JudgeSpec
from grading.models.evaluations import GraderVersion
from grading.models.judges import JudgeCalibration, JudgeVersion
from suites.models.rubrics import RubricVersion

MAX_NAME = 255


def judge_versions(project: Project | int) -> QuerySet[JudgeVersion]:
    """Every version of every judge, by name and then newest first."""
    versions = JudgeVersion.objects.filter(grader__project=project).select_related("grader__rubric")
    return versions.order_by("grader__name", "-number")


def versions_named(project: Project | int, name: str) -> QuerySet[JudgeVersion]:
    """One judge's versions, newest first."""
    return judge_versions(project).filter(grader__name=name)


def judge_named(project: Project, name: str, number: int | None = None) -> JudgeVersion:
    """That version of the judge, or its newest."""
    versions = versions_named(project, name)
    if judge := (versions if number is None else versions.filter(number=number)).first():
        return judge
    if versions.exists():
        raise NotFound(f"Judge {name} has no version {number}.")
    known = ", ".join(dict.fromkeys(judge_versions(project).values_list("grader__name", flat=True))) or "none"
    raise NotFound(f"Project {project} has no judge named {name!r}. Its judges: {known}.")


def judge_by_id(project: Project, pk: int) -> JudgeVersion:
    if judge := judge_versions(project).filter(pk=pk).first():
        return judge
    raise NotFound(f"Project {project} has no judge version {pk}.")


def checked_judge_name(name: str) -> str:
    """Judges are often named after models, so a slash is allowed, and addresses hold ids."""
    name = name.strip()
    if not 0 < len(name) <= MAX_NAME or not name.isprintable():
        raise Refusal(f"A judge's name needs 1 to {MAX_NAME} printable characters.")
    return name


@transaction.atomic
def save_version(project: Project, name: str, rubric: RubricVersion | None, spec: JudgeSpec) -> JudgeVersion:
    """The judge's next version, or its newest when nothing has changed. With no rubric it judges pairs."""
    name = checked_judge_name(name)
    # Two saves at once would otherwise take the same number.
    Project.objects.select_for_update(no_key=True).get(pk=project.pk)
    newest = versions_named(project, name).first()
    if newest and newest.spec == spec and newest.grader.rubric == rubric:
        return newest
    number = newest.number + 1 if newest else 1
    config = spec.model_dump(mode="json", exclude_defaults=True)
    grader = GraderVersion.objects.create(
        project=project,
        kind=GraderVersion.Kind.JUDGE,
        name=name,
        fingerprint=content_hash([number, rubric and rubric.fingerprint, config]),
        config=config,
        rubric=rubric,
        pairwise=rubric is None,
    )
    if not newest:
        return JudgeVersion.objects.create(grader=grader, number=number)
    earlier = versions_named(project, name)
    seen = set(newest.tuned_on).union(*earlier.values_list("studied", flat=True))
    fixtures = newest.fixtures if newest.grader.pairwise == grader.pairwise else []
    return JudgeVersion.objects.create(grader=grader, number=number, tuned_on=sorted(seen), fixtures=fixtures)


def standing_calibration(judge: JudgeVersion, sample_id: int | None = None) -> JudgeCalibration | None:
    """The newest calibration that speaks for this version. A new version has none."""
    held_out = judge.calibrations.filter(held_out=True).order_by("pk")
    return (held_out if sample_id is None else held_out.filter(sample_id=sample_id)).last()


def looks_at_test(judge: JudgeVersion) -> tuple[int, int]:
    """How often the test split was looked at: for this version, and for all of the judge's versions."""
    looks = JudgeCalibration.objects.exclude(split=JudgeCalibration.Split.DEV).filter(
        judge__grader__project=judge.grader.project_id, judge__grader__name=judge.name
    )
    return looks.filter(judge=judge).count(), looks.count()


def note_study(judge: JudgeVersion, cases: Collection[int]) -> None:
    """Whoever writes the next version has had people's scores on these cases at hand."""
    if not judge.spec.imported and not set(cases) <= set(judge.studied):
        judge.studied = sorted({*judge.studied, *cases})
        judge.save(update_fields=["studied"])


def set_retired(judge: JudgeVersion, retired: bool) -> JudgeVersion:
    """Take all of the judge's versions out of default panels, or put them back."""
    versions_named(judge.grader.project_id, judge.name).update(retired=retired)
    judge.retired = retired
    return judge
