"""The editor in headless Chromium, on real TextOCR polygons, timed as Label Studio was."""

import tempfile
import zipfile
from pathlib import Path
from typing import Any

from PIL import Image
from playwright.sync_api import Page, sync_playwright

from benchmarks.canvas import Canvas
from benchmarks.chromium import FRAMES, launch
from benchmarks.installation import Installation
from benchmarks.samples import SAMPLES, TEXTOCR_VAL, total_text
from benchmarks.timing import Api, Clock, help_set, signed_in
from textocr import geometry

# Each time is taken just after a frame has been drawn.
_WATCH = """
window.times = { click: [], next: [] };
const isShown = (before) => !document.body?.inert && document.body?.dataset.ready !== before
    && document.querySelector("#stage img").complete;
const shown = async (before) => {
    while (!isShown(before)) await afterFrame();
    return afterFrame();
};
window.responsive = whenResponsive(isShown);
addEventListener("pointerup", async ({ timeStamp }) => {
    times.click.push(await afterFrame() - timeStamp);
});
addEventListener("keydown", async ({ key, ctrlKey, timeStamp }) => {
    if (key !== "Enter" || !ctrlKey) return;
    times.next.push(await shown(document.body.dataset.ready) - timeStamp);
}, true);
"""
_SAVES = """performance.getEntriesByType("resource")
    .filter(({ name }) => name.endsWith("/edits/")).map(({ duration }) => duration)"""


def _projects(textocr: Installation, scratch: Path) -> None:
    """1 has 50 words, 2 has 2,167, 3 has 100 megapixels, and 4 the Total-Text test photos."""
    # TextOCR's photos are not among the samples, so a real one of their size stands in.
    photo = Image.open(SAMPLES / "total-text/train_images/img1004.jpg")
    with zipfile.ZipFile(TEXTOCR_VAL) as labels:
        counts = {name: labels.read(name).strip().count(b"\n") + 1 for name in labels.namelist()}
        for words in (50, max(counts.values())):
            path = Path(labels.extract(min(n for n in counts if counts[n] == words), scratch))
            photo.resize((1024, 1024)).save(path.with_suffix(".jpg"))
            textocr.json("import", words, path, path.with_suffix(".jpg"))
    photo.resize((12_000, 8_400)).save(scratch / "huge.jpg")
    textocr.json("import", "huge", scratch / "huge.jpg")
    textocr.json(
        "import", "queue", *(SAMPLES / f"total-text/test_{part}" for part in ("images", "gts"))
    )


def _load(page: Page, url: str, name: str, clock: Clock) -> Canvas:
    for _ in range(5):
        page.goto("about:blank")
        page.goto(url)
        clock.milliseconds[f"responsive, {name}"].append(page.evaluate("responsive"))
    return Canvas(page)


def _move(page: Page, name: str, clock: Clock) -> None:
    page.mouse.move(600, 500)
    page.evaluate("watchFrames()")
    for step in range(60):
        page.mouse.wheel(0, -22 if step < 30 else 22)
    clock.milliseconds[f"zoom frame, {name}"] = page.evaluate("takeFrames()")
    page.mouse.down(button="right")
    page.evaluate("watchFrames()")
    for step in range(60):
        page.mouse.move(600 + 3 * step, 500 + step)
    page.mouse.up(button="right")
    clock.milliseconds[f"pan frame, {name}"] = page.evaluate("takeFrames()")


def _middle(points: Any) -> tuple[float, float]:
    point = geometry.shapes([points])[0].representative_point()
    return point.x, point.y


def _dense(canvas: Canvas, job: dict[str, Any], clock: Clock) -> None:
    page, name = canvas.page, f"{len(job['words']):,} words"
    for entry in job["words"][::70]:
        canvas.keys("Escape")
        canvas.click(*_middle(entry["word"]["points"]))
        page.wait_for_timeout(40)
        canvas.keys("ArrowRight")
        page.wait_for_selector("#saving[data-state=saved]")
    clock.milliseconds[f"click to selection, {name}"] = page.evaluate("times.click")
    clock.milliseconds[f"save one word, {name}"] = page.evaluate(_SAVES)
    _move(page, name, clock)
    canvas.keys("Enter")
    page.evaluate("watchFrames()")
    page.keyboard.type("typing a long word" * 2, delay=30)
    clock.milliseconds[f"typing frame, {name}"] = page.evaluate("takeFrames()")


def _huge(canvas: Canvas, clock: Clock) -> None:
    with clock("first crop, 100 megapixels"):
        canvas.drag(3000, 3000, 5000, 3600)
        canvas.page.wait_for_function("() => document.querySelector('#crop').width")
    _move(canvas.page, "100 megapixels", clock)


def _queue(canvas: Canvas, api: Api, clock: Clock) -> None:
    """Real photos one after another. No detections are stored, so each click is worked out anew."""
    scenes = {scene.key: scene for scene in total_text("test")}
    for _ in range(30):
        url = f"/api/jobs/{canvas.job}/"
        for word in [
            w for w in scenes[api("", url)["image"]["name"].rpartition("/")[2]].words if w.legible
        ][:2]:
            api("read an outline", f"{url}read/", {"points": word.points})
            api("snap an outline", f"{url}snap/", {"points": word.points})
            api(
                "click on a word",
                f"{url}word-at/",
                dict(zip("xy", _middle(word.points), strict=True)),
            )
        canvas.page.wait_for_timeout(300)
        before = canvas.job
        canvas.keys("Control+Enter")
        canvas.page.wait_for_selector(f"body[data-ready]:not([data-ready='{before}'])")
        # Scoring the submission would share the two cores with what is timed next.
        canvas.page.wait_for_timeout(2000)
    clock.milliseconds["next photo after submit"] = canvas.page.evaluate("times.next")


def run() -> dict[str, Any]:
    """Median and 95th percentile, in milliseconds."""
    clock = Clock()
    with tempfile.TemporaryDirectory() as scratch, sync_playwright() as playwright:
        textocr = Installation(Path(scratch, "home"))
        _projects(textocr, Path(scratch))
        with textocr.up() as server:
            page = signed_in(launch(playwright), textocr, "annotator")
            page.on("dialog", lambda dialog: dialog.accept())
            page.add_init_script(FRAMES + _WATCH)
            api, devtools = Api(page, clock), page.context.new_cdp_session(page)
            for project in (3, 4):
                help_set(api, project, on=True, suggest=False)
            jobs = [api("", f"/api/projects/{n}/next-job/", {}) for n in (1, 2, 3, 4)]
            page.wait_for_timeout(8000)  # the workers are starting
            devtools.send("Network.enable")
            devtools.send("Network.setCacheDisabled", {"cacheDisabled": True})
            _load(page, server.url + jobs[0]["url"], "50 words", clock)
            _dense(_load(page, server.url + jobs[1]["url"], "2,167 words", clock), jobs[1], clock)
            _huge(_load(page, server.url + jobs[2]["url"], "100 megapixels", clock), clock)
            devtools.send("Network.setCacheDisabled", {"cacheDisabled": False})
            page.goto(server.url + jobs[3]["url"])
            _queue(Canvas(page), api, clock)
    return clock.summary()
