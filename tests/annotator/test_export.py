import hashlib
import io
import json
import zipfile

import pytest
from PIL import Image

from annotator import downloads
from annotator.changes import export_changes
from annotator.downloads import download_perform, download_request
from annotator.models import Download, Job
from annotator.packaging import Packing
from annotator.tasks import run_export
from core.models import Project
from tests.helpers import at_once, bring, decide, edit, freeze, submit_one, words_by_name
from tests.scenes import encode, labelled, photo, scene, write
from textocr.errors import InputError
from textocr.formats import writing


def prepare(client, export, **packing):
    asked = client.post(f"/api{export.get_absolute_url()}downloads/", packing).json()
    download_perform(asked["id"])
    return client.get(f"/api/downloads/{asked['id']}/").json()


def download(client, export, **packing):
    """Made afresh, not taken from the cache."""
    Download.objects.all().delete()
    return client.get(prepare(client, export, **packing)["file"]).getvalue()


def unzip(data):
    archive = zipfile.ZipFile(io.BytesIO(data))
    return {name: archive.read(name) for name in archive.namelist()}


def images(files):
    """By original name: the split, the texts and the photo."""
    found = {}
    for document in (
        json.loads(data) for name, data in files.items() if name.startswith("TextOCR")
    ):
        for key, image in document["imgs"].items():
            texts = [document["anns"][word]["utf8_string"] for word in document["imgToAnns"][key]]
            found[image["original_name"]] = (image["set"], texts, files.get(image["file_name"]))
    return found


def amend(cast, project, name, *edits):
    job = Job.objects.get(image__name=name).pk
    cast.admin.post(
        f"/api/projects/{project.pk}/audit-bulk/", {"action": "reopen", "ids": [job], "to": "Amend"}
    )
    submit_one(cast.annotator, project, *edits)
    review = cast.auditor.post(f"/api/jobs/{job}/review/").json()
    decide(cast.auditor, review, "accepted")


def test_accepted_images_are_exported_even_with_no_words(cast, project):
    extra = {"blank.jpg": photo(8), "gt_blank.txt": b"", "bare.jpg": photo(9)}
    bring(project, labelled([1, 2]) | extra, "accepted")
    found = images(unzip(download(cast.admin, freeze(project))))
    assert {name: texts for name, (_, texts, _) in found.items()} == {
        "blank.jpg": [],
        **{f"img_{seed}.jpg": [word.text for word in scene(seed)[1]] for seed in (1, 2)},
    }
    assert {split for split, _, _ in found.values()} == {"train", "val", "test"}
    assert found["img_1.jpg"][2] == photo(1)


def test_nothing_accepted_is_refused(cast, project):
    bring(project, labelled([1]), "submitted")
    answer = cast.admin.post(f"/api/projects/{project.pk}/exports/")
    assert answer.json()["code"] == "nothing_accepted"


def test_there_is_no_download_until_it_is_complete(cast, project):
    bring(project, labelled([1]), "accepted")
    assert cast.admin.post(f"/api/projects/{project.pk}/exports/").json()["state"] == "queued"
    assert cast.admin.post(f"/api/projects/{project.pk}/exports/1/downloads/").status_code == 409
    asked = cast.admin.post(f"/api{freeze(project).get_absolute_url()}downloads/").json()
    assert cast.admin.get(f"/api/downloads/{asked['id']}/file/").status_code == 409


def test_a_version_never_changes_and_splits_are_for_good(cast, project):
    bring(project, labelled(range(5)), "accepted")
    first = freeze(project)
    before = download(cast.admin, first)
    assert download(cast.admin, freeze(project)) == before

    amend(cast, project, "img_0.jpg", edit("later"))
    bring(project, labelled(range(5, 25)), "accepted")
    old, new = images(unzip(before)), images(unzip(download(cast.admin, freeze(project))))
    assert download(cast.admin, first) == before
    assert new["img_0.jpg"][1] == [*old["img_0.jpg"][1], "later"]
    assert all(new[name][0] == old[name][0] for name in old)


def test_near_duplicates_share_a_split_or_are_not_scored(project):
    copies = {f"copy_{n}.jpg": encode(scene(1)[0], quality=50 + n) for n in range(12)}
    labels = {f"gt_copy_{n}.txt": b"" for n in range(12)}
    bring(project, labelled([1]) | copies | labels, "accepted")
    assert freeze(project).counts["train"]["images"] == 13
    bring(
        project,
        {"late.png": encode(scene(1)[0], "PNG"), "gt_late.txt": b""},
        "accepted",
        split="test",
    )
    assert freeze(project).totals["leaked"] == 1


