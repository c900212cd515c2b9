"""A file's content in a scratch database, where it is checked whole before the site is touched."""

import hashlib
import pickle
import sqlite3
import tempfile
from collections import Counter
from collections.abc import Iterator
from concurrent.futures import Future, ThreadPoolExecutor
from dataclasses import dataclass
from functools import cache
from operator import itemgetter
from typing import Any

from django.conf import settings

from evalsite.errors import Refusal
from evalsite.files.tables.problems import quoted
from runner.formats.records import CaseRecord, Json, OutputRecord, Record, Score, Vote
from runner.importing.fields import (
    case_fields,
    combined,
    contradiction,
    output_fields,
    question_id,
    spelled_output,
)
from suites.media.sources import MediaSource

MOST_MODELS = 1_000
# A batch is stored in one transaction, which raters wait for.
BATCH_ROWS = 1_024
BATCH_BYTES = 2_500_000
Place = tuple[int, int, int]
"""An output's run and case, by their numbers, and its repeat."""
SCHEMA = """
PRAGMA journal_mode = OFF;
PRAGMA cache_size = -2000;
CREATE TABLE cases (n INTEGER PRIMARY KEY, key TEXT UNIQUE, named INT, line INT, body BLOB, document TEXT);
CREATE TABLE outputs (
    n INTEGER PRIMARY KEY, run INT, case_n INT, repeat INT, line INT, digest BLOB, UNIQUE (run, case_n, repeat)
);
CREATE TABLE scores (name TEXT, output_n INT, value REAL, explanation TEXT, PRIMARY KEY (name, output_n));
CREATE TABLE votes (rater TEXT, outputs TEXT, case_n INT, line INT, body BLOB, UNIQUE (rater, outputs));
-- Models' choices. A judge may see a pair in both orders.
CREATE TABLE verdicts (judge TEXT, first_n INT, second_n INT, winner TEXT, UNIQUE (judge, first_n, second_n));

-- The suite's cases that the file may hold, and what each staged case turned out to be.
CREATE TABLE known (key TEXT PRIMARY KEY, question TEXT, pk INT, position INT);
CREATE INDEX known_by_question ON known (question);
CREATE TABLE matched (n INTEGER PRIMARY KEY, key TEXT UNIQUE, hash TEXT, pk INT, position INT);
-- The file's own messages, for cases that keep the suite's wording.
CREATE TABLE reworded (n INTEGER PRIMARY KEY, messages BLOB);
CREATE TABLE saved (n INTEGER PRIMARY KEY, pk INT);
"""


@dataclass(frozen=True)
class StagedRun:
    n: int
    model: str


@dataclass(frozen=True)
class StagedVote:
    line: int
    case_id: str
    outputs: list[tuple[str, int | None]]
    """Each output's model and repeat, in the order in which the rater saw them."""
    vote: Vote


