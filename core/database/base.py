import select

from django.db.backends.postgresql import base


class DatabaseWrapper(base.DatabaseWrapper):
    def init_connection_state(self) -> None:
        super().init_connection_state()
        # Left to choose, PostgreSQL plans a statement that takes an array or JSON at every call.
        self.connection.execute("SET plan_cache_mode = force_generic_plan")

    def is_usable(self) -> bool:
        """Asked before every request. A server that has gone closes a Unix socket at once."""
        raw = self.connection
        if raw and not raw.closed and raw.pgconn.host.startswith(b"/"):
            (watched := select.poll()).register(raw.fileno(), select.POLLIN)
            if not watched.poll(0):
                return True
        return super().is_usable()
