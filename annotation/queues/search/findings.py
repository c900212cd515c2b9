"""What a search has found, in figures and in words."""

from dataclasses import dataclass, field
from typing import Any

from django.utils.text import get_text_list

from annotation.models.queues import Queue
from annotation.models.searches import Search
from annotation.queues.figures.pace import HOUR
from annotation.queues.search.budget import UNTIMED_SECONDS, mean_seconds, rating_limit, ratings_spent
from grading.models.judges import JudgeVersion

NAMED_CONTENDERS = 8


@dataclass(frozen=True)
class SearchFindings:
    """As `Search.findings` keeps them. Models go by their names in the queue."""

    leader: str | None = None
    contenders: list[str] = field(default_factory=list)
    dropped: dict[str, int] = field(default_factory=dict)
    beaten: dict[str, list[str]] = field(default_factory=dict)
    history: dict[str, list[list[float]]] = field(default_factory=dict)
    """By model, for each of its looks: the cases, the score, and the two ends of its interval."""
    confidence: float = 0.95
    looks: float = 1
    cases_read: int = 0
    leader_cases: int = 0
    """Fewer than `cases_read` if the leader came late."""
    cases_needed: int = 0
    items_left: float = 0
    """A guess at how many are still to be made or settled before it is decided."""
    items_saved: int = 0
    spent: int = 0
    """The ratings made by then."""
    stuck: int = 0
    held_up: bool = False
    """Whether too many items are stuck for the next look to go without them."""
    expects_ratings: bool = False
    """Whether the look read or made unsettled items. Raters may have settled them before it was stored."""
    not_in_files: int = 0
    """Where all ratings come in files, the items that the next look waits for."""
    ahead: list[list[str]] = field(default_factory=list)
    """The arms to give to a rater who has nothing to do."""
    late: dict[str, list[int]] = field(default_factory=dict)
    """For each model that was added or brought back, the first case that it catches up on, and the end of them."""
    provisional: bool = False
    """Whether it would have ended, but for unsettled items among those that it has read."""


@dataclass(frozen=True)
class Dropped:
    model: str
    after_cases: int


@dataclass(frozen=True)
class SearchStatus:
    state: str
    """`running`, `decided`, `budget_spent` or `out_of_cases`."""
    best: str | None
    leader: str | None
    contenders: list[str]
    dropped: list[Dropped]
    ratings_saved: int
    """Against rating every model on all of `most_cases`."""
    gap: float
    most_cases: int
    cases_read: int
    ratings_spent: int
    ratings_to_decide: int
    """A guess, which takes the differences so far to be the true ones."""
    hours_to_decide: float
    stuck_items: int
    judges: list[str]
    summary: str


def findings_of(search: Search) -> SearchFindings:
    return SearchFindings(**search.findings)


def has_cases_to_give(queue: Queue) -> bool:
    """Whether a rater who has nothing to rate would be given a further case."""
    search = Search.objects.get(queue=queue)
    return bool(findings_of(search).ahead) and queue.drawn.size < search.cases


def search_status(queue: Queue, per_item: float, ratings_left: float) -> SearchStatus:
    """`per_item` is how many ratings an item takes, and `ratings_left` what the queue's own items still need."""
    search, spent, seconds = Search.objects.get(queue=queue), ratings_spent(queue), mean_seconds(queue)
    found, decided = findings_of(search), search.state == Search.State.DECIDED
    to_decide = (
        0 if decided else round(max(found.items_left * per_item - (spent - found.spent), ratings_left))
    )
    figures: dict[str, Any] = {
        "state": search.state,
        "best": found.leader if decided else None,
        "leader": found.leader,
        "contenders": found.contenders,
        "dropped": [Dropped(*each) for each in sorted(found.dropped.items(), key=lambda each: each[::-1])],
        "ratings_saved": round(found.items_saved * per_item),
        "gap": queue.gap,
        "most_cases": search.cases,
        "cases_read": found.cases_read,
        "ratings_spent": spent,
        "ratings_to_decide": to_decide,
        "hours_to_decide": round(to_decide * (seconds or UNTIMED_SECONDS) / HOUR, 2),
        "stuck_items": found.stuck,
        "judges": [str(judge) for judge in JudgeVersion.objects.filter(pk__in=search.judges).order_by("pk")],
    }
    status = SearchStatus(**figures, summary="")
    sentences = [standing_in_words(queue), *_cost(queue, status, found, timed=seconds is not None)]
    if found.stuck:
        sentences.append(
            f"{_count(found.stuck, 'item')} that it needs {'is' if found.stuck == 1 else 'are'} stuck."
        )
    if found.not_in_files:
        sentences.append(
            f"Its next look waits for {_count(found.not_in_files, 'item')} that the imported ratings do not settle."
        )
    if status.ratings_saved:
        sentences.append(
            f"It has saved {_count(status.ratings_saved, 'rating')}, against rating every model on all "
            f"{search.cases:,} cases."
        )
    return SearchStatus(**figures, summary=" ".join(sentences))


def _count(number: int, noun: str) -> str:
    return f"{number:,} {noun}{'s' * (number != 1)}"


def standing_in_words(queue: Queue) -> str:
    found = findings_of(search := Search.objects.get(queue=queue))
    names = [queue.name_today(model) for model in found.contenders]
    after, gap = f"after {_count(found.leader_cases or found.cases_read, 'case')}", f"{queue.gap:g}"
    if search.state == Search.State.DECIDED:
        others = "No other model that was kept in" if queue.stopped_models else "No other model"
        return f"{names[0]} is the best, {after}. {others} is better by {gap} or more, with 95% confidence."
    if found.provisional and len(names) == 1 and search.state == Search.State.RUNNING:
        return f"{names[0]} is the best {after}, unless the items that are still unsettled change that."
    if search.state == Search.State.RUNNING:
        if not found.leader:
            return f"All {len(names)} models are in the running until the first cases are settled."
        rivals = get_text_list(names[1:], "and") if len(names) <= 4 else f"{len(names) - 1} other models"
        return f"{names[0]} leads {after}, and {rivals} could still be better by {gap}."
    more = len(names) - NAMED_CONTENDERS
    named = get_text_list(names[:NAMED_CONTENDERS] + [f"{more} more"] * (more > 0), "or")
    ended = "The budget is spent" if search.state == Search.State.BUDGET_SPENT else "The cases have run out"
    return f"{ended}. {named} could be the best." + f" {names[0]} leads {after}." * bool(found.leader)


def _cost(queue: Queue, status: SearchStatus, found: SearchFindings, *, timed: bool) -> list[str]:
    if not status.ratings_to_decide or found.provisional:
        return []
    hours = status.hours_to_decide
    time = _count(max(1, round(60 * hours)), "minute") if hours < 1.5 else _count(round(hours), "hour")
    cost = f"about {_count(status.ratings_to_decide, 'more rating')}, or {time}{'' if timed else ' at a minute each'}"
    sentences = [f"Deciding {'should' if status.state == Search.State.RUNNING else 'would'} take {cost}."]
    if found.cases_needed > status.most_cases:
        sentences.append(f"That needs about {found.cases_needed:,} cases, and it has {status.most_cases:,}.")
    limit = rating_limit(queue) if status.state == Search.State.RUNNING else None
    if limit is not None and limit - status.ratings_spent < status.ratings_to_decide:
        sentences.append(f"The budget leaves room for {_count(limit - status.ratings_spent, 'rating')}.")
    return sentences
