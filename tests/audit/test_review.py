import re
import uuid

import pytest
from django.utils import timezone

from annotator.models import Job, Transition
from audit import reviews
from audit.models import Review
from core.errors import Conflict
from core.models import Member, User
from tests.helpers import (
    at_once,
    bring,
    claim,
    correct,
    decide,
    edit,
    raise_issue,
    save,
    send_back,
    submit_one,
    take,
)
from tests.scenes import box, labelled, photo


@pytest.fixture(autouse=True)
def photos(project):
    bring(project, {f"{n}.jpg": photo(n) for n in range(3)})


def work(client, job):
    return client.get(f"/api/jobs/{job}/").json()


def test_returned_work_comes_first_with_its_issues_and_goes_to_audit_again(cast, project):
    word, other = edit("Opne"), edit("Fine", points=box(10, 60, 90, 90))
    job = submit_one(cast.annotator, project, word, other)
    in_hand = claim(cast.annotator, project)["id"]
    review = take(cast.auditor, project)
    raise_issue(cast.auditor, review, "text", text="Spelling", word_id=word["id"])
    raise_issue(cast.auditor, review, "missing", place=[200, 100])
    assert work(cast.annotator, job)["issues"] == []
    decide(cast.auditor, review, "returned")

    assert claim(cast.colleague, project)["id"] not in (job, in_hand)
    shown = work(cast.annotator, job)["issues"]
    assert {(i["kind"], i["word_id"], str(i["place"]), i["text"], i["by"]) for i in shown} == {
        ("text", word["id"], "None", "Spelling", "auditor"),
        ("missing", None, "[200.0, 100.0]", "", "auditor"),
    }
    reply = {"id": str(uuid.uuid4()), "text": "Mended"}
    for _ in range(2):
        cast.annotator.post(f"/api/issues/{shown[0]['id']}/replies/", reply)
    assert submit_one(cast.annotator, project, edit("Open", word["id"])) == job
    again = take(cast.auditor, project)
    assert again["earlier_issues"][0]["replies"] == [{"by": "annotator", "text": "Mended"}]
    assert [entry["word"]["text"] for entry in again["before"]] == ["Opne", "Fine"]
    decide(cast.auditor, again, "accepted")
    assert b"Opne" in cast.auditor.get(review["url"]).content
    assert list(
        Transition.objects.filter(job=job).order_by("pk").values_list("state", "by__username")
    ) == [
        ("claimed", "annotator"),
        ("submitted", "annotator"),
        ("returned", "auditor"),
        ("submitted", "annotator"),
        ("accepted", "auditor"),
    ]


def test_corrections_on_the_spot_are_shown_to_the_annotator_by_kind(cast, project):
    places = [box(10, 40 * n, 90, 40 * n + 30) for n in range(7)]
    given = [
        edit(text, points=p)
        for text, p in zip(["Opne", "up", "no", "loose", "a b", "x"], places, strict=False)
    ]
    job = submit_one(cast.annotator, project, *given)
    review = take(cast.auditor, project)
    ids = [word["id"] for word in given]
    correct(
        cast.auditor,
        review,
        edit("Open", ids[0], points=places[0]),
        edit("up", ids[1], points=places[1][4:] + places[1][:4]),
        {"id": ids[2], "word": None},
        edit("loose", ids[3], points=box(14, 124, 86, 146)),
        edit("a", ids[4], points=box(10, 160, 45, 190)),
        edit("b", points=box(55, 160, 90, 190)),
        edit("", ids[5], points=places[5], legibility="illegible"),
        edit("new", points=places[6]),
    )
    assert decide(cast.auditor, review, "accepted").status_code == 204
    issues = work(cast.annotator, job)["issues"]
    kinds = ["direction", "extra", "legibility", "loose", "missing", "split", "split", "text"]
    assert sorted(issue["kind"] for issue in issues) == kinds
    (text,) = (issue for issue in issues if issue["kind"] == "text")
    assert (text["given"]["text"], text["right"]["text"], text["word_id"]) == (
        "Opne",
        "Open",
        ids[0],
    )
    assert claim(cast.annotator, project)["corrected"] == f"/jobs/{job}/"
    cast.annotator.post(f"/api/jobs/{job}/feedback-read/")
    assert claim(cast.annotator, project)["corrected"] is None


def test_an_auditor_who_corrected_may_audit_the_resubmission(cast, project):
    submit_one(cast.annotator, project)
    review = take(cast.auditor, project)
    correct(cast.auditor, review, edit(""))
    assert decide(cast.auditor, review, "accepted").json()["code"] == "untranscribed"
    decide(cast.auditor, review, "returned")
    (word,) = claim(cast.annotator, project)["words"]
    job = submit_one(cast.annotator, project, edit("typed", word["id"]))
    assert take(cast.auditor, project)["job"]["id"] == job


