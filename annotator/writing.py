"""Jobs whose result is a text: a question about a photo, an answer to one, or a caption."""

from django.db.models import QuerySet

from annotator import history
from annotator.models import Caption, Job, Question
from core.models import Member

Kind, State = Job.Kind, Job.State


def writing_ask(chosen: QuerySet[Job], kind: Job.Kind) -> int:
    """Queue one more question or caption for each of these images."""
    rows = chosen.filter(image__photo__isnull=False).values_list("project", "image", "priority")
    return len(
        Job.objects.bulk_create(
            Job(kind=kind, project_id=project, image_id=image, priority=priority)
            for project, image, priority in rows
        )
    )


def answers_ask(question_id: int, wanted: int) -> None:
    """Of no more people than there are now. Answers to an earlier wording are put aside."""
    if (question := Job.objects.get(pk=question_id)).state != State.ACCEPTED:
        return
    answers = question.answers.exclude(state__in=(State.REMOVED, State.SKIPPED))
    stale = answers.exclude(prompt=question.text)
    history.jobs_move(stale, by=None, note="Its question was changed", state=State.REMOVED)
    members = Member.objects.filter(project=question.project_id, user__is_active=True)
    others = members.exclude(user=question.assignee_id)
    Job.objects.bulk_create(
        Job(
            kind=Kind.ANSWER,
            project_id=question.project_id,
            image_id=question.image_id,
            priority=question.priority,
            question=question,
            prompt=question.text,
        )
        for _ in range(min(wanted, others.count()) - answers.count())
    )


def writing_publish(job: Job) -> None:
    """Call when a job becomes accepted, or is so no longer.

    Exports pin questions and captions, so a row is never changed: it is withdrawn for another.
    """
    source = Job.objects.select_for_update(no_key=True).get(pk=job.question_id or job.pk)
    accepted = source.state == State.ACCEPTED
    made = {"job": source, "image_id": source.image_id, "text": source.text}
    if source.kind == Kind.CAPTION:
        Caption.objects.filter(job=source).update(withdrawn=True)
        if accepted:
            Caption.objects.create(**made)
        return
    Question.objects.filter(job=source).update(withdrawn=True)
    given = source.answers.filter(state=State.ACCEPTED, prompt=source.text).order_by("submitted_at")
    if accepted and (answers := list(given.values_list("text", flat=True))):
        Question.objects.create(**made, answers=answers)
        questions_changed([source.image_id])


def questions_changed(image_ids: list[int]) -> None:
    """Answers can cast doubt on an image's words, so those are to be scored again."""
    Job.objects.filter(image__in=image_ids, kind=Kind.MAIN).exclude(checked=-1).update(checked=-1)
