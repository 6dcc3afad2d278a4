"""Store the questions and captions that an image does not have yet."""

from collections.abc import Sequence

from annotator.importing.matching import Arrival
from annotator.models import Caption, Question
from textocr.formats.record import distinct_captions, distinct_questions


def new_questions(arrivals: Sequence[Arrival]) -> list[Question]:
    stored = Question.objects.filter(
        image__in=[arrival.image for arrival in arrivals], withdrawn=False
    )
    # A question with its answers withheld adds nothing to the same with them.
    seen = {(q.image_id, q.text, answers) for q in stored for answers in (tuple(q.answers), ())}
    return Question.objects.bulk_create(
        Question(image=arrival.image, text=new.text, answers=list(new.answers), given_id=new.id)
        for arrival in arrivals
        for new in distinct_questions(q for record in arrival.records for q in record.questions)
        if (arrival.image.pk, new.text, new.answers) not in seen
    )


def new_captions(arrivals: Sequence[Arrival]) -> list[Caption]:
    stored = Caption.objects.filter(
        image__in=[arrival.image for arrival in arrivals], withdrawn=False
    )
    seen = set(stored.values_list("image", "text"))
    return Caption.objects.bulk_create(
        Caption(image=arrival.image, text=text)
        for arrival in arrivals
        for text in distinct_captions(arrival.records)
        if (arrival.image.pk, text) not in seen
    )
