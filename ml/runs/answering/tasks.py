from typing import NoReturn

from celery import shared_task

from core import background
from ml.requirements import training_lacks
from ml.runs.answering.models import Ask
from textocr.errors import InputError


def _refuse(*_: object) -> NoReturn:
    raise InputError(training_lacks())


@shared_task(name=Ask.celery_task)
def ask_answering(ask_id: int) -> None:
    if training_lacks():
        background.perform(Ask, ask_id, _refuse)
        return
    from ml.runs.answering.replying import ask_perform  # torch is loaded on the first question

    ask_perform(ask_id)
