"""A queue's agreed scores, ratings, messages and preference pairs as streamed rows."""

import heapq
import math
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import chain
from operator import itemgetter
from typing import Any

from django.db.models import Exists, F, OuterRef, Q, QuerySet
from django.utils.text import slugify

from annotation.exchange.answer_cells import answer_cells, answer_columns
from annotation.exchange.rating_files import ITEM_ROUND, NOT_BLIND
from annotation.models.disputes import DisputeMessage
from annotation.models.queues import Item, Queue
from annotation.models.ratings import Assignment, Rating, Seat
from annotation.models.searches import SpareRating
from annotation.queues.preference_pairs import CORRECTION_PATHS, PATHS, needs_messages, training_fields
from annotation.queues.requests import ExportOptions
from annotation.queues.rubric_moves import rubric_at
from annotation.queues.search.spare_ratings import spares_of
from annotation.queues.viewer import agreed_scores_shown, items_shown, models_told
from annotation.rating.tally import unsettled_status
from evalsite.errors import Refusal
from evalsite.files.tables.writers import ESCAPED
from evalsite.ledger.seals import chain_head
from evalsite.models.accounts import User
from evalsite.text.positions import MASK
from grading.evaluations import require_whole_imports
from grading.models.evaluations import answers_in
from grading.scores.criteria import Criteria
from runner.providers.reasoning import split_reasoning
from suites.cases.uses import record_look
from suites.criteria.answers import with_flag
from suites.criteria.base import Criterion
from suites.criteria.shown import Shown
from suites.models.cases import Case
from suites.rubrics.rating_columns import side_suffixes

Row = dict[str, Any]
SKIPPED = "item:skipped"


@dataclass(frozen=True)
class Export:
    stem: str
    columns: list[str]
    rows: Iterator[Row]


def _sides(queue: Queue) -> dict[str, str]:
    """From a column's suffix to the path of its output."""
    return dict(zip(side_suffixes(queue.rubric_spec), queue.sides, strict=True))


def _rows(queue: Queue, rows: QuerySet[Any], via: str, text: bool, **more: str) -> Iterator[Row]:
    """Rows that name their case and outputs. `via` leads to the item, and `more` maps further keys to paths."""
    # A spare rating has no item yet, and names its outputs itself.
    spare = rows.model is SpareRating
    case, sides = ("output__case", ("output", "second")) if spare else ("case", queue.sides)
    paths = {"case_id": f"{case}__key", "tags": f"{case}__tags"} | (
        {"prompt": f"{case}__messages"} if text else {}
    )
    for suffix, side in zip(_sides(queue), sides, strict=False):
        paths |= {f"run{suffix}": f"{side}__run", f"repeat{suffix}": f"{side}__repeat"}
        paths |= {f"output{suffix}": f"{side}__text"} if text else {}
    paths = {key: via + path for key, path in paths.items()} | more
    model, suffixes = dict(queue.drawn.runs.values_list("pk", "model")), list(_sides(queue))
    provenance = {
        "dataset_id": queue.drawn.version.dataset_id,
        "rubric": queue.rubric and str(queue.rubric),
        "rubric_id": queue.rubric and queue.rubric.fingerprint,
        "ledger_head": chain_head(),
    }
    for values in rows.values_list(*paths.values()).iterator():
        row = dict(zip(paths, values, strict=True), **provenance)
        row.update((f"model{suffix}", model[row[f"run{suffix}"]]) for suffix in suffixes)
        if text and len(row["prompt"]) == 1:
            row["prompt"] = row["prompt"][0].get("content")
        yield row


def _columns(queue: Queue, middle: list[str], end: list[str], text: bool) -> list[str]:
    def each(*names: str) -> list[str]:
        return [name + suffix for name in names for suffix in _sides(queue)]

    provenance = ["dataset_id", *(["rubric", "rubric_id"] if queue.rubric else []), "ledger_head"]
    texts = ["prompt", *each("output")] if text else []
    return ["case_id", *each("model"), *middle, *each("run", "repeat"), *end, *provenance, *texts, ESCAPED]


