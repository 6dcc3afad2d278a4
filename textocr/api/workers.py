"""Workers, and the queues that they serve."""

from datetime import datetime
from typing import TypedDict


class WorkerInfo(TypedDict):
    """`doing` names its task, such as "run 12", and is empty while it is idle."""

    host: str
    process: int
    queues: list[str]
    device: str
    version: str
    doing: str
    started_at: datetime


class QueueInfo(TypedDict):
    """With no `workers`, what is `queued` waits until one starts."""

    name: str
    workers: int
    queued: int
    running: int
    waiting_since: datetime | None


class Workforce(TypedDict):
    workers: list[WorkerInfo]
    queues: list[QueueInfo]
