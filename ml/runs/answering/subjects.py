"""An export, as PixelM4C takes it. Unlike the spotter, it can use labels that have no photo."""

from dataclasses import replace
from functools import partial

from django.core.files.storage import default_storage

from annotator.exports import export_records
from annotator.models import Photo
from ml.data import Scene
from ml.m4c.sights import Parts, Subject
from ml.presets import PRESETS
from ml.runs.answering.asked import asked_records, questions_answered
from ml.runs.answering.options import Options
from ml.runs.models import Run
from textocr.formats.record import Record
from textocr.formats.textvqa import question_id
from textocr.splits import SPLITS


def subject_of(record: Record, photo: Photo | None) -> Subject:
    scene = None
    if photo:
        opener = partial(default_storage.open, photo.picture_file)
        scene = Scene(record.key, (photo.width, photo.height), opener, ())
    return Subject(record.key, record.words, record.questions, record.captions, scene, record.size)


def run_parts(run: Run, options: Options) -> Parts:
    def readable(subject: Subject) -> bool:
        if options.tokens == "annotations" and subject.words is not None:
            return True
        return bool(subject.photo and (run.spotter or options.tokens == "external"))

    def first(subjects: list[Subject]) -> list[Subject]:
        """As many as the preset takes, those that people wrote about before the rest."""
        usable = sorted(filter(readable, subjects), key=lambda s: not (s.questions or s.captions))
        return usable[: PRESETS[run.preset].max_images]

    parts: dict[str, list[Subject]] = {split: [] for split in (*SPLITS, "extra")}
    used: set[int] = set()
    for split in SPLITS:
        for item, record in export_records(run.export, split):
            # Numbered as in the version's own TextVQA files, which the predictions must match.
            numbers = [question_id(record.key, question, used) for question in record.questions]
            record.questions = [
                replace(q, id=n) for q, n in zip(record.questions, numbers, strict=True)
            ]
            if not item.leaked:
                parts[split].append(subject_of(record, item.photo))
    if options.extra:
        held = run.export.items.exclude(split="train")
        questions = (
            questions_answered(options.extra_project().pk)
            .filter(pk__lte=options.extra_until)
            .exclude(image__split="test")
            .exclude(image__key__in=held.values("key"))
            .exclude(image__photo__in=held.exclude(photo=None).values("photo"))
        )
        parts["extra"] = [subject_of(r, image.photo) for image, r in asked_records(questions)]
    return Parts(**{name: first(subjects) for name, subjects in parts.items()})
