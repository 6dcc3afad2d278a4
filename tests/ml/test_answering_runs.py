"""PixelM4C runs, from their options to questions asked on their pages."""

import json

import pytest

from annotator.packaging import Packing, folder_write
from core.errors import Conflict
from core.models import Project
from ml.runs import files
from ml.runs.answering.replying import ask_perform
from ml.runs.families import options_of
from ml.runs.services import runs_queue
from ml.runs.training import run_perform
from tests.helpers import bring, freeze
from tests.scenes import icdar, labelled, photo, scene
from textocr.errors import InputError
from textocr.metrics.files import score_vqa

SPLITS = ["train", "train", "val", "test"]


def asked(answer=None):
    """By default, for the top word."""
    data = [
        {
            "image_id": f"img_{n}",
            "set_name": split,
            "question": "top?",
            "answers": [answer or scene(n)[1][0].text] * 10,
        }
        for n, split in enumerate(SPLITS)
    ]
    return {"q.json": json.dumps({"dataset_name": "textvqa", "data": data}).encode()}


def queue(export, model="pixelm4c", by=None, **options):
    return runs_queue(export=export, models=[model], preset="smoke", by=by, options=options)


def performed(run):
    run_perform(run.pk)
    run.refresh_from_db()
    assert run.state == "succeeded", run.error
    return run


@pytest.fixture
def with_photos(project):
    bring(project, labelled(range(4)) | asked("unspeakable"), "accepted")
    return freeze(project)


@pytest.fixture
def without_photos(project):
    labels = {f"gt_img_{n}.txt": icdar(scene(n)[1]) for n in range(4)}
    bring(project, labels | asked(), "accepted")
    return freeze(project)


@pytest.mark.parametrize(
    ("given", "features", "spotter"),
    [
        ({}, "lh", {}),
        ({"tokens": "annotations", "alphabet": "240", "features": "fc7"}, "fc7", {"alphabet": 240}),
        ({"tokens": "annotations", "features": "none"}, "none", None),
        ({"tokens": "external", "max_tokens": "50"}, "detector", None),
    ],
)
def test_a_spotter_is_queued_only_where_the_options_need_one(with_photos, given, features, spotter):
    run = queue(with_photos, **given)[-1]
    assert options_of(run).features == features
    assert (run.spotter and run.spotter.options) == spotter


def test_options_that_cannot_work_are_refused(without_photos, cast):
    with pytest.raises(Conflict, match="tokens can only be annotations"):
        queue(without_photos, tokens="spotter")
    with pytest.raises(InputError, match="tune"):
        queue(without_photos, tune="true")
    bring(Project.objects.get(name="Other"), asked())
    with pytest.raises(InputError, match="you administer no project called Other"):
        queue(without_photos, extra="Other", by=cast.admin.user)
    with pytest.raises(InputError, match="no answered question with accepted labels"):
        queue(without_photos, extra="Other")
    assert not without_photos.runs.exists()


@pytest.mark.django_db(transaction=True)
def test_a_run_without_photos_is_scored_downloaded_and_asked(without_photos, cast, tmp_path):
    (run,) = queue(without_photos)
    url = f"/api/runs/{run.pk}/asks/"
    assert cast.annotator.post(url, {"image": "img_3", "question": "top?"}).status_code == 409
    assert (performed(run).metrics["questions"], run.metrics["accuracy"]) == ("people", 1)

    folder_write(without_photos, Packing(), tmp_path / "out", lambda *_: None)
    (said := tmp_path / "said.json").write_bytes(files.read(run.files["predictions-test.json"]))
    scores = score_vqa(tmp_path / "out" / "TextVQA_0.5.1_test.json", said)
    assert scores == {"accuracy": run.metrics["accuracy"], "predictions": 1, "missing": 0}

    assert f"Expected: {scene(3)[1][0].text}" in cast.auditor.get(run.get_absolute_url()).text
    page = cast.annotator.get(run.get_absolute_url()).text
    assert "Ask about a photo" in page
    assert "Expected" not in page
    key = run.examples[0]["image"]
    without_photos.project.jobs.update(assignee=cast.annotator.user)
    assert cast.annotator.post(url, {"image": "nowhere", "question": "top?"}).status_code == 400
    assert cast.annotator.post(url, {"image": key, "question": " "}).status_code == 400
    replies = [cast.annotator.post(url, {"image": key, "question": "top?"}) for _ in range(4)]
    assert [reply.status_code for reply in replies] == [202, 202, 202, 409]
    ask = replies[0].json()
    ask_perform(ask["id"])
    assert cast.auditor.get(f"/api/asks/{ask['id']}/").json()["answer"] == run.examples[0]["said"]
    assert "It says" in cast.annotator.get(ask["url"]).text
    assert cast.outsider.get(ask["url"]).status_code == 404


@pytest.mark.django_db(transaction=True)
def test_an_external_ocr_is_set_beside_the_annotations_and_reads_extra_data(with_photos, cast):
    entries = [{"file_path": f"{n}.jpg", "question": "top?", "answers": ["open"]} for n in (3, 8)]
    st_vqa = {
        "q.json": json.dumps({"data": entries}).encode(),
        "3.jpg": photo(3),
        "8.jpg": photo(8),
    }
    bring(Project.objects.create(name="ST-VQA"), st_vqa)
    run = performed(*queue(with_photos, tokens="external", extra="ST-VQA"))
    assert set(run.metrics["by_tokens"]) == set(run.report["bounds"]) == {"external", "annotations"}
    facts = dict(run.facts)
    assert facts["Extra data"] == "1 of ST-VQA's questions"  # the other is on a test photo
    assert "standing in" in facts["Objects"]
    assert "Gap" in cast.admin.get(run.get_absolute_url()).text
    shown = f"/api/runs/{run.pk}/photo/?image={run.examples[0]['image']}"
    assert (cast.annotator.get(shown).status_code, cast.outsider.get(shown).status_code) == (
        200,
        404,
    )
