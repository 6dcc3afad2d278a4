from celery import shared_task

from ml.runs.answering.models import Ask


@shared_task(name=Ask.celery_task)
def ask_answering(ask_id: int) -> None:
    from ml.runs.answering.replying import ask_perform  # torch is loaded on the first question

    ask_perform(ask_id)
