"""Commands, API calls and pages, on a small project and on TextOCR's validation set."""

import tempfile
import time
import zipfile
from pathlib import Path
from typing import Any

from PIL import Image
from playwright.sync_api import sync_playwright

from benchmarks.chromium import launch
from benchmarks.installation import Installation
from benchmarks.samples import SAMPLES, TEXTOCR_VAL
from benchmarks.timing import Api, Clock, signed_in


def _photos(folder: Path) -> tuple[Path, Path]:
    """TextOCR's photos are not among the samples, so one real photo stands in for them all.

    Returns a folder of it under every image's name, and the label file with the most words.
    """
    folder.mkdir()
    first = folder.with_suffix(".jpg")
    Image.open(SAMPLES / "total-text/train_images/img1004.jpg").resize((1024, 1024)).save(first)
    with zipfile.ZipFile(TEXTOCR_VAL) as labels:
        for name in labels.namelist():
            (folder / Path(name).with_suffix(".jpg").name).hardlink_to(first)
        densest = max(labels.namelist(), key=lambda name: labels.read(name).count(b"\n"))
        return folder, Path(labels.extract(densest, folder.parent))


def _commands(textocr: Installation, scratch: Path, clock: Clock) -> None:
    total_text = [SAMPLES / "total-text" / part for part in ("train_images", "train_gts")]
    photos, densest = _photos(scratch / "photos")
    textocr.json("import", "dense", densest, photos / f"{densest.stem}.jpg")
    textocr.json("import", "large", TEXTOCR_VAL, photos)
    for name, arguments in {
        "import 252 photos": ("import", "small", *total_text, "--as", "accepted"),
        "export 252 photos": ("export", "small", "--out", scratch / "small"),
        "export their 1,757 crops": ("export", "small", "--format=crops", "--out", scratch / "c"),
    }.items():
        with clock(f"textocr {name}"):
            textocr.json(*arguments)
    with clock("textocr --help"):
        textocr.run("--help")


def _requests(api: Api, annotator: Api) -> None:
    """Projects 1 to 3 are dense, large and small."""
    dense = annotator("API claim the densest", "/api/projects/1/next-job/", {})
    fifty = dense["words"][:50]
    for _ in range(30):
        annotator.save("API save 1 word of 2,167", dense, dense["words"][:1])
        annotator("API open 2,167 words", f"/api/jobs/{dense['id']}/")
        job = annotator("API next image", "/api/projects/2/next-job/", {})
        annotator("API open", f"/api/jobs/{job['id']}/")
        annotator.save("API save 50 words", job, fifty)
        annotator("API submit", f"/api/jobs/{job['id']}/submit/", {"revision": job["revision"]})
        review = api("API next submission", "/api/projects/2/next-review/", {})
        api(
            "API accept",
            f"/api/reviews/{review['id']}/decision/",
            {"verdict": "accepted", "revision": job["revision"]},
        )
        api("page projects", "/")
        for page in (
            "",
            "images/",
            "words/",
            "words/?text=ar",
            "scorecards/",
            "statistics/",
            "exports/1/",
        ):
            api(f"page of 252 photos: {page}", f"/projects/3/{page}")


def run() -> dict[str, Any]:
    """Median and 95th percentile, in milliseconds."""
    clock = Clock()
    with tempfile.TemporaryDirectory() as scratch, sync_playwright() as playwright:
        textocr = Installation(Path(scratch, "home"))
        _commands(textocr, Path(scratch), clock)
        started = time.perf_counter()
        with textocr.up():
            clock.milliseconds["textocr up"] = [1000 * (time.perf_counter() - started)]
            browser = launch(playwright)
            pages = [signed_in(browser, textocr, name) for name in ("auditor", "annotator")]
            _requests(*(Api(page, clock) for page in pages))
    return clock.summary()
