"""Which of a file's cases the suite already has, and storing those that it does not."""

import pickle
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field

from django.db.models import Max, QuerySet

from evalsite.db.batches import batched, batched_by_size, prepared_ahead
from evalsite.db.bulk_insert import insert_columns, ready_columns, row_maker
from evalsite.files.tables import Problems
from evalsite.files.tables.problems import quoted
from runner.formats.chat import user_message
from runner.formats.records import Json
from runner.importing.drafts import Draft
from runner.importing.fields import ASKED, combined, contradiction, question_id
from runner.importing.stage import BATCH_BYTES, Stage
from runner.models.documents import CaseDocument
from suites.cases.store import CaseBatch, batch_of, case_hash, positions_in, question_hash, store_batch
from suites.models.cases import Case, Suite, SuiteVersion, VersionCase

CONTENT = [name for name in Case.CONTENT if name != "key"]
# Their hashes fall all over two indexes, so a small transaction writes nearly as many pages as a large one.
BATCH_CASES = 1_024
_make_case = row_maker(Case)


@dataclass
class CaseChanges:
    new: int = 0
    changed: int = 0
    changed_ids: list[str] = field(default_factory=list)
    """The first few."""
    redescribed: int = 0
    """Cases kept as they were, though the file gives them another reference, notes, checklist or tags."""


def match_cases(
    stage: Stage, draft: Draft, base: SuiteVersion | None, *, may_redescribe: bool
) -> CaseChanges:
    """Decide what each staged case is, without writing to the site.

    New tags or a new reference make a new case, on which earlier models have no outputs. So they are
    taken only when `may_redescribe`.
    """
    size = _load_known(stage, draft, base) if base else 0
    changes, problems, done, total = CaseChanges(), Problems(stage.name, stage.unit), 0, stage.count("cases")
    for batch in batched(
        stage.db.execute("SELECT n, key, named, line, body, document FROM cases ORDER BY n")
    ):
        draft.report(52 + 3 * done / total, "Matching cases")
        done += len(batch)
        found = {n: _find(stage, key, named) for n, key, named, *_ in batch} if base else {}
        stored = Case.objects.in_bulk([place[0] for place in found.values() if place])
        asked_about = [place[0] for n, *_, document in batch if document and (place := found.get(n))]
        documents = dict(CaseDocument.objects.filter(case__in=asked_about).values_list("case", "digest"))
        for n, key, _, line, body, document in batch:
            stated = pickle.loads(body)
            pk, position = found.get(n) or (None, size + changes.new)
            if pk is None:
                content = stated
                changes.new += 1
                if not {"messages", "attachments"} & stated.keys():
                    problems.add(line, f"Case {quoted(key)} has no prompt, in the file or in the suite.")
            else:
                key, before = stored[pk].key, _content(stored[pk])
                if documents.get(pk) == document and before["messages"] != stated["messages"]:
                    stage.db.execute(
                        "INSERT INTO reworded VALUES (?, ?)", [n, pickle.dumps(stated["messages"])]
                    )
                    stated["messages"] = before["messages"]
                content = _revised(before, stated, changes, may_redescribe)
                if content != before:
                    pk = None
                    changes.changed += 1
                    changes.changed_ids = [*changes.changed_ids, key][:20]
                    stage.db.execute("UPDATE cases SET body = ? WHERE n = ?", [pickle.dumps(content), n])
            if pk is None and base and base.spec and (found[n] or not _takes_new_cases(base)):
                problems.add(
                    line,
                    f"Case {quoted(key)} {'differs from' if found[n] else 'is not in'} suite {base.suite}, whose "
                    "cases are set by its suite file or its graders. Correct the row, or import into a new suite.",
                )
            digest = stored[pk].content_hash if pk else case_hash(_case(key, content))
            added = stage.db.execute(
                "INSERT OR IGNORE INTO matched VALUES (?, ?, ?, ?, ?)", [n, key, digest, pk, position]
            )
            if not added.rowcount:
                problems.add(line, f"Case {quoted(key)} is in the file both with and without its id.")
    problems.check()
    return changes


def match_rows_of(stage: Stage, version: SuiteVersion) -> None:
    """For the matched cases that the suite has, use this version's rows of the same ids."""
    for keys in batched([key for (key,) in stage.db.execute("SELECT key FROM matched WHERE pk")]):
        rows = {
            row[0]: row for row in Case.objects.filter(key__in=keys).values_list("pk", "content_hash", "key")
        }
        held = [rows[pk] for pk in positions_in(version, rows)]
        stage.db.executemany("UPDATE matched SET pk = ?, hash = ? WHERE key = ?", held)


def _takes_new_cases(base: SuiteVersion) -> bool:
    """Whether its only settings are graders that pass over cases with no reference, as labelling leaves it."""
    return base.spec.keys() == {"graders"} and all(
        grader.get("applies_to") == "referenced" for grader in base.spec["graders"]
    )