def test_returning_needs_an_issue_that_is_still_there(cast, project):
    submit_one(cast.annotator, project)
    review, issue = take(cast.auditor, project), uuid.uuid4()
    assert raise_issue(cast.auditor, review, word_id=str(uuid.uuid4())).status_code == 400
    raise_issue(cast.auditor, review, id=issue)
    cast.auditor.delete(f"/api/reviews/{review['id']}/issues/{issue}/")
    assert decide(cast.auditor, review, "returned").status_code == 400


def test_returned_work_that_nobody_comes_back_to_passes_on(cast, project):
    job = submit_one(cast.annotator, project)
    send_back(cast.auditor, take(cast.auditor, project))
    Job.objects.filter(pk=job).update(lease_until=timezone.now() - reviews.LEASE)
    taken = claim(cast.colleague, project)
    assert (taken["id"], taken["issues"][0]["text"]) == (job, "Look again")


def test_nobody_audits_work_that_they_had_a_hand_in(cast, project):
    job = claim(cast.auditor, project)["id"]
    save(cast.auditor, job, 0, edit())
    Job.objects.filter(pk=job).update(lease_until=timezone.now() - reviews.LEASE)
    assert submit_one(cast.admin, project) == job
    for client in (cast.auditor, cast.admin):
        assert take(client, project)["code"] == "only_own_work"
        assert client.post(f"/api/jobs/{job}/review/").json()["code"] == "own_work"


def test_a_review_is_one_auditors_until_it_lapses(cast, project):
    submit_one(cast.annotator, project)
    review = take(cast.auditor, project)
    raise_issue(cast.auditor, review, text="Half done")
    assert take(cast.auditor, project)["id"] == review["id"]
    assert take(cast.admin, project)["code"] == "held_by_others"
    assert decide(cast.admin, review, "accepted").status_code == 409
    Review.objects.update(lease_until=timezone.now() - reviews.LEASE)
    assert take(cast.admin, project)["issues"][0]["text"] == "Half done"
    assert decide(cast.auditor, review, "accepted").status_code == 409


@pytest.mark.django_db(transaction=True)
def test_auditors_at_once_never_share_a_submission(project):
    bring(project, labelled(range(10, 15)), "submitted")

    def ask(user):
        try:
            return reviews.review_claim_next(project_id=project.pk, auditor=user).job_id
        except Conflict:
            return None

    taken = at_once(ask, [User.objects.create(username=f"user{n}") for n in range(10)])
    assert (taken.count(None), len(set(taken))) == (5, 6)


def test_work_whose_annotator_was_deactivated_goes_to_another(cast, project):
    job = submit_one(cast.annotator, project)
    cast.annotator.user.is_active = False
    cast.annotator.user.save()
    send_back(cast.auditor, take(cast.auditor, project))
    assert Job.objects.values_list("state", "assignee").get(pk=job) == ("open", None)


def test_work_whose_annotator_has_left_goes_to_another(cast, project):
    job = submit_one(cast.annotator, project)
    Member.objects.filter(user=cast.annotator.user).delete()
    send_back(cast.auditor, take(cast.auditor, project))
    assert claim(cast.colleague, project)["id"] == job


def test_accepted_work_is_reopened_by_a_second_review(cast, project):
    job = submit_one(cast.annotator, project)
    decide(cast.auditor, take(cast.auditor, project), "accepted")
    assert save(cast.annotator, job, 0, edit()).json()["code"] == "read_only"
    send_back(cast.admin, cast.admin.post(f"/api/jobs/{job}/review/").json())
    assert save(cast.annotator, job, 0, edit()).status_code == 200
    assert list(Review.objects.order_by("pk").values_list("verdict", flat=True)) == [
        "accepted",
        "returned",
    ]
    reopening = Transition.objects.get(job=job, note="Reopened for audit")
    assert (reopening.by, reopening.state) == (cast.admin.user, "submitted")


def test_every_page_still_opens_once_an_annotator_has_left(cast, project):
    job = submit_one(cast.annotator, project, edit())
    decide(cast.auditor, review := take(cast.auditor, project), "accepted")
    cast.admin.delete(f"/api/members/{Member.objects.get(user=cast.annotator.user).pk}/")
    own = f"scorecards/{cast.annotator.user.pk}/"
    pages = [f"/projects/{project.pk}/{rest}" for rest in ("images/", "scorecards/", own)]
    for url in (*pages, review["url"], f"/jobs/{job}/history/"):
        assert re.search(rb"[> ]annotator ?<", cast.admin.get(url).content), url
