"""Bringing in scores that judges gave elsewhere."""

from collections import defaultdict
from collections.abc import Collection, Iterable
from dataclasses import dataclass
from pathlib import Path

from django.core.files.uploadedfile import UploadedFile

from evalsite.batching import batched
from evalsite.errors import Refusal
from evalsite.forms import on_disk
from evalsite.jobqueue import NO_PROGRESS, Progress
from evalsite.models.projects import Project
from evalsite.tables import ReadOptions, Table
from evalsite.tables.columns import fold
from evalsite.tables.problems import quoted
from evalsite.tables.rows import Row
from grading.evaluations import save_evaluations
from grading.judges.spec import JudgeSpec
from grading.judges.verdicts import FIRST_WINS, Verdict, output_evaluation, pair_evaluation
from grading.judges.versions import checked_judge_name, judge_versions, save_version
from grading.models.evaluations import PREFERENCE, Evaluation
from grading.models.judges import JudgeVersion
from grading.rating_files import OutputIndex, rating_columns, winner_of
from runner.models.runs import Run
from runner.pairing import pair_ids
from suites.models.cases import Case, Suite
from suites.models.rubrics import RubricVersion
from suites.rubrics.spec import Rubric
from suites.rubrics.versions import rubric_named

MAX_JUDGES = 200

Asked = tuple[tuple[int, ...], bool]
"""The ids of one output, or of a pair's two, and whether they were shown in that order."""


@dataclass(frozen=True)
class ImportedScores:
    judges: tuple[str, ...]
    scored: int
    """Rows whose scores were all usable."""
    unscored: int
    """Rows with a score that was blank or off the scale. Their other scores are kept."""
    replaced: int
    """Outputs and pairs that the same judge had scored differently before."""


def rubric_or_pairs(
    project: Project, rubric: str | None = None, pairwise: bool = False, version: int | None = None
) -> RubricVersion | None:
    if bool(rubric) == pairwise:
        raise Refusal("Choose either a rubric or pairwise judging.")
    return rubric_named(project, rubric, version) if rubric else None


def import_upload(
    suite: Suite, rubric: RubricVersion | None, upload: UploadedFile, options: ReadOptions
) -> ImportedScores:
    with on_disk(upload) as path:
        return import_scores(suite, rubric, path, options, name=upload.name or "")


def import_scores(
    suite: Suite,
    rubric: RubricVersion | None,
    path: Path,
    options: ReadOptions | None = None,
    *,
    name: str = "",
    progress: Progress = NO_PROGRESS,
) -> ImportedScores:
    """Import a ratings file whose raters are judges; with no rubric, a pairwise one.

    Nothing is written unless the whole file can be read. Importing a file again changes nothing.
    """
    spec = rubric.spec if rubric else None
    verdicts = _read(suite, spec, Table(path, rating_columns(spec), options, name), progress)
    for judge in judge_versions(suite.project_id).filter(grader__name__in=verdicts):
        if not judge.spec.imported:
            raise Refusal(f"Judge {judge.name} runs on a model here. Give the file's rater another name.")
    replaced = 0
    for done, (judge_name, own) in enumerate(verdicts.items()):
        progress(done, len(verdicts), f"Saving {judge_name}")
        earlier = (
            judge_versions(suite.project_id).filter(grader__name=judge_name, grader__rubric=rubric).first()
        )
        replaced += _save(earlier or save_version(suite.project, judge_name, rubric, JudgeSpec()), own)
    unscored = sum(bool(verdict.problem) for own in verdicts.values() for verdict in own.values())
    return ImportedScores(
        tuple(sorted(verdicts)), sum(map(len, verdicts.values())) - unscored, unscored, replaced
    )


