"""A project's answered questions as they stand, whether or not their images have labels yet."""

from collections import defaultdict
from collections.abc import Iterator
from itertools import batched

from django.db.models import QuerySet

from annotator import models, words
from annotator.models import Image, Job
from textocr.formats.record import Question, Record

_AT_ONCE = 200


def _labelling(state: str) -> QuerySet[Job]:
    return Job.objects.filter(kind=Job.Kind.MAIN, state=state)


def questions_labelled(questions: QuerySet[models.Question]) -> QuerySet[models.Question]:
    """Those on an image whose words have been accepted."""
    return questions.filter(image__jobs__in=_labelling(Job.State.ACCEPTED))


def questions_answered(project_id: int) -> QuerySet[models.Question]:
    removed = _labelling(Job.State.REMOVED).filter(project=project_id).values("image")
    asked = models.Question.objects.filter(image__project=project_id, withdrawn=False)
    return asked.exclude(answers=[]).exclude(image__in=removed)


def asked_records(questions: QuerySet[models.Question]) -> Iterator[tuple[Image, Record]]:
    """Each image of these questions. Its words are None unless they have been accepted."""
    asked = defaultdict(list)
    for row in questions.order_by("image", "pk"):
        asked[row.image_id].append(Question(row.text, tuple(row.answers), row.given_id))
    for group in batched(asked, _AT_ONCE):
        jobs = list(_labelling(Job.State.ACCEPTED).filter(image__in=group))
        found = words.words_at({job.pk: job.revision for job in jobs})
        labels = {job.image_id: list(found[job.pk].values()) for job in jobs}
        for image in Image.objects.filter(pk__in=group).select_related("photo").order_by("pk"):
            record = Record(
                image.name, labels.get(image.pk), asked[image.pk], image.size, image.key
            )
            record.split = image.split
            yield image, record
