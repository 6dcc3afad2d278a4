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


def launch(playwright: Playwright) -> Browser:
    return playwright.chromium.launch(**_OPTIONS)


def launch_on_disk(playwright: Playwright, profile: Path) -> BrowserContext:
    return playwright.chromium.launch_persistent_context(profile, viewport=VIEWPORT, **_OPTIONS)
