"""A run's scores from code graders, as arrays."""

from collections import defaultdict
from collections.abc import Collection, Mapping
from dataclasses import dataclass

import numpy as np

from evalsite.hashing import content_hash
from grading.models.evaluations import Evaluation, GraderVersion
from grading.policy.spec import TOP_SCORE
from grading.stats.arrays import Floats, Ints
from runner.models.runs import Run


@dataclass(frozen=True)
class CodeScores:
    scores: dict[str, Floats]
    passed: dict[str, Floats]
    hard: dict[str, float | None]
    """The hard requirements, with the percentage that the suite asks for, if any."""
    graders: tuple[GraderVersion, ...]

    @property
    def grader_id(self) -> str:
        return content_hash(sorted((g.name, g.fingerprint) for g in self.graders)) if self.graders else ""


def code_scores(
    run: Run, output_ids: Ints, graders: Mapping[int, GraderVersion], criteria: Collection[str]
) -> CodeScores:
    """`graders` are the project's code graders. One that shares its name with a criterion is renamed."""

    def label(name: str) -> str:
        return f"{name} (code)" if name in criteria else name

    found = defaultdict(list)
    evaluations = Evaluation.objects.filter(
        output__run=run, current=True, grader__kind=GraderVersion.Kind.CODE
    )
    for grader_id, output_id, given in (
        evaluations.values_list("grader_id", "output_id", "scores") if graders else ()
    ):
        if (grader := graders.get(grader_id)) and (not run.grader_ids or grader.name in run.grader_ids):
            found[grader_id].append((output_id, given.get(grader.name)))

    scores: dict[str, Floats] = {}
    passed: dict[str, Floats] = {}
    used = tuple(graders[pk] for pk in sorted(found))
    for grader in used:
        ids, shares = np.array(found[grader.pk], dtype=float).T
        kept = np.isin(ids, output_ids) & ~np.isnan(shares)
        places, shares = np.searchsorted(output_ids, ids[kept]), shares[kept]
        for into, values in (
            (scores, shares * TOP_SCORE),
            (passed, shares >= grader.config.get("pass_at", 1)),
        ):
            into.setdefault(label(grader.name), np.full(len(output_ids), np.nan))[places] = values

    declared = [
        *(run.graded_with or run.version).spec.get("graders", []),
        *({**g.config, "name": g.name} for g in used),
    ]
    rates = {label(spec["name"]): spec.get("required_rate") for spec in declared if spec.get("hard")}
    hard = {name: None if rate is None else round(100 * rate, 9) for name, rate in rates.items()}
    return CodeScores(scores, passed, hard, used)
