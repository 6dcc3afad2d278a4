"""Clicks, drags and key presses per word, beside the fewest that Label Studio was found to need."""

import tempfile
from collections import Counter
from pathlib import Path
from typing import Any

from playwright.sync_api import Page, sync_playwright

from benchmarks.annotating import Annotator, simplest_shape
from benchmarks.canvas import Canvas
from benchmarks.chromium import launch
from benchmarks.installation import Installation, wait_until
from benchmarks.prelabel_photos import data_sets
from benchmarks.timing import Api, Clock, help_set, signed_in
from ml.data import Scene
from textocr import geometry
from textocr.word import make_word

# Typing aside, and with no change of tool or label counted.
_LABEL_STUDIO = {"horizontal": 2, "rotated": 4, "curved": 8}


def _count(page: Page, url: str, api: Api, project: int, photos: list[Scene]) -> dict[str, Any]:
    actions, sums = Counter[str](), Counter[str]()
    for _ in photos:
        job = api("", f"/api/projects/{project}/next-job/", {})
        path = f"/api/jobs/{job['id']}/"
        wait_until(lambda path=path: api("", f"{path}help/")["suggestions"] is not None)  # type: ignore[misc]
        suggestions = [make_word(**word) for word in api("", f"{path}help/")["suggestions"]]
        labels = photos[int(Path(job["image"]["name"]).stem)].words
        sound = geometry.are_sound([word.points for word in labels])
        truths = [word for word, is_sound in zip(labels, sound, strict=True) if is_sound]
        page.goto(url + job["url"])
        annotator = Annotator(Canvas(page))
        sums["wrong"] += annotator.annotate(truths, suggestions)
        actions += annotator.actions
        sums.update(
            words=len(truths), undecided=annotator.undecided, on_illegible=annotator.on_illegible
        )
        # Skipped, not submitted, which would set the worker scoring it.
        api("", f"{path}skip/", {"reason": "Counted"})
        for word in truths:
            theirs = _LABEL_STUDIO[simplest_shape(word)[0]] + len(word.text or ".")
            sums.update(theirs=theirs, theirs_legible=theirs * word.legible, legible=word.legible)
    ours, words = actions.total(), sums["words"]
    singly = ours - actions["deciding"] + sums["undecided"]
    return {
        **{"photos": len(photos), "words": words, "legible": sums["legible"]},
        "left wrong or missing": sums["wrong"],
        "Label Studio": round(sums["theirs"] / words, 2),
        "here": round(ours / words, 2),
        "share": round(ours / sums["theirs"], 3),
        "share, legible words": round((ours - sums["on_illegible"]) / sums["theirs_legible"], 3),
        "share, with a key for each suggestion": round(singly / sums["theirs"], 3),
        "of which": {purpose: round(count / words, 2) for purpose, count in actions.items()},
    }


def count(sets: dict[str, list[Scene]]) -> dict[str, Any]:
    figures = {}
    with tempfile.TemporaryDirectory() as scratch, sync_playwright() as playwright:
        textocr = Installation(Path(scratch, "home"))
        for name, scenes in sets.items():
            (folder := Path(scratch, name)).mkdir()
            for number, scene in enumerate(scenes):
                with scene.open_picture() as file:
                    (folder / f"{number}.jpg").write_bytes(file.read())
            textocr.json("import", name, folder)
        with textocr.up() as server:
            api = Api(page := signed_in(launch(playwright), textocr, "annotator"), Clock())
            for project, (name, scenes) in enumerate(sets.items(), start=1):
                help_set(api, project, on=True)
                figures[name] = _count(page, server.url, api, project, scenes)
    return figures


def run() -> dict[str, Any]:
    return count(data_sets("held_out"))
