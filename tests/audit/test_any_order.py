"""Random people doing anything, in any order, through the API."""

import uuid
from datetime import timedelta

from django.db import transaction
from django.db.models import F
from hypothesis import settings
from hypothesis import strategies as st
from hypothesis.stateful import (
    RuleBasedStateMachine,
    initialize,
    invariant,
    rule,
    run_state_machine_as_test,
)

from annotator import tallies, words
from annotator.models import Job
from audit import sampling, suspects
from audit.models import Review
from core.models import Member, User
from tests import helpers
from tests.scenes import box, labelled, photo

WORKERS, AUDITORS = ["annotator", "colleague", "auditor"], ["auditor", "admin"]
ACTIONS = [
    "remove",
    "restore",
    "assign",
    "prioritise",
    "reopen",
    "opinion",
    "hidden",
    "exam",
    "question",
    "caption",
]


def test_no_job_has_two_holders_none_gets_stuck_and_no_word_is_lost(cast, project, monkeypatch):
    helpers.bring(project, labelled([1]) | {f"{n}.jpg": photo(n) for n in (2, 3, 4)}, "accepted")
    helpers.set_policy(project, consensus_share=0.4, gold_rate=0.4, exam_images=1, pass_mark=0)
    monkeypatch.setattr(sampling, "_PROBATION", -5)
    api, visited = f"/api/projects/{project.pk}", set()

    class Project(RuleBasedStateMachine):
        def __init__(self):
            super().__init__()
            self.savepoint = transaction.savepoint()
            self.open = {}  # what each person last took, and may go on believing is theirs
            self.reviews = {}
            self.saved = []
            self.turns = 0
            monkeypatch.setattr(sampling.lots, "random", lambda: self.turns * 0.37 % 1)

        @initialize(gold=st.sampled_from(["hidden", "exam"]))
        def begin_with_gold_and_returned_work(self, gold):
            cast.admin.post(f"{api}/audit-bulk/", {"action": gold})
            helpers.submit_one(cast.admin, project)
            self.audit("auditor", "returned", anew=True)

        def drawn(self):
            self.turns += 1
            return helpers.edit("word", points=box(0, 3 * self.turns, 50, 3 * self.turns + 2))

        @rule(
            name=st.sampled_from(WORKERS),
            then=st.sampled_from(["", "submit", "submit", "skip", "upcoming"]),
            anew=st.booleans(),
        )
        def annotate(self, name, then, anew):
            client = getattr(cast, name)
            if (anew or name not in self.open) and "id" in (job := helpers.claim(client, project)):
                self.open[name] = job
            if not (job := self.open.get(name)):
                return
            if job["task"] != "words":
                written = {"text": f"text {self.turns}", "base_revision": job["revision"]}
                job |= client.put(f"/api/jobs/{job['id']}/text/", written).json()
            answer = helpers.save(client, job["id"], job["revision"], word := self.drawn())
            if answer.status_code == 200:
                assert Job.objects.get(pk=job["id"]).assignee == client.user
                self.saved.append((job["id"], word["id"]))
                job |= answer.json()
            if then == "upcoming":
                client.post(f"{api}/upcoming/", {"after": job["id"]})
            elif then:
                body = {"reason": "Blurred"} if then == "skip" else {"revision": job["revision"]}
                client.post(f"/api/jobs/{job['id']}/{then}/", body)

        @rule(
            name=st.sampled_from(AUDITORS),
            then=st.sampled_from(["", "accepted", "returned"]),
            anew=st.booleans(),
        )
        def audit(self, name, then, anew):
            client = getattr(cast, name)
            if (anew or name not in self.reviews) and "id" in (
                review := helpers.take(client, project)
            ):
                self.reviews[name] = review
                assert not review["job"]["yours"]
            if not (review := self.reviews.get(name)):
                return
            before = review["job"]["revision"]
            helpers.correct(client, review, word := self.drawn())
            if review["job"]["revision"] > before:
                self.saved.append((review["job"]["id"], word["id"]))
            if then:
                helpers.decide(client, review, then)

        @rule(action=st.sampled_from(ACTIONS), which=st.integers(0, 3))
        def manage(self, action, which):
            job = project.jobs.filter(kind="main").order_by("image")[which]
            path = "audit-bulk" if action in ("reopen", "opinion", "hidden", "exam") else "bulk"
            cast.admin.post(
                f"{api}/{path}/", {"action": action, "ids": [job.pk], "to": "colleague"}
            )

        @rule()
        def score(self):
            for job in project.jobs.filter(kind="main", state="submitted"):
                suspects.job_checked(job.pk, job.revision, [])

        @rule()
        def wait_a_week(self):
            week = timedelta(days=7)
            Job.objects.update(
                lease_until=F("lease_until") - week, submitted_at=F("submitted_at") - week
            )
            Review.objects.update(lease_until=F("lease_until") - week)

        @rule(name=st.sampled_from(["annotator", "colleague"]))
        def leave_or_join(self, name):
            if member := Member.objects.filter(user__username=name).first():
                cast.admin.delete(f"/api/members/{member.pk}/")
            else:
                cast.admin.post(f"{api}/members/", {"username": name, "role": "annotator"})

        @invariant()
        def every_state_is_on_record_and_held_work_has_a_member(self):
            members = set(project.members.values_list("user", flat=True))
            for job in project.jobs.prefetch_related("transitions"):
                last = max(job.transitions.all(), key=lambda step: step.pk, default=None)
                assert job.state == (last.state if last else "open")
                assert job.state not in ("claimed", "returned") or job.assignee_id in members
                visited.add((job.kind, job.state))

        def teardown(self):
            try:
                self.finish_everything()
            finally:
                transaction.savepoint_rollback(self.savepoint)

        def finish_everything(self):
            """Two newcomers, and an admin who frees what admins set aside, must be enough."""
            self.wait_a_week()
            for state in ("removed", "skipped"):
                cast.admin.post(f"{api}/bulk/", {"action": "restore", "state": state})
            assigned = project.jobs.filter(state="claimed", lease_until=None).values_list(
                "pk", flat=True
            )
            cast.admin.post(f"{api}/bulk/", {"action": "assign", "ids": list(assigned)})
            worker, auditor = (
                helpers.signed_in(User.objects.create(username=uuid.uuid4().hex, is_superuser=True))
                for _ in "ab"
            )
            while "id" in (job := helpers.claim(worker, project)):
                written = {"text": "last", "base_revision": job["revision"]}
                worker.put(f"/api/jobs/{job['id']}/text/", written)
                helpers.submit_one(worker, project)
            self.wait_a_week()
            while "id" in (review := helpers.take(auditor, project)):
                assert helpers.decide(auditor, review, "accepted").status_code == 204
            main = project.jobs.filter(kind="main")
            assert {job.state for job in main} == {"accepted"}
            assert tallies.tally_of(project.pk)["instances"] == sum(job.word_count for job in main)
            stored = {job.pk: words.words_of(job) for job in project.jobs.all()}
            assert all(word in stored[job] for job, word in self.saved)

    run_state_machine_as_test(Project, settings=settings(max_examples=14, stateful_step_count=30))
    assert len(visited) >= 12, "the walk should reach most kinds of job in several states"
