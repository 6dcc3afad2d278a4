"""Every change of a job's state or holder goes on record."""

from collections.abc import Collection
from typing import Any

from django.db import transaction
from django.db.models import QuerySet

from annotator.models import Job, Transition
from core import compiled, rows
from core.models import User


def locked_ids(jobs: QuerySet[Job]) -> list[int]:
    locked = jobs.select_for_update(no_key=True, of=["self"]).order_by("-pk")
    return [job.pk for job in locked.only("pk", "project")]


@transaction.atomic(savepoint=False)
def jobs_move(jobs: QuerySet[Job], *, by: User | None, note: str = "", **fields: Any) -> list[int]:
    """Set these fields of each job. Returns their ids."""
    if ids := locked_ids(jobs):
        Job.objects.filter(pk__in=ids).update(**fields)
        transitions_record(ids, by=by, note=note)
    return ids


def job_save(job: Job, *, by: User | None, note: str = "") -> None:
    """Save a locked job whose state or holder has changed."""
    with compiled.pipelined():
        rows.update([job])
        transitions_record([job.pk], by=by, note=note)


def transitions_record(job_ids: Collection[int], *, by: User | None, note: str = "") -> None:
    """Call once the jobs have been saved in their new state."""
    compiled.write(
        f"""INSERT INTO {Transition._meta.db_table}
                (project_id, job_id, state, holder_id, revision, by_id, note)
            SELECT project_id, id, state, assignee_id, revision, $1::bigint, $2::text
            FROM {Job._meta.db_table} WHERE id = ANY($3::bigint[])""",
        by.pk if by else None,
        note,
        list(job_ids),
    )
