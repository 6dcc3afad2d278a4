"""The same loads and gestures in either product's editor."""

import math
import time
from collections.abc import Callable
from typing import Any

import shapely
from playwright.sync_api import Page

from benchmarks.chromium import FRAMES
from benchmarks.installation import wait_until
from benchmarks.peer.labels import Labels
from benchmarks.peer.product import Draft, Figures, Product
from benchmarks.timing import spread
from textocr import geometry
from textocr.word import Word

_LOADS, _INPUTS, _ZOOM = 3, 60, 3.7
_PATIENCE_MS = 180_000


def measure(product: Product, draft: Draft, labels: Labels) -> Figures:
    page, count = product.page(), len(labels.edited)
    page.set_default_timeout(_PATIENCE_MS)
    page.on("dialog", lambda dialog: dialog.accept())
    page.add_init_script(
        f"{FRAMES}\nwindow.responsive = whenResponsive(() => ({product.editor.drawn})({count}));"
    )
    devtools = page.context.new_cdp_session(page)
    devtools.send("Network.enable")
    devtools.send("Network.setCacheDisabled", {"cacheDisabled": True})
    # Label Studio's server answers `heidi-tips` by fetching them from GitHub.
    devtools.send("Network.setBlockedURLs", {"urls": ["https://*", "*/heidi-tips*"]})
    loads: list[float] = []
    undrawn = 0
    # Not the first: Label Studio fetches the task twice on a first visit to a project.
    while len(loads) < 1 + labels.scaled(_LOADS):
        page.goto("about:blank")
        page.goto(draft.url)
        # Now and then Label Studio's editor stays empty. That load is counted, and not timed.
        if (at := page.evaluate("responsive.catch(() => null)")) is None:
            undrawn += 1
            assert undrawn <= _LOADS, "the editor is never drawn"
        else:
            loads.append(at)
    frames = _gestures(page, product, draft, labels)
    page.close()
    return {
        "editor_ready": {**spread(loads[1:]), "polygons": count, "never_drawn": undrawn},
        "editor_frame": frames,
    }


def _target(words: list[Word]) -> tuple[Word, tuple[float, float]]:
    """A word that is easy to click, large and touching no other; and a point inside it.

    It is away from the photo's edges, at which Label Studio stops a pan.
    """
    shapes = geometry.shapes([word.points for word in words])
    touching, _ = shapely.STRtree(shapes).query(shapes, "intersects")
    neighbours = touching.tolist()
    inner = (n for n, word in enumerate(words) if all(100 < v < 900 for v in word.points))
    best = min(inner, key=lambda n: (neighbours.count(n), -shapely.area(shapes[n])))
    inside = shapely.point_on_surface(shapes[best])
    return words[best], (inside.x, inside.y)


def _gestures(page: Page, product: Product, draft: Draft, labels: Labels) -> dict[str, Any]:
    """Real events, each sent once the last was acknowledged. Each gesture must have its effect."""
    word, inside = _target(labels.edited)
    mouse, inputs = page.mouse, max(10, labels.scaled(_INPUTS))
    figures, every_frame = {}, []

    def screen(*point: float) -> complex:
        page.evaluate("afterFrame()")
        return complex(*page.evaluate(product.editor.to_screen, point))

    def move(to: complex) -> None:
        mouse.move(to.real, to.imag)

    def timed(name: str, send: Callable[[float], None]) -> None:
        page.evaluate("whenResponsive(() => true).then(watchFrames)")
        started = time.perf_counter()
        for step in range(1, inputs + 1):
            send(step / inputs)
        frames = page.evaluate("afterFrame().then(takeFrames)")
        per_input = 1000 * (time.perf_counter() - started) / inputs
        figures[name] = {**spread(frames), "ms_per_input": round(per_input, 1)}
        every_frame.extend(frames)

    scale = abs(screen(1, 0) - screen(0, 0))
    move(screen(*inside))
    page.keyboard.down("Control")
    notch = math.log(_ZOOM) / inputs / product.editor.zoom_per_pixel
    timed("zoom", lambda _: mouse.wheel(0, -notch))
    page.keyboard.up("Control")
    zoom = abs(screen(1, 0) - screen(0, 0)) / scale
    assert abs(zoom / _ZOOM - 1) < 0.1, f"it zoomed {zoom:.1f} times"

    start, way = screen(*inside), complex(120, 60)
    # As two fingers on a trackpad do. In Label Studio, a drag that starts on a polygon is no pan.
    timed("pan", lambda _: mouse.wheel(-way.real / inputs, -way.imag / inputs))
    assert abs(screen(*inside) - start - way) < 30, "it did not pan"

    move(centre := screen(*inside))
    mouse.click(centre.real, centre.imag)
    page.evaluate("whenResponsive(() => true)")
    move(corner := screen(*word.points[:2]))
    mouse.down()
    timed("drag", lambda part: move(corner + part * 60 * (corner - centre) / abs(corner - centre)))
    mouse.up()
    page.evaluate("whenResponsive(() => true)")
    page.keyboard.press(product.editor.submit)

    def one_corner_moved() -> bool:
        outlines = [points for points, _ in draft.polygons()]
        return any(p[2:] == word.points[2:] and p[:2] != word.points[:2] for p in outlines)

    wait_until(one_corner_moved)
    return {**spread(every_frame), **figures}
