"""Find words by their text.

A trigram index on millions of words is slow to search, so it is on a project's distinct spellings.
Each spelling found then leads to its words through an ordinary index.
"""

from django.db import connection

from annotator.models import Job, Spelling, WordRow

# One person's words are read through if they are this few: among all words they would be too rare.
_MOST_SCANNED = 50_000
_BY_SPELLING = f"""SELECT word.id, found.text
    FROM (
        SELECT DISTINCT length(text), text FROM {Spelling._meta.db_table}
        WHERE project_id = %(project)s AND text LIKE lower(%(pattern)s)
          AND (length(text), text) >= (length(%(spelling)s), %(spelling)s)
        ORDER BY 1, 2
    ) AS found, LATERAL (
        SELECT id FROM {WordRow._meta.db_table}
        WHERE project_id = %(project)s AND lower(text) = found.text
          AND closed IS NULL AND text <> ''
          AND id > CASE WHEN found.text = %(spelling)s THEN %(row)s ELSE 0 END
          AND (
              SELECT kind = %(main)s AND state <> %(removed)s
                 AND (%(annotator)s::bigint IS NULL OR assignee_id = %(annotator)s)
              FROM {Job._meta.db_table} WHERE id = job_id
          )
        ORDER BY id LIMIT %(most)s
    ) AS word
    ORDER BY found.length, found.text, word.id LIMIT %(most)s"""
_IN_JOBS = f"""WITH own AS MATERIALIZED (
        SELECT id, lower(text) AS text FROM {WordRow._meta.db_table}
        WHERE job_id = ANY(%(jobs)s::bigint[]) AND closed IS NULL
    )
    SELECT id, text FROM own WHERE text LIKE lower(%(pattern)s)
      AND (length(text), text, id) > (length(%(spelling)s), %(spelling)s, %(row)s)
    ORDER BY length(text), text, id LIMIT %(most)s"""


def words_search(
    project_id: int, text: str, after: tuple[str, int], most: int, annotator: int | None = None
) -> list[WordRow]:
    """Current words that contain `text` in any case, shortest first, following `after`.

    Each has its `spelling`, which with its id is the `after` of the next page.
    """
    own = Job.objects.filter(project=project_id, assignee=annotator, kind=Job.Kind.MAIN)
    sizes = (
        dict(own.exclude(state=Job.State.REMOVED).values_list("pk", "word_count"))
        if annotator is not None
        else None
    )
    few = sizes is not None and sum(sizes.values()) <= _MOST_SCANNED
    with connection.cursor() as cursor:
        cursor.execute(
            _IN_JOBS if few else _BY_SPELLING,
            {
                "project": project_id,
                "pattern": f"%{connection.ops.prep_for_like_query(text)}%",
                "spelling": after[0],
                "row": after[1],
                "main": Job.Kind.MAIN,
                "removed": Job.State.REMOVED,
                "annotator": annotator,
                "jobs": list(sizes or ()),
                "most": most,
            },
        )
        spellings = dict(cursor.fetchall())
    rows = WordRow.objects.select_related("job__image").in_bulk(spellings)
    for row_id, spelling in spellings.items():
        rows[row_id].spelling = spelling
    return [rows[row_id] for row_id in spellings]


def words_in_order(
    project_id: int, after: int, most: int, annotator: int | None = None
) -> list[WordRow]:
    """The current words of finished work, image by image, following the row `after`."""
    last = WordRow.objects.filter(pk=after).values_list("job__image", "position").first()
    image, position = last or (0, -1)
    jobs = Job.objects.filter(project=project_id, kind=Job.Kind.MAIN, state__in=Job.FINISHED)
    jobs = jobs if annotator is None else jobs.filter(assignee=annotator)
    later = jobs.filter(image__gte=image, word_count__gt=0).select_related("image")
    # Only as many jobs as fill the page, and no join: the planner then has nothing to get wrong.
    needed, count = {}, 0
    for job in later.order_by("image")[: most + 1]:
        if count < most:
            needed[job.pk] = job
            count += job.word_count * (job.image_id != image)
    rows = list(WordRow.objects.filter(job__in=needed, closed=None))
    for row in rows:
        row.job = needed[row.job_id]
    placed = {(row.job.image_id, row.position): row for row in rows}
    return [placed[place] for place in sorted(placed) if place > (image, position)][:most]
