"""Checking ratings made elsewhere, which then go through the same consensus as those made here."""

from collections import Counter, defaultdict
from collections.abc import Iterable
from dataclasses import asdict
from functools import cache
from itertools import chain
from pathlib import Path

from django.core.files import File

from annotation.exchange.erased_raters import refuse_erased_raters
from annotation.exchange.rating_batches import Arrival, Imported, accept, store
from annotation.exchange.rating_files import RatingRow, read_ratings
from annotation.exchange.rating_targets import (
    NotInQueue,
    OtherRuns,
    RatingTarget,
    RatingTargets,
    items_by_name,
    target_of,
    which_output,
)
from annotation.exchange.search_imports import offer_to_search
from annotation.exchange.third_ratings import adjudications_among
from annotation.models.imports import RatingImport, unfinished_imports
from annotation.models.queues import Queue, Rater
from annotation.models.ratings import Rating, Seat, turn_kind
from annotation.queues.search.spare_ratings import spares_of
from annotation.rating.answers import Checked, Entry, checked_entry
from annotation.rating.blinding import case_and_outputs, case_with
from annotation.rating.participants import join, people_who_rate, rater_named
from evalsite.background.interpreter import seldom_collecting
from evalsite.background.job_queue import NO_PROGRESS, Progress, enqueue
from evalsite.errors import Refusal
from evalsite.files.tables import Problems, ReadOptions
from evalsite.files.tables.problems import quoted
from evalsite.files.uploads import stash
from evalsite.models.accounts import User
from evalsite.models.jobs import Job
from evalsite.text.names import folded_name
from runner.models.runs import Output
from suites.criteria.answers import Answers, with_flag
from suites.criteria.shown import Shown
from suites.models.cases import Case
from suites.rubrics.added_options import add_options, as_offered

MOST_REMEMBERED = 10_000


class _Spellings:
    """One person under two spellings would count as two reviewers, and agree with themselves."""

    def __init__(self, queue: Queue) -> None:
        self._members = {folded_name(each.username): each.username for each in people_who_rate(queue.project)}
        self._raters = set(Rater.objects.filter(project=queue.project).values_list("name", flat=True))
        self._seen = {folded_name(name): name for name in self._raters}
        self.known_in_file: set[str] = set()
        """The project's raters whom the file has named so far."""
        self.rater = cache(self._rater)

    def _rater(self, name: str) -> str:
        if name in self._raters:
            self.known_in_file.add(name)
            return name
        folded = folded_name(name)
        if member := self._members.get(folded):
            return member if member in self._raters else self._seen.get(folded, member)
        if (twin := self._seen.setdefault(folded, name)) != name:
            raise Refusal(
                f"The raters {quoted(twin)} and {quoted(name)} look like one person. "
                "Spell them the same, or give them different names."
            )
        return name


class _Answers:
    """Checks rows' answers. Rows that share an entry share its check, unless that looked at their case or outputs."""

    def __init__(self, queue: Queue) -> None:
        self._queue, self._pairwise = queue, queue.pairwise
        # Holding on to the entry keeps its id from going to another.
        self._done: dict[tuple[object, ...], tuple[Checked, Entry]] = {}

    def checked(self, target: RatingTarget, row: RatingRow) -> tuple[Checked, bool]:
        """The row's answer, and whether its pair was shown swapped."""
        swapped = self._pairwise and row.outputs[0].model > row.outputs[1].model
        if done := self._done.get(key := (id(row.entry), target.criteria, row.not_asked, swapped)):
            return done[0], swapped
        for name, score in (row.entry.scores or {}).items():
            if score is not None and name not in target.criteria:
                raise Refusal(f"{name} does not apply to case {row.case_id!r}, so it must be blank.")
        asked = [name for name in target.criteria if name not in row.not_asked]
        shown = Shown(lambda: _case_and_outputs(self._queue, target, swapped), swapped)
        answer = checked_entry(self._queue.rubric_spec, row.entry, asked, shown)
        if len(self._done) == MOST_REMEMBERED:
            self._done.clear()
        if not shown.was_loaded:
            self._done[key] = answer, row.entry
        return answer, swapped


def _case_and_outputs(queue: Queue, target: RatingTarget, swapped: bool) -> tuple[Case, list[Output]]:
    if queue.of_cases:
        return case_and_outputs(queue.items.get(pk=target.item))
    return case_with(target.output_ids[::-1] if swapped else target.output_ids)


def _already_stored(queue: Queue, targets: RatingTargets) -> dict[tuple[int, int, str, str], Checked]:
    ratings = Rating.objects.filter(
        item__queue=queue, status__in=[Rating.Status.WITHDRAWN, Rating.Status.OUTDATED, Rating.Status.COUNTED]
    )
    columns = ("item", "round", "participant__rater__name", "seat", "scores", "both_bad", "comment")
    spares = spares_of(queue).values_list(
        "output", "second", "round", "participant__rater__name", "seat", "scores", "comment"
    )
    return {
        (targets.number((a, b) if b else (a,)), number, rater, turn_kind(seat)): Checked(scores, comment)
        for a, b, number, rater, seat, scores, comment in spares.iterator()
    } | {
        (item, number, rater, turn_kind(seat)): Checked(with_flag(scores, both_bad), comment)
        for item, number, rater, seat, scores, both_bad, comment in ratings.values_list(*columns).iterator()
    }


def _check_open(queue: Queue) -> None:
    if queue.state == Queue.State.CLOSED:
        raise Refusal(f"Queue {queue} is closed. Open it again to import ratings.")


