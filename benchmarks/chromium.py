import shutil
from pathlib import Path
from typing import Any

from playwright.sync_api import Browser, BrowserContext, Playwright, ViewportSize

VIEWPORT = ViewportSize(width=1600, height=1000)
# The system's Chromium, or else the one that Playwright installed.
_OPTIONS: dict[str, Any] = {
    "executable_path": shutil.which("chromium") or shutil.which("chromium-browser"),
    "args": ["--disable-background-networking", "--disable-quic"],
}
# For a page that times its own frames, in milliseconds from its navigation.
FRAMES = """
window.afterFrame = () => new Promise((done) => requestAnimationFrame(() => {
    const channel = new MessageChannel();
    channel.port1.onmessage = () => done(performance.now());
    channel.port2.postMessage(0);
}));
// The start of the first five frames within 250 ms, once it is drawn.
window.whenResponsive = async (isDrawn) => {
    const deadline = performance.now() + 45_000;
    while (!isDrawn()) if (await afterFrame() > deadline) throw new Error("It was never drawn");
    for (const ends = [await afterFrame()]; ; ends.push(await afterFrame())) {
        if (ends.length > 5 && ends.at(-1) - ends.at(-6) < 250) return ends.at(-6);
    }
};
// The intervals between frames, from `watchFrames` until `takeFrames`.
window.watchFrames = () => new Promise((begun) => requestAnimationFrame((last) => {
    const intervals = [];
    const tick = (now) => {
        intervals.push(now - last);
        last = now;
        request = requestAnimationFrame(tick);
    };
    let request = requestAnimationFrame(tick);
    window.takeFrames = () => (cancelAnimationFrame(request), intervals);
    begun();
}));
"""


def launch(playwright: Playwright) -> Browser:
    return playwright.chromium.launch(**_OPTIONS)


def launch_on_disk(playwright: Playwright, profile: Path) -> BrowserContext:
    return playwright.chromium.launch_persistent_context(profile, viewport=VIEWPORT, **_OPTIONS)
