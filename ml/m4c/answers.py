"""Answers and captions as indices into the vocabulary followed by the image's OCR tokens."""

import re
from collections import defaultdict
from collections.abc import Iterable, Sequence
from itertools import islice, product, takewhile

import numpy as np

from textocr.metrics.vqa import as_ten, clean, soft_score

PAD, BEGIN, END, UNKNOWN = range(4)
SPECIAL = ("<pad>", "<s>", "</s>", "<unk>")
_MOST_SPELLINGS = 20

type Spelling = tuple[int, ...]
type Scored = list[tuple[Spelling, float]]


def caption_words(caption: str) -> list[str]:
    """Runs of word characters, and the runs of punctuation between them."""
    parts = re.split(r"(\W+)", clean(caption).replace(".", ""))
    return [part.strip() for part in parts if part.strip()]


class Vocabulary:
    def __init__(self, words: Sequence[str]) -> None:
        """`words` begin with `SPECIAL`."""
        self.words = list(words)
        self._indices = {word: n for n, word in enumerate(words) if n >= len(SPECIAL)}

    def __len__(self) -> int:
        return len(self.words)

    def _options(self, words: Iterable[str], tokens: Sequence[str]) -> dict[str, list[int]]:
        """For each word its place in the vocabulary, then every token that equals it."""
        options: dict[str, list[int]] = defaultdict(list)
        for word in set(words) & self._indices.keys():
            options[word].append(self._indices[word])
        for n, token in enumerate(tokens, start=len(self)):
            options[token].append(n)
        return options

    def spellings(
        self, answers: Sequence[str], tokens: Sequence[str], centres: np.ndarray | None = None
    ) -> Scored:
        """Every way to give each answer, repeats included, with that answer's soft score.

        Given the tokens' (T, 2) `centres`, only the ways in which a person reads: a word that can
        be copied is copied, from the token nearest to the one before.
        """
        cleaned = [clean(answer) for answer in as_ten(answers)]
        options = self._options(" ".join(cleaned).split(), tokens)
        ways = {}
        for answer in set(cleaned) - {""}:
            choices = [options[word] for word in answer.split()]
            ways[answer] = self._ways(choices, centres, soft_score(cleaned.count(answer)))
        return [way for answer in cleaned if answer for way in ways[answer]]

    def caption_spellings(
        self, caption: str, tokens: Sequence[str], centres: np.ndarray | None = None
    ) -> Scored:
        words = caption_words(caption)
        options = self._options(words, tokens)
        return self._ways([options[word] or [UNKNOWN] for word in words], centres, 1.0)

    def _ways(self, choices: list[list[int]], centres: np.ndarray | None, score: float) -> Scored:
        if not (choices and all(choices)):
            return []
        every = product(*choices) if centres is None else self._nearest(choices, centres)
        return [(spelling, score) for spelling in islice(every, _MOST_SPELLINGS)]

    def _nearest(self, choices: list[list[int]], centres: np.ndarray) -> Iterable[Spelling]:
        first, *later = ([n for n in choice if n >= len(self)] or choice for choice in choices)
        for start in first:
            path = [start]
            for choice in later:
                fresh = [n for n in choice if n not in path] or choice
                if len(fresh) > 1 and path[-1] >= len(self):
                    away = centres[np.array(fresh) - len(self)] - centres[path[-1] - len(self)]
                    fresh = [fresh[np.hypot(*away.T).argmin()]]
                path.append(fresh[0])
            yield tuple(path)

    def say(self, indices: Iterable[int], tokens: Sequence[str]) -> tuple[str, list[int]]:
        """The text up to the end mark, and which tokens were copied into it."""
        said = list(takewhile(END.__ne__, indices))
        words = (self.words[n] if n < len(self) else tokens[n - len(self)] for n in said)
        return " ".join(words).replace(" 's", "'s"), [n - len(self) for n in said if n >= len(self)]


def targets(
    spellings: Scored, drawn: Spelling, steps: int
) -> tuple[list[int], dict[tuple[int, int], float]]:
    """The decoder's inputs along `drawn`, one per active step, and the (step, index) targets."""
    wanted: dict[tuple[int, int], float] = {}
    for spelling, score in spellings:
        wanted[0, spelling[0]] = max(score, wanted.get((0, spelling[0]), 0))
    for step, index in enumerate([*drawn[1:], END][: steps - 1], start=1):
        wanted[step, index] = 1.0
    return [BEGIN, *drawn][:steps], wanted
