"""Hands on the editor or the review, in pixels of the photo."""

from typing import Any, Literal

from playwright.sync_api import Page, expect

TO_SCREEN = """async ([x, y]) => {
    await new Promise(requestAnimationFrame);
    const stage = document.querySelector("#stage");
    const at = new DOMMatrix(stage.firstChild.style.transform).transformPoint({ x, y });
    const { left, top } = stage.getBoundingClientRect();
    return [left + at.x, top + at.y];
}"""


class Canvas:
    def __init__(self, page: Page) -> None:
        page.wait_for_selector("body[data-ready]:not([inert])")
        self.page = page

    @property
    def job(self) -> str:
        return str(self.page.get_attribute("body", "data-ready"))

    def screen(self, x: float, y: float) -> tuple[float, float]:
        left, top = self.page.evaluate(TO_SCREEN, [x, y])
        return left, top

    def click(self, x: float, y: float) -> None:
        self.page.mouse.click(*self.screen(x, y))

    def drag(
        self, x1: float, y1: float, x2: float, y2: float, button: Literal["left", "right"] = "left"
    ) -> None:
        start, end = self.screen(x1, y1), self.screen(x2, y2)
        self.page.mouse.move(*start)
        self.page.mouse.down(button=button)
        self.page.mouse.move(*end, steps=2)
        self.page.mouse.up(button=button)

    def keys(self, *keys: str) -> None:
        for key in keys:
            self.page.keyboard.press(key)

    def saved(self) -> list[dict[str, Any]]:
        """The words on the server, once the page says that it has them."""
        expect(self.page.locator("#saving")).to_have_text("Saved", timeout=20_000)
        job = self.page.evaluate("async (id) => (await fetch(`/api/jobs/${id}/`)).json()", self.job)
        return [entry["word"] for entry in job["words"]]
