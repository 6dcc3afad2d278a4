"""End the editor's page at random moments, and count the edits that are gone on reopening it."""

import os
import random
import signal
import tempfile
import time
from collections import Counter
from contextlib import suppress
from functools import partial
from pathlib import Path
from typing import Any

from playwright.sync_api import Browser, sync_playwright

from benchmarks.canvas import Canvas
from benchmarks.chromium import launch_on_disk
from benchmarks.installation import Installation, wait_until
from benchmarks.samples import SAMPLES
from benchmarks.timing import Api, Clock, help_set, sign_in

_KILLS = 100


def _renderers(browser: Browser) -> list[int]:
    listed = browser.new_browser_cdp_session().send("SystemInfo.getProcessInfo")["processInfo"]
    return [process["id"] for process in listed if process["type"] == "renderer"]


def _are_gone(browser: Browser, renderers: list[int]) -> bool:
    return not set(renderers) & set(_renderers(browser))


def _work(canvas: Canvas, chance: random.Random, texts: list[str]) -> None:
    """One or two words. The last may be half typed, or only just drawn."""
    for last in [False, True][chance.randrange(2) :]:
        left, top = 10 + 45 * (len(texts) % 16), 10 + 30 * (len(texts) // 16)
        canvas.drag(left, top, left + 35, top + 20)
        texts.append(f"w{len(texts)}ord"[: chance.randrange(7) if last else None])
        canvas.page.keyboard.type(texts[-1], delay=chance.choice([0, 0, 80]))


def run() -> dict[str, Any]:
    chance, counts, texts = random.Random(0), Counter[str](), list[str]()
    with tempfile.TemporaryDirectory() as scratch, sync_playwright() as playwright:
        textocr = Installation(Path(scratch, "home"))
        textocr.json("import", "signs", min((SAMPLES / "icdar2015/test_images").iterdir()))
        with textocr.up() as server:
            # On disk, as a person's is: a private window keeps its storage in memory.
            context = launch_on_disk(playwright, Path(scratch, "profile"))
            browser = context.browser
            assert browser
            api = Api(page := sign_in(context.new_page(), textocr, "annotator"), Clock())
            help_set(api, 1, on=False)
            url = server.url + api("", "/api/projects/1/next-job/", {})["url"]
            for kill in range(_KILLS + 1):
                page.goto(url)
                canvas = Canvas(page)
                found = [word["text"] for word in canvas.saved()]
                counts["kills that lost or doubled an edit"] += found != texts
                if kill == _KILLS:
                    return {**counts, "words": len(found)}
                texts, offline = found, chance.random() < 0.5
                if offline:
                    page.route("**/api/**", lambda route: route.abort())
                how, renderers = chance.choice(["killed", "killed", "closed"]), _renderers(browser)
                _work(canvas, chance, texts)
                time.sleep(chance.choice([0, chance.uniform(0, 0.4)]))
                for renderer in renderers if how == "killed" else ():
                    with suppress(ProcessLookupError):
                        os.kill(renderer, signal.SIGKILL)
                page.close()
                counts[f"{how}, {'offline' if offline else 'online'}"] += 1
                wait_until(partial(_are_gone, browser, renderers if how == "killed" else []))
                page = context.new_page()
    raise AssertionError
