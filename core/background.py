"""Run `Task` rows to one result each, whatever happens to messages and workers.

A worker claims a row with a lease and renews it from a heartbeat. A second delivery of the message
finds the row taken and does nothing. `revive` queues again any row whose lease has run out.
An outage is no fault of a task's, which waits for it to pass.
"""

import logging
import threading
import time
import uuid
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from datetime import timedelta
from typing import Any

from celery import current_app
from django.db import Error, connection, transaction
from django.db.models import F, QuerySet
from django.db.models.expressions import Combinable
from django.db.models.functions import Coalesce, Now

from core.errors import Conflict
from core.models import Task
from core.outages import Outage, disk_is_full, outage_behind
from core.signals import task_finished
from core.workers import task_kinds
from textocr.errors import InputError
from textocr.progress import Progress

LEASE = timedelta(seconds=20)
_RESEND_AFTER = timedelta(seconds=60)
_AFTER_OUTAGE = timedelta(seconds=5)
_HEARTBEAT_SECONDS = 0.5
_MOST_DEATHS = 3
WAITING_FOR_ROOM = "Waiting for room on the disk"

log = logging.getLogger(__name__)
# Set when this process is asked to stop. Its task goes back to the queue at its next `progress`.
stopping = threading.Event()


class _Stopped(Exception):
    pass


class Lease:
    """A worker's hold on one running task."""

    def __init__(self, row: QuerySet[Any], echo: Progress | None) -> None:
        self.row = row  # matches nothing once the task is cancelled or given to another worker
        self._echo = echo
        self._progress: dict[str, Any] = {}
        self._lost = False

    def progress(self, stage: str, done: int, total: int) -> None:
        """Cheap enough for an inner loop. Raises if the work should stop."""
        if self._lost or stopping.is_set():
            raise _Stopped
        self._progress = {"stage": stage, "done": done, "total": total}
        if self._echo:
            self._echo(stage, done, total)

    def update(self, **fields: Any) -> None:
        if not _patiently(lambda: self.row.update(**fields)):
            raise _Stopped

    @contextmanager
    def _renewed(self) -> Iterator[None]:
        finished = threading.Event()

        def beat() -> None:
            while not finished.wait(_HEARTBEAT_SECONDS):
                try:
                    self._lost = not self.row.update(lease_until=Now() + LEASE, **self._progress)
                except Error:
                    connection.close()  # the next beat connects again
            connection.close()

        threading.Thread(target=beat, daemon=True).start()
        try:
            yield
        finally:
            finished.set()


def _rows(kind: type[Task]) -> QuerySet[Any]:
    return kind._default_manager.all()


def _patiently[Result](write: Callable[[], Result]) -> Result:
    """Repeat a write until an outage has passed, so that hours of training are not lost to it."""
    while True:
        try:
            return write()
        except Error as error:
            # A transaction does not outlive its connection.
            if connection.in_atomic_block or stopping.is_set() or not outage_behind(error):
                raise
            connection.close()
            time.sleep(_HEARTBEAT_SECONDS)


@transaction.atomic
def _finish(row: QuerySet[Any], task_id: int, **result: Any) -> bool:
    if finished := row.filter(pk=task_id).update(finished_at=Now(), **result):
        task_finished.send(row.model, task_id=task_id)
    return bool(finished)


def send(task: Task) -> None:
    """Tell a worker, once the row is committed. If that fails, `revive` tries again."""
    queued = _rows(type(task)).filter(pk=task.pk, state=Task.State.QUEUED)
    queued.update(lease_until=Now() + _RESEND_AFTER)

    def tell() -> None:
        try:
            current_app.send_task(task.celery_task, [task.pk], queue=task.queue)
        except Exception as error:  # after a restart, kombu's first send may fail in any way
            log.warning("%s %s will be sent again: %r", type(task).__name__, task.pk, error)
            with suppress(Error):
                queued.update(lease_until=Now() + _AFTER_OUTAGE)

    transaction.on_commit(tell)


