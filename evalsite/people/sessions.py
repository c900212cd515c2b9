"""Django's database sessions, read by a prepared query since every request reads one."""

from django.contrib.sessions.backends import db
from django.contrib.sessions.models import Session
from django.db.models import DateTimeField, QuerySet, TextField
from django.utils import timezone

from evalsite.prepared import Slot, prepared


@prepared
def _live() -> QuerySet[Session]:
    return Session.objects.filter(
        session_key=Slot("key", TextField()), expire_date__gt=Slot("now", DateTimeField())
    )


class SessionStore(db.SessionStore):
    def _get_session_from_db(self) -> Session | None:
        for session in _live(key=self.session_key, now=timezone.now()):
            return session
        self._session_key = None
        return None
