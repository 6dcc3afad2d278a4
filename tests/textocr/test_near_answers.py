import pytest

from tests.scenes import box
from textocr.formats.record import Question
from textocr.metrics.near_answers import near_answers
from textocr.word import Word


def doubted(labels, answers):
    words = [Word(box(0, 0, 9, 9), text) for text in labels]
    return near_answers(words, [Question("what?", tuple(answers))] * 2)


def test_a_slip_is_found_once_wherever_it_is_labelled():
    answers = ["jack daniel's tennessee"] * 4 + ["Tennessee"] * 3 + ["whiskey"] * 3
    found = doubted(["Jack", "JENNESSEE", "Tennesese"], answers)
    assert [(n, spelling.lower()) for n, spelling in found] == [(1, "tennessee"), (2, "tennessee")]


def test_a_dropped_letter_is_a_slip():
    assert doubted(["ROLX"], ["rolex"] * 2) == [(0, "rolex")]


@pytest.mark.parametrize(
    ("labels", "answers"),
    [
        (["ROLX"], ["rolex"]),  # one person
        (["ROLX"], ["rolex"] * 5 + ["omega"] * 5),  # no majority
        (["ROLX"], ["rolex"] * 7 + ["rolx"] * 3),  # others read it as it is labelled
        (["ROLX", "Rolex"], ["rolex"] * 10),  # the answer is there too
        (["Café!", "Coca-Cola"], ["cafe coca cola"] * 10),
        (["BOOKS"], ["book"] * 10),
        (["CAT"], ["car"] * 10),
    ],
)
def test_other_differences_raise_no_doubt(labels, answers):
    assert doubted(labels, answers) == []
