"""Statistics of accepted work, kept up to date so that no page has to read the words."""

from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from itertools import batched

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
    change: Counter[str] = Counter()
    for some in batched(job_ids, _AT_ONCE):
        jobs = list(Job.objects.filter(pk__in=some, kind=Job.Kind.MAIN).select_related("image"))
        found = words.words_at({j.pk: j.revision for j in jobs if j.state == Job.State.ACCEPTED})
        made = tallies_of({job: list(found[job.pk].values()) for job in jobs})
        change.update(tallies_set(jobs, made))
    tally_apply(project_id, change)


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
    for counts in earlier.values_list("counts", flat=True):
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