def _agreed(queue: Queue, options: ExportOptions) -> Iterator[Row]:
    items = queue.items.order_by("position")
    items = items.exclude(state=Item.State.ASIDE) if options.all else items.exclude(settled_at=None)
    own = {name: name for name in ("resolution", "disputed", "state", "stage", "evaluation_id")}
    if options.all:
        skips = _skips(queue).filter(item=OuterRef("pk"), round=OuterRef("round"))
        items, own = items.annotate(skipped=Exists(skips)), own | {SKIPPED: "skipped"}
    criteria = Criteria.of(queue.rubric)
    for row in _rows(
        queue, items, "", options.text, scores="evaluation__scores", detail="evaluation__detail", **own
    ):
        scores, detail, state, stage = (row.pop(key) for key in ("scores", "detail", "state", "stage"))
        row["disputed"] = ", ".join(row["disputed"])
        if scores is None:
            row["resolution"] = unsettled_status(state, stage)
        else:
            row |= answer_cells(queue.rubric_spec, answers_in(scores, detail))
            row["overall"] = criteria.overall_of(scores)
        yield row


def _ratings(queue: Queue, options: ExportOptions) -> Iterator[Row]:
    ratings = Rating.objects.filter(item__queue=queue).order_by(
        F("item__position"), "item", "round", "place", "pk"
    )
    ratings = ratings if options.history else ratings.counted()
    ratings = ratings.exclude(item__settled_at=None) if options.settled_only else ratings
    own = {name: name for name in ("scores", "both_bad", "swapped", "comment", "seat", "round", "seconds")}
    renamed = {"rater": "participant__rater__name", "rating_status": "status", "rated_at": "created_at"}
    renamed |= {NOT_BLIND: "not_blind", ITEM_ROUND: "item__round", "handed_at": "assignment__created_at"}
    version_at = rubric_at(queue)
    rows = _rows(queue, ratings, "item__", options.text, **own, **renamed)
    for row in chain(rows, _not_needed(queue) if options.history and not options.settled_only else ()):
        if rubric := version_at(row.pop("handed_at") or row["rated_at"]):
            row |= {"rubric": str(rubric), "rubric_id": rubric.fingerprint}
        scores, both_bad, swapped = (row.pop(key) for key in ("scores", "both_bad", "swapped"))
        if queue.pairwise and swapped:
            # In a file of votes, model_a is the one that was shown first.
            for key in [key[:-2] for key in row if key.endswith("_a")]:
                row[f"{key}_a"], row[f"{key}_b"] = row[f"{key}_b"], row[f"{key}_a"]
        if row["seat"] != Seat.REVIEW:
            # Without this, a criterion that was not asked would read as "cannot judge".
            row["disputed"] = ", ".join(sorted(scores))
        yield row | answer_cells(queue.rubric_spec, with_flag(scores, both_bad), queue.pairwise and swapped)


def _not_needed(queue: Queue) -> Iterator[Row]:
    """Imported rows that a search has not asked for. They leave out the text, which may yet be rated blind."""
    if not queue.finds_best:
        return
    own = {name: name for name in ("scores", "swapped", "comment", "seat", "round")}
    renamed = {"rater": "participant__rater__name", "rated_at": "created_at", NOT_BLIND: "not_blind"}
    for row in _rows(queue, spares_of(queue).order_by("created_at", "pk"), "", False, **own, **renamed):
        yield row | {"rating_status": "not_needed", "both_bad": False, "handed_at": None, "seconds": None}


def _skips(queue: Queue) -> QuerySet[Assignment]:
    return Assignment.objects.filter(item__queue=queue, state=Assignment.State.SKIPPED)


