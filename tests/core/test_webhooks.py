"""Webhooks, against a receiver of our own on loopback. Nothing is sent anywhere else."""

import threading
import time
from datetime import timedelta
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from ipaddress import ip_network

import pytest
import standardwebhooks
from django.db import transaction
from django.db.models.functions import Now

from annotator import jobs
from benchmarks.installation import wait_until
from core import background
from core.models import Activity
from core.models.webhooks import Delivery, Event
from core.webhooks import addresses, sending
from ml.runs.services import run_cancel, runs_queue
from tests.helpers import bring, claim, decide, edit, freeze, submit_one, take
from tests.scenes import labelled, photo


@pytest.mark.parametrize(
    "address",
    [
        *["127.0.0.1", "127.8.9.1", "0.0.0.0", "10.1.2.3", "172.16.0.1", "192.168.1.1"],
        *["169.254.169.254", "100.100.100.200", "168.63.129.16", "224.0.0.1", "255.255.255.255"],
        *["::1", "::", "fe80::1%eth0", "fd00:ec2::254", "fec0::1", "ff02::1", "::127.0.0.1"],
        *["::ffff:127.0.0.1", "64:ff9b::a00:1", "2002:a00:1::"],
    ],
)
def test_a_private_address_is_not_allowed(address):
    assert not addresses.is_allowed(address, [])


def test_public_addresses_and_the_operators_networks_are_allowed():
    for address in ("8.8.8.8", "::ffff:8.8.8.8", "2606:4700::1111"):
        assert addresses.is_allowed(address, [])
    office = [ip_network("10.1.0.0/16")]
    assert addresses.is_allowed("10.1.2.3", office)
    assert not addresses.is_allowed("10.2.2.3", office)
    assert not addresses.is_allowed("::1", office)


class Receiver(ThreadingHTTPServer):
    """Answers with `statuses` in turn, and then 204."""

    def __init__(self):
        self.heard, self.statuses, self.pause = [], [], 0

        class Handler(BaseHTTPRequestHandler):
            def do_POST(handler):
                body = handler.rfile.read(int(handler.headers["content-length"]))
                self.heard.append((handler.path, dict(handler.headers), body))
                time.sleep(self.pause)
                handler.send_response(self.statuses.pop(0) if self.statuses else 204)
                handler.send_header("Location", "/moved")
                handler.end_headers()

        super().__init__(("127.0.0.1", 0), Handler)
        self.url = f"http://localhost:{self.server_port}/hook"

    def messages(self, secret):
        verifier = standardwebhooks.Webhook(secret)
        return [verifier.verify(body, headers) for _, headers, body in self.heard]


@pytest.fixture
def receiver(settings):
    settings.WEBHOOK_NETWORKS = [ip_network("127.0.0.0/8"), ip_network("::1")]
    with Receiver() as server:
        threading.Thread(target=server.serve_forever, args=[0.01], daemon=True).start()
        yield server
        server.shutdown()


def add(client, project, target, events=Event.values):
    return client.post(
        f"/api/projects/{project.pk}/webhooks/", {"target": target, "events": events}
    )


@pytest.fixture
def hook(cast, project, receiver):
    return add(cast.admin, project, receiver.url).json()


def send_all(hook):
    while sending.send_next(hook["id"]):
        pass


def ping(cast, hook):
    cast.admin.post(f"/api/webhooks/{hook['id']}/test/")
    send_all(hook)
    return Delivery.objects.last()


def test_the_four_events_arrive_signed_and_in_order(cast, project, receiver, hook):
    bring(project, labelled(range(3)), "accepted")
    bring(project, {"new.jpg": photo(7)})
    job = submit_one(cast.annotator, project, edit())
    decide(cast.auditor, take(cast.auditor, project), "accepted")
    (run,) = runs_queue(export=freeze(project), models=["spotter"], preset="smoke", by=None)
    run_cancel(run=run)
    send_all(hook)

    submitted, accepted, ready, finished = messages = receiver.messages(hook["secret"])
    assert [message["type"] for message in messages] == Event.values
    about = {"project": project.pk, "job": job, "image": "new.jpg", "annotator": "annotator"}
    assert about.items() <= submitted["data"].items()
    assert accepted["data"] == submitted["data"]
    assert (ready["data"]["export"], ready["data"]["images"]) == (1, 4)
    assert (finished["data"]["run"], finished["data"]["state"]) == (run.pk, "cancelled")
    assert receiver.heard[0][1]["host"] == f"localhost:{receiver.server_port}"


