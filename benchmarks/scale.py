"""Labels at the size of TextOCR's validation set, of all TextOCR, and of ten times that."""

import shutil
import sys
import tempfile
import zipfile
from pathlib import Path
from typing import Any
from urllib.parse import quote

from playwright.sync_api import sync_playwright

from benchmarks.chromium import launch
from benchmarks.installation import Installation
from benchmarks.samples import TEXTOCR_VAL
from benchmarks.timing import Api, Clock, signed_in

_PAGES = (
    "",
    "images/",
    "images/?state=open",
    "images/?split=test",
    "words/",
    "words/?show=all",
    "scorecards/",
    "statistics/",
    "exports/",
    "exports/{}/",
    "exports/{}/statistics/",
    "exports/{}/changes/?from=1",
)
_SEARCHES = ("the", "coca", "e", "2019", "ing", "street", "zz", "qzxw", "of", "www.")
_COPIES_PER_IMPORT = 9


def _copies(numbers: range, path: Path) -> Path:
    with zipfile.ZipFile(TEXTOCR_VAL) as labels, zipfile.ZipFile(path, "w") as out:
        for name in labels.namelist():
            text = labels.read(name)
            for number in numbers:
                out.writestr(f"{number}-{name}", text)
    return path


def run(sizes: tuple[int, ...] = (1, 9, 90)) -> dict[str, Any]:
    """One project, grown to each number of copies. Pages are median / p95 in milliseconds."""
    figures: dict[str, Any] = {}
    have = 0
    with tempfile.TemporaryDirectory() as folder, sync_playwright() as playwright:
        scratch = Path(folder)
        textocr = Installation(scratch / "home")
        with textocr.up():
            page = signed_in(launch(playwright), textocr, "admin")
            for size in sizes:
                imports = []
                for start in range(have, size, _COPIES_PER_IMPORT):
                    numbers = range(start, min(start + _COPIES_PER_IMPORT, size))
                    labels = _copies(numbers, scratch / "labels.zip")
                    imports.append(textocr.measured("import", "p", labels, "--as", "accepted"))
                _, seconds, memory = textocr.measured("export", "p", "--out", scratch / "out")
                shutil.rmtree(scratch / "out")
                table = textocr.json("stats", "p")
                figures[f"{table['images']:,} images, {table['instances']:,} words"] = row = {
                    "import, seconds per copy added": sum(s for _, s, _ in imports) / (size - have),
                    "export, seconds": seconds,
                    "export, peak MB": memory,
                    **_pages(Api(page, clock := Clock()), clock, newest=len(figures) + 1),
                }
                print(row, file=sys.stderr)
                have = size
    return figures


def _pages(api: Api, clock: Clock, newest: int) -> dict[str, str]:
    for text in 3 * _SEARCHES:
        api("search", f"/projects/1/words/?text={quote(text)}")
    for _ in range(5):
        api("page projects", "/")
        for page in _PAGES if newest > 1 else _PAGES[:-1]:
            api(f"page {page}", f"/projects/1/{page.format(newest)}")
    return clock.summary()
