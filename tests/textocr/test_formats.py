import io
import json
import zipfile

import pytest
from hypothesis import given
from hypothesis import strategies as st

from tests.scenes import box
from tests.textocr.labels import characters, read
from textocr import limits
from textocr.errors import InputError
from textocr.formats import textocr_json
from textocr.formats.names import NameIndex, split_named
from textocr.formats.record import Record
from textocr.word import Legibility, Word, make_word

QUAD = "10,10,90,10,90,40,10,40"
HEXAGON = "10,10,50,5,90,10,90,40,50,35,10,40"


def texts(files, label_format=""):
    return [w.text for record in read(files, label_format)[0] for w in record.words]


@pytest.mark.parametrize("text", ["100,000", "36,000,000", "1,234,567", '"Hi"', "a,b", "1996", ","])
def test_icdar_text_is_all_that_follows_the_eighth_comma(text):
    assert texts({"gt_a.txt": f"\ufeff{QUAD},{text}\r\n\r\n"}) == [text]


@pytest.mark.parametrize("text", ["100,000", "1996", "café€", "a\u2028b", "=1+1", "#"])
def test_total_text_keeps_numbers_in_the_text(text):
    (record,), findings = read({"a.jpg.txt": f"{HEXAGON},{text}\n{HEXAGON},###"})
    assert record.name == "a.jpg"
    assert [(len(w.points), w.text) for w in record.words] == [(12, text), (12, "")]
    assert record.words[1].legibility == Legibility.ILLEGIBLE
    assert not findings.skipped


def test_a_line_that_fits_two_layouts_is_pointed_out_until_the_format_is_named():
    files = {"gt_a.txt": f"{QUAD},1,234,567"}
    assert "could be points or text" in read(files)[1].warnings[0].reason
    assert not read(files, "icdar2015")[1].warnings
    assert texts(files, "total-text") == ["567"]


def test_the_authors_layout_may_wrap():
    entry = "x: [[1 9\n 9 1]], y: [[2 2 6 6]], ornt: [u'h'], transcriptions: [{}]\n"
    (record,), _ = read({"poly_gt_a.txt": entry.format('u"Joe\'s"') + entry.format("u'#'")})
    assert record.words == [Word(box(1, 2, 9, 6), "Joe's"), Word(box(1, 2, 9, 6), "", "illegible")]


def test_hashes_before_the_text_mean_reversed_points():
    (record,), _ = read(
        {"a.txt": "10,40,90,40,90,10,10,10,####Hi\n10,40,90,40,90,10,10,10,#######"}
    )
    assert record.words[0] == Word(box(10, 10, 90, 40), "Hi")
    assert record.words[1].legibility == Legibility.ILLEGIBLE


def test_a_bad_line_is_named_and_the_rest_is_read():
    records, findings = read({"gt_a.txt": f"{QUAD},one\n1,2,3,x\n{QUAD},three"})
    assert [w.text for w in records[0].words] == ["one", "three"]
    assert [(r.file, r.reason[:6]) for r in findings.skipped] == [("gt_a.txt", "line 2")]


@pytest.mark.parametrize(
    ("name", "content", "cause"),
    [
        ("gt_a.txt", "nothing here", "line 1"),
        ("gt_a.txt", f"{QUAD},café".encode("latin-1"), "UTF-8"),
        ("gt_a.txt", f"{QUAD},a".encode("utf-16"), "UTF-8"),
        ("README.txt", "Hello", "known format"),
        ("notes.txt", "", "empty"),
        ("a.json", '{"imgs": ', "not valid JSON"),
        ("a.json", "[1]", "known format"),
        ("a.mat", "nonsense", "MATLAB"),
        ("a.mat", b"MATLAB 7.3".ljust(124) + b"\x00\x02IM", "MATLAB"),
        ("a.zip", "nonsense", "zip"),
    ],
)
def test_an_unreadable_file_never_passes_as_an_image_with_no_words(name, content, cause):
    records, findings = read({name: content})
    assert records == []
    assert cause in findings.skipped[0].reason


@pytest.mark.parametrize(
    ("text", "cause"),
    [(b'"\xe9"', "UTF-8"), (rb'"\ud800"', "line 2: not valid JSON"), (b"no", "line 2: not valid")],
)
def test_broken_json_inside_a_word_is_named_as_anywhere_else(text, cause):
    start = b'{"imgs": {"a": {"file_name": "a.jpg"}},\n"anns": {"1": {"utf8_string": '
    records, findings = read({"labels.json": start + text + b"}}}"})
    (skipped,) = findings.skipped
    assert (records, cause in skipped.reason) == ([], True)


def test_a_crossed_outline_is_kept_and_reported():
    records, findings = read({"gt_a.txt": "0,0,100,40,100,0,0,40,tie"})
    assert records[0].words[0].points == (0, 0, 100, 40, 100, 0, 0, 40)
    assert "crosses itself" in findings.warnings[0].reason


