"""Gathering each trace's spans from wherever the file has them. They wait on disk, so memory holds one trace."""

import hashlib
import pickle
import sqlite3
from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator
from contextlib import closing
from dataclasses import dataclass, replace
from itertools import islice
from typing import NamedTuple

from evalsite.errors import Refusal
from evalsite.files.tables.cells import TOO_DEEP
from runner.formats.records import Json, Record
from runner.formats.source import Source
from runner.formats.traces.filing import APPLICATION, Filing
from runner.formats.traces.outputs import NO_CONTENT, UNFINISHED, FileSoFar, LeftOut, case_and_output
from runner.formats.traces.spans import Span, Trace
from runner.models.runs import NO_FINAL_ANSWER

SCHEMA = """
PRAGMA journal_mode = OFF;
CREATE TABLE pieces (n INTEGER PRIMARY KEY, trace TEXT, span TEXT, line INT, body BLOB);
CREATE INDEX by_trace ON pieces (trace, n, line);
CREATE INDEX by_span ON pieces (span, trace);
"""
DROPPED = (
    "Some spans have dropped attributes, so their messages may be incomplete. "
    "Raise OTEL_SPAN_ATTRIBUTE_COUNT_LIMIT, which is 128 by default, where the application runs."
)
RECORD_THE_ANSWER = (
    "Where a trace does not show which reply was its answer, raters and judges get them all, and code graders give no "
    "score. Record the answer as the output of the trace's root span: in OpenTelemetry, the attribute output.value."
)
AS_A_WHOLE = (
    "Some of this application's traces used several models, or do not show which. A score for each model would leave "
    f"out the requests that it failed on, so the new traces are all under {APPLICATION!r}. "
    "--model sets another name."
)
NOT_ALL_READ = (
    "Only the first traces were read. If a later one uses several models, or does not show which, the new traces "
    f"all go under {APPLICATION!r}."
)
AWAIT_THE_ROOT = "A trace is imported from a file that holds its root span, which is written last."


class Piece(NamedTuple):
    """Some of a span's fields. A span may be sent twice, or in parts as it starts and ends."""

    line: int
    trace: str
    """Blank if only another piece of the span names it."""
    span: str
    fields: Json


class _Place(NamedTuple):
    line: int
    trace: str
    again: bool = False


@dataclass(frozen=True)
class Tracer:
    span_of: Callable[[str, Json], Span]
    capture_advice: str
    """How to have it record messages."""
    by_version: bool = True
    """Whether outputs go under the model that answered, and not the name that was asked for."""


def is_drawn(trace_id: str, share: float) -> bool:
    """By the id alone, so that every file which holds a trace agrees on it.

    The id is hashed because tracers sample by its bits too, and some ids begin with the time.
    """
    return int.from_bytes(hashlib.sha256(trace_id.encode()).digest()[:8]) < share * 2**64


def records_of(source: Source, pieces: Iterable[Piece], tracer: Tracer) -> Iterator[Record]:
    # A database with no name lives in a temporary file that not even a crash leaves behind.
    with closing(sqlite3.connect("")) as db:
        db.executescript(SCHEMA)
        total = _store(db, source, pieces)
        yield from _Reading(source, db, tracer, total).records()


def _store(db: sqlite3.Connection, source: Source, pieces: Iterable[Piece]) -> int:
    """Gives the number of traces."""
    for piece in pieces:
        drawn = not piece.trace or is_drawn(piece.trace, source.options.share)
        body = pickle.dumps(piece.fields) if drawn else None
        db.execute(
            "INSERT INTO pieces VALUES (NULL, ?, ?, ?, ?)", [piece.trace, piece.span, piece.line, body]
        )
    db.execute(
        "UPDATE pieces SET trace = (SELECT max(trace) FROM pieces AS other WHERE other.span = pieces.span) "
        "WHERE trace = ''"
    )
    (orphans,) = db.execute("SELECT count(*) FROM pieces WHERE trace = ''").fetchone()
    source.count("Entries that belong to no trace in the file, left out", orphans)
    return int(db.execute("SELECT count(DISTINCT trace) FROM pieces").fetchone()[0])


