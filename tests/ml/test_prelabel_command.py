import json
import zipfile

import pytest
from PIL import ExifTags, Image
from typer.testing import CliRunner

from ml.prelabel.found import Found
from tests.scenes import box, encode, photo, scene, write
from textocr.errors import InputError
from textocr.metrics import spotting
from textocr.word import Word
from workbench.cli import app
from workbench.cli.reading import read_paths


def spot(picture):
    return [Found(Word(box(0, 0, *picture.size), "all"), 0.5)]


def test_a_turned_photo_is_read_upright(tmp_path):
    picture, words = scene(4)
    exif = Image.Exif()
    exif[ExifTags.Base.Orientation] = 6
    write(tmp_path, {"walk/a.jpg": encode(picture.transpose(Image.Transpose.ROTATE_90), exif=exif)})
    result = CliRunner().invoke(app, ["read", str(tmp_path), "--json"])
    listed = json.loads(result.stdout)["images"]["walk/a.jpg"]
    read = [Word(tuple(one["points"]), one["text"]) for one in listed]
    assert spotting.score([spotting.match(words, read)])["end_to_end"]["f"] == 1
    assert all(0 < one["score"] <= 1 for one in listed)


def test_bad_files_and_namesakes_are_named_and_the_rest_is_read(tmp_path, capsys):
    write(tmp_path, {"in/a.jpg": photo(1), "in/cut.jpg": photo(1)[:600], "in/labels.txt": b""})
    with zipfile.ZipFile(tmp_path / "more.zip", "w") as archive:
        archive.writestr("a.jpg", photo(2))
        archive.writestr("deep/b.jpg", photo(3))
    read_paths([tmp_path / "in", tmp_path / "more.zip"], spot, as_json=True)
    result = json.loads(capsys.readouterr().out)
    assert list(result["images"]) == ["a.jpg", f"{tmp_path}/more.zip/a.jpg", "deep/b.jpg"]
    assert [remark["file"] for remark in result["skipped"]] == [f"{tmp_path}/in/cut.jpg"]


def test_without_json_each_photo_gets_a_line(tmp_path, capsys):
    read_paths([write(tmp_path, {"a.jpg": photo(1)})], spot, as_json=False)
    assert capsys.readouterr().out == "a.jpg: all\nRead: 1 images, 1 words.\n"


def test_nothing_to_read_is_refused_with_the_cause(tmp_path):
    write(tmp_path, {"notes.txt": b"x"})
    with pytest.raises(InputError, match=r"notes\.txt: not a photo"):
        read_paths([tmp_path / "notes.txt"], spot, as_json=False)
    with pytest.raises(InputError, match="holds no photo"):
        read_paths([tmp_path], spot, as_json=False)
