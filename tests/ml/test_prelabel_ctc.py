import math
from collections import Counter
from itertools import groupby, product

import numpy as np
import pytest

from ml.prelabel.ctc import FOREIGN, Alphabet, is_foreign, plain

LETTERS = ["", "a", "A", "b", "."]


def frames_and_truth(seed):
    """Random frames, and each text's chance by adding up every path."""
    chances = np.random.default_rng(seed).dirichlet([0.3] * len(LETTERS), 4)
    texts = Counter()
    for path in product(range(len(LETTERS)), repeat=len(chances)):
        text = "".join(LETTERS[n] for n, _ in groupby(path))
        texts[text] += chances[range(len(chances)), path].prod()
    return Alphabet(LETTERS).frames(chances), texts


@pytest.mark.parametrize("seed", range(5))
def test_likelihoods_and_the_beam_agree_with_every_path_added_up(seed):
    frames, texts = frames_and_truth(seed)
    for text in ("", "a", "aa", "Ab.", "aab"):
        assert math.exp(frames.log_likelihood(text)) == pytest.approx(texts[text], abs=1e-5)
    assert frames.likeliest[:2] == [text for text, _ in texts.most_common(2)]


def test_a_text_too_long_for_its_frames_is_unlikely_but_finite():
    frames, _ = frames_and_truth(0)
    assert -math.inf < frames.log_likelihood("ab" * 100) < -100


def test_case_accents_and_marks_are_left_aside():
    frames = Alphabet(LETTERS).frames(np.eye(5)[[1, 4, 3]])
    assert frames.text == "a.b"
    assert frames.loosely("ÁB!") == pytest.approx(0, abs=1e-5)
    assert frames.loosely("BA") < -10
    assert plain("Café-2") == "CAFE2"


def test_a_word_is_foreign_when_half_its_letters_are():
    assert is_foreign(FOREIGN * 2 + "1")
    assert not is_foreign("Tokyo" + FOREIGN)
    assert not is_foreign("")
