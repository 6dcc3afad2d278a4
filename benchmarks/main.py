"""`./run bench [NAME...]`: run the named benchmarks, or all, and print their figures as JSON.

With several, each one's figures are under its name.
"""

import argparse
import json
import sys
from importlib import import_module
from pathlib import Path

NAMES = (
    "peer",
    "speed",
    "commands",
    "formats",
    "scale",
    "coverage",
    "editor",
    "kills",
    "faults",
    "fuzzing",
    "api_fuzzing",
    "installs",
    "actions",
    "prelabel",
    "suspects",
    "scoring",
    "answering",
    "answering_speed",
    "learning",
    "throughput",
    "recognisers",
    "held_out",
    "held_out_base",
)
_STAND_ALONE = {"coverage", "faults", "fuzzing", "api_fuzzing", "installs"}  # of the samples

if __name__ == "__main__":
    sys.path[0] = str(Path(__file__).parents[1])
    from benchmarks.samples import SAMPLES

    parser = argparse.ArgumentParser(prog="./run bench")
    parser.add_argument("names", nargs="*", choices=NAMES, help="default: all, for many hours")
    parser.add_argument("--json", action="store_true", help="on one line")
    given = parser.parse_args()
    if not SAMPLES.is_dir() and set(given.names or NAMES) - _STAND_ALONE:
        sys.exit(f"{SAMPLES}: not found. Set TEXTOCR_SAMPLES; docs/benchmarks.md has the layout.")
    figures = {name: import_module(f"benchmarks.{name}").run() for name in given.names or NAMES}
    shown = figures[given.names[0]] if len(figures) == 1 else figures
    print(json.dumps(shown, indent=None if given.json else 2))