def perform[Kind: Task](
    kind: type[Kind],
    task_id: int,
    work: Callable[[Kind, Lease], dict[str, Any]],
    echo: Progress | None = None,
) -> None:
    """Do the task, unless it is taken or finished. `work` returns the fields of its result."""
    holder, row = uuid.uuid4(), _rows(kind).filter(pk=task_id)
    queued = row.filter(state=Task.State.QUEUED)
    if disk_is_full():
        queued.update(stage=WAITING_FOR_ROOM, lease_until=Now() + _AFTER_OUTAGE)
        if echo:
            echo(WAITING_FOR_ROOM, 0, 0)
        return
    held = row.filter(holder=holder, state=Task.State.RUNNING)
    # `held` too, as a claim may have been stored although its answer never came.
    if not _patiently(
        lambda: (queued | held).update(
            state=Task.State.RUNNING,
            holder=holder,
            lease_until=Now() + LEASE,
            started_at=Coalesce("started_at", Now()),
            stage="",
        )
    ):
        return
    lease = Lease(held, echo)
    with lease._renewed():
        try:
            result = {"state": Task.State.SUCCEEDED, **work(row.get(), lease)}
        except _Stopped:
            _patiently(lambda: held.update(state=Task.State.QUEUED, lease_until=Now()))
            return
        except Exception as error:
            if outage := outage_behind(error):
                log.warning("%s %s is put off: %s", kind.__name__, task_id, error)
                # If there is room again now that it has cleared up, it filled the disk itself.
                to_blame = outage is Outage.DISK_FULL and not disk_is_full()
                _patiently(lambda: _put_off(held, to_blame=to_blame))
                return
            result = {"state": Task.State.FAILED, "error": str(error)}
            if not isinstance(error, InputError):
                log.exception("%s %s failed", kind.__name__, task_id)
                result["error"] = f"{type(error).__name__}: {error}"
        _patiently(lambda: _finish(held, task_id, **result))


def _put_off(held: QuerySet[Any], *, to_blame: bool) -> None:
    later = Now() + _AFTER_OUTAGE
    if to_blame:
        _retry(held, later, "The disk has too little room for it. Make room, and start it again.")
    else:
        held.update(state=Task.State.QUEUED, lease_until=later)


def _retry(running: QuerySet[Any], at: Combinable, error: str) -> None:
    """Queue these again, or fail those that have had their last chance."""
    spent = running.filter(deaths__gte=_MOST_DEATHS - 1)
    for task_id in spent.values_list("pk", flat=True):
        _finish(spent, task_id, state=Task.State.FAILED, error=error)
    running.filter(deaths__lt=_MOST_DEATHS - 1).update(
        state=Task.State.QUEUED, deaths=F("deaths") + 1, lease_until=at
    )


def cancel(task: Task) -> None:
    pending = _rows(type(task)).filter(state__in=Task.PENDING)
    if not _finish(pending, task.pk, state=Task.State.CANCELLED):
        raise Conflict("finished", "It has already finished.")


def revive() -> None:
    """Queue the tasks of dead workers again, and repeat messages that may have been lost."""
    died = f"Its worker died {_MOST_DEATHS} times, perhaps for lack of memory."
    for kind in task_kinds():
        late = _rows(kind).filter(lease_until__lte=Now(), state__in=Task.PENDING)
        if late.exists():
            _retry(late.filter(state=Task.State.RUNNING), Now(), died)
            for task in late.filter(state=Task.State.QUEUED).order_by("pk").only("pk"):
                send(task)


def requeue_all() -> None:
    """For a restored database, which has neither the messages nor the workers of the original."""
    for kind in task_kinds():
        pending = _rows(kind).filter(state__in=Task.PENDING)
        pending.update(state=Task.State.QUEUED, holder=None, lease_until=Now())


def describe(task: Task) -> dict[str, Any]:
    """What the API says of any task."""
    return {
        name: getattr(task, name) for name in ("id", "state", "stage", "done", "total", "error")
    }
