"""Lexicons, word accuracy, intervals, and what reports are made from."""

import numpy as np
import pytest

from tests.scenes import box, fixture
from textocr.metrics import bootstrap, marks, spotting, words
from textocr.metrics.lexicon import Lexicon
from textocr.word import Word


def chances(case):
    return np.array([[given.get(c, 0.001) for c in words.ALPHANUMERIC] for given in case["probs"]])


def test_the_lexicon_agrees_with_the_reference():
    oracle = fixture("lexicon")
    lexicon = Lexicon(oracle["lexicon"], words.ALPHANUMERIC)
    for case in oracle["cases"]:
        (word, distance), (other, far) = case["weighted"], case["distance_to"]
        assert lexicon.nearest(case["word"], chances(case)) == (word, pytest.approx(distance))
        assert lexicon.correct(case["word"], chances(case)) == (word if distance < 1.5 else None)
        alone = Lexicon([other], words.ALPHANUMERIC)
        assert alone.nearest(case["word"], chances(case))[1] == pytest.approx(far)


def test_the_lexicon_takes_any_characters_in_either_case():
    lexicon = Lexicon(["Café", "1,000", "straße"], "aAcCfé")
    assert lexicon.correct("CAfé", np.eye(6)[[3, 1, 4, 5]]) == "CAFÉ"
    assert lexicon.correct("", np.empty((0, 6))) is None
    assert Lexicon([], "a").correct("a", np.ones((1, 1))) is None


def test_word_accuracy_agrees_with_the_reference():
    for case in fixture("word_accuracy")["cases"]:
        for kind in ("exact", "folded"):
            score = words.score([case["gt"]], [case["pred"]], folded=kind == "folded")
            assert list(score.values()) == pytest.approx(case[kind]), case


def test_word_spotting_keeps_plain_words_only():
    texts = ["Joe's", "(café)", "-e-mail-", "no", "A4S", "a.b.c"]
    kept = spotting.for_word_spotting([Word(box(0, 0, 9, 9), text) for text in texts])
    assert [word.text for word in kept if word.legible] == ["Joe", "café", "e-mail"]


def test_an_interval_is_as_wide_as_theory_says():
    estimate = bootstrap.interval([(n % 2, 1) for n in range(400)])
    assert estimate == pytest.approx({"value": 0.5, "low": 0.451, "high": 0.549}, abs=0.006)


def test_words_of_one_image_are_not_taken_for_independent_ones():
    estimate = bootstrap.interval([(n % 2 * 40, 40) for n in range(10)])
    assert estimate["high"] - estimate["low"] > 0.5


def test_a_small_steady_gain_exceeds_noise_and_a_fitful_one_does_not():
    before = [(hits, 20) for hits in range(20)]
    assert bootstrap.exceeds_noise(bootstrap.change(before, [(h + 1, n) for h, n in before]))
    assert not bootstrap.exceeds_noise(
        bootstrap.change(before, [(h + 1, n) for h, n in before[::-1]])
    )
    assert not bootstrap.exceeds_noise(bootstrap.change([(0, 9)] * 2, [(9, 9)] * 2))


def test_each_word_gets_its_verdict():
    at = [box(0, 50 * n, 90, 50 * n + 30) for n in range(5)]
    truths = [
        Word(at[0], "Open"),
        Word(at[1], "Exit"),
        Word(at[2], "Sale"),
        Word(at[3], "", "illegible"),
    ]
    found = [Word(at[0], "open"), Word(at[1], "exlt"), Word(at[3], "x"), Word(at[4], "y")]
    marked = marks.of_spotting(truths, found, [Word(at[0], "OPEN"), Word(at[1], "EXIT")])
    assert [(v.kind, v.said) for v in marked.verdicts] == [
        ("right", "open"),
        ("misread", "exlt"),
        ("missed", ""),
        ("extra", "y"),
    ]
    assert [marked.counts[f"{task}.f"] for task in ("end_to_end", "end_to_end_full")] == [
        (2, 6),
        (4, 5),
    ]


def test_the_kinds_of_a_word():
    labels = [
        Word(box(0, 0, 200, 40), "plain"),
        Word(box(0, 0, 200, 12), "interminable"),
        Word((40, 0, 40, 200, 0, 200, 0, 0), "down"),
        Word((0, 9, 90, 0, 180, 9, 180, 49, 90, 40, 0, 49), "arch"),
    ]
    assert marks.kinds_of(labels) == [[], ["small", "long"], ["rotated"], ["curved"]]
