"""The pre-labeller at work in a project, with its real models."""

import json
import threading
from dataclasses import replace

import pytest

from annotator.models import Job, Photo
from audit import suspects
from core.signals import task_finished
from ml.assist import checking, detections, helping
from ml.assist.models import Assistance, Detection, Sweep
from ml.assist.sweeping import sweep_perform
from ml.prelabel.found import Found
from tests.helpers import bring, claim, edit, edits_of, freeze, save, submit_one
from tests.scenes import box, icdar, labelled, photo, scene, write
from textocr import differences, geometry
from textocr.word import Word, make_word

WORDS = scene(1)[1]


def sweep(most=99):
    for _ in range(most):
        if waiting := Sweep.objects.filter(state="queued").order_by("pk").first():
            sweep_perform(waiting.pk)


@pytest.fixture
def job(cast, project):
    Assistance.objects.create(project=project, blind_share=0)
    bring(project, {"a.jpg": photo(1)})
    return claim(cast.annotator, project)


def ask(cast, job, what, **body):
    return cast.annotator.post(f"/api/jobs/{job['id']}/{what}/", body)


def test_the_photo_in_hand_is_read_first_and_its_suggestions_are_not_words(cast, project, job):
    assert job["help"]["suggestions"] is None
    bring(project, {"b.jpg": photo(2)})
    Job.objects.exclude(pk=job["id"]).update(priority=9)
    sweep(1)
    job = claim(cast.annotator, project)
    offered = [make_word(**word) for word in job["help"]["suggestions"]]
    assert (differences.agreement(differences.grade(offered, WORDS)).f, job["words"]) == (1, [])
    sweep()
    assert (Detection.objects.count(), Sweep.objects.count()) == (2, 0)


def test_a_click_a_read_and_a_snap(cast, job):
    left, top, right, bottom = geometry.bounds(WORDS[0].points)
    clicked = ask(cast, job, "word-at", x=(left + right) / 2, y=(top + bottom) / 2).json()["word"]
    read = ask(cast, job, "read", points=WORDS[0].points).json()
    loose = box(left - 15, top - 15, right + 15, bottom + 15)
    snapped = ask(cast, job, "snap", points=loose).json()["points"]
    assert clicked["text"] == read["text"] == WORDS[0].text
    assert geometry.overlaps([snapped], [WORDS[0].points])[0].of_union > 0.7
    assert ask(cast, job, "word-at", x=9999, y=5).json() == {"word": None}
    assert ask(cast, job, "read", points=[1, 2]).status_code == 400


def test_each_help_can_be_turned_off_and_blind_images_get_none(cast, project, job):
    url = f"/api/projects/{project.pk}/assistance/"
    settings = cast.admin.get(url).json()
    cast.admin.put(url, settings | {"suggest": False, "read": False})
    assert claim(cast.annotator, project)["help"] == {"kinds": ["click", "snap"], "suggestions": []}
    assert ask(cast, job, "read", points=WORDS[0].points).json()["code"] == "help_off"
    cast.admin.put(url, settings | {"blind_share": 1})
    bring(project, {"b.jpg": photo(2)})
    blind = claim(cast.colleague, project)
    assert blind["help"]["kinds"] == []
    assert [Job.objects.get(pk=one["id"]).assisted for one in (job, blind)] == [True, False]


def test_a_missing_or_busy_engine_blocks_nothing(cast, project, job, monkeypatch):
    monkeypatch.setenv("TEXTOCR_RECOGNISER", "/nowhere/model.onnx")
    monkeypatch.setattr(detections, "_engine", detections._engine.__wrapped__)
    detections.reader.cache_clear()
    assert "model.onnx" in ask(cast, job, "read", points=WORDS[0].points).json()["message"]
    monkeypatch.setattr(helping, "_SLOTS", threading.BoundedSemaphore(0))
    assert ask(cast, job, "read", points=WORDS[0].points).json()["code"] == "help_busy"
    assert save(cast.annotator, job["id"], 0, edit()).status_code == 200
    submit_one(cast.annotator, project)
    sweep()
    assert b"model.onnx" in cast.admin.get(f"/projects/{project.pk}/settings/").content


