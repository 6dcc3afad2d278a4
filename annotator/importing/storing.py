"""Write what an import brings for each image."""

from collections import Counter
from collections.abc import Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from typing import Annotated, Literal, cast
from uuid import UUID

from django.utils import timezone
from pydantic import AfterValidator, BaseModel, Field

from annotator import history, tallies, words, writing
from annotator.importing.matching import Arrival
from annotator.importing.texts import new_captions, new_questions
from annotator.models import Batch, Image, Job, Photo, WordRow
from core import compiled, rows
from textocr import geometry
from textocr.errors import InputError
from textocr.formats import frames, pairing
from textocr.formats.reading import check_format
from textocr.formats.record import Findings, Frame, Record
from textocr.word import Word

_STATES = {
    "draft": Job.State.OPEN,
    "submitted": Job.State.SUBMITTED,
    "accepted": Job.State.ACCEPTED,
}


class Options(BaseModel, populate_by_name=True):
    labels_as: Literal["draft", "submitted", "accepted"] = Field("draft", alias="as")
    split: Literal["", "train", "val", "test"] = ""
    format: Annotated[str, AfterValidator(check_format)] = ""


def store(
    arrivals: Sequence[Arrival], options: Options, findings: Findings, counted: Counter[str]
) -> dict[str, int]:
    """Returns what was added. The change to the project's statistics is added to `counted`."""
    compiled.replan()
    new = [arrival.image for arrival in arrivals if arrival.image.pk is None]
    changed = {image.key for image in new}
    rows.insert(new)
    rows.insert([Job(project_id=image.project_id, image=image) for image in new])
    locked = Job.objects.filter(kind=Job.Kind.MAIN).select_for_update(no_key=True).order_by("-pk")
    jobs = {job.image_id: job for job in locked.filter(image__in=[a.image for a in arrivals])}
    stored = words.words_at({job.pk: job.revision for job in jobs.values() if job.word_count})
    edited = set(Batch.objects.filter(job__in=jobs.values()).values_list("job", flat=True))

    additions, final, moved = [], {}, []
    for arrival in arrivals:
        image, job = arrival.image, jobs[arrival.image.pk]
        job.image = image
        before = (image.size, image.split, image.licence, job.state)
        present = list(stored[job.pk].values())
        if arrival.photo:
            present = _attach_photo(job, arrival.photo, stored[job.pk])
            _warn_of_strays(present, arrival.photo, arrival.path, findings)
        arrival.records = list(_fitting(arrival.records, image, findings))
        image.licence = image.licence or next((r.licence for r in arrival.records if r.licence), "")
        _set_split(arrival, options.split, findings)
        record = pairing.words_record(arrival.records, arrival.path, image.name, findings)
        is_edited = job.pk in edited
        if record and (missing := _take(record, job, present, options, findings, edited=is_edited)):
            additions.append((job, missing))
            changed.add(image.key)
            present = present + missing
        if arrival.photo or before != (image.size, image.split, image.licence, job.state):
            changed.add(image.key)
        if job.state != before[-1]:
            moved.append(job.pk)
        if image.key in changed:
            final[job] = present

    with ThreadPoolExecutor(1) as counter:  # while PostgreSQL takes the words in
        made = counter.submit(tallies.tallies_of, final)
        words.words_import(arrivals[0].image.project_id, additions)
    counted.update(tallies.tallies_set(final, made.result()))
    questions, captions = new_questions(arrivals), new_captions(arrivals)
    writing.questions_changed([row.image_id for row in questions])
    changed.update(row.image.key for row in questions)
    changed.update(row.image.key for row in captions)
    images = [arrival.image for arrival in arrivals if arrival.image.key in changed]
    rows.update(images, "name", "path", "photo", "width", "height", "split", "licence", "frame")
    fields = "state", "assignee", "submitted_at", "revision", "word_count", "words_made"
    rows.update([jobs[image.pk] for image in images], *fields)
    history.transitions_record(moved, by=None, note="Imported")
    added = sum(len(missing) for _, missing in additions)
    return {
        "images": len(changed),
        "words": added,
        "questions": len(questions),
        "captions": len(captions),
    }


