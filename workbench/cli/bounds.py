"""`bounds`."""

import sys
from pathlib import Path

from core.projects import project_named
from ml.runs.answering.bounds import project_bounds
from textocr.formats import scored
from textocr.metrics.bounds import ROWS, SCALES
from textocr.progress import showing
from workbench.cli import output


def print_bounds(
    name: str, vocab: Path | None, ocr: list[Path], split: str, *, as_json: bool
) -> None:
    with showing("Matching answers to words"):
        result = project_bounds(
            project_named(name),
            split=split,
            vocabulary=scored.vocabulary(vocab) if vocab else None,
            sources={str(path): scored.tokens(path) for path in ocr},
        )
    columns = {"Annotations": result, **result["sources"]}
    for source, table in columns.items():
        if lacking := table["without_tokens"]:
            what = "accepted labels" if table is result else f"entry in {source}"
            print(f"{lacking:,} questions are on images with no {what}.", file=sys.stderr)
    if as_json:
        output.print_json(result)
        return
    print(f"{result['questions']:,} questions. Vocabulary: {result['vocabulary']}.")
    heads = [Path(source).name for source in columns]
    for scale, title in SCALES.items():
        print(f"\n{title:<32}", *heads, sep="  ")
        for row, label in ROWS.items():
            values = (table[scale][row] for table in columns.values())
            cells = ("no boxes" if value is None else f"{value:.2%}" for value in values)
            print(f"{label:<32}", *map(str.rjust, cells, map(len, heads)), sep="  ")
