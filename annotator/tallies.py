"""Statistics of accepted work, kept up to date so that no page has to read the words."""

from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from itertools import batched

from django.db import connection

from annotator import words
from annotator.models import Job, JobTally, ProjectTally
from core import rows
from textocr import statistics
from textocr.word import Word

_AT_ONCE = 500


def tally_of(project_id: int) -> dict[str, int]:
    tally = ProjectTally.objects.filter(project=project_id).first()
    return tally.counts if tally else {}


def tallies_refresh(project_id: int, job_ids: Iterable[int]) -> None:
    """Call in the transaction that makes these jobs accepted, or no longer so."""
    tally_apply(project_id, _recounted(job_ids))


def tallies_shelve(project_id: int, job_ids: list[int]) -> None:
    """`tallies_refresh`, for jobs that have just been removed."""
    change: Counter[str] = Counter()
    change.subtract(_marked(job_ids, "job.revision", "shelved_at IS NULL"))
    tally_apply(project_id, change)


def tallies_unshelve(project_id: int, job_ids: list[int]) -> None:
    """`tallies_refresh`, for jobs that have just been restored. Few need their words read."""
    fit = f"shelved_at = job.revision AND state = '{Job.State.ACCEPTED}'"
    change = _marked(job_ids, "NULL", fit)
    counted = JobTally.objects.filter(job__in=job_ids, shelved_at=None)
    change.update(_recounted(set(job_ids) - set(counted.values_list("job", flat=True))))
    tally_apply(project_id, change)


def _marked(job_ids: list[int], shelved_at: str, condition: str) -> Counter[str]:
    """The sum of the tallies that it changes."""
    with connection.cursor() as cursor:
        cursor.execute(
            f"""WITH marked AS (
                    UPDATE {JobTally._meta.db_table} SET shelved_at = {shelved_at}
                    FROM {Job._meta.db_table} AS job
                    WHERE job.id = job_id AND job_id = ANY(%s::bigint[]) AND {condition}
                    RETURNING counts
                )
                SELECT key, sum(value::int) FROM marked, jsonb_each(counts) GROUP BY key""",
            [job_ids],
        )
        return Counter(dict(cursor.fetchall()))


def _recounted(job_ids: Iterable[int]) -> Counter[str]:
    change: Counter[str] = Counter()
    for some in batched(job_ids, _AT_ONCE):
        jobs = list(Job.objects.filter(pk__in=some, kind=Job.Kind.MAIN).select_related("image"))
        found = words.words_at({j.pk: j.revision for j in jobs if j.state == Job.State.ACCEPTED})
        made = tallies_of({job: list(found[job.pk].values()) for job in jobs})
        change.update(tallies_set(jobs, made))
    return change


def tallies_of(jobs: Mapping[Job, Sequence[Word]]) -> list[JobTally]:
    return [
        JobTally(job=job, counts=statistics.count(present, job.image.size))
        for job, present in jobs.items()
        if job.state == Job.State.ACCEPTED
    ]


def tallies_set(jobs: Iterable[Job], tallies: Sequence[JobTally]) -> Counter[str]:
    """Put these in place of the jobs' earlier ones. Returns the change, for `tally_apply`."""
    earlier = JobTally.objects.filter(job__in=[job.pk for job in jobs])
    change: Counter[str] = Counter()
    for counts in earlier.filter(shelved_at=None).values_list("counts", flat=True):
        change.subtract(counts)
    earlier.delete()
    rows.append(tallies)
    for tally in tallies:
        change.update(tally.counts)
    return change


def tally_apply(project_id: int, change: Counter[str]) -> None:
    """This locks the project's tally, so it comes last in a long transaction."""
    if any(change.values()):
        tally, _ = ProjectTally.objects.select_for_update().get_or_create(project_id=project_id)
        tally.counts = Counter(tally.counts) + change
        tally.save()
