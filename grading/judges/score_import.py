"""Bringing in scores that judges gave elsewhere."""

from collections import defaultdict
from collections.abc import Collection, Sequence
from dataclasses import asdict, dataclass
from functools import partial
from pathlib import Path

from django.core.files.uploadedfile import UploadedFile

from evalsite.background.job_queue import NO_PROGRESS, Progress, enqueue
from evalsite.db.batches import batched
from evalsite.errors import Refusal
from evalsite.files.tables import ReadOptions, Table
from evalsite.files.tables.columns import fold
from evalsite.files.tables.problems import quoted
from evalsite.files.tables.rows import Row
from evalsite.files.uploads import stash
from evalsite.models.accounts import User
from evalsite.models.jobs import Job
from evalsite.models.projects import Project
from grading.judges.drafts import ScoreDraft, score_drafts
from grading.judges.verdicts import Verdict, output_evaluation, pair_evaluation, verdicts_in
from grading.judges.versions import checked_judge_name
from runner.models.runs import Output, Run
from runner.outputs.output_index import OutputIndex
from runner.outputs.pairs import pair_ids
from suites.criteria.base import Criterion
from suites.criteria.shown import Shown
from suites.models.cases import Case, Suite, Traits
from suites.models.rubrics import RubricVersion, spec_of
from suites.rubrics.blank_findings import BlankFindings
from suites.rubrics.rating_columns import rating_columns
from suites.rubrics.spec import Rubric
from suites.rubrics.versions import for_outputs, rubric_named

JOB = "judge.import"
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
    return for_outputs(rubric_named(project, rubric, version)) if rubric else None


def start_import(
    suite: Suite, rubric: RubricVersion | None, upload: UploadedFile, options: ReadOptions, by: User
) -> Job:
    file = stash(suite.project, upload)
    arguments = {"suite_id": suite.pk, "rubric_id": rubric and rubric.pk, "options": asdict(options)}
    return enqueue(JOB, suite.project, title=f"Import {file['name']}", by=by, file=file, **arguments)


def import_scores(
    suite: Suite,
    rubric: RubricVersion | None,
    path: Path,
    options: ReadOptions | None = None,
    *,
    progress: Progress = NO_PROGRESS,
    by: User | None = None,
) -> ImportedScores:
    """Import a ratings file whose raters are judges; with no rubric, a pairwise one.

    Either all of its scores count or none do. Importing a file again changes nothing.
    """
    spec = spec_of(rubric)
    verdicts = _read(suite, spec, Table(path, rating_columns(spec), options), progress)
    return save_verdicts(suite.project, rubric, verdicts, progress, by)


def save_verdicts(
    project: Project,
    rubric: RubricVersion | None,
    verdicts: dict[str, dict[Asked, Verdict]],
    progress: Progress = NO_PROGRESS,
    by: User | None = None,
) -> ImportedScores:
    """Store all of the named judges' verdicts, or none."""
    done, total = 0, sum(map(len, verdicts.values()))
    with score_drafts(project, rubric, list(verdicts), by) as drafts:
        for draft, own in zip(drafts, verdicts.values(), strict=True):
            for batch in batched(dict.fromkeys(outputs for outputs, _ in own)):
                progress(50 + 50 * done // total, 100, f"Saving {draft.grader.name}")
                _stage(draft, batch, own)
                done += len(batch)
    unscored = sum(bool(verdict.problem) for own in verdicts.values() for verdict in own.values())
    replaced = sum(draft.replaced for draft in drafts)
    return ImportedScores(tuple(sorted(verdicts)), total - unscored, unscored, replaced)


def _read(suite: Suite, rubric: Rubric, table: Table, progress: Progress) -> dict[str, dict[Asked, Verdict]]:
    index = OutputIndex(list(Run.objects.usable().filter(version__suite=suite)), f"suite {suite}")
    limited = any(criterion.for_some_cases for criterion in rubric.criteria)
    tags = dict(Case.objects.filter(suite=suite).values_list("pk", Traits())) if limited else {}
    verdicts: dict[str, dict[Asked, Verdict]] = defaultdict(dict)
    blanks = BlankFindings(rubric)

    def keep(row: Row) -> None:
        judge = checked_judge_name(row.name("rater", required=True))
        if judge not in verdicts:
            _check_new_judge(judge, verdicts)
        *outputs, forward = index.find_pair(row) if rubric.pairwise else (index.find(row), True)
        ids = tuple(output.output_id for output in outputs)
        shown = Shown(partial(_case_and_outputs, ids if forward else ids[::-1]))
        asked, verdict = (
            (ids, forward),
            _verdict(row, rubric.applicable(tags.get(outputs[0].case_id, {})), shown),
        )
        if verdicts[judge].setdefault(asked, verdict).scores != verdict.scores:
            raise Refusal(f"An earlier row has another verdict of {quoted(judge)} on this. Keep one of them.")
        if blanks.names and not row.has("seat"):
            blanks.count(row, judge, verdict.scores)

    for _ in table.read(keep):
        progress(round(50 * table.fraction_read), 100, "Reading")
    blanks.check()
    return verdicts


def _check_new_judge(name: str, known: Collection[str]) -> None:
    if len(known) == MAX_JUDGES:
        raise Refusal(f"The file names more than {MAX_JUDGES} judges. Is the rater column the right one?")
    if twin := next((other for other in known if fold(other) == fold(name)), None):
        raise Refusal(
            f"The raters {quoted(twin)} and {quoted(name)} look like one judge. Spell them the same."
        )


def _case_and_outputs(ids: Sequence[int]) -> tuple[Case, list[Output]]:
    found = Output.objects.select_related("case").in_bulk(ids)
    return found[ids[0]].case, [found[pk] for pk in ids]


def _verdict(row: Row, criteria: Sequence[Criterion], shown: Shown) -> Verdict:
    answers = {criterion.name: criterion.read_judged_cell(row, shown) for criterion in criteria}
    faults = ", ".join(
        f"{c.column.name} is {quoted(row.text(c.column.name))}"
        for c in criteria
        if answers[c.name] is None and c.needs_answer
    )
    return Verdict(answers, row.text("comment"), f"not a usable answer: {faults}" if faults else "")


def _stage(draft: ScoreDraft, batch: list[tuple[int, ...]], verdicts: dict[Asked, Verdict]) -> None:
    rubric = draft.grader.rubric_spec
    if not rubric.pairwise:
        ids = [output for (output,) in batch]
        draft.add([output_evaluation(rubric, pk, verdicts[(pk,), True]) for pk in ids], draft.current(ids))
        return
    ids = pair_ids([(a, b) for a, b in batch])
    old, new = draft.current(ids), []
    for pair, outputs in zip(ids, batch, strict=True):
        # The two orders of a pair may come in separate files.
        earlier = verdicts_in(old[pair]) if pair in old else {}
        forward, backward = (
            verdicts.get((outputs, order == "forward")) or earlier.get(order)
            for order in ("forward", "backward")
        )
        new.append(pair_evaluation(rubric, pair, forward, backward))
    draft.add(new, old)
