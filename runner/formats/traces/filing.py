"""The name that a trace is scored under.

Which model has the last word depends on how the request went: a guard refuses, a fallback takes over, a stock apology
is sent. Filing each trace under that model would take the bad ones out of the main model's score. So traces go under
their models only while each has exactly one, and otherwise they all go under one name.
"""

import re
from collections import defaultdict
from collections.abc import Collection

from runner.formats.records import OutputRecord
from runner.formats.traces.spans import Trace

APPLICATION = "application"
DATED = re.compile(r"(.+?)[-@]\d{4}[\d-]*")


class Filing:
    """Show it all of a file's traces and outputs before asking for a name."""

    def __init__(self, in_suite: Collection[str], *, by_version: bool) -> None:
        self._by_version, self._mixed = by_version, APPLICATION in in_suite
        self._names = set(in_suite)
        """Those that the suite has, or that a trace in the file answered under."""
        self._versions: defaultdict[str, set[str]] = defaultdict(set)
        """By the model that was asked for, those that answered."""
        self._without_version: set[tuple[str, bool]] = set()

    def see_calls(self, trace: Trace) -> None:
        asked = {call.model for call in trace.calls} - {""}
        asked -= {*map(_undated, asked)}
        answered = {call.model_answered for call in trace.calls} - {""}
        self._mixed |= len(asked) > 1 or len(answered) > 1

    def see(self, output: OutputRecord) -> None:
        if output.model_answered:
            self._versions[output.model].add(output.model_answered)
        else:
            self._without_version.add((output.model, bool(output.error)))
        if not output.error:
            self._names.add(self._stated(output))

    def is_whole(self) -> bool:
        """Whether every trace goes under `APPLICATION`."""
        return self._mixed or any(len(self._may_be(*each)) != 1 for each in self._without_version)

    def model_of(self, output: OutputRecord) -> str:
        """Where the application is not scored as a whole."""
        if output.model_answered:
            return self._stated(output)
        (model,) = self._may_be(output.model, bool(output.error))
        return model

    def _stated(self, output: OutputRecord) -> str:
        asked, answered = output.model, output.model_answered
        return (answered or asked) if self._by_version else (asked or answered)

    def _may_be(self, asked: str, failed: bool) -> set[str]:
        """A call that failed or broke off names no version, and counts against the one that answers the others."""
        if asked and not self._by_version:
            return {asked}
        if versions := self._versions.get(asked):
            return versions
        if not asked:
            return set()
        dated = {name for name in self._names if _undated(name) == asked}
        return dated if dated and failed and asked not in self._names else {asked}


def _undated(model: str) -> str:
    """Blank if it has no date. In Langfuse a call has one name, which gains its date only with the reply."""
    found = DATED.fullmatch(model)
    return found[1] if found else ""
