"""A stored report, in words and in table rows."""

from typing import Any

from ml.runs.models import Run
from textocr.metrics import bootstrap

HEADLINES = {
    "detection.f": "Detection F",
    "end_to_end.f": "End-to-end F",
    "end_to_end_full.f": "End-to-end F, Full lexicon",
    "accuracy": "Word accuracy",
    "one_minus_ned": "1 − NED",
}
_TASKS = {
    "detection": "Detection",
    "end_to_end": "End-to-end",
    "end_to_end_full": "With the Full lexicon",
}


def tests(run: Run) -> list[dict[str, Any]]:
    """Each test set's report, with its figures in the order in which they are shown."""
    return [_arranged(test) for test in run.report.get("tests", [])]


def _arranged(test: dict[str, Any]) -> dict[str, Any]:
    scores = test["scores"]
    names = [name for name in HEADLINES if name in scores]
    comparisons = [
        {**row, "cells": [_cell(row["scores"].get(name), HEADLINES[name]) for name in names]}
        for row in test["comparisons"]
    ]
    return test | {
        "headlines": [(HEADLINES[name], scores[name]) for name in names],
        "tasks": [
            (title, *(scores[f"{task}.{measure}"] for measure in ("precision", "recall", "f")))
            for task, title in _TASKS.items()
            if f"{task}.f" in scores
        ],
        "comparisons": comparisons,
        "previous": next((row for row in comparisons if row["role"] == "previous"), None),
    }


def _cell(compared: dict[str, Any] | None, title: str) -> dict[str, Any] | None:
    if compared is None:
        return None
    change = compared["change"]
    if bootstrap.exceeds_noise(change):
        verdict = "better" if change["value"] > 0 else "worse"
    else:
        verdict = "too few images to tell" if change["low"] is None else "within noise"
    return compared | {"title": title, "verdict": verdict}


def summary(run: Run) -> list[str]:
    lines = []
    for test in tests(run):
        refused = f", {test['refused']:,} more refused as learnt from" if test["refused"] else ""
        lines.append(f"On {test['name']} ({test['images']:,} test images{refused}):")
        lines += [f"  {title}: {_plain(score)}" for title, score in test["headlines"]]
        for row in test["comparisons"]:
            lines.append(f"  {row['name']}, on {row['images']:,} of them:")
            lines += [
                f"    {cell['title']}: {cell['theirs']['value']:.3f}; this run "
                f"{cell['change']['value']:+.3f}, {cell['verdict']}"
                for cell in row["cells"]
                if cell
            ]
    return lines or ["Not scored, as there is no test image."]


def _plain(score: bootstrap.Estimate) -> str:
    spread = "" if score["low"] is None else f" (95%: {score['low']:.3f} to {score['high']:.3f})"
    return f"{score['value']:.3f}{spread}"
