"""Freeze a project's accepted work as a numbered version, and read a version back."""

import time
from collections import defaultdict
from collections.abc import Iterator
from itertools import batched
from typing import Any

from django.db import connection, transaction
from django.db.models import Max, Q

from annotator import models, words
from annotator.guidelines import guidelines_version
from annotator.models import Export, ExportItem, Image, Job, JobTally
from annotator.signals import export_ready
from core import access, activity, background
from core.errors import Conflict
from core.models import Project, Role, User
from core.projects import project_lock
from textocr import splits
from textocr.errors import InputError
from textocr.formats.record import Question, Record
from textocr.progress import Progress

_AT_ONCE = 2000


def export_get(user: User, project_id: int, number: int) -> Export:
    return access.fetch(user, Role.ADMIN, Export.objects.all(), project=project_id, number=number)


def export_frozen(project: Project, number: int | None) -> Export:
    """This version, or the newest."""
    ready = Export.objects.filter(project=project, state=Export.State.SUCCEEDED).order_by("number")
    if export := (ready if number is None else ready.filter(number=number)).last():
        return export
    wanted = "export" if number is None else f"version {number}"
    raise InputError(f"{project.name} has no finished {wanted}; make one with `textocr export`.")


@transaction.atomic
def export_create(*, project: Project, by: User | None, train: str = "") -> Export:
    """The caller sends it to a worker, or performs it. `train` is a preset to train with after."""
    project_lock(project.pk)
    if not project.jobs.filter(kind=Job.Kind.MAIN, state=Job.State.ACCEPTED).exists():
        raise Conflict(
            "nothing_accepted",
            f"{project.name} has no accepted image to export. "
            "Audit some work, or import labels as accepted.",
        )
    last = Export.objects.filter(project=project).aggregate(last=Max("number", default=0))["last"]
    return Export.objects.create(project=project, created_by=by, number=last + 1, train=train)


def export_perform(export_id: int, echo: Progress | None = None) -> None:
    background.perform(Export, export_id, _work, echo)


def export_now(project: Project, progress: Progress) -> Export:
    """Freeze a version in this process, which is quicker than starting a worker."""
    export = export_create(project=project, by=None)
    activity.record(None, f"Froze version {export.number}", project_id=project.pk)
    # A running worker may get there first.
    while export.pending:
        export_perform(export.pk, progress)
        export.refresh_from_db()
        if export.pending:
            time.sleep(0.2)
            background.revive()
    if export.state != Export.State.SUCCEEDED:
        raise InputError(f"Version {export.number} {export.state}: {export.error}")
    return export


def export_check_ready(export: Export) -> None:
    if export.counts is None:
        raise Conflict("not_ready", f"Version {export.number} is {export.state}, not ready.")


def export_records(export: Export, split: str) -> Iterator[tuple[ExportItem, Record]]:
    """One split's images in a fixed order, a few in memory at a time."""
    items = export.items.filter(split=split).select_related("photo").order_by("pk")
    for group in batched(items.iterator(), _AT_ONCE):
        asked = models.Question.objects.in_bulk([n for item in group for n in item.question_ids])
        said = models.Caption.objects.in_bulk([n for item in group for n in item.caption_ids])
        found = words.words_streamed([(item.job_id, item.revision) for item in group])
        for item, pinned in zip(group, found, strict=True):
            questions = (asked[n] for n in item.question_ids)
            record = Record(
                name=item.name,
                words=pinned,
                questions=[Question(q.text, tuple(q.answers), q.given_id) for q in questions],
                captions=[said[n].text for n in item.caption_ids],
                licence=item.licence,
                size=(item.width, item.height) if item.width and item.height else None,
                key=item.key,
                split=split,
            )
            yield item, record


