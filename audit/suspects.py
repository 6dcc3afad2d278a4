"""The queue of doubtful words. Whatever doubts them, a word has one place in it.

A suspect belongs to a word's row, so it lapses, dismissed or not, as soon as the word changes.
"""

from collections.abc import Collection, Iterator, Sequence
from typing import Any

from django.db import transaction
from django.db.models import F, Max, Q, QuerySet

from annotator import jobs
from annotator.models import Job
from audit import sampling
from audit.models import SHOWN, Suspect
from core import compiled
from core.models import User
from textocr import geometry
from textocr.differences import Suspicion
from textocr.word import Points

Source = Suspect.Source


def suspects_open(project_id: int) -> QuerySet[Suspect]:
    """Worst first."""
    return Suspect.objects.filter(
        Q(row=None) | Q(row__closed=None),
        project=project_id,
        dismissed_by=None,
        score__gte=SHOWN,
        job__state__in=Job.FINISHED,
    ).order_by("-score", "pk")


@transaction.atomic
def suspects_record(job_id: int, revision: int, source: Source, found: Sequence[Suspicion]) -> None:
    """Replace what this source said of a job. `found` counts the words as at `revision`.

    Another source's suspect stays where it scores higher, and a dismissed one always.
    """
    job = jobs.job_locked(job_id)
    then = job.word_rows.filter(Q(closed=None) | Q(closed__gt=revision), added__lte=revision)
    rows = list(then.order_by("position").values_list("pk", "closed"))
    withdrawn, _ = job.suspects.filter(source=source, dismissed_by=None).delete()
    if withdrawn and source != Source.PRELABELLER:
        Job.objects.filter(pk=job_id).update(checked=-1)  # the scores that they displaced are gone
    others = list(job.suspects.all())
    by_row = {other.row_id: other for other in others if other.row_id}
    places = [other for other in others if other.row_id is None]
    missing = [suspicion for suspicion in found if suspicion.index is None]
    at_place = {
        missing[n]: places[other] for n, other in _same_places([s.points for s in missing], places)
    }
    new, beaten = [], []
    for suspicion in found:
        row, closed = (None, None) if suspicion.index is None else rows[suspicion.index]
        rival = by_row.get(row) if row else at_place.get(suspicion)
        if closed or (rival and (rival.dismissed_by_id or rival.score >= suspicion.score)):
            continue
        beaten += [rival.pk] if rival else []
        new.append(
            Suspect(
                project_id=job.project_id,
                job=job,
                row_id=row,
                source=source,
                reason=suspicion.reason,
                detail=suspicion.detail,
                proposal=suspicion.proposal and suspicion.proposal.fields(),
                score=suspicion.score,
            )
        )
    Suspect.objects.filter(pk__in=beaten).delete()
    Suspect.objects.bulk_create(new)
    suspects_tidy(job, since=revision)


def jobs_unchecked(project_id: int, *states: str, photo_needed: bool = False) -> QuerySet[Job]:
    finished = Job.objects.filter(project=project_id, kind=Job.Kind.MAIN, state__in=states)
    if photo_needed:
        finished = finished.filter(image__photo__isnull=False)
    return (
        finished.exclude(checked=F("revision"))
        .select_related("image__photo")
        .order_by("submitted_at")
    )


@transaction.atomic
def job_checked(job_id: int, revision: int, found: Sequence[Suspicion]) -> None:
    """The pre-labeller has looked at every word. That may let the job through unaudited."""
    suspects_record(job_id, revision, Source.PRELABELLER, found)
    job = jobs.job_locked(job_id)
    if job.revision == revision:
        Job.objects.filter(pk=job_id).update(checked=revision)
        sampling.submission_settle(job)


@compiled.first
def _any_suspect(job_id: int) -> QuerySet[Suspect, int]:
    return Suspect.objects.filter(job=job_id).values_list("pk", flat=True)


def suspects_tidy(job: Job, since: int = 0) -> None:
    """Drop the suspects of words that have changed, and the missing ones that now have a word."""
    if not (job.suspicion or _any_suspect(job.pk)):
        return
    job.suspects.filter(row__closed__isnull=False).delete()
    if since < job.revision and (places := list(job.suspects.filter(row=None))):
        added = job.word_rows.filter(closed=None, added__gt=since).values_list("points", flat=True)
        filled = [places[place].pk for _, place in _same_places(list(map(tuple, added)), places)]
        job.suspects.filter(pk__in=filled).delete()
    worst = job.suspects.filter(dismissed_by=None).aggregate(worst=Max("score", default=0))
    job.suspicion = worst["worst"]
    Job.objects.filter(pk=job.pk).update(suspicion=job.suspicion)


def _same_places(outlines: list[Points], places: list[Suspect]) -> list[tuple[int, int]]:
    overlaps = geometry.overlaps(outlines, [outline_of(place) for place in places])
    return [(overlap.first, overlap.second) for overlap in overlaps if overlap.of_second > 0.5]


def outline_of(suspect: Suspect) -> Points:
    return tuple(suspect.row.points if suspect.row else (suspect.proposal or {})["points"])


def suspects_dismiss(
    job: Job, ids: Collection[int], by: User | None, since: int | None = None
) -> None:
    """With nobody, they are taken up again."""
    job.suspects.filter(pk__in=ids).update(dismissed_by=by)
    suspects_tidy(job, job.revision if since is None else since)


def suspect_describe(suspect: Suspect) -> dict[str, Any]:
    shown = "id", "source", "reason", "detail", "proposal", "score"
    word_id = suspect.row and suspect.row.word_id
    return {"word_id": word_id, **{name: getattr(suspect, name) for name in shown}}


def suspects_listed(project_id: int, *, doubtful_only: bool = False) -> Iterator[dict[str, Any]]:
    """Every scored word of finished work, and the unlabelled ones found; worst first."""
    current = Suspect.objects.filter(
        Q(row__isnull=False, row__closed=None) | Q(row=None, dismissed_by=None),
        project=project_id,
        job__state__in=Job.FINISHED,
    ).order_by(
        F("dismissed_by").asc(nulls_first=True), "-score", "job__image", "row__position", "pk"
    )
    if doubtful_only:
        current = current.filter(score__gte=SHOWN, dismissed_by=None)
    columns = "job__image__name", "row__points", "row__text", "row__legibility", "proposal"
    rows = current.values_list(*columns, "reason", "detail", "score", "dismissed_by")
    for image, points, text, legibility, proposal, reason, detail, score, gone in rows.iterator():
        if points is None:
            points, text, legibility = proposal["points"], proposal["text"], proposal["legibility"]
        yield {
            "image": image,
            "points": points,
            "text": text or ".",
            "legibility": legibility,
            "reason": "dismissed" if gone else reason,
            "detail": detail,
            "score": 0.0 if gone else score,
        }
