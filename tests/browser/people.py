"""What a person does in the browser."""

import os
from pathlib import Path

from playwright.sync_api import expect

from benchmarks.canvas import Canvas as Hands

PASSWORD = "correct horse"
NO_HELP = {"suggest": False, "click": False, "read": False, "snap": False}
_AXE = Path(__file__).parents[2] / "frontend/node_modules/axe-core/axe.min.js"


def press(page, name):
    page.get_by_role("button", name=name).first.click()


def look(page, name):
    """The page passes axe, light and dark. TEXTOCR_SCREENSHOTS may name a folder for pictures."""
    page.evaluate(_AXE.read_text())
    for scheme, options in (("dark", {"runOnly": ["color-contrast"]}), ("light", {})):
        page.emulate_media(color_scheme=scheme)
        found = page.evaluate("options => axe.run(options)", options)["violations"]
        if folder := os.environ.get("TEXTOCR_SCREENSHOTS"):
            page.screenshot(path=Path(folder, f"{name}-{scheme}.png"), full_page=True)
        faults = [(fault["id"], fault["nodes"][0]["html"]) for fault in found]
        assert not faults, (name, scheme, faults)


def drop(page, paths):
    """Drag files in from outside the browser."""
    devtools = page.context.new_cdp_session(page)
    data = {"items": [], "files": list(map(str, paths)), "dragOperationsMask": 1}
    for kind in ("dragEnter", "dragOver", "drop"):
        devtools.send("Input.dispatchDragEvent", {"type": kind, "x": 640, "y": 380, "data": data})


def choose_password(page, link):
    page.goto(link)
    for field in page.locator("input[type=password]").all():
        field.fill(PASSWORD)
    press(page, "Set password")
    expect(page.get_by_role("heading", name="Projects")).to_be_visible()


class Canvas(Hands):
    def __init__(self, page):
        super().__init__(page)
        self.rows = page.locator("#words li")
        self.field = page.get_by_label("Text of the word")

    def write(self, left, top, right, bottom, text):
        self.drag(left, top, right, bottom)
        self.page.keyboard.type(text)

    def saved_texts(self):
        return [word["text"] for word in self.saved()]

    def finish(self, key="Control+Enter"):
        """Until the next job or review, or another page, is there."""
        self.page.evaluate("document.body.dataset.was = document.body.dataset.ready")
        self.keys(key)
        self.page.wait_for_function(
            "() => document.body.dataset.was !== (document.body.dataset.ready ?? 0)"
        )
        self.page.wait_for_load_state()
