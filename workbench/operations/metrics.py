"""Prometheus metrics. Only a web server that has a token for them imports this."""

import atexit
import os
import shutil
import tempfile
from collections.abc import Iterator

from django.conf import settings
from django.db import Error
from django.db.models import Count
from django.http import HttpRequest, HttpResponse
from django.utils import timezone
from django.utils.crypto import constant_time_compare
from prometheus_client import CONTENT_TYPE_LATEST, CollectorRegistry, generate_latest, values
from prometheus_client.core import GaugeMetricFamily, Histogram
from prometheus_client.multiprocess import MultiProcessCollector
from prometheus_client.registry import Collector

from annotator.models import Job
from core import workers

_SECONDS = (0.005, 0.01, 0.025, 0.05, 0.1, 0.2, 0.5, 1, 2, 10)
_OF_QUEUES = {
    "workers": "Live workers that serve the queue",
    "queued": "Tasks that wait",
    "running": "Tasks under way",
}


class _Rows(Collector):
    """Read from the database at each scrape, so every server says the same."""

    def collect(self) -> Iterator[GaugeMetricFamily]:
        try:
            queues = workers.queues_describe()
            jobs = list(Job.objects.values_list("project", "state").annotate(Count("pk")))
        except Error:
            yield GaugeMetricFamily("textocr_database_up", "Whether it answers", 0)
            return
        yield GaugeMetricFamily("textocr_database_up", "Whether it answers", 1)
        for name, about in _OF_QUEUES.items():
            gauge = GaugeMetricFamily(f"textocr_queue_{name}", about, labels=["queue"])
            for queue in queues:
                gauge.add_metric([queue.name], getattr(queue, name))
            yield gauge
        about, now = "The age of the oldest task that waits", timezone.now()
        gauge = GaugeMetricFamily("textocr_queue_wait_seconds", about, labels=["queue"])
        for queue in queues:
            gauge.add_metric([queue.name], (now - (queue.waiting_since or now)).total_seconds())
        yield gauge
        gauge = GaugeMetricFamily("textocr_jobs", "Jobs", labels=["project", "state"])
        for project, state, count in jobs:
            gauge.add_metric([str(project), state], count)
        yield gauge


class Meter:
    """Made before gunicorn forks. Each process counts in a file, and any of them adds all up."""

    def __init__(self) -> None:
        # Not in the data folder: on a full disk, a write to a mapped file kills the process.
        folder, owner = tempfile.mkdtemp(prefix="textocr-metrics-"), os.getpid()
        atexit.register(lambda: os.getpid() == owner and shutil.rmtree(folder, ignore_errors=True))
        os.environ["PROMETHEUS_MULTIPROC_DIR"] = folder
        values.ValueClass = values.get_value_class()  # it was chosen on import, without the folder
        self._requests = Histogram(
            "textocr_request_seconds",
            "Time to answer a request",
            ["method", "route", "status"],
            registry=None,
            buckets=_SECONDS,
        )
        self._registry = CollectorRegistry()
        MultiProcessCollector(self._registry)
        self._registry.register(_Rows())

    def count(self, method: str, route: str, status: int, seconds: float) -> None:
        self._requests.labels(method, route, status).observe(seconds)

    def answer(self, request: HttpRequest) -> HttpResponse:
        given = request.headers.get("Authorization", "")
        if not constant_time_compare(given, f"Bearer {settings.METRICS_TOKEN}"):
            return HttpResponse(status=401, headers={"WWW-Authenticate": "Bearer"})
        return HttpResponse(generate_latest(self._registry), CONTENT_TYPE_LATEST)
