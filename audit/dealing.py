"""An annotator's next job: the exam if it is due, and then real work with gold mixed in."""

from collections.abc import Iterator
from contextlib import contextmanager
from functools import partial

from django.db import transaction

from annotator import queue
from annotator.models import Job
from audit import exams, gold
from audit.models import Policy
from core.errors import Conflict
from core.models import User


@contextmanager
def job_dealt(*, project_id: int, user: User, after: int | None = None) -> Iterator[Job]:
    """The block shares the claim's transaction. `after` is as in `queue.job_next`."""
    policy = Policy.of(project_id)
    if exams.exam_is_due(policy, user):
        if after:
            raise Conflict("exam", "The exam's images come one at a time.")
        with transaction.atomic():
            queue.queue_lock(user)
            if job := exams.exam_job(policy, user):
                yield job
                return
        if exams.exam_is_due(policy, user):
            raise exams.exam_refusal(policy, user)
    swap = partial(gold.job_or_hidden_gold, user, policy)
    with transaction.atomic():
        yield queue.job_next(project_id=project_id, user=user, after=after, swap=swap)
