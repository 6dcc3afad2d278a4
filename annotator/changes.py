"""What differs between two versions."""

from dataclasses import dataclass
from typing import Any

from django.db import connection
from django.db.models import QuerySet

from annotator import words
from annotator.models import Export, ExportItem
from core.errors import NotFound
from textocr.word import Word


@dataclass(frozen=True)
class ImageChange:
    job_id: int
    name: str
    kind: str  # added, removed or edited
    words: list[tuple[Word | None, Word | None]]  # before and after, for an edited image


def exports_comparable(export: Export) -> QuerySet[Export]:
    frozen = Export.objects.filter(project=export.project_id, counts__isnull=False)
    return frozen.exclude(pk=export.pk).order_by("number")


def export_compared(export: Export, number: int | None) -> Export:
    """The version of this number, or else the one before."""
    others = exports_comparable(export)
    wanted = others.filter(number=number) if number else others.filter(number__lt=export.number)
    if export.counts is None or not (old := wanted.last()):
        raise NotFound("There is no such version to compare this one with.")
    return old


def export_changes(
    old: Export, new: Export, offset: int, most: int
) -> tuple[dict[str, int], list[ImageChange]]:
    """How many images were added, removed and edited, and some of them, the edited first."""
    items = f"""SELECT job_id, name, revision, photo_id, question_ids, caption_ids
                FROM {ExportItem._meta.db_table} WHERE export_id = %s"""
    with connection.cursor() as cursor:
        cursor.execute(
            f"""WITH changed AS (
                    SELECT job_id, coalesce(new.name, old.name) AS name,
                        old.revision AS before, new.revision AS after,
                        CASE WHEN old.revision IS NULL THEN 'added'
                             WHEN new.revision IS NULL THEN 'removed' ELSE 'edited' END AS kind
                    FROM ({items}) AS old FULL JOIN ({items}) AS new USING (job_id)
                    WHERE (old.*) IS DISTINCT FROM (new.*)
                )
                SELECT
                    (SELECT json_object_agg(kind, count) FROM (
                        SELECT kind, count(*) FROM changed GROUP BY kind) AS counted),
                    (SELECT json_agg(some_of_them) FROM (
                        SELECT * FROM changed ORDER BY kind <> 'edited', name, job_id
                        OFFSET %s LIMIT %s
                    ) AS some_of_them)""",
            [old.pk, new.pk, offset, most],
        )
        counts, found = cursor.fetchone()
    rows: list[dict[str, Any]] = found or []
    edited = [row for row in rows if row["kind"] == "edited"]
    before, after = (
        words.words_at({row["job_id"]: row[side] for row in edited}) for side in ("before", "after")
    )
    changes = []
    for row in rows:
        was, now = before[row["job_id"]], after[row["job_id"]]
        pairs = [
            (was.get(word), now.get(word)) for word in was | now if was.get(word) != now.get(word)
        ]
        changes.append(ImageChange(row["job_id"], row["name"], row["kind"], pairs))
    return {kind: (counts or {}).get(kind, 0) for kind in ("added", "removed", "edited")}, changes
