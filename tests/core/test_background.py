import time
from pathlib import Path

import pytest
from django.db import connection, transaction
from django.utils import timezone

from annotator.models import Import
from core import background, outages
from core.signals import task_finished
from tests.helpers import at_once
from textocr.errors import InputError

pytestmark = pytest.mark.django_db(transaction=True)


@pytest.fixture
def task(project):
    with connection.cursor() as cursor:
        cursor.execute("SELECT pgmq.create('default'); SELECT pgmq.purge_queue('default')")
    return Import.objects.create(project=project, options={})


def messages():
    with connection.cursor() as cursor:
        cursor.execute("SELECT count(*) FROM pgmq.q_default")
        return cursor.fetchone()[0]


def perform(task, work):
    background.perform(Import, task.pk, work)
    task.refresh_from_db()
    return task


def test_many_deliveries_give_one_result(task):
    calls = []
    at_once(
        lambda _: background.perform(Import, task.pk, lambda *_: calls.append(1) or {}), [0] * 6
    )
    assert perform(task, lambda *_: calls.append(1) or {}).state == "succeeded"
    assert calls == [1]


def test_a_message_goes_only_with_the_commit(task):
    with transaction.atomic():
        background.send(task)
        transaction.set_rollback(True)
    assert messages() == 0
    background.send(task)
    assert messages() == 1


@pytest.mark.parametrize(
    ("error", "shown"), [(InputError("No."), "No."), (KeyError(1), "KeyError: 1")]
)
def test_a_failure_keeps_its_cause(task, error, shown):
    def work(*_):
        raise error

    assert (perform(task, work).state, task.error) == ("failed", shown)


def test_a_dead_workers_task_is_queued_again_but_not_for_ever(task):
    states = []
    for _ in range(3):
        Import.objects.update(state="running", lease_until=timezone.now())
        background.revive()
        states.append(Import.objects.get().state)
    assert states == ["queued", "queued", "failed"]
    assert messages() == 2


def test_a_live_lease_is_left_alone_and_shows_progress(task):
    def work(_, lease):
        lease.progress("Counting", 3, 9)
        time.sleep(1.2)
        background.revive()
        return {"result": Import.objects.values_list("state", "stage", "done").get()}

    assert perform(task, work).result == ["running", "Counting", 3]


def test_a_worker_that_lost_its_lease_cannot_write_the_result(task):
    def slow(*_):
        Import.objects.update(state="queued")
        background.perform(Import, task.pk, lambda *_: {"result": "second"})
        return {"result": "first"}

    assert perform(task, slow).result == "second"


def test_cancelling_stops_the_work(task):
    steps = []

    def work(_, lease):
        background.cancel(task)
        for step in range(100):
            lease.progress("Counting", step, 100)
            steps.append(time.sleep(0.05))
        return {}

    assert perform(task, work).state == "cancelled"
    assert len(steps) < 100


def cut_off():
    """End this thread's connection from the server's side, as a crash does."""
    own = connection.connection.info.backend_pid
    end = "SELECT pg_terminate_backend(%s, 5000)"
    at_once(lambda pid: connection.cursor().execute(end, [pid]).fetchone(), [own])


def fill_the_disk(*_):
    Path("/dev/full").write_bytes(b"x")


def test_progress_and_the_result_wait_for_the_database(task):
    def work(_, lease):
        cut_off()
        lease.update(preview=True)
        cut_off()
        return {"result": "hours of work"}

    assert (perform(task, work).result, task.preview) == ("hours of work", True)


def test_work_that_loses_the_database_is_queued_again_without_blame(task):
    @transaction.atomic
    def work(_, lease):
        cut_off()
        lease.update(preview=True)

    assert (perform(task, work).state, task.deaths, task.error) == ("queued", 0, "")
    assert perform(task, lambda *_: {}).state == "succeeded"


def test_work_waits_for_room_on_a_full_disk(task, monkeypatch):
    def work(*_):
        monkeypatch.setattr(outages, "_LEAST_FREE", 1 << 62)
        fill_the_disk()

    assert (perform(task, work).state, task.deaths) == ("queued", 0)
    assert (perform(task, lambda *_: {}).state, task.stage) == (
        "queued",
        background.WAITING_FOR_ROOM,
    )
    monkeypatch.undo()
    assert (perform(task, lambda *_: {}).state, task.stage) == ("succeeded", "")


def test_work_that_is_too_large_for_the_disk_does_not_fill_it_for_ever(task):
    assert [perform(task, fill_the_disk).state for _ in range(3)] == ["queued", "queued", "failed"]
    assert "too little room" in task.error


def test_a_message_that_could_not_be_sent_is_soon_repeated(task):
    task.queue = "longer than pgmq allows" * 3
    background.send(task)
    assert (Import.objects.get().lease_until - timezone.now()).total_seconds() < 10


def test_every_ending_is_signalled_once(task, project):
    def note(sender, task_id, **_):
        heard.append((sender.objects.get(pk=task_id).state, connection.in_atomic_block))

    heard = []
    task_finished.connect(note)
    perform(perform(task, lambda *_: {}), lambda *_: {})
    background.cancel(Import.objects.create(project=project, options={}))
    Import.objects.create(project=project, options={}, state="running", deaths=2)
    background.revive()
    background.revive()
    task_finished.disconnect(note)
    assert heard == [("succeeded", True), ("cancelled", True), ("failed", True)]
