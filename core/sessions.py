"""Django's look-ups of a request's session and user, with their SQL built once."""

from django.contrib.auth import backends
from django.contrib.sessions.backends import db
from django.contrib.sessions.models import Session
from django.db.models import QuerySet
from django.db.models.functions import Now

from core import compiled
from core.models import User
from core.models.people import roles_held


@compiled.first
def _session(key: str) -> QuerySet[Session]:
    return Session.objects.filter(session_key=key, expire_date__gt=Now())


@compiled.first
def _user(user_id: int) -> QuerySet[User]:
    return User.objects.filter(pk=user_id)


class SessionStore(db.SessionStore):
    def _get_session_from_db(self) -> Session | None:
        key = self.session_key or ""
        # A cookie can hold a NUL, which PostgreSQL refuses.
        if not (found := _session(key) if key.isalnum() else None):
            self._session_key = None
        return found


class Backend(backends.ModelBackend):
    def get_user(self, user_id: int) -> User | None:
        with compiled.foreseeing(_user, roles_held, user_id=user_id):
            if not (user := _user(user_id)) or not self.user_can_authenticate(user):
                return None
            _ = user.roles
        return user