def _messages(queue: Queue, text: bool) -> Iterator[Row]:
    """In the items' order. An item's skips come first, and then its dispute as it was written."""
    own = {"rater": "participant__rater__name", "round": "round", "position": "item__position"}
    order, written = ("item__position", "item", "pk"), DisputeMessage.objects.filter(item__queue=queue)
    skips = _rows(
        queue,
        _skips(queue).order_by(*order),
        "item__",
        text,
        message="skip_reason",
        sent_at="skipped_at",
        **own,
    )
    messages = _rows(
        queue,
        written.order_by(*order),
        "item__",
        text,
        message="text",
        sent_at="created_at",
        passes="passes",
        **own,
    )
    return heapq.merge(
        (row | {"kind": "skip"} for row in skips),
        (row | {"kind": "pass" if row["passes"] else "message"} for row in messages),
        key=itemgetter("position"),
    )


def _deciding(queue: Queue, options: ExportOptions) -> Criterion | None:
    """The criterion that chooses between two outputs, or None where several do together."""
    rubric = queue.rubric_spec
    known = rubric.by_name if queue.pairwise else {each.name: each for each in rubric.correcting}
    if options.criterion and options.criterion not in known:
        raise Refusal(f"The criterion to choose by is one of {', '.join(known)}, not {options.criterion!r}.")
    criterion = next(iter(known.values())) if len(known) == 1 else known.get(options.criterion)
    if criterion is None and queue.pairwise and not rubric.has_overall:
        raise Refusal(f"No criterion has a weight, so name the one to choose by: {', '.join(known)}.")
    if options.min_strength > (criterion.strongest if criterion else 1):
        raise Refusal("A least strength needs a graded criterion. Name one as the criterion.")
    return criterion


def _preferences(queue: Queue, criterion: Criterion | None, least: int) -> Iterator[Row]:
    items = queue.items.exclude(settled_at=None).order_by("position")
    criteria, as_messages = Criteria.of(queue.rubric), needs_messages(items)
    own = {"scores": "evaluation__scores", "detail": "evaluation__detail", "resolution": "resolution"}
    for row in _rows(queue, items, "", True, **own, **PATHS):
        score = row["scores"].get(criterion.name) if criterion else criteria.overall_of(row["scores"])
        if score is None or math.isclose(score, 0.5):
            continue
        answers = answers_in(row["scores"], row["detail"])
        row["strength"] = criterion.strength(answers[criterion.name]) if criterion else 1
        if row["strength"] >= least:
            winner, loser = ("a", "b") if score > 0.5 else ("b", "a")
            models = {"chosen_model": row[f"model_{winner}"], "rejected_model": row[f"model_{loser}"]}
            yield row | models | training_fields(row, winner, loser, as_messages=as_messages)


def _corrections(queue: Queue, criterion: Criterion | None) -> Iterator[Row]:
    items = queue.items.exclude(settled_at=None).order_by("position")
    rubric, as_messages = queue.rubric_spec, needs_messages(items, CORRECTION_PATHS)
    own = {"scores": "evaluation__scores", "detail": "evaluation__detail", "resolution": "resolution"}
    for row in _rows(queue, items, "", True, **own, **CORRECTION_PATHS):
        agreed = rubric.as_sent(answers_in(row["scores"], row["detail"]), Shown())
        given = [
            (c, sent)
            for c in ([criterion] if criterion else rubric.correcting)
            if (sent := agreed.get(c.name))
        ]
        # Raters begin from the text after any reasoning, so leaving that as it is corrects nothing.
        answer = split_reasoning(row["output"])[1]
        changed = (
            text for c, sent in given for text in c.corrections(c.corrections(sent, row["output"]), answer)
        )
        for text in dict.fromkeys(changed):
            texts = {"output_a": text, "output_b": row["output"]}
            models = {"chosen_model": None, "rejected_model": row["model"]}
            row["masks_left"] = max(0, text.count(MASK) - row["output"].count(MASK))
            yield row | models | training_fields(row | texts, "a", "b", as_messages=as_messages)


def _stem(queue: Queue, options: ExportOptions) -> str:
    """Each choice of rows and columns has a file name of its own, so that one download replaces no other."""
    parts = {
        "messages" if options.messages else "ratings" if options.ratings else "agreed-scores": True,
        "of-settled-items": options.ratings and options.settled_only,
        "with-unsettled": options.all and not options.ratings,
        "with-history": options.history,
        "with-text": options.text,
    }
    return "-".join([queue.name, *(part for part, applies in parts.items() if applies)])