@seldom_collecting()
def accept_rows(
    queue: Queue,
    rows: Iterable[RatingRow],
    problems: Problems,
    *,
    skip_unmatched: bool = False,
    progress: Progress = NO_PROGRESS,
    job: Job | None = None,
) -> RatingImport:
    """Check every row, and commit to storing all of them. A file with any fault is refused whole."""
    for earlier in unfinished_imports().filter(queue=queue):
        store(earlier, progress)
    _check_open(queue)
    targets, spellings, other_runs = RatingTargets(queue), _Spellings(queue), OtherRuns(queue)
    known, answers = _already_stored(queue, targets), _Answers(queue)
    by_item: dict[int, list[tuple[str, Arrival]]] = defaultdict(list)
    offered: dict[int, Answers] = {}
    reached: dict[int, int] = {}
    unseated = True

    def take(row: RatingRow) -> str:
        nonlocal unseated
        unseated &= row.unseated
        try:
            target = target_of(queue, targets, row)
            other_runs.check(row)
        except NotInQueue:
            if skip_unmatched:
                return "left_out"
            raise
        rater, (answer, swapped) = spellings.rater(row.rater), answers.checked(target, row)
        if row.item_round > max(row.round, reached.get(target.item, 0)):
            reached[target.item] = row.item_round
        key = (target.item, row.round, rater, turn_kind(row.seat))
        if key not in known:
            # An old file that comes again must not rate a corrected output, which its rater never saw.
            for earlier in targets.before_correction.get(target.item, ()):
                before = known.get((earlier.item, *key[1:]))
                unnamed = not any(output.run for output in row.outputs)
                if unnamed and before and before.matches(answer, queue.rubric_spec):
                    raise which_output(rater, earlier, target)
            known[key] = answer
            arrival = Arrival(
                target.item,
                0,
                row.seat,
                row.round,
                swapped,
                answer.scores,
                False,
                answer.comment,
                row.line,
                row.not_blind or None,
            )
            by_item[target.item].append((rater, arrival))
            if row.offered:
                offered[row.line] = row.offered
            return "waiting"
        if not known[key].matches(answer, queue.rubric_spec):
            raise Refusal(f"{rater} has already rated this item, and differently.")
        return "unchanged"

    tally = Counter(waiting=0)
    for number, outcome in enumerate(problems.parse_each(rows, take), 1):
        tally[outcome] += 1
        progress(number, None, "Checking ratings")

    for rater, row in (each for taken in by_item.values() for each in taken):
        if row.seat == Seat.RECONCILIATION and (row.item, row.round, rater, Seat.REVIEW) not in known:
            raise Refusal(f"Line {row.line}: {rater} has not reviewed this item, so cannot reconcile it.")
    lines = ((name, row.line) for rows in by_item.values() for name, row in rows)
    refuse_erased_raters(queue, known, lines, spellings.known_in_file)

    arrivals = (row for taken in by_item.values() for _, row in taken)
    if unseated and (thirds := adjudications_among(queue, arrivals)):
        for item, third in thirds.items():
            by_item[item] = [
                (name, row._replace(seat=Seat.ADJUDICATION) if row is third else row)
                for name, row in by_item[item]
            ]

    given = (row.scores for taken in by_item.values() for _, row in taken)
    add_options(queue.rubric, chain(offered.values(), given))
    for taken in by_item.values() if queue.rubric_spec.open_criteria else ():
        taken[:] = [
            (name, row._replace(scores=as_offered(queue.rubric_spec, row.scores, offered.get(row.line, {}))))
            for name, row in taken
        ]

    people = {person.username: person for person in people_who_rate(queue.project)}
    who = {
        name: join(queue, rater_named(queue.project_id, name, people.get(name))).pk
        for name in dict.fromkeys(name for taken in by_item.values() for name, _ in taken)
    }
    source = RatingImport(queue=queue, job=job, by=job.created_by if job else None, **tally)

    def rows_of(item: int) -> list[Arrival]:
        return [Arrival(item, who[name], *row[2:]) for name, row in by_item[item]]

    if not queue.finds_best:
        source.reopened = sorted(reached.items())
        # In the items' own order, each batch writes to a few pages of the database rather than all over it.
        return accept(source, map(rows_of, sorted(by_item)))
    outputs = {number: ids for ids, number in targets.numbers.items()}
    offer_to_search(source, ((outputs[item], rows_of(item)) for item in by_item))
    if reached:
        # Only now has the search made the items that it needs.
        made = {each.output_ids: each.item for found in items_by_name(queue).values() for each in found}
        source.reopened = [(made[outputs[n]], number) for n, number in reached.items() if outputs[n] in made]
        source.save(update_fields=["reopened"])
    return source


def import_rows(queue: Queue, rows: Iterable[RatingRow], problems: Problems) -> Imported:
    return store(accept_rows(queue, rows, problems))


def import_ratings(
    queue: Queue, path: Path, options: ReadOptions | None = None, *, skip_unmatched: bool = False
) -> Imported:
    return store(accept_rows(queue, *read_ratings(queue, path, options), skip_unmatched=skip_unmatched))


def start_import(queue: Queue, upload: File, options: ReadOptions, skip_unmatched: bool, by: User) -> Job:
    _check_open(queue)
    file = stash(queue.project, upload)
    details = {"queue": queue.pk, "file": file, "options": asdict(options), "skip_unmatched": skip_unmatched}
    return enqueue(
        "ratings.import", queue.project, title=f"Import {file['name']} into {queue}", by=by, **details
    )
