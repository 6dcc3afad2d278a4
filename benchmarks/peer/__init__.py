"""This workbench beside Label Studio: the same labels and the same work, one product at a time.

`python -m benchmarks.peer --help` lists the ways to run a part of it.
"""

import sys
import tempfile
from collections.abc import Callable, Collection
from pathlib import Path
from typing import Any

from playwright.sync_api import sync_playwright

from benchmarks.chromium import launch
from benchmarks.peer.label_studio import LabelStudio
from benchmarks.peer.labels import Labels
from benchmarks.peer.measures import MEASURES, measure
from benchmarks.peer.product import Figures, Product, database
from benchmarks.peer.workbench import Workbench

PRODUCTS: dict[str, Callable[..., Product]] = {"workbench": Workbench, "label_studio": LabelStudio}
# The figure that each ratio compares. Only of `cycles` is more better.
_COMPARED = {
    "import": ("import", "seconds"),
    "export": ("export", "seconds"),
    "export_memory": ("export", "largest_process_peak_mib"),
    "next": ("next", "median_ms"),
    "open": ("open", "median_ms"),
    "save": ("save", "median_ms"),
    "save_one_word": ("save_one_word", "median_ms"),
    "search": ("search", "median_ms"),
    "cycles": ("cycles", "per_second"),
    "editor_ready": ("editor_ready", "median_ms"),
    # Not the median, which counts the idle frames between inputs, nor the time per input, which
    # counts the driver's own round trips. Stutter is the long frames, of whichever gesture.
    "editor_frame": ("editor_frame", "p95_ms"),
}


def ratios(ours: Figures, theirs: Figures) -> dict[str, float]:
    """Ours as a multiple of theirs, so that higher is better."""
    found = {}
    for name, (group, figure) in _COMPARED.items():
        if group in ours and group in theirs:
            ratio = theirs[group][figure] / ours[group][figure]
            found[name] = round(1 / ratio if name == "cycles" else ratio, 2)
    return found


def run(
    share: float = 1, sides: Collection[str] = PRODUCTS, only: Collection[str] = MEASURES
) -> dict[str, Any]:
    """`share` scales the images, the calls and the time under load."""
    figures: dict[str, Any] = {}
    with tempfile.TemporaryDirectory() as scratch, sync_playwright() as playwright:
        labels = Labels(Path(scratch), share)
        for side in sides:
            print(f"Measuring {side}", file=sys.stderr)
            folder = Path(scratch, side)
            with database(folder) as sockets, launch(playwright) as browser:
                figures[side] = measure(PRODUCTS[side](folder, sockets, browser), labels, only)
    return {
        "work": {"images": len(labels.records), "polygons": labels.polygons, "share": share},
        **figures,
        "ratios": ratios(figures.get("workbench", {}), figures.get("label_studio", {})),
    }
