import base64
import json

import pytest
from PIL import Image

from tests.scenes import SIZE, box, encode, icdar, labelled, photo, scene, write
from tests.textocr.labels import read_paths
from textocr.errors import InputError
from textocr.formats import writing
from textocr.formats.conversion import convert
from textocr.word import Word


def converted(tmp_path, files, to="textocr"):
    result = convert([write(tmp_path / "in", files)], to, tmp_path / "out")
    return result, read_paths(tmp_path / "out")[0]


@pytest.mark.parametrize("to", [n for n in writing.WRITABLE if n not in ("textvqa", "textcaps")])
def test_a_converted_folder_converts_again_with_its_photos(to, tmp_path):
    files = {f"val/{name}": content for name, content in labelled([1, 2]).items()}
    assert converted(tmp_path, files, to)[0]["words"] == 6
    images = 2 if writing.needs_photos(to) else 6
    again = convert([tmp_path / "out"], "textocr", tmp_path / "again")
    assert again == {"images": images, "words": 6, "skipped": [], "warnings": []}
    texts = [word.text for record in read_paths(tmp_path / "again")[0] for word in record.words]
    assert sorted(texts) == sorted(word.text for seed in (1, 2) for word in scene(seed)[1])
    assert len(list(tmp_path.glob("again/val/*.jpg"))) == images


def test_namesakes_keep_their_own_words(tmp_path):
    seeds = {"a/1": 1, "b/1": 2, "a/1_1": 3}
    files = {f"{name}.jpg": photo(seed) for name, seed in seeds.items()}
    files |= {f"{name}.txt": icdar(scene(seed)[1]) for name, seed in seeds.items()}
    _, records = converted(tmp_path, files)
    found = {(tmp_path / "out" / record.name).read_bytes(): record.words for record in records}
    assert found == {photo(seed): scene(seed)[1] for seed in seeds.values()}


@pytest.mark.parametrize("beside", [{}, {"a.jpg": photo(1)}])
def test_labelmes_own_photo_is_used_unless_the_file_came(beside, tmp_path):
    shapes = [{"points": [[1, 1], [9, 9]], "shape_type": "rectangle", "description": "Hi"}]
    document = {
        "imagePath": "a.jpg",
        "imageData": base64.b64encode(photo(2)).decode(),
        "shapes": shapes,
    }
    result, (record,) = converted(tmp_path, {"a.json": json.dumps(document).encode(), **beside})
    assert (record.size, record.words, result["skipped"]) == (
        SIZE,
        [Word(box(1, 1, 9, 9), "Hi")],
        [],
    )
    assert (tmp_path / "out" / record.name).read_bytes() == beside.get("a.jpg", photo(2))


def test_words_are_turned_with_their_photo(tmp_path):
    exif = Image.Exif()
    exif[274] = 3
    files = {"a.jpg": encode(scene(1)[0], exif=exif), "gt_a.txt": b'10 10 90 40 "Hi"'}
    _, (record,) = converted(tmp_path, files)
    assert record.words == [Word((390, 290, 310, 290, 310, 260, 390, 260), "Hi")]


def test_what_is_left_out_is_named(tmp_path):
    files = labelled([1, 2]) | {
        "img_2.jpg": b"broken",
        "alone.jpg": photo(3),
        "c.tsv": b"x.jpg\tHi",
    }
    result, records = converted(tmp_path, files)
    assert (result["images"], len(records)) == (2, 2)
    assert "outline is not known" in result["warnings"][0]["reason"]
    left_out = {remark["file"].rpartition("/")[2] for remark in result["skipped"]}
    assert left_out == {"img_2.jpg", "alone.jpg"}


def test_refusals_name_their_cause(tmp_path):
    converted(tmp_path, labelled([1]), "coco")
    with pytest.raises(InputError, match=r"already holds coco_\w+\.json"):
        convert([tmp_path / "in"], "cvat", tmp_path / "out")
    with pytest.raises(InputError, match="Cannot write labelme"):
        convert([tmp_path / "in"], "labelme", tmp_path / "new")
    with pytest.raises(InputError, match=r"a\.json: line 1"):
        convert([write(tmp_path / "bad", {"a.json": b"{"})], "coco", tmp_path / "new")
    assert not (tmp_path / "new").exists()


def test_of_label_files_that_differ_the_one_closest_to_the_photo_is_taken(tmp_path):
    stale, fresh = (icdar([Word(box(1, 1, 50, 20), text)]) for text in ("stale", "fresh"))
    files = {"a-old/gt_img_1.txt": stale, "set/gt_img_1.txt": fresh, "set/img_1.jpg": photo(1)}
    result = convert([write(tmp_path / "in", files)], "textocr", tmp_path / "out")
    assert ["a-old" in remark["file"] for remark in result["skipped"]] == [True]
    assert '"fresh"' in (tmp_path / "out/TextOCR_0.1_train.json").read_text()
