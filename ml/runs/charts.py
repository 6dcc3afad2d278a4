"""A run's curves, as coordinates for SVG."""

from collections import defaultdict
from typing import Any

from ml.runs.models import Run

_WIDTH, _HEIGHT = 200, 80
_NAMES = {"ctc": "CTC"}


def charts(run: Run) -> list[dict[str, Any]]:
    """The validation score, then each loss, all over the same steps."""
    series: dict[str, list[tuple[int, float]]] = defaultdict(list)
    for point in run.curve:
        for name, value in point["losses"].items():
            title = _NAMES.get(name, name.replace("_", " ").capitalize())
            series[f"{title} loss"].append((point["step"], value))
    scores = [(point["step"], point["score"]) for point in run.validation]
    lines = [("Validation score", scores)] * bool(scores) + sorted(series.items())
    steps = max((points[-1][0] for _, points in lines), default=1)
    return [_chart(name, points, steps, dotted=points is scores) for name, points in lines]


def _chart(
    name: str, points: list[tuple[int, float]], steps: int, *, dotted: bool
) -> dict[str, Any]:
    values = sorted(value for _, value in points)
    # The first few losses dwarf the rest, and would flatten them.
    top = (values[-1] if dotted else values[-1 - len(values) // 30]) or 1
    places = [
        (f"{step / steps * _WIDTH:.1f}", f"{max(1 - value / top, 0) * _HEIGHT:.1f}")
        for step, value in points
    ]
    return {
        "name": name,
        "line": " ".join(map(",".join, places)),
        "dots": places if dotted else [],
        "steps": steps,
        "top": top,
        "last": points[-1][1],
    }
