"""Telling a server's failures apart: which are worth another try, and which no retry can mend."""

import json
import math
import re
from collections.abc import Mapping
from contextlib import suppress
from datetime import UTC, datetime
from email.utils import parsedate_to_datetime
from typing import Any

from runner.providers.shapes import CallError, Fault, Json

# These are searched for in the whole error body, because each server has its own place for a code.
# They outrank the status: a spent quota comes as 429 and a missing image encoder as 500.
SIGNS = {
    Fault.QUOTA: "insufficient_quota|credit_balance_exhausted|spend_limit_(exceeded|reached)"
    "|billing_error|credit balance",
    Fault.CONTEXT_FULL: "exceed_context_size_error|context_length_exceeded|maximum context length"
    "|prompt is too long",
    Fault.UNSUPPORTED: "(image|audio) input is not supported",
    Fault.FILTERED: "content_policy_violation|content_filter",
}
BY_STATUS = {
    401: Fault.KEY,
    402: Fault.QUOTA,
    404: Fault.NOT_FOUND,
    408: Fault.UNAVAILABLE,
    409: Fault.UNAVAILABLE,
    429: Fault.RATE_LIMITED,
}
PASSING = {Fault.UNAVAILABLE, Fault.RATE_LIMITED}


def error_in_status(status: int, headers: Mapping[str, str], body: str) -> CallError:
    """The failure behind an HTTP status other than success."""
    if 300 <= status < 400:
        message = f"HTTP {status}: redirects are not followed. Give the endpoint the server's final address."
        return CallError(Fault.REDIRECT, message)
    said: Any = body
    with suppress(ValueError):
        said = json.loads(body)
    message = f"HTTP {status}: {_message(said) or 'the server gave no reason'}"
    if lasting := _sign(body):
        return CallError(lasting, message)
    fault = BY_STATUS.get(status, Fault.UNAVAILABLE if status >= 500 else Fault.REJECTED)
    retry = {"true": True, "false": False}.get(headers.get("x-should-retry", ""), fault in PASSING)
    return CallError(fault, message, retry=retry, retry_after=wait_hint(headers))


def error_in_reply(data: Json) -> CallError:
    """The failure that a server reported after it had answered HTTP 200."""
    error = data.get("error") or {name: data.get(name) for name in ("code", "message")}
    lasting, message = _sign(json.dumps(error)), _message(error) or data.get("status") or "no reason given"
    return CallError(
        lasting or Fault.UNAVAILABLE, f"The server failed in mid-reply: {message}", retry=not lasting
    )


def cut_short() -> CallError:
    return CallError(Fault.INTERRUPTED, "The stream ended before the reply did.", retry=True)


def wait_hint(headers: Mapping[str, str]) -> float | None:
    """The seconds that the server asks us to wait."""
    for name, unit in (("retry-after-ms", 0.001), ("retry-after", 1)):
        with suppress(KeyError, ValueError):
            if math.isfinite(amount := float(headers[name])):
                return max(amount * unit, 0)
    with suppress(KeyError, ValueError):
        moment = parsedate_to_datetime(headers["retry-after"])
        return max((moment.replace(tzinfo=moment.tzinfo or UTC) - datetime.now(UTC)).total_seconds(), 0)
    return None


def _sign(body: str) -> Fault | None:
    return next((fault for fault, signs in SIGNS.items() if re.search(signs, body, re.IGNORECASE)), None)


def _message(said: Any) -> str:
    if isinstance(said, dict):
        return _message(
            next((said[key] for key in ("error", "message", "detail", "code") if said.get(key)), "")
        )
    return " ".join(str(said).split())
