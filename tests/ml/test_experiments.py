"""Starts, mixes, test sets and reports, with the quickest model."""

import io

import pytest
from django.core.files.uploadedfile import SimpleUploadedFile
from PIL import Image

from annotator.models import Job
from core.models import Member, Project
from core.signals import task_finished
from ml.runs import files
from ml.runs.models import Run
from ml.runs.reading import run_reader
from ml.runs.services import run_cancel, runs_queue
from ml.runs.training import run_perform
from tests.helpers import bring, freeze
from tests.scenes import encode, labelled, photo, scene, write
from textocr.crops import straighten
from textocr.errors import InputError

# A run's heartbeat has a connection of its own, which must see the row.
pytestmark = pytest.mark.django_db(transaction=True)


def version(project, train=(), test=()):
    for split, seeds in (("train", train), ("test", test)):
        if seeds:
            bring(project, labelled(seeds), "accepted", split=split)
    # The pre-labeller is slow, and leaves alone what it may have helped with.
    project.jobs.update(assisted=True)
    return freeze(project)


def elsewhere(name, **seeds):
    return version(Project.objects.create(name=name), **seeds)


def queue(export, model="crnn", by=None, **options):
    return runs_queue(
        export=export, models=[model], preset="smoke", by=by, options={"steps": 2} | options
    )


def train(export, model="crnn", **options):
    for run in queue(export, model, **options):
        run_perform(run.pk)
        run.refresh_from_db()
    return run


def rivals(run):
    assert run.state == "succeeded", run.error
    return {row["role"]: row for row in run.report["tests"][0]["comparisons"]}


@pytest.fixture
def export(project):
    return version(project, train=[0, 1], test=[2, 3])


def test_one_run_trains_on_a_mix_and_is_tested_on_several_sets(export, cast):
    elsewhere("More", train=[1, 4])
    picture, words = scene(9)
    crops = {f"{n}.png": encode(straighten(picture, w.points), "PNG") for n, w in enumerate(words)}
    labels = "".join(f"{n}.png\t{word.text}\n" for n, word in enumerate(words)).encode()
    bring(
        cut := Project.objects.create(name="Crops"),
        crops | {"a.tsv": labels},
        "accepted",
        split="test",
    )
    version(cut)
    run = train(export, train_on="More", test_on=["Crops:1"])
    assert dict(run.facts)["Images"] == "3 train, 0 val, 5 test"
    assert [(t["name"], t["words"]) for t in run.report["tests"]] == [
        ("Signs:1", 6),
        ("Crops:1", 3),
    ]
    assert run.metrics["accuracy"] == run.metrics["tests"]["Signs:1"]["accuracy"]
    page = cast.admin.get(run.get_absolute_url()).text
    for said in ("On Crops:1", "The paper's figures", "Some misread words", "CTC loss"):
        assert said in page


def test_a_test_image_that_any_ancestor_learnt_from_is_refused(export, project, cast):
    grandparent = train(elsewhere("First", train=[3, 7], test=[8]))
    parent = train(elsewhere("Second", train=[5]), start=f"run:{grandparent.pk}")
    assert (parent.state, parent.metrics) == ("succeeded", {"tests": {}})
    upload = {"file": SimpleUploadedFile("mine.safetensors", files.read(parent.weights_file))}
    start = cast.admin.post(
        f"/api/projects/{project.pk}/weights/", upload, format="multipart"
    ).json()["start"]
    run = train(export, start=start)
    assert [(t["images"], t["refused_names"]) for t in run.report["tests"]] == [(1, ["img_3.jpg"])]
    assert rivals(run)["start"]["name"] == "Before fine-tuning: mine.safetensors"

    recoded = labelled([7]) | {"img_7.jpg": encode(Image.open(io.BytesIO(photo(7))), quality=40)}
    bring(spoilt := Project.objects.create(name="Spoilt"), recoded, "accepted", split="test")
    freeze(spoilt)
    run = train(export, start=start, test_on="Spoilt")
    assert (run.state, run.curve) == ("failed", [])
    assert "Cannot test on Spoilt:1" in run.error


def test_the_previous_version_is_compared_on_shared_images(export, project, cast):
    first = train(export)
    second = version(project, test=[4])
    Job.objects.filter(image__name="img_4.jpg").update(assisted=False, assignee=cast.annotator.user)
    run = train(second)
    previous, prelabeller = rivals(run).values()
    assert (previous["name"], previous["images"]) == (f"Version 1 (run {first.pk})", 2)
    # The same data and seed give the same model.
    assert previous["scores"]["one_minus_ned"]["change"]["value"] == 0
    assert (prelabeller["images"], prelabeller["scores"]["accuracy"]["theirs"]["value"]) == (1, 1)
    words = {row["name"]: row["words"] for row in run.report["tests"][0]["breakdown"]}
    assert [words[name] for name in ("All", "By annotator", "Imported")] == [9, 3, 6]
    assert "too few images to tell" in cast.admin.get(second.get_absolute_url()).text