def zipped(files):
    out = io.BytesIO()
    with zipfile.ZipFile(out, "w", zipfile.ZIP_DEFLATED) as archive:
        for name, content in files.items():
            archive.writestr(name, content)
    return out.getvalue()


def test_a_zip_is_read_without_its_clutter_or_its_way_out():
    members = {"set\\gt_a.txt": f"{QUAD},a", "../gt_b.txt": "", "__MACOSX/._gt_a.txt": "\0"}
    records, findings = read({"all.zip": zipped(members)})
    assert sorted(record.name for record in records) == ["b", "set/a"]
    assert not findings.skipped


def test_a_zip_that_swells_is_refused(monkeypatch):
    monkeypatch.setattr(limits, "MAX_ZIP_BYTES", 1000)
    _, findings = read({"all.zip": zipped({"gt_a.txt": "\n" * 1_000_000})})
    assert "100 times its size" in findings.skipped[0].reason


any_word = st.builds(
    make_word,
    st.integers(4, 8).flatmap(
        lambda n: st.lists(st.floats(-50, 5000), min_size=2 * n, max_size=2 * n)
    ),
    st.text(characters, max_size=12) | st.just("."),
    st.sampled_from(Legibility),
    st.booleans(),
)


@given(st.lists(st.lists(any_word, max_size=4), max_size=3))
def test_textocr_returns_what_went_in(images):
    records = [
        Record("", w, size=(80, 60), key=f"{n:016x}", split="val") for n, w in enumerate(images)
    ]
    out = io.BytesIO()
    textocr_json.write(records, out, {})
    back, findings = read({"a.json": out.getvalue()})
    assert [(r.key, r.size, r.words) for r in back] == [(r.key, r.size, r.words) for r in records]
    assert not findings.skipped


def test_textocr_is_written_as_its_readers_expect():
    words = [
        Word((10, 20, 60, 22, 60, 40, 10, 38), "Open"),
        Word((0, 0, 9, 0, 0, 9), "", "non_latin"),
    ]
    out = io.BytesIO()
    textocr_json.write([Record("a.png", words, size=(80, 60), key="p", split="val")], out, {})
    document = json.loads(out.getvalue())
    assert document["imgs"]["p"]["file_name"] == "val/p.jpg"
    assert document["imgToAnns"] == {"p": ["p_1", "p_2"]}
    first, second = document["anns"].values()
    assert (first["bbox"], first["area"], first["image_id"]) == ([10, 20, 50, 20], 1000, "p")
    assert (second["utf8_string"], len(second["points"])) == (".", 8)


@pytest.mark.parametrize("rest", [{}, {"anns": {"1": {"image_id": "p"}}}, {"anns": {"1": None}}])
def test_withheld_or_unreadable_labels_are_not_an_absence_of_words(rest):
    (record,), _ = read({"test.json": json.dumps({"imgs": {"p": {"file_name": "p.jpg"}}, **rest})})
    assert record.words is None


@pytest.mark.parametrize(
    ("given", "split"), [(" Test ", "test"), ("validation", "val"), (None, ""), ("holdout", None)]
)
def test_a_split_is_understood_or_refused(given, split):
    document = {"imgs": {"p": {"file_name": "p.jpg", "width": None, "set": given}}, "anns": {}}
    records, findings = read({"a.json": json.dumps(document)})
    assert [record.split for record in records] == ([] if split is None else [split])
    assert len(findings.skipped) == (split is None)


@pytest.mark.parametrize(
    ("folder", "split"),
    [
        ("ch4_training_images", "train"),
        ("Challenge4_Test_Task1_GT", "test"),
        ("val/images", "val"),
        ("my-test", ""),
    ],
)
def test_only_a_datasets_own_folder_names_a_split(folder, split):
    assert split_named(folder.split("/")) == split


def test_names_match_by_stem_and_then_by_folder():
    index = NameIndex((name, name) for name in ["a/1.jpg", "b/1.jpg", "a/1_1.jpg", "v1.2.PNG"])
    assert [index.find(name) for name in ["b/1", "x/1_1.png", "V1.2", "v1"]] == [
        *("b/1.jpg", "a/1_1.jpg", "v1.2.PNG", None)
    ]
    with pytest.raises(InputError, match=r"could be a/1\.jpg or b/1\.jpg"):
        index.find("c/1")


@pytest.mark.parametrize("line", ['1, 2, 30, 40, "6\\"x"', '1,2,30,40," ""6\\""x"""'])
def test_icdar_2013_reads_the_same_after_a_spreadsheet_has_saved_it(line):
    assert texts({"gt_a.txt": line}) == ['6"x']
