from dataclasses import replace

import pytest
from PIL import Image

from ml.prelabel.engine import Engine
from ml.prelabel.found import Found
from ml.prelabel.reading import turned
from ml.prelabel.ribbon import Ribbon
from ml.prelabel.suspicion import disagreements, suspicions
from tests.scenes import box, scene
from textocr import geometry
from textocr.word import Legibility, Word

PICTURE, (WORD, *OTHERS) = scene(1)
LEFT, TOP, RIGHT, BOTTOM = geometry.bounds(WORD.points)
FAULTS = [
    ("text", replace(WORD, text=WORD.text[0] + "q" + WORD.text[2:])),
    ("text", replace(WORD, text=WORD.text[0] + WORD.text[2:])),
    ("text", replace(WORD, text=WORD.text + "m")),
    ("direction", replace(WORD, points=turned(WORD.points, 2))),
    ("direction", replace(WORD, points=turned(WORD.points, 1))),
    ("loose", replace(WORD, points=box(LEFT - 35, TOP - 25, RIGHT + 35, BOTTOM + 25))),
    ("loose", replace(WORD, points=box(LEFT + 15, TOP + 20, RIGHT + 15, BOTTOM + 20))),
    ("legibility", Word(WORD.points, "", Legibility.ILLEGIBLE)),
]


@pytest.fixture(scope="module")
def engine():
    return Engine()


@pytest.fixture(scope="module")
def found(engine):
    return engine.detect(PICTURE)


def is_the_word(proposal):
    ribbon = Ribbon.of(proposal.points)
    fits = ribbon.overlap(Ribbon.of(WORD.points)) > 0.6 and abs(ribbon.heading) < 0.1
    return fits and proposal.text == WORD.text


@pytest.mark.parametrize("habit", [str, str.upper, str.lower, "{}.".format])
@pytest.mark.parametrize("cached", [True, False])
def test_right_labels_are_not_suspected_whatever_their_habits(engine, found, habit, cached):
    words = [replace(word, text=habit(word.text)) for word in (WORD, *OTHERS)]
    listed = suspicions(engine, PICTURE, words, found if cached else [])
    assert [(x.index, x.reason, x.proposal) for x in listed] == [
        (n, "none", None) for n in range(3)
    ]


@pytest.mark.parametrize(("reason", "faulty"), FAULTS)
def test_a_fault_is_named_and_put_right(engine, found, reason, faulty):
    first, *others = suspicions(engine, PICTURE, [faulty, *OTHERS], found)
    assert (first.reason, first.points, first.text) == (reason, faulty.points, faulty.text)
    assert first.score > 0.5 > 0.1 > max(other.score for other in others)
    assert is_the_word(first.proposal)
    assert first.detail.endswith(".")


def test_an_unlabelled_word_is_proposed(engine, found):
    *_, missing = suspicions(engine, PICTURE, OTHERS, found)
    assert (missing.index, missing.reason, missing.text) == (None, "missing", WORD.text)
    assert missing.score > 0.5
    assert is_the_word(missing.proposal)
    assert [x.reason for x in suspicions(engine, PICTURE, [], found)] == ["missing"] * 3


def test_a_label_on_nothing_is_extra(engine):
    blank = Image.new("RGB", (1, 1))
    (suspicion,) = suspicions(engine, blank, [Word(box(500, 500, 600, 530), "Ghost")], [])
    assert suspicion.reason == "extra"
    assert suspicions(engine, blank, [], []) == []


@pytest.mark.parametrize("picture", [None, PICTURE])
def test_broken_rules_count_with_or_without_a_picture(engine, picture):
    broken = [
        ("loose", Word((0, 0, 50, 20, 50, 0, 0, 20), "tie")),
        ("loose", Word((5, 5, 5, 5, 5, 5), "dot")),
        ("split", Word(box(0, 30, 50, 50), "two words")),
        ("legibility", Word(box(0, 60, 50, 80), "Москва")),
        ("text", Word(box(0, 90, 50, 110), "", Legibility.UNTRANSCRIBED)),
        ("direction", Word(geometry.reverse(box(0, 120, 50, 140)), "back")),
        *[("extra", Word(box(0, 150, 50, 170), "twice"))] * 2,
    ]
    listed = suspicions(engine, picture, [word for _, word in broken], [])
    assert [x.reason for x in listed] == [reason for reason, _ in broken]
    assert min(x.score for x in listed) > 0.9


def test_without_a_picture_only_rules_and_overlaps_count(engine, found):
    words = [Word(box(0, 0, 90, 20), "Seaside"), Word(box(50, 0, 90, 20), "side")]
    assert [x.reason for x in suspicions(engine, None, words, found)] == ["none", "extra"]


@pytest.mark.parametrize(("reason", "faulty"), FAULTS)
def test_a_confident_spotter_contradicts_a_fault(reason, faulty):
    (suspicion,) = disagreements([faulty], [Found(WORD, 0.95)])
    assert (suspicion.index, suspicion.reason, suspicion.proposal) == (0, reason, WORD)
    assert disagreements([faulty], [Found(WORD, 0.5)]) == []


def test_a_spotter_may_differ_in_case_or_miss_a_word_but_not_find_another():
    shouted = Found(replace(WORD, text=WORD.text.swapcase()), 0.99)
    assert disagreements([WORD, *OTHERS], [shouted]) == []
    assert [(x.index, x.reason) for x in disagreements(OTHERS, [shouted])] == [(None, "missing")]


def test_words_that_should_be_parted_or_joined():
    whole = [Word(box(0, 0, 100, 20), "seaside")]
    parts = [Word(box(0, 0, 45, 20), "sea"), Word(box(50, 0, 100, 20), "side")]
    assert [x.reason for x in disagreements(whole, [Found(x, 0.9) for x in parts])] == ["split"]
    assert [x.reason for x in disagreements(parts, [Found(whole[0], 0.9)])] == ["merge"] * 2
