import uuid

import pytest
from django.utils import timezone

from annotator import queue, words
from annotator.models import Job, WordRow
from core.errors import Conflict
from core.models import Member, User
from tests.helpers import at_once, bring, claim, edit, save, submit_one
from tests.scenes import photo
from textocr import limits


@pytest.fixture
def job(cast, project):
    bring(project, {"1.jpg": photo(1), "2.jpg": photo(2)})
    return claim(cast.annotator, project)["id"]


def texts(client, job):
    return [entry["word"]["text"] for entry in client.get(f"/api/jobs/{job}/").json()["words"]]


def test_next_gives_the_job_in_hand_and_others_another(cast, project, job):
    assert claim(cast.annotator, project)["id"] == job
    assert claim(cast.colleague, project)["id"] != job
    assert claim(cast.auditor, project)["code"] == "held_by_others"


@pytest.mark.django_db(transaction=True)
def test_twenty_at_once_never_share_an_image(project):
    bring(project, {f"{n}.jpg": photo(n) for n in range(10)})
    users = [User.objects.create(username=f"user{n}") for n in range(20)]

    def ask(user):
        try:
            return queue.job_next(project_id=project.pk, user=user).pk
        except Conflict as refusal:
            return refusal.code

    answers = at_once(ask, users)
    assert answers.count("held_by_others") == 10
    assert len(set(answers)) == 11


@pytest.mark.django_db(transaction=True)
def test_a_double_click_claims_one_job(cast, project):
    bring(project, {f"{n}.jpg": photo(n) for n in range(4)})
    claimed = at_once(
        lambda u: queue.job_next(project_id=project.pk, user=u).pk, [cast.admin.user] * 4
    )
    assert len(set(claimed)) == 1


def test_a_lapsed_job_passes_on_with_its_words(cast, project, job):
    save(cast.annotator, job, 0, edit("kept"))
    Job.objects.filter(pk=job).update(lease_until=timezone.now() - queue.LEASE)
    assert claim(cast.colleague, project)["id"] == job
    assert texts(cast.colleague, job) == ["kept"]
    assert save(cast.annotator, job, 1, edit()).status_code == 403


def test_a_lapsed_job_that_nobody_took_can_be_carried_on(cast, job):
    Job.objects.filter(pk=job).update(state="open")
    assert save(cast.annotator, job, 0, edit()).status_code == 200
    assert Job.objects.get(pk=job).state == "claimed"


def test_every_revision_stays_readable_in_order(cast, job):
    first, second = edit("a"), edit("b")
    steps = [
        (first, second),
        (edit("A", first["id"]),),
        ({"id": first["id"], "word": None},),
        (first,),
    ]
    for base, edits in enumerate(steps):
        assert save(cast.annotator, job, base, *edits).json() == {"revision": base + 1}
    history = [[w.text for w in words.words_at({job: n})[job].values()] for n in range(5)]
    assert history == [[], ["a", "b"], ["A", "b"], ["b"], ["a", "b"]]
    assert Job.objects.get(pk=job).word_count == 2


def test_a_repeated_batch_changes_nothing(cast, job):
    batch, drawn = str(uuid.uuid4()), edit("once")
    save(cast.annotator, job, 0, drawn, batch=batch)
    save(cast.annotator, job, 1, edit("twice", drawn["id"]))
    assert save(cast.annotator, job, 0, drawn, batch=batch).json() == {"revision": 1}
    assert texts(cast.annotator, job) == ["twice"]


def test_a_stale_tab_can_neither_overwrite_nor_submit(cast, job):
    save(cast.annotator, job, 0, edit("first"))
    assert save(cast.annotator, job, 0, edit("second")).json()["code"] == "stale_revision"
    assert cast.annotator.post(f"/api/jobs/{job}/submit/", {"revision": 0}).status_code == 409
    assert texts(cast.annotator, job) == ["first"]


@pytest.mark.parametrize(
    "word", [{"points": [1, 2]}, {"text": "a\0"}, {"legibility": "maybe"}, {"points": "many"}]
)
def test_a_bad_word_refuses_its_whole_batch(cast, job, word):
    assert save(cast.annotator, job, 0, edit(), edit(**word)).status_code == 400
    assert texts(cast.annotator, job) == []