def test_an_export_imports_again_whole(cast, project):
    question = {"image_id": "img_1", "question": "what?", "answers": ["a", "b"]}
    asked = json.dumps({"dataset_name": "textvqa", "data": [question]}).encode()
    exif = Image.Exif()
    exif[274], exif[271] = 6, "secret maker"
    turned = {"img_2.jpg": encode(scene(2)[0], exif=exif)}
    bring(project, labelled([1, 2]) | turned | {"questions.json": asked}, "accepted")
    files = unzip(download(cast.admin, freeze(project)))
    assert not any(b"secret" in data for data in files.values())

    copy = Project.objects.create(name="Copy")
    result = bring(copy, files, "accepted")
    assert (result["images"], result["questions"], result["skipped"]) == (2, 1, [])
    assert set(map(tuple, words_by_name(copy).values())) == set(
        map(tuple, words_by_name(project).values())
    )
    assert set(copy.images.values_list("key", "split")) == set(
        project.images.values_list("key", "split")
    )
    assert bring(project, files)["images"] == 0


@pytest.mark.parametrize("name", ["TextOCR_0.1_val.json", "train/0123456789abcdef.jpg"])
def test_a_folder_that_holds_a_dataset_is_not_written_over(tmp_path, name):
    writing.folder_check(write(tmp_path, {"notes.txt": b""}))
    with pytest.raises(InputError, match="already holds"):
        writing.folder_check(write(tmp_path, {name: b""}))


def test_checksums_and_the_datasheet_describe_the_files(cast, project):
    bring(project, labelled(range(4)), "accepted")
    amend(cast, project, "img_0.jpg", edit())
    files = unzip(download(cast.admin, freeze(project)))
    listed = dict(line.split("  ")[::-1] for line in files.pop("SHA256SUMS").decode().splitlines())
    assert listed == {name: hashlib.sha256(data).hexdigest() for name, data in files.items()}
    sheet = files["DATASHEET.md"].decode()
    for line in ("| 13 |\n", "by an auditor: 1 (25.0%)", "edited here: 1 (7.7%)", "Not given: 4"):
        assert line in sheet


@pytest.mark.parametrize("label_format", writing.WRITABLE)
def test_withheld_test_labels_are_in_no_format(cast, project, label_format):
    question = {"image_id": "exam", "question": "what?", "answers": ["Secret"]}
    asked = json.dumps({"dataset_name": "textvqa", "data": [question]}).encode()
    exam = {"exam.jpg": photo(9), "gt_exam.txt": b"10,10,90,10,90,40,10,40,Secret", "q.json": asked}
    bring(project, exam, "accepted", split="test")
    bring(project, labelled([1]), "accepted", split="train")
    export = freeze(project)
    whole, withheld = (
        download(cast.admin, export, format=label_format, withhold_test=w) for w in (False, True)
    )
    assert b"Secret" in whole or label_format == "textcaps"
    assert b"Secret" not in withheld
    copy = Project.objects.create(name="Copy")
    bring(copy, unzip(withheld), "accepted")
    assert not copy.jobs.filter(state="accepted", word_count=0).exists()


@pytest.mark.parametrize(
    ("header", "status", "part"),
    [
        ("bytes=100-", 206, slice(100, None)),
        ("bytes=10-19", 206, slice(10, 20)),
        ("bytes=-5", 206, slice(-5, None)),
        ("bytes=0-99999999", 206, slice(None)),
        ("bytes=1-2,5-6", 200, slice(None)),
        ("bytes=99999999-", 416, slice(0)),
    ],
)
def test_a_download_resumes(cast, project, header, status, part):
    bring(project, labelled([1]), "accepted")
    ready = prepare(cast.admin, freeze(project))
    whole = cast.admin.get(ready["file"]).getvalue()
    assert hashlib.sha256(whole).hexdigest() == ready["sha256"]
    answer = cast.admin.get(ready["file"], headers={"Range": header})
    assert (answer.status_code, answer.getvalue()) == (status, whole[part])
    assert (
        cast.admin.get(ready["file"], headers={"Range": header, "If-Range": '"old"'}).status_code
        == 200
    )


