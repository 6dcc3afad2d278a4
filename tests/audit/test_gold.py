"""The entry exam, and hidden gold."""

from dataclasses import replace

import pytest

from annotator.models import Job
from audit.models import Submission, Trial
from core.models import Member
from ml.assist.detections import detections_store
from ml.assist.models import Assistance
from ml.prelabel.found import Found
from tests.helpers import bring, claim, edit, edits_of, freeze, save, set_policy, submit_one, take
from tests.scenes import labelled, photo, scene
from textocr import geometry
from textocr.word import make_word


def mark(cast, project, use):
    url = f"/api/projects/{project.pk}/audit-bulk/"
    return cast.admin.post(url, {"action": use, "state": "accepted"}).json()


def truth(job):
    return scene(int(Job.objects.get(pk=job["id"]).image.name[4:-4]))[1]


def sit(client, project, change=lambda words: words):
    words = change(truth(claim(client, project)))
    return client.get(f"/api/jobs/{submit_one(client, project, *edits_of(words))}/").json()


@pytest.fixture
def exam(cast, project):
    bring(project, labelled([1, 2]) | {"real.jpg": photo(9)}, "accepted")
    assert mark(cast, project, "exam") == {"changed": 2}


@pytest.mark.usefixtures("exam")
def test_the_exam_gives_feedback_at_once_and_then_real_work(cast, project):
    first = claim(cast.annotator, project)
    assert (first["exam"]["number"], first["words"], first["help"]["kinds"]) == (1, [], [])
    assert (
        cast.annotator.post(f"/api/jobs/{first['id']}/read/", {"points": [0] * 8}).status_code
        == 409
    )
    marked = sit(cast.annotator, project, lambda words: [*words[:2], replace(words[2], text="x")])
    assert [(i["kind"], i["right"]["text"]) for i in marked["issues"]] == [
        ("text", truth(first)[2].text)
    ]
    assert sit(cast.annotator, project)["exam"]["score"] == pytest.approx(5 / 6)
    assert claim(cast.annotator, project)["exam"] is None
    assert take(cast.auditor, project)["code"] == "all_done"
    assert freeze(project).totals["words"] == 6


@pytest.mark.usefixtures("exam")
def test_failing_keeps_real_work_away_until_an_admin_says_otherwise(cast, project):
    sit(cast.annotator, project)
    skipped = claim(cast.annotator, project)["id"]
    cast.annotator.post(f"/api/jobs/{skipped}/skip/", {"reason": "Too hard"})
    assert "67%" in claim(cast.annotator, project)["message"]
    upcoming = cast.annotator.post(f"/api/projects/{project.pk}/upcoming/", {"after": skipped})
    assert upcoming.status_code == 409
    url = f"/api/members/{Member.objects.get(user=cast.annotator.user).pk}/exam/"
    cast.admin.post(url, {"state": "sitting"})
    assert claim(cast.annotator, project)["exam"]["images"] == 2
    cast.admin.post(url, {"state": "waived"})
    assert claim(cast.annotator, project)["exam"] is None
    assert mark(cast, project, "hidden")["code"] == "invalid"


@pytest.mark.usefixtures("exam")
def test_an_auditor_sits_no_exam(cast, project):
    assert claim(cast.auditor, project)["exam"] is None


@pytest.fixture
def hidden(cast, project):
    bring(project, labelled([1]) | {f"real{n}.jpg": photo(n) for n in (7, 8)}, "accepted")
    mark(cast, project, "hidden")
    set_policy(project, gold_rate=1)
    Assistance.objects.create(project=project, blind_share=0)
    for job in project.jobs.all():
        found = [Found(word, 1) for word in scene(int(job.image.name[4:-4]))[1]]
        detections_store(job.image.photo_id, None, found)


