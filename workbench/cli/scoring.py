"""`score`."""

import sys
from pathlib import Path

from textocr.metrics import captions, files
from textocr.progress import showing
from workbench.cli import output

_SCORERS = {
    "spotting": files.score_spotting,
    "words": files.score_words,
    "vqa": files.score_vqa,
    "anls": files.score_anls,
    "captions": files.score_captions,
}
_NAMES = {
    "detection": "Detection",
    "end_to_end": "End-to-end",
    "accuracy": "Accuracy",
    "one_minus_ned": "1-NED",
    "anls": "ANLS",
    **captions.NAMES,
}


def print_scores(kind: str, truth: Path, predictions: Path, *, as_json: bool) -> None:
    with showing("Scoring"):
        result = _SCORERS[kind](truth, predictions)
    if missing := result["missing"]:
        what = "questions" if kind in ("vqa", "anls") else "images"
        print(f"{predictions}: nothing for {missing:,} of the {what}.", file=sys.stderr)
    if unknown := result.get("unknown"):
        print(f"{truth}: lacks {unknown:,} of the predicted images.", file=sys.stderr)
    if missing or unknown:
        print("Those are counted as wrong.", file=sys.stderr)
    if as_json:
        output.print_json(result)
        return
    for key, name in _NAMES.items():
        if key in result:
            print(f"{name:<12}{_shown(result[key])}")


def _shown(value: float | dict[str, float] | None) -> str:
    if isinstance(value, dict):
        return "  ".join(f"{name} {part:.5f}" for name, part in value.items())
    return "not computed" if value is None else f"{value:.5f}"