def _attach_photo(job: Job, photo: Photo, waiting: dict[str, Word]) -> list[Word]:
    """Returns the words that were waiting for it, now in its frame."""
    image, present = job.image, list(waiting.values())
    turned = frames.upright(present, image.size, photo, cast(Frame, image.frame))
    if turned != present:
        edits = dict(zip(map(UUID, waiting), turned, strict=True))
        words.words_revise(job, edits, WordRow.Source.IMPORTED)
    image.width, image.height = photo.width, photo.height
    return turned


def _take(
    record: Record,
    job: Job,
    present: list[Word],
    options: Options,
    findings: Findings,
    *,
    edited: bool,
) -> list[Word]:
    """Returns the record's words that are to be added, and moves the job to its new state."""
    image, was = job.image, job.state
    held = job.assignee_id is not None and was != Job.State.OPEN
    touched = edited or held or job.audited or was == Job.State.REMOVED
    try:
        missing = _missing_words(record, image, present, findings, touched=touched)
    except InputError as error:
        findings.skip(record.file, f"{image.name} {error}, and is left as it is")
        return []
    if missing:
        _warn_of_strays(missing, image.photo, record.file, findings)
        image.frame = record.frame
    if not touched:
        _advance(job, _STATES[options.labels_as], has_new_words=bool(missing))
    if was == Job.State.ACCEPTED != job.state:
        findings.warn(record.file, f"{image.name} gains words, so is accepted no longer")
    return missing


def _fitting(records: list[Record], image: Image, findings: Findings) -> Iterator[Record]:
    for record in records:
        try:
            if image.photo:
                frames.check_size(record.size, image.photo)
            elif record.size and not image.size:
                image.width, image.height = record.size
            elif record.size and record.size != image.size:
                raise InputError(f"other labels say that it is {image.width}x{image.height} pixels")
            yield record
        except InputError as error:
            findings.skip(record.file, f"{image.name}: {error}")


def _set_split(arrival: Arrival, chosen: str, findings: Findings) -> None:
    image = arrival.image
    wanted = chosen or next((record.split for record in arrival.records if record.split), "")
    image.split = image.split or wanted
    if wanted not in ("", image.split):
        findings.warn(arrival.path, f"stays in {image.split}: an image keeps its split for good")


def _missing_words(
    record: Record, image: Image, present: list[Word], findings: Findings, *, touched: bool
) -> list[Word]:
    """An import only adds. So a repeat adds nothing, and a mended file adds what was skipped."""
    given = record.words or []
    if (
        image.photo
        and (turned := frames.upright(given, record.size, image.photo, record.frame)) != given
    ):
        if record.frame != "whole":
            findings.warn(record.file, f"{image.name} is turned by EXIF, and its words with it")
        given = turned
    if not present and not touched:
        return given
    missing = Counter(given) - Counter(present)
    if missing and touched:
        raise InputError("has been worked on here")
    if Counter(present) - Counter(given):
        raise InputError("already has other words")
    return list(missing.elements())


def _warn_of_strays(added: list[Word], photo: Photo | None, file: str, findings: Findings) -> None:
    """Text formats state no size, so this is the only sign of labels made for another photo."""
    if photo is None:
        return
    boxes = (geometry.bounds(word.points) for word in added)
    if count := sum(left >= photo.width or top >= photo.height for left, top, _, _ in boxes):
        findings.warn(
            file, f"words that lie wholly outside the photo: {count}. Is it the right one?"
        )


def _advance(job: Job, state: Job.State, *, has_new_words: bool) -> None:
    """Never back, unless words were added: those must not pass as accepted unless so imported."""
    order = list(_STATES.values())
    if has_new_words or order.index(state) > order.index(Job.State(job.state)):
        job.state, job.assignee = state, None
        job.submitted_at = None if state == Job.State.OPEN else timezone.now()
