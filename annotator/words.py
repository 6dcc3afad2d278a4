"""The word table: reading a job at any revision, and writing the next one."""

from collections import defaultdict
from collections.abc import Collection, Mapping, Sequence
from typing import Any
from uuid import UUID

import orjson
from django.db import connection

from annotator.models import Job, Spelling, WordRow
from textocr import limits
from textocr.errors import InputError
from textocr.word import Legibility, Word

# In SQL, beside a `revision` column.
AT_REVISION = "added <= revision AND (closed IS NULL OR closed > revision)"
_TABLE = WordRow._meta.db_table
_LEGIBILITY = {legibility.value: legibility for legibility in Legibility}


def words_at(revisions: Mapping[int, int]) -> dict[int, dict[str, Word]]:
    """Given a revision for each job id, that job's words by their ids, in order."""
    found: dict[int, dict[str, Word]] = defaultdict(dict)
    with connection.cursor() as cursor:
        # A JSON text per job is parsed several times faster than a row per word.
        cursor.execute(
            f"""SELECT job, (
                    SELECT coalesce(json_agg(
                        json_build_array(word_id, points, text, legibility, vertical)
                        ORDER BY position
                    )::text, '[]')
                    FROM {_TABLE} WHERE job_id = job AND {AT_REVISION}
                ) FROM unnest(%s::bigint[], %s::int[]) AS wanted (job, revision)""",
            [list(revisions), list(revisions.values())],
        )
        for job, rows in cursor.fetchall():
            found[job] = {
                word_id: Word(tuple(points), text, _LEGIBILITY[legibility], vertical)
                for word_id, points, text, legibility, vertical in orjson.loads(rows)
            }
    return found


def words_as_of(job_id: int, revision: int) -> dict[str, Word]:
    return words_at({job_id: revision})[job_id]


def words_of(job: Job) -> dict[str, Word]:
    return words_as_of(job.pk, job.revision)


def word_of(row: WordRow) -> Word:
    return Word(tuple(row.points), row.text, _LEGIBILITY[row.legibility], row.vertical)


def describe(words: Mapping[str, Word]) -> list[dict[str, Any]]:
    return [{"id": word_id, "word": word.fields()} for word_id, word in words.items()]


def words_revise(
    job: Job,
    edits: Mapping[UUID, Word | None],
    source: WordRow.Source,
    suggested: Collection[UUID] = (),
) -> None:
    """Make the job's next revision. None deletes a word. The caller locks the job and saves it."""
    job.revision += 1
    history = job.word_rows.filter(word_id__in=edits)
    earlier = list(history.values_list("word_id", "position", "source"))
    positions = {word_id: position for word_id, position, _ in earlier}
    machine = WordRow.Source.SUGGESTED
    suggested = {*suggested, *(word_id for word_id, _, was in earlier if was == machine)}
    job.word_count -= history.filter(closed=None).update(closed=job.revision)
    rows = []
    for word_id, word in edits.items():
        if word is not None:
            if word_id not in positions:
                positions[word_id] = job.words_made
                job.words_made += 1
            rows.append(
                WordRow(
                    job=job,
                    project_id=job.project_id,
                    word_id=word_id,
                    position=positions[word_id],
                    added=job.revision,
                    points=list(word.points),
                    text=word.text,
                    legibility=word.legibility,
                    vertical=word.vertical,
                    source=machine if word_id in suggested else source,
                )
            )
    job.word_count += len(rows)
    if job.word_count > limits.MAX_IMAGE_WORDS:
        raise InputError(f"An image can hold at most {limits.MAX_IMAGE_WORDS} words.")
    WordRow.objects.bulk_create(rows)
    _spellings_add(job.project_id, {row.text for row in rows})


def words_import(project_id: int, additions: Sequence[tuple[Job, Sequence[Word]]]) -> None:
    """Add words to many jobs, as one revision of each. The caller locks the jobs and saves them."""
    columns = "project_id, job_id, position, added, points, text, legibility, vertical, source"
    with (
        connection.wrap_database_errors,
        connection.cursor() as cursor,
        cursor.copy(f"COPY {_TABLE} ({columns}) FROM STDIN (FORMAT BINARY)") as copy,
    ):
        copy.set_types(["int8", "int8", "int4", "int4", "float8[]", "text", "text", "bool", "text"])
        source = WordRow.Source.IMPORTED.value
        for job, words in additions:
            job.revision += 1
            for position, word in enumerate(words, start=job.words_made):
                place = project_id, job.pk, position, job.revision
                copy.write_row(
                    (*place, list(word.points), word.text, word.legibility, word.vertical, source)
                )
            job.words_made += len(words)
            job.word_count += len(words)
    _spellings_add(project_id, {word.text for _, words in additions for word in words})


def _spellings_add(project_id: int, texts: set[str]) -> None:
    with connection.cursor() as cursor:
        cursor.execute(
            f"""INSERT INTO {Spelling._meta.db_table} (project_id, text)
                SELECT %(project)s, new FROM (
                    SELECT DISTINCT lower(given) FROM unnest(%(texts)s::text[]) AS given
                ) AS wanted (new)
                WHERE (
                    SELECT 1 FROM {Spelling._meta.db_table} WHERE project_id = %(project)s
                    AND length(text) = length(new) AND text = new LIMIT 1
                ) IS NULL""",
            {"project": project_id, "texts": sorted(texts - {""})},
        )