def test_changes_between_versions_name_images_and_words(cast, project):
    bring(project, labelled(range(3)), "accepted")
    old = freeze(project)
    job = cast.admin.get(f"/api/jobs/{Job.objects.get(image__name='img_0.jpg').pk}/").json()
    first = job["words"][0]
    amend(
        cast,
        project,
        "img_0.jpg",
        {**first, "word": {**first["word"], "text": "mended"}},
        edit("new"),
    )
    removed = [Job.objects.get(image__name="img_1.jpg").pk]
    cast.admin.post(f"/api/projects/{project.pk}/bulk/", {"action": "remove", "ids": removed})
    bring(project, labelled([7]), "accepted")
    new = freeze(project)
    counts, changes = export_changes(old, new, 0, 9)
    assert counts == {"added": 1, "removed": 1, "edited": 1}
    assert [(c.name, c.kind) for c in changes] == [
        ("img_0.jpg", "edited"),
        ("img_1.jpg", "removed"),
        ("img_7.jpg", "added"),
    ]
    assert [(was and was.text, now.text) for was, now in changes[0].words] == [
        (first["word"]["text"], "mended"),
        (None, "new"),
    ]
    assert b"<ins>mended</ins>" in cast.admin.get(f"{new.get_absolute_url()}changes/").content


@pytest.mark.parametrize("label_format", sorted(set(writing.WRITABLE) - {"textvqa", "textcaps"}))
def test_every_format_of_words_imports_again(cast, project, label_format):
    bring(project, labelled(range(3)), "accepted")
    copy = Project.objects.create(name="Copy")
    result = bring(copy, {"all.zip": download(cast.admin, freeze(project), format=label_format)})
    assert (result["words"], result["without_photo"], result["skipped"]) == (9, 0, [])
    assert sorted(copy.jobs.values_list("word_rows__text", flat=True)) == sorted(
        project.jobs.values_list("word_rows__text", flat=True)
    )


def test_captions_and_licences_are_pinned(cast, project):
    captions = {"dataset_name": "textcaps", "data": [{"image_id": "a", "caption_str": "A sign"}]}
    coco = {
        "images": [{"id": 1, "file_name": "a.jpg", "license": 4}],
        "annotations": [],
        "categories": [],
        "licenses": [{"id": 4, "name": "CC BY 2.0"}],
    }
    labels = {"c.json": json.dumps(captions).encode(), "coco.json": json.dumps(coco).encode()}
    assert bring(project, {"a.jpg": photo(1)} | labels, "accepted")["captions"] == 1
    assert bring(project, labels)["captions"] == 0
    files = unzip(download(cast.admin, freeze(project), photos=False))
    assert b"- CC BY 2.0: 1" in files["DATASHEET.md"]
    assert any(b"A sign" in data for name, data in files.items() if name.startswith("TextCaps"))
    assert not any(name.endswith(".jpg") for name in files)


@pytest.mark.parametrize("order", [([], ["yes"]), (["yes"], [])])
def test_a_question_is_exported_once_with_its_answers_and_its_id(cast, project, order):
    bring(project, labelled([1]), "accepted")
    before = freeze(project)
    for answers in order:
        question = {
            "image_id": "img_1",
            "question": "open?",
            "answers": answers,
            "question_id": 34602,
        }
        bring(
            project,
            {"q.json": json.dumps({"dataset_name": "textvqa", "data": [question]}).encode()},
        )
    after = freeze(project)
    (written,) = json.loads(unzip(download(cast.admin, after))["TextVQA_0.5.1_train.json"])["data"]
    assert (written["question_id"], written["answers"]) == (34602, ["yes"])
    assert export_changes(before, after, 0, 9)[0]["edited"] == 1


@pytest.mark.django_db(transaction=True)
def test_a_zip_asked_for_by_several_at_once_is_made_once(project):
    bring(project, labelled([1]), "accepted")
    export = freeze(project)
    asked = at_once(lambda _: download_request(export=export, packing=Packing(), by=None), range(6))
    assert len({download.pk for download in asked}) == 1


@pytest.mark.parametrize(("most", "zips"), [(3, 1), (2, 0)])
def test_only_a_small_versions_zip_is_made_unasked(cast, project, monkeypatch, most, zips):
    monkeypatch.setattr(downloads, "_MOST_PHOTOS_UNASKED", most)
    bring(project, labelled(range(3)), "accepted")
    run_export(cast.admin.post(f"/api/projects/{project.pk}/exports/").json()["id"])
    assert Download.objects.count() == zips
