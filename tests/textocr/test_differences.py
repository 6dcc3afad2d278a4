import pytest

from tests.scenes import box
from textocr import differences
from textocr.word import Legibility, Word

PLACE = box(0, 0, 100, 20)
RIGHT = [Word(PLACE, "Open")]
UNREAD = Word(PLACE, "", Legibility.ILLEGIBLE)


@pytest.mark.parametrize(
    ("given", "faults"),
    [
        ([Word(box(3, 1, 104, 21), "Open")], [None]),
        ([Word(PLACE, "OPEN")], ["text"]),
        ([Word(PLACE[4:] + PLACE[:4], "Open")], ["direction"]),
        ([Word(box(-20, -10, 120, 30), "Open")], ["loose"]),
        ([UNREAD], ["legibility"]),
        ([Word(box(0, 0, 50, 20), "Op"), Word(box(50, 0, 100, 20), "en")], ["merge", "merge"]),
        ([Word(box(0, 50, 100, 70), "Open")], ["extra", "missing"]),
        ([], ["missing"]),
    ],
)
def test_each_fault_is_named(given, faults):
    assert [match.fault for match in differences.compare(given, RIGHT)] == faults


def test_words_that_cannot_be_read_do_not_count():
    far = Word(box(0, 50, 100, 70), "", Legibility.ILLEGIBLE)
    for given in ([], [Word(PLACE, "guess")], [far]):
        assert differences.agreement(differences.grade(given, [UNREAD])) == (0, 0, 0, 0)


def test_f_counts_a_wrong_word_on_both_sides():
    right = [*RIGHT, Word(box(0, 50, 100, 70), "Shut"), Word(box(0, 90, 100, 110), "Sale")]
    given = [*RIGHT, Word(right[1].points, "Shot")]
    agreement = differences.agreement(differences.grade(given, right))
    assert (agreement.f, agreement.outlines_f) == (0.4, 0.8)
