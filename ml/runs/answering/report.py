"""What the page of a PixelM4C or captioner run shows."""

from typing import Any

from core.models import Role, User
from ml.m4c.presets import LOOKS, SOURCES, Setup
from ml.runs.answering.asks import items_askable
from ml.runs.models import Run
from textocr.metrics import bounds, captions

READERS = Role.ANNOTATOR

_ANSWERING = {"accuracy": "VQA accuracy", "anls": "ANLS"}
_OFFERED = 12
# Singh et al. (2021), Table 6, on the validation sets: a TextOCR spotter, then the annotations.
_PAPER = {"accuracy": (0.4123, 0.4636), "cider": (0.8532, 0.9199)}


def _names(run: Run) -> dict[str, str]:
    return captions.NAMES if run.model == Run.Model.CAPTIONER else _ANSWERING


def _shown(value: float | None) -> str:
    """Times 100, as the paper's tables have it."""
    return "not computed" if value is None else f"{value * 100:.1f}"


def _by_source(values: dict[str, Any]) -> dict[str, Any]:
    """By the source's name, with the annotations last."""
    return {name: values[source] for source, name in SOURCES.items() if source in values}


def summary(run: Run) -> list[str]:
    what = "captions" if run.model == Run.Model.CAPTIONER else "questions"
    whose = "generated" if run.metrics["questions"] == "generated" else "people's"
    lines = [f"On {whose} {what} of the {run.metrics['split']} split, out of 100:"]
    for source, scores in _by_source(run.metrics["by_tokens"]).items():
        figures = ", ".join(f"{name} {_shown(scores[key])}" for key, name in _names(run).items())
        lines.append(f"  {source}: {figures}")
    return lines


def scores_table(run: Run) -> dict[str, Any]:
    """A column for each source of tokens. The gap is from an OCR's up to the annotations."""
    columns, own = _by_source(run.metrics["by_tokens"]), SOURCES[run.options["tokens"]]
    labelled = columns[SOURCES["annotations"]]
    read = columns[own] if columns[own] is not labelled else next(iter(columns.values()))
    rows = [
        {
            "name": name,
            "cells": [(_shown(scores[key]), head == own) for head, scores in columns.items()],
            "gap": "" if read[key] is None else f"{(labelled[key] - read[key]) * 100:+.1f}",
        }
        for key, name in _names(run).items()
    ]
    estimates = {name: run.report.get(name, {}) for name in ("accuracy", "gap")}
    intervals = [
        f"{name} {_shown(estimate['low'])} to {_shown(estimate['high'])}"
        for name, estimate in estimates.items()
        if estimate.get("low") is not None
    ]
    return {"heads": list(columns), "rows": rows, "intervals": intervals}


def _table_5(run: Run, scale: str) -> list[tuple[str, list[str]]]:
    tables = _by_source(run.report["bounds"]).values()
    return [
        (name, [_shown(table[scale][row]) for table in tables])
        for row, name in bounds.ROWS.items()
        if row != "human" or run.metrics["questions"] == "people"
    ]


def _table_6_row(run: Run, headline: str) -> dict[str, Any]:
    facts, given = dict(run.facts), run.options
    setup = (
        f"{SOURCES[given['tokens']]}, {given.get('max_tokens', Setup.tokens)}",
        LOOKS[given["features"]],
        facts.get("Spotter", "").partition(";")[0],
        given.get("extra"),
    )
    return {"setup": setup, "score": _shown(run.metrics[headline])}


def context(run: Run) -> dict[str, Any]:
    captioning = run.model == Run.Model.CAPTIONER
    headline = "cider" if captioning else "accuracy"
    tables = _by_source(run.report.get("bounds", {}))
    scales = bounds.SCALES.items() if tables else ()
    alike = run.export.runs.filter(model=run.model, state=Run.State.SUCCEEDED).order_by("pk")
    return {
        "captioning": captioning,
        "headline": _names(run)[headline],
        "paper": [_shown(value) for value in _PAPER[headline]],
        "bound_heads": list(tables),
        "bounds": [(title, _table_5(run, scale)) for scale, title in scales],
        "rows": [(r, _table_6_row(r, headline)) for r in alike.defer("curve", "examples")],
    }


def asking(run: Run, user: User) -> dict[str, Any]:
    """What the user may ask about, scored images first, and what has lately been asked of those."""
    items = items_askable(run, user)
    scored = items.filter(split=run.metrics["split"])
    answered = run.asks.filter(item__in=items).exclude(reply=None)
    return {
        "offered": scored.order_by("photo", "key")[:_OFFERED] or items.order_by("key")[:_OFFERED],
        "lately": answered.select_related("item", "created_by").order_by("-pk")[:5],
    }