def test_a_submission_is_scored_by_itself(cast, project, job):
    submit_one(cast.annotator, project, *edits_of([replace(WORDS[0], text="Wrong"), WORDS[1]]))
    sweep()
    found = {(s.reason, s.proposal["text"]) for s in suspects.suspects_open(project.pk)}
    assert found == {("text", WORDS[0].text), ("missing", WORDS[2].text)}


def test_the_command_lists_every_finished_word_once_worst_first(installation, tmp_path):
    given = [WORDS[0], replace(WORDS[1], text="Wrong")]
    files = {
        "a.jpg": photo(1),
        "gt_a.txt": icdar(given),
        "gt_b.txt": icdar([Word(WORDS[0].points, "no photo")]),
    }
    installation.json("import", "signs", write(tmp_path / "set", files), "--as", "accepted")
    listed = installation.json("suspects", "signs")["suspects"]
    assert [one["score"] for one in listed] == sorted(
        (one["score"] for one in listed), reverse=True
    )
    assert {one["text"] for one in listed[:3]} == {"Wrong", "no photo", WORDS[2].text}
    assert [(one["image"], tuple(one["points"])) for one in listed[3:]] == [
        ("a.jpg", WORDS[0].points)
    ]


def test_a_photo_that_cannot_be_read_holds_up_no_other(cast, project, job):
    bring(project, {"b.jpg": photo(2)})
    Photo.objects.filter(image__name="a.jpg").update(picture_file="gone")
    for _ in "ab":
        submit_one(cast.annotator, project)
    sweep()
    assert {s.job.image.name for s in suspects.suspects_open(project.pk)} == {"b.jpg"}


def test_a_word_that_people_agree_to_spell_otherwise_goes_to_audit(project):
    asked = {"image_id": "a", "question": "which brand?", "answers": ["samsung"] * 10}
    files = {"gt_a.txt": icdar([Word(WORDS[0].points, "SAMSNUG")])}
    bring(
        project,
        files | {"q.json": json.dumps({"dataset_name": "textvqa", "data": [asked]}).encode()},
        "accepted",
    )
    checking.job_check(project.jobs.get())
    (suspect,) = suspects.suspects_open(project.pk)
    assert (suspect.source, "samsung" in suspect.detail) == ("answers", True)


def test_a_trained_spotter_doubts_its_export_but_never_its_test_words(cast, project):
    for seed, split in enumerate(("train", "val", "test"), start=1):
        bring(project, labelled([seed]), "accepted", split=split)
    export = freeze(project)
    run = export.runs.create(project=project, model="spotter", preset="small", state="succeeded")
    for item in export.items.all():
        found = [Found(Word(box(300, 250, 380, 280), "Lost"), 0.99)]
        detections.detections_store(item.photo_id, run.pk, found)
    task_finished.send(type(run), task_id=run.pk)
    sweep()
    doubted = suspects.suspects_open(project.pk).filter(source="spotter")
    assert sorted(doubted.values_list("job__image__split", flat=True)) == ["train", "val"]


def test_a_trained_spotter_can_make_the_suggestions(cast, project, job):
    bring(project, labelled([2]), "accepted")
    run = freeze(project).runs.create(project=project, model="spotter", preset="small")
    url = f"/api/projects/{project.pk}/assistance/"
    settings = cast.admin.get(url).json() | {"run_id": run.pk}
    assert cast.admin.put(url, settings).status_code == 400
    type(run).objects.update(state="succeeded")
    cast.admin.put(url, settings)
    photo_id = Job.objects.get(pk=job["id"]).image.photo_id
    detections.detections_store(photo_id, run.pk, [Found(Word(WORDS[0].points, "Its"), 0.2)])
    assert [word["text"] for word in claim(cast.annotator, project)["help"]["suggestions"]] == [
        "Its"
    ]