def test_only_chosen_events_of_this_project_that_were_committed_are_sent(cast, project, receiver):
    other = cast.outsider.user.memberships.get().project
    add(cast.outsider, other, receiver.url)
    add(cast.admin, project, receiver.url, ["job.submitted"])
    bring(project, {"a.jpg": photo(1)})
    job = claim(cast.annotator, project)
    with transaction.atomic():
        jobs.job_submit(job_id=job["id"], user=cast.annotator.user, revision=0)
        transaction.set_rollback(True)
    assert not Delivery.objects.exists()
    submit_one(cast.annotator, project)
    decide(cast.auditor, take(cast.auditor, project), "accepted")
    assert [*Delivery.objects.values_list("webhook__project", "event")] == [
        (project.pk, "job.submitted")
    ]


def test_a_failure_is_tried_again_later_under_the_same_id_and_no_redirect_is_followed(
    cast, receiver, hook
):
    receiver.statuses = [500, 307]
    assert (ping(cast, hook).outcome, len(receiver.heard)) == ("Answered 500", 1)
    assert not sending.send_next(hook["id"])
    assert len(receiver.heard) == 1
    for _ in range(3):
        Delivery.objects.update(due_at=Now())
        send_all(hook)
    assert [path for path, *_ in receiver.heard] == ["/hook"] * 3
    assert len({headers["webhook-id"] for _, headers, _ in receiver.heard}) == 1
    assert Delivery.objects.get().state == "succeeded"


def test_a_message_fails_in_the_end_and_can_be_sent_again(cast, receiver, hook):
    receiver.statuses = [503] * 9
    ping(cast, hook)
    while Delivery.objects.filter(state="queued").update(due_at=Now()):
        send_all(hook)
    (failed,) = cast.admin.get(f"/api/webhooks/{hook['id']}/deliveries/").json()["items"]
    assert (failed["state"], failed["attempts"]) == ("failed", 9)
    assert cast.admin.post(f"/api/webhooks/{hook['id']}/retry/").json() == {"deliveries": 1}
    send_all(hook)
    assert Delivery.objects.get().state == "succeeded"


def test_a_silent_receiver_is_given_up_on(cast, receiver, hook, monkeypatch):
    monkeypatch.setattr(sending, "_SECONDS", 0.2)
    receiver.pause = 0.5
    assert ping(cast, hook).outcome == "No answer within 0.2 s"


def test_by_default_loopback_is_refused_when_added_and_when_sending(
    cast, project, receiver, hook, settings
):
    settings.WEBHOOK_NETWORKS = []
    for host in ("localhost", "127.0.0.1", "127.1", "0x7f000001", "[::ffff:127.0.0.1]"):
        refused = add(cast.admin, project, f"http://{host}:{receiver.server_port}/")
        assert "private address" in refused.json()["message"]
    assert "private address" in ping(cast, hook).outcome
    assert receiver.heard == []


def test_the_log_names_the_host_and_not_the_path(cast, hook):
    assert cast.admin.delete(f"/api/webhooks/{hook['id']}/").status_code == 204
    assert [*Activity.objects.order_by("pk").values_list("text", flat=True)] == [
        "Added a webhook to localhost",
        "Removed a webhook to localhost",
    ]


@pytest.mark.django_db(transaction=True)
def test_a_slow_receiver_holds_up_no_other_and_old_messages_are_cleared(cast, project, receiver):
    with Receiver() as slow:  # it listens, and does not answer until it is told to
        hooks = [add(cast.admin, project, one.url).json() for one in (slow, receiver)]
        old = Delivery.objects.create(webhook_id=hooks[0]["id"], data={}, state="failed")
        Delivery.objects.update(created_at=Now() - timedelta(days=31))
        for hook in hooks:
            cast.admin.post(f"/api/webhooks/{hook['id']}/test/")
        (sender := threading.Thread(target=sending.keep_sending)).start()
        try:
            wait_until(lambda: receiver.heard, seconds=8)
            slow.handle_request()
            wait_until(lambda: Delivery.objects.filter(state="succeeded").count() == 2)
        finally:
            background.stopping.set()
            sender.join()
            background.stopping.clear()
    assert not Delivery.objects.filter(pk=old.pk).exists()
