"""Spoilt files, a few of each kind. `./run bench fuzzing` tries many more."""

import json
import struct
import time
import tracemalloc
from random import Random

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from benchmarks.fuzzing import cases, samples
from tests.textocr.labels import read
from textocr.errors import InputError

QUICK = [kind for kind in cases.kinds() if kind not in cases.SLOW]


@pytest.mark.filterwarnings("ignore::UserWarning:PIL")
@pytest.mark.parametrize("kind", QUICK)
def test_a_spoilt_file_is_read_skipped_or_refused(kind):
    @settings(max_examples=15)
    @given(st.integers(0))
    def try_one(seed):
        cases.is_read(kind, seed)

    assert cases.read(kind, cases.kinds()[kind][0], Random(1))
    try_one()


AWKWARD = {
    "numbers with no end": ("a.txt", "1,1,1,1,1,1,####a\n" * 2 + "1234," * 40),
    "long numbers": ("gt_a.txt", ",".join(["1" * 50] * 7) + ",x"),
    "one vast number": ("gt_a.txt", "1" * 200_000),
    "many entries": ("poly_gt_a.txt", ("x: [" + " " * 200 + "\n") * 10_000),
    "an entry with no end": (
        "poly_gt_a.txt",
        "x: [[1]], y: [[1]], ornt: [" + "], transcriptions: ['" * 20_000,
    ),
    "a vast video": (
        "a.xml",
        "<annotations><meta><stop_frame>999999</stop_frame></meta><track/></annotations>",
    ),
    "a control character by a number": ("a.jpg.txt", "1,1,9,1,9,\x1c9,1,9,Hi"),
    "deep JSON": ("a.json", "[" * 100_000),
}


@pytest.mark.parametrize(("name", "content"), AWKWARD.values(), ids=AWKWARD)
def test_an_awkward_file_is_turned_down_quickly(name, content):
    started = time.process_time()
    assert read({name: content})[1].skipped
    assert time.process_time() - started < 2


def test_a_tracks_attributes_are_not_copied_to_each_shape():
    track = f"<track {' '.join(f'a{n}=""' for n in range(2000))}>{'<box/>' * 2000}</track>"
    tracemalloc.start()
    read({"a.xml": f"<annotations><meta><stop_frame>0</stop_frame></meta>{track}</annotations>"})
    _, peak = tracemalloc.get_traced_memory()
    tracemalloc.stop()
    assert peak < 20e6


@pytest.mark.parametrize(
    "declared",
    [
        '<!ENTITY a "aaaaaaaaaa"><!ENTITY b "&a;&a;&a;&a;&a;&a;&a;&a;">',
        '<!ENTITY b SYSTEM "{file}">',
        '<!ENTITY % c SYSTEM "{file}">%c;',
    ],
)
def test_xml_neither_expands_nor_fetches(declared, tmp_path):
    (file := tmp_path / "private").write_text('<!ENTITY b "fetched">')
    head = f"<!DOCTYPE annotations [{declared.format(file=file.as_uri())}]>"
    records, findings = read({"a.xml": f'{head}<annotations><image name="&b;"/></annotations>'})
    assert (records, "Forbidden" in findings.skipped[0].reason) == ([], True)


def test_a_matlab_file_that_crashes_scipy_spoils_no_other():
    (sound,) = samples.labels()["total-text, matlab"].values()
    # The type of the first row of numbers, which SciPy looks up with no check.
    crashing = sound.replace(struct.pack("<II", 12, 32), struct.pack("<II", 2**15, 32), 1)
    records, findings = read({"gt_a.mat": crashing, "gt_b.mat": sound})
    assert [(record.name, record.words[0].text) for record in records] == [("b", "Hi")]
    assert "MATLAB" in findings.skipped[0].reason


def test_an_outline_too_vast_for_geometry_is_refused_in_scoring():
    word = {"image_id": "a", "points": [1e308, -1e308, 5] * 4, "utf8_string": "Hi"}
    files = dict.fromkeys(("truth", "predictions"), json.dumps({"anns": {"7": word}}).encode())
    with pytest.raises(InputError, match="word 7: points"):
        cases.read("score: spotting", files, Random(0))
