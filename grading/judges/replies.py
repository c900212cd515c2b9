"""Reading a judge's reply. Whatever leaves a doubt is unscored: never a pass, a fail or a zero."""

import json
import re
from collections.abc import Iterator, Sequence
from typing import Any

from evalsite.text.characters import replace_unstorable
from grading.judges.verdicts import FIRST_WINS, Verdict
from grading.models.evaluations import PREFERENCE
from suites.rubrics.spec import column_key

MAX_OBJECTS = 500
OBJECT_START = re.compile(r'\{\s*"')
VERDICT_START = re.compile(r'\{\s*"(reasons|scores|winner)"')


class Unreadable(Exception):
    """The message says what is wrong with the reply."""


def read_reply(text: str, criteria: Sequence[str], points: Sequence[int] | None, judged: str) -> Verdict:
    """The one verdict in a reply; with no `points`, on a pair. `judged` is all the text that was judged."""
    try:
        # Some servers leave a model's thinking in its answer, drafts of the verdict included.
        answer = text.partition("</think>")[2] if text.lstrip().startswith("<think>") else text
        keys = {"winner"} if points is None else {"scores", *map(column_key, criteria)}
        verdicts = [
            _verdict(found, criteria, points) for found in _own_objects(answer, judged) if keys & found.keys()
        ]
        if not verdicts:
            raise Unreadable(
                "the reply holds no verdict of the judge's own" if text.strip() else "the reply is empty"
            )
        if any(verdict.scores != verdicts[0].scores for verdict in verdicts):
            raise Unreadable("the reply holds verdicts that differ")
    except Unreadable as fault:
        return Verdict(dict.fromkeys(criteria), problem=str(fault))
    return verdicts[-1]


def _own_objects(reply: str, judged: str) -> Iterator[dict[str, Any]]:
    """The reply's JSON objects, without those that the judged text holds too."""
    squeezed = "".join(judged.split())
    quoted = [found for _, found in _objects(judged) if found]
    for source, found in _objects(reply):
        if "".join(source.split()) in squeezed or found in quoted:
            continue
        if found is not None:
            yield found
        elif VERDICT_START.match(source):
            raise Unreadable("the verdict is cut off, repeats a key or is not JSON")


def _objects(text: str) -> Iterator[tuple[str, dict[str, Any] | None]]:
    """Each outermost JSON object with its source, or None with the start of one that does not parse."""
    decoder = json.JSONDecoder(object_pairs_hook=_by_folded_key, strict=False)
    position = 0
    for _ in range(MAX_OBJECTS):
        if not (start := OBJECT_START.search(text, position)):
            return
        try:
            found, position = decoder.raw_decode(text, start.start())
            yield text[start.start() : position], found
        except (ValueError, RecursionError):
            position = start.end()
            yield text[start.start() : position + 40], None


def _by_folded_key(pairs: list[tuple[str, Any]]) -> dict[str, Any]:
    found = {column_key(key): value for key, value in pairs}
    if len(found) < len(pairs):
        raise ValueError("repeated key")
    return found


def _verdict(found: dict[str, Any], criteria: Sequence[str], points: Sequence[int] | None) -> Verdict:
    reasons = found.get("reasons") or found.get("reasoning") or found.get("reason") or ""
    # JSON escapes can spell characters that no database stores.
    reasons = replace_unstorable(reasons if isinstance(reasons, str) else json.dumps(reasons))
    if points is None:
        winner = column_key(str(found["winner"]))
        if winner not in FIRST_WINS:
            raise Unreadable(f"the winner is {_shown(found['winner'])}, not a, b or tie")
        return Verdict({PREFERENCE: FIRST_WINS[winner]}, reasons)
    given = found["scores"] if isinstance(found.get("scores"), dict) else found
    return Verdict({name: _score(name, given.get(column_key(name)), points) for name in criteria}, reasons)


def _score(criterion: str, given: Any, points: Sequence[int]) -> float | None:
    given = given.get("score") if isinstance(given, dict) else given
    if given is None:
        raise Unreadable(f"the verdict has no score for {criterion}")
    for point in points:
        if given in (point, str(point)) and not isinstance(given, bool):
            return point
    raise Unreadable(f"{criterion} is {_shown(given)}, not a whole number from {points[0]} to {points[-1]}")


def _shown(value: Any) -> str:
    return json.dumps(value)[:40]