@transaction.atomic
def _work(export: Export, lease: background.Lease) -> dict[str, Any]:
    """All or nothing, so a worker that dies leaves no part of a version."""
    project_lock(export.project_id)
    export.refresh_from_db()
    if export.counts is None:
        lease.progress("Choosing splits", 0, 0)
        leaked = _splits_assign(export.project)
        lease.progress("Freezing", 0, 0)
        export.counts = _pin(export, leaked)
        export_ready.send(Export, export=export)
        lease.update(counts=export.counts, guidelines=guidelines_version(export.project_id))
    return {}


def _splits_assign(project: Project) -> set[int]:
    """Give each accepted image a split. Returns the ids of those that must not be scored."""
    # Images that have a split but are not accepted now still tie their near-duplicates to it.
    accepted = project.jobs.filter(kind=Job.Kind.MAIN, state=Job.State.ACCEPTED).values("image")
    images = project.images.filter(Q(pk__in=accepted) | ~Q(split="")).order_by("key")
    rows = list(images.values_list("pk", "split", "photo__fingerprint"))
    groups = splits.group_near_duplicates([fingerprint for _, _, fingerprint in rows])
    chosen = splits.assign(groups, [split for _, split, _ in rows])
    for split in splits.SPLITS:
        new = (pk for (pk, old, _), now in zip(rows, chosen, strict=True) if now == split != old)
        for group in batched(new, 10_000):
            Image.objects.filter(pk__in=group).update(split=split)
    return {row[0] for row, out in zip(rows, splits.leaked(groups, chosen), strict=True) if out}


def _pin(export: Export, leaked: set[int]) -> dict[str, dict[str, int]]:
    """Returns each split's statistics. One statement, so that pins and counts are of one moment."""
    copied, questions = ", ".join(ExportItem.FROM_IMAGE), models.Question._meta.db_table
    with connection.cursor() as cursor:
        cursor.execute(
            f"""WITH pinned AS (
                    SELECT job.id AS job_id, image_id, revision, {copied}, passed_audit, counts,
                        -- A question gives way to the same with answers, if they came later.
                        ARRAY(SELECT id FROM {questions} AS asked WHERE image_id = image.id
                              AND NOT withdrawn AND (answers <> '{{}}' OR NOT EXISTS (
                                  SELECT FROM {questions} WHERE image_id = image.id
                                  AND text = asked.text AND answers <> '{{}}'
                                  AND NOT withdrawn
                              )) ORDER BY id) AS question_ids,
                        ARRAY(SELECT id FROM {models.Caption._meta.db_table}
                              WHERE image_id = image.id AND NOT withdrawn
                              ORDER BY id) AS caption_ids,
                        image.id = ANY(%(leaked)s::bigint[]) AS leaked
                    FROM {Job._meta.db_table} AS job
                    JOIN {Image._meta.db_table} AS image ON image.id = job.image_id
                    JOIN {JobTally._meta.db_table} ON job_id = job.id
                    -- An image accepted since the splits were chosen has none yet.
                    WHERE job.project_id = %(project)s AND state = %(accepted)s AND split <> ''
                ), stored AS (
                    INSERT INTO {ExportItem._meta.db_table}
                        (export_id, job_id, revision, {copied}, question_ids, caption_ids, leaked)
                    SELECT %(export)s, job_id, revision, {copied}, question_ids, caption_ids, leaked
                    FROM pinned ORDER BY image_id
                )
                SELECT split, counted.key, sum(counted.value::int)
                FROM pinned, jsonb_each(counts || jsonb_build_object(
                    'questions', cardinality(question_ids), 'captions', cardinality(caption_ids),
                    'without_photo', (photo_id IS NULL)::int, 'leaked', leaked::int,
                    'audited', passed_audit::int
                )) AS counted
                GROUP BY 1, 2""",
            {
                "export": export.pk,
                "project": export.project_id,
                "accepted": Job.State.ACCEPTED,
                "leaked": list(leaked),
            },
        )
        counts: dict[str, dict[str, int]] = defaultdict(dict)
        for split, name, count in cursor.fetchall():
            counts[split][name] = count
    return counts