def _under(application: str, record: Record) -> Record:
    """The output keeps its model's own name, for exports and to be masked."""
    (output,) = record.outputs
    named = replace(output, model=application, model_answered=output.model_answered or output.model)
    return replace(record, outputs=[named])


class _Reading:
    def __init__(self, source: Source, db: sqlite3.Connection, tracer: Tracer, total: int) -> None:
        self.source, self.db, self.tracer, self.done = source, db, tracer, 0
        self.filing = Filing(source.models_in_suite, by_version=tracer.by_version)
        self.file = FileSoFar()
        self.rootless: list[_Place] = []
        source.fraction_read = lambda: self.done / max(total, 1)

    def records(self) -> Iterator[Record]:
        places = self.db.execute(
            "SELECT min(line), trace FROM pieces WHERE trace != '' GROUP BY trace ORDER BY min(n)"
        )
        records = self.source.parse_each(self._in_turn(places), self._record)  # type: ignore[arg-type]
        if self.source.options.model:
            yield from (_under(self.source.options.model, record) for record in records)
            return
        # The file's last trace can change the name that its first goes under.
        self.db.execute("CREATE TABLE waiting (body BLOB)")
        for record in islice(records, self.source.wanted):
            self.filing.see(record.outputs[0])
            self.db.execute("INSERT INTO waiting VALUES (?)", [pickle.dumps(record)])
        has_more = next(records, None) is not None
        whole = self.filing.is_whole()
        if has_more and not whole:
            self.source.may_be_under = APPLICATION
            self.source.warn(NOT_ALL_READ)
        for (body,) in self.db.execute("SELECT body FROM waiting"):
            record = pickle.loads(body)
            (output,) = record.outputs
            if whole:
                self.source.warn(AS_A_WHOLE)
                yield _under(APPLICATION, record)
            else:
                yield replace(record, outputs=[replace(output, model=self.filing.model_of(output))])

    def _in_turn(self, places: Iterable[tuple[int, str]]) -> Iterator[_Place]:
        """A trace with no root span comes again after the others, which show whether it can have ended."""
        yield from (_Place(*place) for place in places)
        self.done -= len(self.rootless)
        yield from (place._replace(again=True) for place in self.rootless)

    def _record(self, place: _Place) -> Record | None:
        self.done += 1
        if not is_drawn(place.trace, self.source.options.share):
            self.source.count("Traces outside the share, left out")
            return None
        merged: defaultdict[str, Json] = defaultdict(dict)
        for span, body in self.db.execute(
            "SELECT span, body FROM pieces WHERE trace = ? ORDER BY n", [place.trace]
        ):
            merged[span] |= {key: value for key, value in pickle.loads(body).items() if value is not None}
        try:
            trace = Trace(self.tracer.span_of(span, fields) for span, fields in merged.items())
            self.filing.see_calls(trace)
            self.source.traced_models.update(*((call.model, call.model_answered) for call in trace.calls))
            self.file.last_seen = max(self.file.last_seen, trace.last_seen)
            if trace.calls and not trace.has_root and not place.again:
                self.rootless.append(place)
                return None
            self.file.has_roots |= bool(trace.calls) and trace.has_root
            if any(span.dropped_attributes for span in trace.spans):
                self.source.warn(DROPPED)
                self.source.count("Traces with dropped attributes")
            case, output = case_and_output(place.trace, trace, self.file)
        except RecursionError:
            raise Refusal(TOO_DEEP) from None
        except LeftOut as why:
            if advice := {UNFINISHED: AWAIT_THE_ROOT, NO_CONTENT: self.tracer.capture_advice}.get(str(why)):
                self.source.warn(advice)
            self.source.count(str(why))
            return None
        if output.finish_reason == NO_FINAL_ANSWER:
            self.source.warn(RECORD_THE_ANSWER)
            self.source.count("Traces with no final answer recorded, kept with all their replies")
        if not trace.calls:
            # The file may begin just before the root span of a trace that an earlier one held whole.
            output = replace(output, model=self.source.filed_under(place.trace))
        return Record(place.line, case, [output])