@pytest.mark.usefixtures("hidden")
def test_hidden_gold_looks_like_real_work_and_never_shows_its_answers(cast, project):
    def seen(job):
        alike = {**job, "help": {**job["help"], "suggestions": len(job["help"]["suggestions"])}}
        page = cast.annotator.get(job["url"]).content.decode()
        return str(alike).replace(str(job["id"]), "N"), page[: page.index('id="start"')]

    gold = claim(cast.annotator, project)
    as_gold = seen(gold)
    assert Trial.objects.get().job_id == gold["id"]
    marked = sit(cast.annotator, project, lambda words: words[:1])
    assert (marked["issues"], marked["exam"]) == ([], None)
    assert len(cast.auditor.get(f"/api/jobs/{gold['id']}/").json()["issues"]) == 2
    assert cast.annotator.get(f"/api/jobs/{Trial.objects.get().gold_job_id}/").status_code == 403
    assert seen(claim(cast.annotator, project)) == as_gold
    assert Trial.objects.count() == 1


@pytest.mark.usefixtures("hidden")
def test_a_wrong_suggestion_shows_who_accepts_without_looking(cast, project):
    job = claim(cast.annotator, project)
    offered = [make_word(**word) for word in job["help"]["suggestions"]]
    assert len(set(offered) - set(truth(job))) == 1
    assert claim(cast.annotator, project)["help"] == job["help"]
    submit_one(cast.annotator, project, *edits_of(offered))
    sit(cast.colleague, project)
    results = Submission.objects.order_by("pk").values_list("job__trial__swallowed", "passed")
    assert list(results) == [(1, False), (0, True)]
    assert b"1 of 1" in cast.admin.get(f"/projects/{project.pk}/scorecards/").content


def test_among_drafts_hidden_gold_is_a_draft_too(cast, project):
    bring(project, labelled([1]), "accepted")
    bring(project, labelled([2]))
    mark(cast, project, "hidden")
    set_policy(project, gold_rate=1)
    job = claim(cast.annotator, project)
    draft = {make_word(**entry["word"]) for entry in job["words"]}
    assert (job["revision"], len(draft), len(draft - set(scene(1)[1]))) == (1, 3, 1)


@pytest.mark.usefixtures("hidden")
def test_a_test_is_never_passed_on(cast, project):
    mine = claim(cast.annotator, project)["id"]
    cast.admin.delete(f"/api/members/{Member.objects.get(user=cast.annotator.user).pk}/")
    assert Job.objects.get(pk=mine).state == "removed"


@pytest.mark.usefixtures("hidden")
def test_asking_the_machine_again_does_not_give_a_planted_word_away(cast, project):
    job = claim(cast.annotator, project)
    (wrong,) = {make_word(**word) for word in job["help"]["suggestions"]} - set(truth(job))
    left, top, right, bottom = geometry.bounds(wrong.points)
    url, middle = f"/api/jobs/{job['id']}", {"x": (left + right) / 2, "y": (top + bottom) / 2}
    assert cast.annotator.post(f"{url}/word-at/", middle).json()["word"]["text"] == wrong.text
    assert (
        cast.annotator.post(f"{url}/read/", {"points": wrong.points}).json()["text"] == wrong.text
    )


@pytest.mark.usefixtures("hidden")
def test_half_done_work_is_never_swapped_for_gold_and_a_scorecard_does_not_tell(cast, project):
    set_policy(project, gold_rate=0)
    begun = claim(cast.colleague, project)["id"]
    save(cast.colleague, begun, 0, edit())
    cast.admin.post(f"/api/projects/{project.pk}/bulk/", {"action": "assign"})
    set_policy(project, gold_rate=1)
    assert submit_one(cast.annotator, project) == begun
    submit_one(cast.annotator, project)
    url = f"/projects/{project.pk}/scorecards/{cast.annotator.user.pk}/"
    cards = [client.get(url).context["card"] for client in (cast.annotator, cast.auditor)]
    assert [(card.gold_f, card.faults.total()) for card in cards] == [(None, 0), (0, 3)]


@pytest.mark.usefixtures("exam")
def test_the_gate_stays_shut_while_the_exams_images_are_audited(cast, project):
    for job in project.jobs.filter(state="accepted"):
        cast.auditor.post(f"/api/jobs/{job.pk}/review/")
    assert claim(cast.annotator, project)["code"] == "exam_not_ready"