def _read(
    suite: Suite, rubric: Rubric | None, table: Table, progress: Progress
) -> dict[str, dict[Asked, Verdict]]:
    index = OutputIndex(list(Run.objects.usable().filter(version__suite=suite)), f"suite {suite}")
    tags = dict(Case.objects.filter(suite=suite).values_list("pk", "tags")) if rubric else {}
    verdicts: dict[str, dict[Asked, Verdict]] = defaultdict(dict)

    def keep(row: Row) -> None:
        judge = checked_judge_name(row.name("rater", required=True))
        if judge not in verdicts:
            _check_new_judge(judge, verdicts)
        asked: Asked
        if rubric:
            output = index.find(row)
            asked, verdict = ((output.output_id,), True), _rubric_verdict(row, rubric, tags[output.case_id])
        else:
            a, b, forward = index.find_pair(row)
            asked, verdict = ((a.output_id, b.output_id), forward), _pair_verdict(row)
        if verdicts[judge].setdefault(asked, verdict).scores != verdict.scores:
            raise Refusal(f"An earlier row has another verdict of {quoted(judge)} on this. Keep one of them.")

    for _ in table.read(keep):
        progress(round(100 * table.fraction_read), 100, "Reading")
    return verdicts


def _check_new_judge(name: str, known: Collection[str]) -> None:
    if len(known) == MAX_JUDGES:
        raise Refusal(f"The file names more than {MAX_JUDGES} judges. Is the rater column the right one?")
    if twin := next((other for other in known if fold(other) == fold(name)), None):
        raise Refusal(
            f"The raters {quoted(twin)} and {quoted(name)} look like one judge. Spell them the same."
        )


def _rubric_verdict(row: Row, rubric: Rubric, tags: dict[str, str]) -> Verdict:
    scores, faults = {}, []
    for criterion in rubric.applicable(tags):
        try:
            score = row.decimal(criterion.name)
        except Refusal:
            score = None
        if score is None or not rubric.scale.min <= score <= rubric.scale.max:
            faults.append(f"{criterion.name} is {quoted(row.text(criterion.name))}")
            score = None
        scores[criterion.name] = score
    return Verdict(
        scores, row.text("comment"), f"not a score on the scale: {', '.join(faults)}" if faults else ""
    )


def _pair_verdict(row: Row) -> Verdict:
    if winner := winner_of(row):
        return Verdict({PREFERENCE: FIRST_WINS[winner]}, row.text("comment"))
    return Verdict({PREFERENCE: None}, row.text("comment"), f"not a, b or tie: {quoted(row.text('winner'))}")


def _save(judge: JudgeVersion, verdicts: dict[Asked, Verdict]) -> int:
    """Save what is new or changed, and count the changed."""
    replaced = 0
    pairwise = judge.grader.pairwise
    field = "pair_id" if pairwise else "output_id"
    for batch in batched(dict.fromkeys(outputs for outputs, _ in verdicts)):
        ids = pair_ids([(a, b) for a, b in batch]) if pairwise else [outputs[0] for outputs in batch]
        current = judge.grader.evaluations.filter(current=True, **{f"{field}__in": ids})
        old = {getattr(evaluation, field): evaluation for evaluation in current}
        new = dict(_evaluations(zip(ids, batch, strict=True), verdicts, old))
        changed = [unit for unit in new.keys() & old.keys() if new[unit].scores != old[unit].scores]
        if changed:
            judge.calibrations.update(held_out=False)
        replaced += len(changed)
        save_evaluations(
            judge.grader,
            [
                e
                for unit, e in new.items()
                if unit not in old or (e.scores, e.detail) != (old[unit].scores, old[unit].detail)
            ],
        )
    return replaced


def _evaluations(
    units: Iterable[tuple[int, tuple[int, ...]]], verdicts: dict[Asked, Verdict], old: dict[int, Evaluation]
) -> Iterable[tuple[int, Evaluation]]:
    for unit, outputs in units:
        if len(outputs) == 1:
            yield unit, output_evaluation(unit, verdicts[outputs, True])
            continue
        # The two orders of a pair may come in separate files.
        earlier = old[unit].detail if unit in old else {}
        forward, backward = (
            verdicts.get((outputs, shown)) or (Verdict(**earlier[key]) if key in earlier else None)
            for shown, key in ((True, "forward"), (False, "backward"))
        )
        yield unit, pair_evaluation(unit, forward, backward)
