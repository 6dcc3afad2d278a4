from celery import shared_task

from ml.assist.models import Sweep


@shared_task(name=Sweep.celery_task)
def run_sweep(sweep_id: int) -> None:
    from ml.assist.sweeping import sweep_perform  # only its own worker should load the engine

    sweep_perform(sweep_id)