class Stage:
    def __init__(self, media: MediaSource, name: str) -> None:
        # A database with no name lives in a temporary file that not even a crash leaves behind.
        # `prepared_ahead` lends it to another thread, and this one must then leave it alone.
        self.db = sqlite3.connect("", check_same_thread=False)
        self._cursor = self.db.executescript(SCHEMA)
        # The outputs' fields, a batch after another, which is the only way in which they are read.
        self._bodies = tempfile.TemporaryFile(dir=settings.HOME)  # noqa: SIM115
        self._batches = 0
        # The system's work on a write leaves the interpreter free to read on.
        self._writer = ThreadPoolExecutor(1)
        self._written: Future[None] | None = None
        self._waiting: dict[Place, tuple[int, int, bytes]] = {}
        """The number, line and digest of each output of the batch that is being filled."""
        self._waiting_fields: list[Json] = []
        self._waiting_bytes = 0
        self._outputs = 0
        self._earlier_cases = 0
        """The highest number of a case that an earlier batch has an output for."""
        self.media = media
        self.name = name
        self.unit = "line"
        self.statuses: Counter[str] = Counter()
        self.repeated_rows = 0
        self.repeated_votes = 0
        self._runs: dict[tuple[str, str], StagedRun] = {}
        self._last_case: tuple[CaseRecord | None, int] = (None, 0)

    def close(self) -> None:
        self._writer.shutdown()
        self.db.close()
        self._bodies.close()

    @property
    def runs(self) -> list[StagedRun]:
        return list(self._runs.values())

    def count(self, table: str) -> int:
        return int(self.db.execute(f"SELECT count(*) FROM {table}").fetchone()[0])

    def add(self, record: Record) -> None:
        if record.case is not self._last_case[0] and record.case != self._last_case[0]:
            self._last_case = (record.case, self._add_case(record))
        case_n = self._last_case[1]
        outputs = [self._add_output(record, case_n, output) for output in record.outputs]
        for vote in record.votes:
            if vote.by_model:
                self.repeated_votes += not self._insert("verdicts", vote.rater, *outputs, vote.winner)
                continue
            shown = [(output.model, output.repeat) for output in record.outputs]
            place = (vote.rater, str(sorted(outputs)), case_n, record.line)
            self.repeated_votes += not self._insert("votes", *place, pickle.dumps((shown, vote)))

    def _insert(self, table: str, *values: Any) -> int | None:
        """The new row's number, or None if a row with its key is there already."""
        added = self._cursor.execute(_insertion(table, len(values)), values)
        return added.lastrowid if added.rowcount else None

    def _add_case(self, record: Record) -> int:
        stated = case_fields(record.case, self.media)
        key, body = record.case.case_id or question_id(stated), pickle.dumps(stated)
        if n := self._insert(
            "cases", None, key, bool(record.case.case_id), record.line, body, record.case.document
        ):
            return n
        n, line, earlier_body = self.db.execute(
            "SELECT n, line, body FROM cases WHERE key = ?", [key]
        ).fetchone()
        if body != earlier_body:
            earlier = pickle.loads(earlier_body)
            if field := contradiction(earlier, stated):
                raise Refusal(f"{_case_name(record)} differs in its {field} from {self.unit} {line}.")
            self.db.execute(
                "UPDATE cases SET body = ? WHERE n = ?", [pickle.dumps(combined(earlier, stated)), n]
            )
        return int(n)

    def _add_output(self, record: Record, case_n: int, output: OutputRecord) -> int:
        if not (run := self._runs.get((output.model, output.run))):
            if len(self._runs) == MOST_MODELS:
                raise Refusal(
                    f"The file has more than the limit of {MOST_MODELS:,} models. Check its columns."
                )
            run = self._runs[output.model, output.run] = StagedRun(len(self._runs), output.model)
        place = (run.n, case_n, 1 if output.repeat is None else output.repeat)
        known = output_fields(output, self.media)
        spelled = spelled_output(known)
        digest = hashlib.sha256(spelled).digest()
        if held := self._waiting.get(place) or (
            case_n <= self._earlier_cases and self._earlier_output(place)
        ):
            n, line, earlier = held
            if digest != earlier:
                raise Refusal(
                    f"{_case_name(record)} has a different output from {quoted(output.model)} on {self.unit} "
                    f"{line}. Remove one, or number them in a repeat column."
                )
            self.repeated_rows += not (record.votes or output.scores)
        else:
            n = self._outputs = self._outputs + 1
            self._waiting[place] = (n, record.line, digest)
            self._waiting_fields.append(known)
            self._waiting_bytes += len(spelled) + (len(repr(output.own_prompt)) if output.own_prompt else 0)
            if n % BATCH_ROWS == 0 or self._waiting_bytes > BATCH_BYTES:
                self._end_batch()
        for score in output.scores:
            if not self._insert("scores", score.name, n, score.value, score.explanation):
                query = "SELECT value FROM scores WHERE name = ? AND output_n = ?"
                if self.db.execute(query, [score.name, n]).fetchone() != (score.value,):
                    raise Refusal(
                        f"{_case_name(record)} has two different scores named {quoted(score.name)}."
                    )
        return n

    def _earlier_output(self, place: Place) -> tuple[int, int, bytes] | None:
        query = "SELECT n, line, digest FROM outputs WHERE run = ? AND case_n = ? AND repeat = ?"
        found: tuple[int, int, bytes] | None = self._cursor.execute(query, place).fetchone()
        return found

    def finish(self) -> None:
        """Call it after the last record. Until then the stage lacks the latest outputs."""
        if self._waiting:
            self._end_batch()
        self._await_writer()

    def _await_writer(self) -> None:
        if self._written:
            self._written.result()

    def _end_batch(self) -> None:
        # Binding a bytearray is several times as quick as binding bytes.
        rows = [(n, *place, line, bytearray(digest)) for place, (n, line, digest) in self._waiting.items()]
        self._cursor.executemany("INSERT INTO outputs VALUES (?, ?, ?, ?, ?, ?)", rows)
        self._earlier_cases = max(self._earlier_cases, *map(itemgetter(1), self._waiting))
        self.statuses.update(map(itemgetter("status"), self._waiting_fields))
        self._await_writer()
        self._written = self._writer.submit(pickle.dump, self._waiting_fields, self._bodies)
        self._batches += 1
        self._waiting, self._waiting_fields, self._waiting_bytes = {}, [], 0

    def outputs(self) -> Iterator[list[tuple[int, int, Json]]]:
        """Once the cases are stored, in batches: each output's number, its run's, and its fields."""
        self._bodies.seek(0)
        places = self.db.execute(
            "SELECT outputs.n, run, pk, repeat, messages FROM outputs "
            "LEFT JOIN matched ON matched.n = case_n LEFT JOIN reworded ON reworded.n = case_n ORDER BY outputs.n"
        )
        for _ in range(self._batches):
            batch = []
            for known in pickle.load(self._bodies):
                n, run, known["case_id"], known["repeat"], wording = next(places)
                known["length"] = len(known.get("text", ""))
                if wording:
                    known.setdefault("own_prompt", pickle.loads(wording))
                batch.append((n, run, known))
            yield batch

    @property
    def judged(self) -> bool:
        """Whether the file has scores or verdicts, for which `saved` must hold the outputs' ids."""
        return bool(self.count("scores") or self.count("verdicts"))

    def score_names(self) -> list[str]:
        return [name for (name,) in self.db.execute("SELECT DISTINCT name FROM scores")]

    def scores(self, name: str) -> Iterator[tuple[int, Score]]:
        """Each score of that name, with the id of its stored output."""
        rows = self.db.execute(
            "SELECT pk, value, explanation FROM scores JOIN saved ON n = output_n WHERE name = ?", [name]
        )
        return ((pk, Score(name, value, explanation)) for pk, value, explanation in rows)

    def votes(self) -> Iterator[StagedVote]:
        """In the file's order. Once the cases are matched, under the suite's own case ids."""
        rows = self.db.execute(
            "SELECT votes.line, coalesce(matched.key, cases.key), votes.body FROM votes "
            "JOIN cases ON cases.n = case_n LEFT JOIN matched ON matched.n = case_n ORDER BY votes.rowid"
        )
        return (StagedVote(line, key, *pickle.loads(body)) for line, key, body in rows)

    def judges(self) -> list[str]:
        return [name for (name,) in self.db.execute("SELECT DISTINCT judge FROM verdicts ORDER BY judge")]

    def verdicts(self, judge: str) -> Iterator[tuple[tuple[str, int], tuple[str, int], str]]:
        """Once the outputs are stored: the model and id of the one shown first, of the other, and the winner."""
        models = [run.model for run in self.runs]
        rows = self.db.execute(
            "SELECT a.run, (SELECT pk FROM saved WHERE n = a.n), b.run, (SELECT pk FROM saved WHERE n = b.n), winner "
            "FROM verdicts JOIN outputs a ON a.n = first_n JOIN outputs b ON b.n = second_n WHERE judge = ?",
            [judge],
        )
        return (((models[a], first), (models[b], second), winner) for a, first, b, second, winner in rows)


@cache
def _insertion(table: str, columns: int) -> str:
    return f"INSERT OR IGNORE INTO {table} VALUES (?{',?' * (columns - 1)})"


def _case_name(record: Record) -> str:
    return f"Case {quoted(record.case.case_id)}" if record.case.case_id else "The case with this prompt"
