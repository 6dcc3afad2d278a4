"""`./run bench [NAME...]`: run the named benchmarks, or all, and print their figures as JSON."""

import argparse
import json
import sys
from importlib import import_module
from pathlib import Path

NAMES = (
    "speed",
    "scale",
    "coverage",
    "editor",
    "kills",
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

if __name__ == "__main__":
    sys.path[0] = str(Path(__file__).parents[1])
    from benchmarks.samples import SAMPLES

    parser = argparse.ArgumentParser(prog="./run bench")
    parser.add_argument("names", nargs="*", choices=NAMES, help="default: all, for many hours")
    names = parser.parse_args().names or NAMES
    if not SAMPLES.is_dir():
        sys.exit(f"{SAMPLES}: not found. Set TEXTOCR_SAMPLES; docs/benchmarks.md has the layout.")
    print(json.dumps({name: import_module(f"benchmarks.{name}").run() for name in names}, indent=2))
