"""The page and the endpoint that list workers and queues."""

from dataclasses import asdict
from typing import Any

from django.http import HttpRequest, HttpResponse
from django.shortcuts import render

from core import access, workers
from core.api import Answer, endpoint
from core.identity.people import require_site_admin
from core.models import User
from ml.runs.services import training_unavailable
from textocr.api.workers import WorkerInfo, Workforce


def _workforce(user: User) -> dict[str, Any]:
    require_site_admin(user)
    return {
        "workers": list(workers.workers_alive().values(*WorkerInfo.__annotations__)),
        "queues": [asdict(queue) for queue in workers.queues_describe()],
    }


@endpoint("GET")
def worker_list(user: User) -> Answer[Workforce]:
    """The live workers, and what waits in each queue. For site admins."""
    return _workforce(user)


def page(request: HttpRequest) -> HttpResponse:
    context = _workforce(access.signed_in(request))
    context |= {"live": True, "unavailable": training_unavailable()}
    return render(request, "operations/workers.html", context)
