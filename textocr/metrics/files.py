"""Score a file of predictions against a file of truths."""

from collections.abc import Mapping, Sequence
from pathlib import Path
from statistics import fmean
from typing import Any

from textocr.errors import InputError
from textocr.formats import scored
from textocr.metrics import anls, captions, spotting, vqa, words


def score_spotting(truth: Path, predictions: Path) -> dict[str, Any]:
    """Words on an image that the truth does not list are all wrong."""
    wanted, given = scored.outlines(truth, truth=True), scored.outlines(predictions, truth=False)
    if wanted and given and not wanted.keys() & given.keys():
        raise InputError(f"{predictions}: none of its image ids is in {truth}")
    matchings = spotting.match_all(
        *([side.get(k, []) for k in wanted | given] for side in (wanted, given))
    )
    return {
        **spotting.score(matchings),
        "images": len(wanted),
        "missing": len(wanted.keys() - given.keys()),
        "unknown": len(given.keys() - wanted.keys()),
    }


def _paired(
    wanted: Mapping[str, list[str]], given: Sequence[tuple[str, str]], what: str, file: Path
) -> tuple[list[tuple[str, list[str]]], list[list[str]]]:
    """Each prediction with its truth, and the truths that have no prediction."""
    if unknown := [key for key, _ in given if key not in wanted]:
        more = f" (and {len(unknown) - 1:,} more)" if unknown[1:] else ""
        raise InputError(f"{file}: the truth has no {what} {unknown[0]}{more}")
    named = {key for key, _ in given}
    missing = [truths for key, truths in wanted.items() if key not in named]
    return [(said, wanted[key]) for key, said in given], missing


def _score_answers(truth: Path, predictions: Path, name: str) -> dict[str, Any]:
    """A question with no prediction scores 0, or leaving out the hard ones would pay."""
    wanted, given = scored.answers(truth), scored.predicted_answers(predictions)
    pairs, missing = _paired(wanted, given, "question", predictions)
    measure = {"accuracy": vqa.accuracy, "anls": anls.anls}[name]
    scores = [measure(*pair) for pair in pairs] + [0.0] * len(missing)
    return {name: fmean(scores), "predictions": len(given), "missing": len(missing)}


def score_vqa(truth: Path, predictions: Path) -> dict[str, Any]:
    return _score_answers(truth, predictions, "accuracy")


def score_anls(truth: Path, predictions: Path) -> dict[str, Any]:
    return _score_answers(truth, predictions, "anls")


def score_words(truth: Path, predictions: Path) -> dict[str, Any]:
    """A crop with no prediction scores 0."""
    wanted, given = (
        {key: [text] for key, text in scored.readings(truth)},
        scored.readings(predictions),
    )
    if not wanted:
        raise InputError(f"{truth}: is empty, so there is nothing to score against")
    pairs, missing = _paired(wanted, given, "crop", predictions)
    scores = words.score([texts[0] for _, texts in pairs], [said for said, _ in pairs])
    share = len(pairs) / (len(pairs) + len(missing))
    counts = {"predictions": len(given), "missing": len(missing)}
    return {name: score * share for name, score in scores.items()} | counts


def score_captions(truth: Path, predictions: Path) -> dict[str, Any]:
    """An image with no prediction has an empty caption."""
    wanted, given = scored.references(truth), scored.predicted_captions(predictions)
    pairs, missing = _paired(wanted, given, "image", predictions)
    said, references = zip(*pairs, *(("", truths) for truths in missing), strict=True)
    return {**captions.score(said, references), "predictions": len(given), "missing": len(missing)}
