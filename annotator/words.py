"""The word table: reading a job at any revision, and writing the next one."""

import struct
from collections import defaultdict
from collections.abc import Collection, Iterator, Mapping, Sequence
from concurrent.futures import ThreadPoolExecutor
from itertools import batched
from typing import Any
from uuid import UUID

import orjson
import psycopg
from django.db import connection
from django.db.backends.utils import CursorWrapper

from annotator.models import Job, Spelling, WordRow
from core import compiled, rows
from textocr import limits
from textocr.errors import InputError
from textocr.word import Legibility, Points, Word

# In SQL, beside a `revision` column.
AT_REVISION = "added <= revision AND (closed IS NULL OR closed > revision)"
_AT_ONCE = 100
_TABLE = WordRow._meta.db_table
# A JSON text per job is parsed several times faster than a row per word.
_READ = f"""SELECT job, (
    SELECT coalesce(json_agg(
        json_build_array(word_id, points, text, legibility, vertical) ORDER BY position
    )::text, '[]')
    FROM {_TABLE} WHERE job_id = job AND {AT_REVISION}
)"""
_LEGIBILITY = {legibility.value: legibility for legibility in Legibility}
_FLOAT8 = psycopg.postgres.types["float8"].oid
# Of `_row`, with the type that each is sent as.
_COLUMNS = {
    "project_id": "int8",
    "job_id": "int8",
    "position": "int4",
    "added": "int4",
    "points": "bytea",
    "text": "text",
    "legibility": "text",
    "vertical": "bool",
    "source": "text",
}


def words_at(revisions: Mapping[int, int]) -> dict[int, dict[str, Word]]:
    """Given a revision for each job id, that job's words by their ids, in order."""
    with connection.cursor() as cursor:
        return defaultdict(dict, {job: _parsed(text) for job, text in _texts(cursor, revisions)})


def _texts(cursor: CursorWrapper, revisions: Mapping[int, int]) -> list[tuple[int, str]]:
    cursor.execute(
        f"{_READ} FROM unnest(%s::bigint[], %s::int[]) AS wanted (job, revision)",
        [list(revisions), list(revisions.values())],
    )
    return cursor.fetchall()


def words_streamed(revisions: Sequence[tuple[int, int]]) -> Iterator[list[Word]]:
    """The words of each job at its revision, in turn.

    PostgreSQL reads the next few jobs while the caller works on these.
    """
    groups = [dict(group) for group in batched(revisions, _AT_ONCE)]
    with connection.cursor() as cursor, ThreadPoolExecutor(1) as reader:
        asked = (reader.submit(_texts, cursor, group) for group in groups)
        coming = next(asked, None)
        for group in groups:
            assert coming
            texts, coming = coming.result(), next(asked, None)
            found = dict(texts)
            yield from (list(_parsed(found[job]).values()) for job in group)


def words_as_of(job_id: int, revision: int) -> dict[str, Word]:
    if not revision:
        return {}
    wanted = "(VALUES ($1::bigint, $2::int)) AS wanted (job, revision)"
    ((_, text),) = compiled.execute(f"{_READ} FROM {wanted}", job_id, revision)
    return _parsed(text)


def _parsed(text: str) -> dict[str, Word]:
    return {
        word_id: Word(tuple(points), said, _LEGIBILITY[legibility], vertical)
        for word_id, points, said, legibility, vertical in orjson.loads(text)
    }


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
    earlier = _close(job, edits)
    machine = WordRow.Source.SUGGESTED
    positions = {word_id: position for word_id, position, _, _ in earlier}
    suggested = {*suggested, *(word_id for word_id, _, was, _ in earlier if was == machine)}
    job.word_count -= sum(was_current for _, _, _, was_current in earlier)
    new = []
    for word_id, word in edits.items():
        if word is not None:
            if word_id not in positions:
                positions[word_id] = job.words_made
                job.words_made += 1
            made_by = machine if word_id in suggested else source
            row = _row(job, positions[word_id], word, made_by, word.points)
            new.append(dict(zip(_COLUMNS, row, strict=True), word_id=word_id))
    job.word_count += len(new)
    if job.word_count > limits.MAX_IMAGE_WORDS:
        raise InputError(f"An image can hold at most {limits.MAX_IMAGE_WORDS} words.")
    compiled.write(rows.inserting(_TABLE, [*_COLUMNS, "word_id"]), orjson.dumps(new).decode())
    _spellings_add(job.project_id, {word.text for word in edits.values() if word})


def _close(job: Job, word_ids: Collection[UUID]) -> list[tuple[UUID, int, str, bool]]:
    """Close these words' rows. Returns all that they had: id, position, source, whether current."""
    if not job.words_made:
        return []
    return compiled.execute(
        f"""WITH earlier AS (
                SELECT id, word_id, position, source, closed IS NULL AS current
                FROM {_TABLE} WHERE job_id = $1 AND word_id IN (SELECT unnest($2::uuid[]))
            ), closing AS (
                UPDATE {_TABLE} SET closed = $3
                WHERE id = ANY(ARRAY(SELECT id FROM earlier WHERE current))
            )
            SELECT word_id, position, source, current FROM earlier""",
        job.pk,
        list(word_ids),
        job.revision,
    )


def words_import(project_id: int, additions: Sequence[tuple[Job, Sequence[Word]]]) -> None:
    """Add words to many jobs, as one revision of each. The caller locks the jobs and saves them."""
    source = WordRow.Source.IMPORTED.value
    with (
        connection.wrap_database_errors,
        connection.cursor() as cursor,
        cursor.copy(f"COPY {_TABLE} ({', '.join(_COLUMNS)}) FROM STDIN (FORMAT BINARY)") as copy,
    ):
        copy.set_types(list(_COLUMNS.values()))
        for job, words in additions:
            job.revision += 1
            for position, word in enumerate(words, start=job.words_made):
                copy.write_row(_row(job, position, word, source, _packed(word.points)))
            job.words_made += len(words)
            job.word_count += len(words)
    _spellings_add(project_id, {word.text for _, words in additions for word in words})


def _row(job: Job, position: int, word: Word, source: str, points: object) -> tuple[Any, ...]:
    place = job.project_id, job.pk, position, job.revision
    return *place, points, word.text, word.legibility, word.vertical, source


def _packed(points: Points) -> bytes:
    """A `float8[]` as PostgreSQL receives it. psycopg takes ten times as long over a list."""
    sized: list[float] = [8] * (2 * len(points))
    sized[1::2] = points
    # One dimension, no nulls, the type of its items, their number, and the first index.
    return struct.pack("!5i" + "id" * len(points), 1, 0, _FLOAT8, len(points), 1, *sized)


def _spellings_add(project_id: int, texts: set[str]) -> None:
    # The array is whole before a row is added. A small table is scanned for each text, and each
    # scan would otherwise pass over all that had been added so far.
    compiled.write(
        f"""INSERT INTO {Spelling._meta.db_table} (project_id, text)
            SELECT $1::bigint, unnest(ARRAY(
                SELECT new FROM (
                    SELECT DISTINCT lower(given) FROM json_array_elements_text($2) AS given
                ) AS wanted (new)
                WHERE (
                    SELECT 1 FROM {Spelling._meta.db_table} WHERE project_id = $1::bigint
                    AND length(text) = length(new) AND text = new LIMIT 1
                ) IS NULL
            ))""",
        project_id,
        orjson.dumps(sorted(texts - {""})).decode(),
    )