def test_a_base_is_trained_once_for_every_project(export):
    base, child = queue(export, start="base")
    assert (base.is_base, child.parent) == (True, base)
    run_perform(child.pk)
    assert Run.objects.get(pk=child.pk).state == "queued"
    run_perform(base.pk)
    (other,) = queue(elsewhere("Other place", train=[2], test=[0]), start="base")
    run_perform(other.pk)
    other.refresh_from_db()
    assert rivals(other)["start"]["name"] == f"Before fine-tuning: the base, run {base.pk}"


def test_cancelling_a_base_cancels_all_that_wait(export):
    given = {"start": "base", "spotting.alphabet": "240"}
    runs = runs_queue(
        export=export, models=["spotter", "pixelm4c"], preset="smoke", by=None, options=given
    )
    assert [(run.is_base, run.alphabet) for run in runs[:2]] == [(True, 240), (False, 240)]
    assert runs[2].spotter == runs[1]
    run_cancel(run=runs[0])
    assert set(Run.objects.values_list("state", flat=True)) == {"cancelled"}


def test_bad_options_are_refused_by_name_and_queue_nothing(export, cast):
    theirs = elsewhere("Theirs", train=[5], test=[6])
    (secret,) = queue(theirs)
    Run.objects.update(state="succeeded")
    url = f"/api/projects/{export.project_id}/exports/1/runs/"
    for options, said in [
        ({"colour": "red"}, "Unknown option colour"),
        ({"synthetic": "2"}, "synthetic"),
        ({"start": "/etc/passwd"}, "choose from imagenet"),
        ({"start": "weights:7"}, "no crnn weights 7"),
        ({"start": f"run:{secret.pk}"}, "not a finished crnn run of yours"),
        ({"start": "base", "test_on": "Theirs"}, "no project called Theirs"),
        ({"train_on": 9}, "no finished version 9"),
        ({"base": True, "train_on": "1"}, "generated text alone"),
    ]:
        answer = cast.admin.post(url, {"models": ["crnn"], "preset": "smoke", "options": options})
        assert (answer.status_code, said in answer.json()["message"]) == (400, True), answer.json()
    assert not export.runs.exists()

    Member.objects.create(project=theirs.project, user=cast.admin.user, role="admin")
    form = {"recognising.test_on": ["Theirs:1"], "recognising.seed": "", "spotting.seed": "x"}
    answer = cast.admin.post(url, {"models": ["crnn"], "preset": "smoke", **form})
    assert answer.json()["runs"][0]["options"] == {"test_on": ["Theirs:1"]}


def test_weights_that_do_not_fit_are_refused(export, cast):
    run, url = train(export), f"/api/projects/{export.project_id}/weights/"
    whole = files.read(run.weights_file)
    for data, said in [(photo(0), "Not a safetensors file"), (whole[:-9], "cut short")]:
        answer = cast.admin.post(
            url, {"file": SimpleUploadedFile("w.bin", data)}, format="multipart"
        )
        assert answer.json()["message"].startswith("w.bin: ")
        assert said in answer.json()["message"]
    given = {"start": f"run:{run.pk}"}
    (larger,) = runs_queue(export=export, models=["crnn"], preset="small", by=None, options=given)
    run_perform(larger.pk)
    assert "other layers" in Run.objects.get(pk=larger.pk).error


def test_a_spotter_delivered_twice_has_one_result_and_then_reads(export, cast):
    (run,), heard = queue(export, "spotter"), []
    with pytest.raises(InputError, match="it is queued"):
        run_reader(run.pk)
    task_finished.connect(hear := lambda **_: heard.append(Run.objects.get(pk=run.pk).weights_file))
    run_perform(run.pk)
    run_perform(run.pk)
    task_finished.disconnect(hear)
    run.refresh_from_db()
    assert heard == [run.weights_file], run.error
    assert set(run.metrics["end_to_end_full"]) == {"precision", "recall", "f"}
    assert "With the Full lexicon" in cast.admin.get(run.get_absolute_url()).text
    assert run_reader(run.pk)(Image.new("L", (3, 1))) == []


def test_a_worker_shares_a_run_between_two_processes(installation, tmp_path):
    installation.json(
        "import", "signs", write(tmp_path / "in", labelled(range(3))), "--as", "accepted"
    )
    installation.json("export", "signs", "--out", tmp_path / "out")
    options = "--option", "processes=2", "--option", "steps=4"
    (run,) = installation.json("train", "signs", "--model", "crnn", "--preset", "smoke", *options)[
        "runs"
    ]
    assert (run["state"], run["facts"]["Steps"]) == ("succeeded", "4")
    assert 0 <= run["metrics"]["accuracy"] <= 1
    assert installation.processes() == []
