"""The chores of a data folder that is being served: clearing up, and the daily backup."""

import logging
import threading
from collections.abc import Iterator
from contextlib import contextmanager

from django.db import connection

from core.outages import outage_behind
from workbench import leftovers
from workbench.backups import automatic
from workbench.embedded import postgres

_FIRST_SECONDS, _EVERY_SECONDS = 5, 900

log = logging.getLogger(__name__)


class _Stopped(Exception):
    pass


@contextmanager
def upkeep() -> Iterator[None]:
    """They are done in a thread, for as long as the block runs."""
    stopping = threading.Event()

    def unless_stopping(*_: object) -> None:
        if stopping.is_set():
            raise _Stopped

    def chores() -> None:
        pause = _FIRST_SECONDS
        while not stopping.wait(pause):
            try:
                leftovers.clear()
                if postgres.IN_USE:
                    automatic.daily(unless_stopping)
                pause = _EVERY_SECONDS
            except _Stopped:
                return
            except Exception as error:
                pause = min(2 * pause, _EVERY_SECONDS)
                failed = "Clearing up or the daily backup failed; next try in %s s: %s"
                log.error(failed, pause, error, exc_info=not outage_behind(error))
            finally:
                connection.close()

    thread = threading.Thread(target=chores, daemon=True)
    thread.start()
    try:
        yield
    finally:
        stopping.set()
        thread.join(2)  # time enough to remove half a backup