def _load_known(stage: Stage, draft: Draft, base: SuiteVersion) -> int:
    """Note the suite's cases that the file may hold, and give the place after its last."""
    for batch in batched(stage.db.execute("SELECT key, named, body FROM cases")):
        draft.report(51, "Matching cases")
        _note_known(stage, base, Case.objects.filter(key__in=[key for key, _, _ in batch]), by_question=False)
        if asked := [
            question_hash(_case(key, pickle.loads(body))) for key, named, body in batch if not named
        ]:
            _note_known(stage, base, Case.objects.filter(question_hash__in=asked), by_question=True)
    if stage.db.execute("SELECT 1 FROM cases WHERE NOT named").fetchone():
        # A case's hash covers its tools, which a file may leave out.
        for ids in batched(list(base.cases.exclude(tools=[]).values_list("pk", flat=True))):
            draft.report(51, "Matching cases")
            _note_known(stage, base, Case.objects.filter(pk__in=ids), by_question=True)
    last = base.own_entries.aggregate(last=Max("position"))["last"]
    return 0 if last is None else last + 1


def _note_known(stage: Stage, base: SuiteVersion, cases: QuerySet[Case], *, by_question: bool) -> None:
    texts = ("messages", "context", "attachments") if by_question else ()
    found = {case.pop("pk"): case for case in cases.values("pk", "key", *texts)}
    stage.db.executemany(
        f"INSERT OR {'REPLACE' if by_question else 'IGNORE'} INTO known VALUES (?, ?, ?, ?)",
        [
            (found[pk]["key"], question_id(found[pk]) if by_question else None, pk, position)
            for pk, position in positions_in(base, found).items()
        ],
    )


def _find(stage: Stage, key: str, named: bool) -> tuple[int, int] | None:
    """The id and position of the suite's case with this id or, for a case with none, with this question."""
    for column in ("key",) if named else ("key", "question"):
        query = f"SELECT pk, position FROM known WHERE {column} = ? ORDER BY position"
        if found := stage.db.execute(query, [key]).fetchone():
            return found[0], found[1]
    return None


def _revised(before: Json, stated: Json, changes: CaseChanges, may_redescribe: bool) -> Json:
    asked_more = any(name in stated and name not in before for name in ASKED)
    if contradiction(before, stated, ("messages",)):
        return stated
    if asked_more or contradiction(before, stated, ASKED):
        return {**before, **stated}
    after = combined(before, stated)
    if (
        not contradiction(before, stated)
        and after.keys() == before.keys()
        and after.get("tags") == before.get("tags")
    ):
        return before
    changes.redescribed += not may_redescribe
    return after if may_redescribe else before


def _content(case: Case) -> Json:
    return {name: value for name in CONTENT if (value := getattr(case, name))}


def _case(key: str, content: Json) -> Case:
    return _make_case({"key": key, "messages": user_message(""), **content})


def write_cases(stage: Stage, draft: Draft, base: SuiteVersion | None, changes: CaseChanges) -> None:
    """Fill the draft version: the suite's cases, with the file's new ones added and changed ones replaced."""
    if base and changes.changed:
        replaced = "SELECT pk FROM known WHERE key IN (SELECT key FROM matched WHERE pk IS NULL)"
        gone = {pk for (pk,) in stage.db.execute(replaced)}
        kept = [entry for entry in base.entries.values_list("case_id", "position") if entry[0] not in gone]
        for batch in batched(kept, 2000):
            draft.report(55, "Saving cases")
            with draft.writing():
                _add_entries(draft, *zip(*batch, strict=True))
    elif base:
        draft.add_to(base)
    total, saved = stage.count("cases"), list[tuple[int, int]]()
    with prepared_ahead(_unsaved_cases(stage, draft.suite)) as batches:
        for numbers, positions, cases in batches:
            draft.report(55 + 10 * numbers[-1] / total, "Saving cases")
            with draft.writing():
                ids = store_batch(draft.suite, cases)
                _add_entries(draft, ids, positions)
            saved += zip(ids, numbers, strict=True)
    stage.db.executemany("UPDATE matched SET pk = ? WHERE n = ?", saved)


def _unsaved_cases(stage: Stage, suite: Suite) -> Iterator[tuple[Sequence[int], Sequence[int], CaseBatch]]:
    """In batches: their numbers in the stage, their positions in the version, and the cases."""
    unsaved = stage.db.execute(
        "SELECT n, position, matched.key, hash, body FROM matched JOIN cases USING (n) WHERE pk IS NULL ORDER BY n"
    )
    for rows in batched_by_size(unsaved, lambda row: len(row[-1]), BATCH_CASES, BATCH_BYTES):
        numbers, positions, keys, hashes, bodies = zip(*rows, strict=True)
        cases = list(map(_case, keys, map(pickle.loads, bodies)))
        # Tags that cases share are spelt out only once.
        tags: dict[str, Json] = {}
        for case, digest in zip(cases, hashes, strict=True):
            case.content_hash, case.tags = digest, tags.setdefault(repr(case.tags), case.tags)
        yield numbers, positions, batch_of(suite, cases)


def save_documents(stage: Stage) -> None:
    """Once the cases are stored: let a later file's other wording of the same documents find them."""
    rows = stage.db.execute(
        "SELECT pk, document FROM cases JOIN matched USING (n) WHERE document != '' AND pk"
    )
    for batch in batched(rows):
        documents = [CaseDocument(case_id=pk, digest=digest) for pk, digest in batch]
        CaseDocument.objects.bulk_create(documents, ignore_conflicts=True)


def _add_entries(draft: Draft, case_ids: Sequence[int], positions: Sequence[int]) -> None:
    columns = {"version_id": [draft.version.pk] * len(case_ids), "case_id": case_ids, "position": positions}
    insert_columns(VersionCase, ready_columns(VersionCase, columns))
