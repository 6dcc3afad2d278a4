import json

import pytest
from PIL import Image

from tests.scenes import SAMPLES, encode, labelled, needs_samples, write


def exported_words(folder):
    """By original name: each word's points and text."""
    found = {}
    for path in folder.glob("TextOCR_0.1_*.json"):
        document = json.loads(path.read_text())
        for key, image in document["imgs"].items():
            assert (folder / image["file_name"]).is_file()
            words = (document["anns"][word] for word in document["imgToAnns"][key])
            found[image["original_name"]] = [(w["points"], w["utf8_string"]) for w in words]
    return found


def test_import_and_export_leave_nothing_running(installation, tmp_path):
    photos = write(tmp_path / "photos", labelled(range(6)))
    imported = installation.json("import", "signs", photos, "--as", "accepted")
    assert (imported["images"], imported["words"], imported["skipped"]) == (6, 18, [])
    exported = installation.json("export", "signs", "--out", tmp_path / "out")
    assert (exported["export"], exported["images"], exported["words"]) == (1, 6, 18)
    assert len(exported_words(tmp_path / "out")) == 6
    assert installation.processes() == []


def test_convert_needs_no_database(installation, tmp_path):
    photos = write(tmp_path / "photos", labelled(range(2)))
    result = installation.json("convert", photos, "--to", "textocr", "--out", tmp_path / "out")
    assert (result["images"], result["words"], result["skipped"]) == (2, 6, [])
    assert len(exported_words(tmp_path / "out")) == 2
    assert not installation.home.exists()


def test_a_huge_photo_is_refused_in_little_memory_and_the_rest_goes_in(installation, tmp_path):
    huge = encode(Image.new("1", (18_000, 14_000)), "PNG")
    photos = write(tmp_path / "photos", labelled([1]) | {"huge.png": huge})
    result, _, megabytes = installation.measured("import", "p", photos, "--as", "accepted")
    assert "18000x14000 is over the limit" in result["skipped"][0]["reason"]
    assert installation.json("stats", "p")["instances"] == 3
    assert megabytes < 250  # decoded, it would take a gigabyte


def test_a_refusal_is_one_line_with_the_cause(installation, tmp_path):
    write(tmp_path, {"broken.jpg": b"x", **labelled([1])})
    installation.json("import", "drafts", tmp_path / "img_1.jpg")
    for arguments, cause in [
        (("import", "p", tmp_path / "absent"), "absent: no such file"),
        (("import", "p", tmp_path / "broken.jpg"), "broken.jpg: not a photo"),
        (("import", "p", tmp_path / "img_1.jpg", "--as", "done"), "'accepted'"),
        (("export", "p", "--out", tmp_path), "no project 'p'. Projects: drafts"),
        (("export", "drafts", "--out", tmp_path), "no accepted image"),
        (("train", "drafts", "--model", "spotter"), "no finished export"),
    ]:
        done = installation.run(*arguments)
        assert (done.returncode, done.stdout) == (1, "")
        # A busy machine shows its progress first.
        (line,) = done.stderr.removeprefix("Reading labels\n").splitlines()
        assert cause in line


@needs_samples
def test_every_real_word_is_intact_in_the_export(installation, tmp_path):
    folders = [SAMPLES / "total-text" / name for name in ("train_images", "train_gts")]
    installation.json("import", "tt", *folders, "--as", "accepted")
    installation.json("export", "tt", "--out", tmp_path / "out")
    found = exported_words(tmp_path / "out")
    assert sum(map(len, found.values())) == 2048
    for name, words in found.items():
        lines = (folders[1] / f"{name}.txt").read_text().splitlines()
        for (points, text), line in zip(words, (x for x in lines if x.count(",") > 2), strict=True):
            label = "###" if text == "." else text
            numbers = list(map(float, line.removesuffix(f",{label}").split(",")))
            given = set(zip(numbers[::2], numbers[1::2], strict=True))
            assert set(zip(points[::2], points[1::2], strict=True)) == given


@pytest.mark.django_db
def test_the_migrations_are_up_to_date():
    from django.core.management import call_command

    call_command("makemigrations", check=True, dry_run=True)