def test_too_many_words_are_refused(cast, job, monkeypatch):
    monkeypatch.setattr(limits, "MAX_IMAGE_WORDS", 1)
    assert "at most 1 words" in save(cast.annotator, job, 0, edit(), edit()).json()["message"]


@pytest.mark.parametrize(
    ("word", "code"),
    [({"text": ""}, "untranscribed"), ({"points": [0, 0, 100, 40, 100, 0, 0, 40]}, "unsound")],
)
def test_an_unfinished_word_is_saved_but_blocks_submission(cast, job, word, code):
    assert save(cast.annotator, job, 0, edit(**word)).status_code == 200
    assert cast.annotator.post(f"/api/jobs/{job}/submit/", {"revision": 1}).json()["code"] == code


def test_submitted_work_is_read_only(cast, project, job):
    submit_one(cast.annotator, project, edit())
    assert save(cast.annotator, job, 1, edit()).json()["code"] == "read_only"
    assert cast.annotator.post(f"/api/jobs/{job}/submit/", {"revision": 1}).status_code == 204


def test_removing_a_member_keeps_their_work_and_frees_their_job(cast, project, job):
    submit_one(cast.annotator, project, edit("kept"))
    held = claim(cast.annotator, project)["id"]
    cast.admin.delete(f"/api/members/{Member.objects.get(user=cast.annotator.user).pk}/")
    assert claim(cast.colleague, project)["id"] == held
    assert texts(cast.admin, job) == ["kept"]
    assert cast.annotator.get(f"/api/jobs/{job}/photo/").status_code == 404


def test_a_word_is_text_in_the_page(cast, job):
    save(cast.annotator, job, 0, edit("</script><b>"))
    assert b"</script><b>" not in cast.annotator.get(f"/jobs/{job}/").content


def upcoming(client, project, job):
    return client.post(f"/api/projects/{project.pk}/upcoming/", {"after": job}).json()


def test_the_upcoming_job_is_kept_for_one_only_while_others_have_a_choice(cast, project, job):
    bring(project, {"3.jpg": photo(3)})
    reserved = upcoming(cast.annotator, project, job)["photo"]
    assert upcoming(cast.annotator, project, job)["photo"] == reserved
    assert claim(cast.annotator, project)["id"] == job
    assert claim(cast.colleague, project)["image"]["photo"] != reserved
    assert claim(cast.auditor, project)["image"]["photo"] == reserved
    assert upcoming(cast.annotator, project, job)["code"] == "held_by_others"


def test_the_upcoming_job_is_the_next(cast, project, job):
    reserved = upcoming(cast.annotator, project, job)["photo"]
    submit_one(cast.annotator, project)
    assert claim(cast.annotator, project)["image"]["photo"] == reserved


def test_a_skipped_image_waits_with_its_reason_until_it_is_put_back(cast, project, job):
    save(cast.annotator, job, 0, edit("kept"))
    skip = f"/api/jobs/{job}/skip/"
    assert cast.annotator.post(skip, {"reason": " "}).status_code == 400
    for _ in range(2):
        assert cast.annotator.post(skip, {"reason": "<b>Blurred"}).status_code == 204
    assert claim(cast.annotator, project)["id"] != job
    assert claim(cast.colleague, project)["code"] == "held_by_others"
    assert (
        b"&lt;b&gt;Blurred"
        in cast.admin.get(f"/projects/{project.pk}/images/?state=skipped").content
    )
    cast.admin.post(f"/api/projects/{project.pk}/bulk/", {"action": "restore", "state": "skipped"})
    assert claim(cast.colleague, project)["id"] == job
    assert texts(cast.colleague, job) == ["kept"]


def test_a_word_that_began_as_a_suggestion_says_so_for_good(cast, job):
    taken, drawn = edit("Opne", suggested=True), edit("mine")
    save(cast.annotator, job, 0, taken, drawn)
    save(cast.annotator, job, 1, edit("Open", taken["id"]))
    current = WordRow.objects.filter(closed=None).order_by("position")
    assert list(current.values_list("source", flat=True)) == ["suggested", "drawn"]