def _holds_text(queue: Queue, options: ExportOptions) -> bool:
    # A message may quote the output.
    return options.text or options.preferences or options.messages or bool(queue.rubric_spec.correcting)


def _only_settled(options: ExportOptions) -> bool:
    return options.settled_only if options.ratings else not options.all


def _given_away(queue: Queue, options: ExportOptions) -> QuerySet[Item]:
    """The items whose text the export holds, and those it names whose case is not wholly settled."""
    items = queue.items.all()
    if options.messages:
        written = DisputeMessage.objects.filter(item__queue=queue)
        return items.filter(Q(pk__in=_skips(queue).values("item")) | Q(pk__in=written.values("item")))
    if options.ratings:
        items = items.filter(Exists(Rating.objects.filter(item=OuterRef("pk"))))
    if _only_settled(options):
        items = items.exclude(settled_at=None)
    if _holds_text(queue, options):
        return items
    # The models of a case's settled items tell whose its other items are.
    return items.filter(case__in=queue.items.filter(settled_at=None).values("case"))


def export_of(queue: Queue, options: ExportOptions, by: User | None = None) -> Export:
    rubric = queue.rubric_spec
    scores = answer_columns(rubric)
    if options.history and not options.ratings:
        raise Refusal("The history is of ratings, so ask for ratings too.")
    if options.preferences and (not (queue.pairwise or rubric.correcting) or options.ratings or options.all):
        raise Refusal(
            "Preference pairs come from the settled items of a queue of pairs or of corrected outputs, "
            "and go with no other option."
        )
    if options.messages and (options.ratings or options.all or options.preferences):
        raise Refusal("Messages are an export of their own. Ask for scores or ratings in another.")
    if not options.preferences and (options.criterion or options.min_strength > 1):
        raise Refusal("A criterion and a least strength choose among preferences, so ask for those too.")
    deciding = _deciding(queue, options) if options.preferences else None
    require_whole_imports([queue.drawn.grader_id])
    named = _given_away(queue, options)
    if _only_settled(options) and not _holds_text(queue, options):
        models_told(named)
    else:
        items_shown(queue, named, ratings=options.ratings or options.messages, export=True)
    agreed_scores_shown(queue)
    if options.text or options.preferences:
        record_look(queue.project, Case.objects.filter(pk__in=queue.items.values("case")), "queue export", by)
    if options.preferences:
        columns = ["prompt", "chosen", "rejected", "context", "case_id", "chosen_model", "rejected_model"]
        columns += ["strength"] if deciding and deciding.strongest > 1 else []
        columns += [] if queue.pairwise else ["masks_left"]
        chosen_by = (slugify(options.criterion, allow_unicode=True), "strong" * (options.min_strength > 1))
        return Export(
            "-".join(filter(None, (queue.name, "preferences", *chosen_by))),
            [*columns, "resolution", "dataset_id", "ledger_head", "tools"],
            _preferences(queue, deciding, options.min_strength)
            if queue.pairwise
            else _corrections(queue, deciding),
        )
    if options.messages:
        columns = _columns(queue, ["rater", "kind", "message"], ["round", "sent_at"], options.text)
        return Export(_stem(queue, options), columns, _messages(queue, options.text))
    if options.ratings:
        middle, end = ["rater", *scores, "comment", "seat"], ["round", "rating_status", "seconds", "rated_at"]
        end += [] if rubric.is_one_choice else ["disputed"]
        end += [NOT_BLIND, ITEM_ROUND]
        return Export(
            _stem(queue, options), _columns(queue, middle, end, options.text), _ratings(queue, options)
        )
    middle = [
        *scores,
        *(["overall"] if rubric.has_overall and not rubric.is_one_choice else []),
        "resolution",
    ]
    columns = _columns(
        queue, middle, ["disputed", "tags", "evaluation_id", *[SKIPPED] * options.all], options.text
    )
    return Export(_stem(queue, options), columns, _agreed(queue, options))
