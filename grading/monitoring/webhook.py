"""Posting alerts to the administrator's webhook. Its address often holds a secret, so no message repeats it."""

import html
from datetime import timedelta
from typing import Any

import httpx
from django.db import transaction
from django.utils import timezone

from evalsite.errors import Refusal
from evalsite.jobqueue import enqueue
from evalsite.jsonable import plain
from grading.models.monitoring import Alert, Webhook
from grading.monitoring.alerts import summarise

TIMEOUT_SECONDS = 10
RETRY_AFTER = tuple(timedelta(minutes=minutes) for minutes in (1, 5, 30, 120, 720))


def set_webhook(url: str) -> None:
    """An empty address turns the webhook off."""
    if not (url := url.strip()):
        Webhook.objects.all().delete()
        Alert.objects.exclude(send_at=None).update(send_at=None)
        return
    try:
        address = httpx.URL(url)
    except (httpx.InvalidURL, ValueError) as error:
        raise Refusal("The webhook's address is not a URL.") from error
    if address.scheme not in ("http", "https") or not address.host or len(url) > 2000 or " " in url:
        raise Refusal(
            "The webhook's address begins with https:// or http://, names a host, and has no spaces."
        )
    Webhook.objects.update_or_create(pk=1, defaults={"url": url})


def webhook_host() -> str | None:
    hook = Webhook.objects.first()
    return httpx.URL(hook.url).host if hook else None


def _post(text: str, alert: Any) -> str:
    """What went wrong, or nothing."""
    if not (hook := Webhook.objects.first()):
        return "No webhook is set."
    # Chat services show `text`, and would take <...> in a model's name for a link or a mention.
    body = {"text": html.escape(text, quote=False), "alert": alert}
    try:
        with httpx.stream(
            "POST", hook.url, json=body, timeout=TIMEOUT_SECONDS, follow_redirects=False
        ) as reply:
            return "" if reply.is_success else f"The webhook answered {reply.status_code}."
    except (httpx.HTTPError, UnicodeError) as error:
        return f"The webhook could not be reached ({type(error).__name__})."


def send_test() -> None:
    if problem := _post("This is a test of Evalsite's alerts.", None):
        raise Refusal(problem)


def queue_deliveries() -> None:
    now = timezone.now()
    for alert in Alert.objects.filter(send_at__lte=now):
        retry = now + RETRY_AFTER[alert.attempts] if alert.attempts < len(RETRY_AFTER) else None
        with transaction.atomic():
            # Every worker looks; the row count says which one won.
            if Alert.objects.filter(pk=alert.pk, send_at=alert.send_at).update(
                attempts=alert.attempts + 1, send_at=retry
            ):
                enqueue("alert.send", alert.project, title=f"Send alert {alert.pk}", alert_id=alert.pk)


def deliver(alert_id: int) -> None:
    unsent = Alert.objects.filter(pk=alert_id, sent_at=None)
    if alert := unsent.first():
        text = f"{alert.model} on {alert.suite} (project {alert.project}): {alert.text}"
        if problem := _post(text, plain(summarise(alert))):
            unsent.update(send_error=problem)
        else:
            unsent.update(sent_at=timezone.now(), send_at=None, send_error="")
