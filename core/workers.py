"""Which workers are alive, on whatever machine, and what waits for them."""

from collections.abc import Iterator
from dataclasses import dataclass
from datetime import datetime, timedelta

from django.apps import apps
from django.db.models import Count, Min, Q, QuerySet
from django.db.models.functions import Now

from core.models import Task
from core.models.workers import Worker

_SILENCE = timedelta(seconds=10)  # after which a worker is taken for dead


@dataclass
class Queue:
    name: str
    workers: int = 0
    queued: int = 0
    running: int = 0
    waiting_since: datetime | None = None


def worker_beat(worker: Worker) -> None:
    if not Worker.objects.filter(pk=worker.pk).update(seen_at=Now(), doing=worker.doing):
        Worker.objects.filter(seen_at__lt=Now() - 100 * _SILENCE).delete()
        Worker.objects.bulk_create([worker])


def workers_alive() -> QuerySet[Worker]:
    return Worker.objects.filter(seen_at__gt=Now() - _SILENCE).order_by("host", "queues", "process")


def is_served(queue: str) -> bool:
    return workers_alive().filter(queues__contains=[queue]).exists()


def task_kinds() -> Iterator[type[Task]]:
    return (kind for kind in apps.get_models() if issubclass(kind, Task))


def queues_describe() -> list[Queue]:
    queues = {kind.queue: Queue(kind.queue) for kind in task_kinds()}
    waiting = Q(state=Task.State.QUEUED)
    for kind in task_kinds():
        found = kind._default_manager.filter(state__in=Task.PENDING).aggregate(
            pending=Count("*"),
            queued=Count("pk", filter=waiting),
            since=Min("created_at", filter=waiting),
        )
        queue = queues[kind.queue]
        queue.queued += found["queued"]
        queue.running += found["pending"] - found["queued"]
        queue.waiting_since = min(filter(None, (queue.waiting_since, found["since"])), default=None)
    served = [name for worker in workers_alive() for name in worker.queues]
    for queue in queues.values():
        queue.workers = served.count(queue.name)
    return sorted(queues.values(), key=lambda queue: queue.name)
