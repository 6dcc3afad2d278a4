"""A project's answered questions as they stand, whether or not their images have labels yet."""

from collections import defaultdict
from collections.abc import Iterator
from itertools import batched

from django.db.models import QuerySet

from annotator import models, words
from annotator.models import Image, Job
from textocr.formats.record import Question, Record

_AT_ONCE = 200


def questions_answered(project_id: int) -> QuerySet[models.Question]:
    removed = Job.objects.filter(project=project_id, state=Job.State.REMOVED).values("image")
    asked = models.Question.objects.filter(image__project=project_id)
    return asked.exclude(answers=[]).exclude(image__in=removed)


def asked_records(questions: QuerySet[models.Question]) -> Iterator[tuple[Image, Record]]:
    """Each image of these questions. Its words are None unless they have been accepted."""
    asked = defaultdict(list)
    for row in questions.order_by("image", "pk"):
        asked[row.image_id].append(Question(row.text, tuple(row.answers), row.given_id))
    for group in batched(asked, _AT_ONCE):
        jobs = list(Job.objects.filter(image__in=group, state=Job.State.ACCEPTED))
        found = words.words_at({job.pk: job.revision for job in jobs})
        labels = {job.image_id: list(found[job.pk].values()) for job in jobs}
        for image in Image.objects.filter(pk__in=group).select_related("photo").order_by("pk"):
            record = Record(
                image.name, labels.get(image.pk), asked[image.pk], image.size, image.key
            )
            record.split = image.split
            yield image, record
