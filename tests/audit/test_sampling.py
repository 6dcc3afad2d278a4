"""Who is audited, the estimate of the faults left, and scorecards."""

import csv
import io
from datetime import timedelta

import pytest
from django.db.models import F

from annotator.datasheet import datasheet
from annotator.models import Job
from audit import sampling, suspects
from audit.models import Policy, Submission
from core.models import User
from tests.helpers import (
    bring,
    claim,
    correct,
    decide,
    edit,
    freeze,
    save,
    send_back,
    submit_one,
    take,
)
from tests.scenes import box, labelled, photo
from textocr.differences import Suspicion


@pytest.fixture(autouse=True)
def photos(project):
    bring(project, {f"{n}.jpg": photo(n) for n in range(4)})


def earn(cast, project, passes):
    """Audit one real submission, and count it this many times."""
    submit_one(cast.annotator, project, edit())
    decide(cast.auditor, take(cast.auditor, project), "accepted")
    for _ in range(passes - 1):
        passed = Submission.objects.latest("pk")
        passed.pk = None
        passed.save()


def chance(cast, project):
    return sampling.audit_chances(Policy.of(project.pk), [cast.annotator.user.pk]).popitem()[1]


def hand_in(cast, project, monkeypatch, *, lot, score=0.0):
    monkeypatch.setattr(sampling.lots, "random", lambda: lot)
    job = submit_one(cast.annotator, project, edit())
    suspects.job_checked(job, 1, [Suspicion(0, (), "", "text", "", None, score)])
    return Job.objects.get(pk=job)


@pytest.mark.parametrize(("passes", "expected"), [(1, 1), (10, 1), (15, 0.5), (40, 0.2)])
def test_the_chance_of_audit_falls_with_a_record_and_rises_after_a_failure(
    cast, project, monkeypatch, passes, expected
):
    earn(cast, project, passes)
    assert chance(cast, project) == expected
    hand_in(cast, project, monkeypatch, lot=0.1)
    send_back(cast.auditor, take(cast.auditor, project))
    assert chance(cast, project) == 1


@pytest.mark.parametrize(
    ("lot", "score", "state"),
    [(0.9, 0.1, "accepted"), (0.1, 0.1, "submitted"), (0.9, 0.9, "submitted")],
)
def test_only_work_that_is_neither_drawn_nor_suspect_passes_unseen(
    cast, project, monkeypatch, lot, score, state
):
    earn(cast, project, 40)
    job = hand_in(cast, project, monkeypatch, lot=lot, score=score)
    assert (job.state, job.passed_audit) == (state, False)


def test_an_export_estimates_its_faults_from_the_random_share_alone(cast, project, monkeypatch):
    def stated():
        return datasheet(freeze(project), withheld=False)

    bring(project, labelled([9]), "accepted")
    assert "every image was imported" in stated()
    earn(cast, project, 40)
    assert "none that an audit finds" in stated()
    hand_in(cast, project, monkeypatch, lot=0.9)
    assert "not known yet" in stated()
    for lot, score, fixes in (
        (0.1, 0.1, [edit("missed", points=box(0, 50, 90, 90))]),
        (0.9, 0.9, []),
    ):
        hand_in(cast, project, monkeypatch, lot=lot, score=score)
        review = take(cast.auditor, project)
        if fixes:
            correct(cast.auditor, review, *fixes)
        decide(cast.auditor, review, "accepted")
    # One fault for each word in the sample, and one word of five was never seen.
    errors = freeze(project).errors
    assert errors["low"] < errors["rate"] == pytest.approx(0.2)
    assert (errors["audited"], errors["unseen"], errors["imported"]) == (1, 1, 1)


@pytest.mark.parametrize("name", ["=1+1", "+1", "-1", "@sum"])
def test_a_scorecard_counts_work_and_a_name_stays_text(cast, project, name):
    User.objects.filter(username="annotator").update(username=name)
    job = claim(cast.annotator, project)["id"]
    Job.objects.filter(pk=job).update(touched_at=F("touched_at") - timedelta(hours=5))
    save(cast.annotator, job, 0, edit(), edit("two", points=box(0, 50, 90, 90)))
    submit_one(cast.annotator, project)
    send_back(cast.auditor, take(cast.auditor, project))
    submit_one(cast.annotator, project)
    decide(cast.auditor, take(cast.auditor, project), "accepted")

    def rows(client):
        sheet = client.get(f"/api/projects/{project.pk}/scorecards.csv").content
        return list(csv.DictReader(io.StringIO(sheet.decode("utf-8-sig"))))

    whole, _week = rows(cast.annotator)
    assert (whole["annotator"], whole["images"], whole["words"], whole["first_pass"]) == (
        f"'{name}",
        "1",
        "2",
        "0.0",
    )
    assert float(whole["words_per_hour"]) == pytest.approx(120, rel=0.2)
    assert len(rows(cast.auditor)) == 5
    assert cast.admin.get(f"/projects/{project.pk}/").context["progress"]()["pace"] == 1


def test_reopening_many_at_once_goes_on_the_record_too(cast, project, monkeypatch):
    earn(cast, project, 40)
    job = hand_in(cast, project, monkeypatch, lot=0.1)
    correct(cast.auditor, take(cast.auditor, project), edit("more", points=box(0, 50, 90, 90)))
    reopening = {"action": "reopen", "state": "submitted", "to": "Again"}
    cast.admin.post(f"/api/projects/{project.pk}/audit-bulk/", reopening)
    issues = cast.annotator.get(f"/api/jobs/{job.pk}/").json()["issues"]
    assert ({issue["kind"] for issue in issues}, chance(cast, project)) == ({"missing", "other"}, 1)
