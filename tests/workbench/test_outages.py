"""What people are told while the database, the disk or the file storage is away."""

import socket
import threading
from contextlib import contextmanager
from functools import partial
from http.server import BaseHTTPRequestHandler, HTTPServer
from itertools import count
from pathlib import Path

import pytest
from django.core.files.base import ContentFile
from django.db import OperationalError, connection

from annotator.importing.service import import_files
from annotator.importing.storing import Options
from core import outages, s3
from core.outages import Outage, OutageError, outage_behind
from core.places import Place
from core.storage import DurableStorage
from ml.assist import detections
from ml.assist.models import Sweep
from ml.assist.sweeping import sweep_perform
from tests.helpers import bring, claim, decide, edit, save, submit_one, take
from tests.scenes import photo
from textocr.formats.sources import Source

pytestmark = pytest.mark.django_db(transaction=True)


def fill_the_disk(*_):
    Path("/dev/full").write_bytes(b"x")


@contextmanager
def database_away():
    connection.close()
    usual = connection.settings_dict["PORT"]
    connection.settings_dict["PORT"] = 1  # in the same private folder, where no such socket is
    try:
        yield
    finally:
        connection.settings_dict["PORT"] = usual


def test_without_the_database_the_answer_is_503_and_a_repeat_works(cast, project, caplog):
    bring(project, {"a.jpg": photo(1)})
    job, batch = claim(cast.annotator, project)["id"], edit()
    cast.annotator.raise_request_exception = False
    with database_away():
        refused, page = save(cast.annotator, job, 0, batch), cast.annotator.get("/")
    assert (refused.status_code, refused.json()["code"]) == (503, "database_down")
    assert (page.status_code, page.headers["Retry-After"]) == (503, "2")
    assert "The database is not answering" in page.text
    assert "Traceback" not in caplog.text
    assert save(cast.annotator, job, 0, batch).json() == {"revision": 1}


def test_a_full_disk_is_named(cast, project, monkeypatch):
    cast.admin.raise_request_exception = False
    monkeypatch.setattr(DurableStorage, "_save", fill_the_disk)
    figure = {"file": ContentFile(photo(1), "a.jpg")}
    refused = cast.admin.post(f"/api/projects/{project.pk}/figures/", figure, format="multipart")
    assert (refused.status_code, refused.json()["code"]) == (503, "disk_full")
    monkeypatch.setattr(outages, "_LEAST_FREE", 1 << 62)
    with database_away():
        assert "disk is full" in cast.admin.get("/").text


def test_a_verdict_whose_answer_was_lost_can_be_repeated(cast, project):
    bring(project, {"a.jpg": photo(1)})
    submit_one(cast.annotator, project, edit())
    review = take(cast.auditor, project)
    verdicts = "accepted", "accepted", "returned"
    assert [decide(cast.auditor, review, v).status_code for v in verdicts] == [204, 204, 409]
    assert project.transition_set.filter(state="accepted").count() == 1


def test_a_submission_that_arrives_during_the_search_gets_no_false_reason(cast, project):
    bring(project, {"a.jpg": photo(1)})
    job = project.jobs.filter(pk=submit_one(cast.annotator, project, edit()))

    def arriving(execute, *query):
        if next(queries) == moment:
            job.update(state="submitted")
        return execute(*query)

    answers = set()
    for moment in range(16):  # noqa: B007
        job.update(state="claimed")
        queries = count()
        with connection.execute_wrapper(arriving):
            answers.add(take(cast.auditor, project).get("code", "taken"))
        project.review_set.all().delete()
    assert answers == {"taken", "held_by_others", "all_done"}


def test_no_photo_is_passed_over_for_an_outage(project, monkeypatch):
    bring(project, {"a.jpg": photo(1)})
    monkeypatch.setattr(detections, "reader", lambda _: None)
    monkeypatch.setattr(detections, "detections_of", fill_the_disk)
    sweep = Sweep.objects.create(project=project)
    sweep_perform(sweep.pk)
    assert Sweep.objects.get(pk=sweep.pk).state == "queued"
    assert not project.jobs.get().prelabelled


def test_a_query_that_would_fail_again_is_no_outage():
    with pytest.raises(OperationalError) as too_deep, connection.cursor() as cursor:
        cursor.execute("SELECT array_fill(1, ARRAY[1, 1, 1, 1, 1, 1, 1])")
    assert outage_behind(too_deep.value) is None


@pytest.fixture
def store(settings, monkeypatch):
    """Points boto3 at a port of ours on loopback."""
    for name, value in {
        "ACCESS_KEY_ID": "a",
        "SECRET_ACCESS_KEY": "b",
        "MAX_ATTEMPTS": "1",
    }.items():
        monkeypatch.setenv(f"AWS_{name}", value)
    return lambda port: setattr(settings, "S3_ENDPOINT", f"http://127.0.0.1:{port}")


@pytest.mark.parametrize("name", ["a.jpg", "a.json", "a.zip", "a.tar", "data.mdb"])
def test_an_import_skips_no_file_for_a_bucket_that_is_away_or_a_full_disk(project, store, name):
    with socket.socket() as deaf:
        deaf.bind(("127.0.0.1", 0))
        store(deaf.getsockname()[1])
        for opener, outage in (
            (partial(s3.fetch, Place("photos", name)), Outage.STORAGE_DOWN),
            (fill_the_disk, Outage.DISK_FULL),
        ):
            given = [Source(name, name, 1, opener)]
            with pytest.raises((OutageError, OSError)) as stopped:
                import_files(project=project, given=given, options=Options(), progress=print)
            assert outage_behind(stopped.value) is outage


@pytest.mark.parametrize(("status", "outage"), [(503, Outage.STORAGE_DOWN), (403, None)])
def test_a_busy_bucket_is_an_outage_and_a_refusal_is_not(store, status, outage):
    class Refusing(BaseHTTPRequestHandler):
        def do_GET(self):
            self.send_error(status)

    with HTTPServer(("127.0.0.1", 0), Refusing) as server:
        store(server.server_port)
        threading.Thread(target=server.handle_request).start()
        with pytest.raises((OutageError, OSError)) as stopped:
            s3.fetch(Place("photos", "a.jpg"))
    assert outage_behind(stopped.value) is outage
