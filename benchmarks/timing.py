"""A stopwatch, and a signed-in client that uses it."""

import statistics
import time
import uuid
from collections import defaultdict
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from http.client import HTTPConnection
from typing import Any

import orjson
from playwright.sync_api import Browser, Page
from urllib3 import encode_multipart_formdata

from benchmarks.chromium import VIEWPORT
from benchmarks.installation import Installation


def spread(milliseconds: Sequence[float]) -> dict[str, Any]:
    return {
        "median_ms": round(statistics.median(milliseconds), 1),
        "p95_ms": round(sorted(milliseconds)[len(milliseconds) * 95 // 100], 1),
        "count": len(milliseconds),
    }


class Clock:
    def __init__(self) -> None:
        self.milliseconds: dict[str, list[float]] = defaultdict(list)

    @contextmanager
    def __call__(self, name: str) -> Iterator[None]:
        started = time.perf_counter()
        yield
        self.milliseconds[name].append(1000 * (time.perf_counter() - started))

    def summary(self) -> dict[str, str]:
        """Median and 95th percentile."""
        return {
            name: "{median_ms:.0f} / {p95_ms:.0f}".format(**spread(times))
            for name, times in self.milliseconds.items()
            if name
        }


def signed_in(browser: Browser, textocr: Installation, name: str, *, admin: bool = True) -> Page:
    return sign_in(browser.new_page(viewport=VIEWPORT), textocr, name, admin=admin)


def sign_in(page: Page, textocr: Installation, name: str, *, admin: bool = True) -> Page:
    return password_set(page, textocr.run("user", name, *["--admin"] * admin).stdout.strip())


def password_set(page: Page, link: str) -> Page:
    page.goto(link)
    for field in page.locator("input[type=password]").all():
        field.fill("correct horse")
    with page.expect_navigation():
        page.keyboard.press("Enter")
    return page


class Api:
    """One kept-alive connection, with the cookies of a signed-in page."""

    def __init__(self, page: Page, clock: Clock) -> None:
        cookies = {cookie["name"]: cookie["value"] for cookie in page.context.cookies()}
        self._headers = {
            "Cookie": "; ".join(f"{name}={value}" for name, value in cookies.items()),
            "X-CSRFToken": cookies["csrftoken"],
            "Content-Type": "application/json",
        }
        self._connection, self._clock = HTTPConnection(page.url.split("/")[2]), clock
        self._used = time.monotonic()

    def __call__(self, name: str, path: str, body: object = None, method: str | None = None) -> Any:
        sent = None if body is None else orjson.dumps(body)
        return self._send(name, method or ("POST" if sent else "GET"), path, sent, self._headers)

    def _send(self, name: str, method: str, path: str, sent: bytes | None, headers: Any) -> Any:
        if time.monotonic() - self._used > 30:
            self._connection.close()  # the server drops a connection that has been idle
        with self._clock(name):
            self._connection.request(method, path, sent, headers)
            response = self._connection.getresponse()
            data = response.read()
        self._used = time.monotonic()
        assert response.status < 300, (path, response.status, data[:1000])
        return orjson.loads(data) if data.startswith(b"{") else data

    def send_files(self, path: str, files: dict[str, bytes]) -> Any:
        parts, kind = encode_multipart_formdata([("file", file) for file in files.items()])
        return self._send("", "POST", path, parts, self._headers | {"Content-Type": kind})

    def finished(self, path: str, seconds: float = 300) -> Any:
        """Wait for a background task to succeed."""
        deadline = time.monotonic() + seconds
        while (task := self("", path))["state"] != "succeeded":
            assert task["state"] in ("queued", "running"), task
            assert time.monotonic() < deadline, f"still waiting after {seconds} s"
            time.sleep(0.05)
        return task

    def upload(self, imports: str, files: dict[str, bytes], options: dict[str, str]) -> None:
        """Import these files, and wait for it."""
        task = f"/api/imports/{self('', imports, options)['id']}/"
        self.send_files(f"{task}files/", files)
        self("", f"{task}start/", {})
        self.finished(task)

    def save(self, name: str, job: dict[str, Any], words: object) -> None:
        batch = {"id": str(uuid.uuid4()), "base_revision": job["revision"], "edits": words}
        job |= self(name, f"/api/jobs/{job['id']}/edits/", batch)


def help_set(api: Api, project: int, *, on: bool, **other: bool) -> None:
    """All of the machine's help, on every image, or none."""
    kinds = dict.fromkeys(("suggest", "click", "read", "snap"), on)
    settings = {**kinds, **other, "blind_share": 0, "run_id": None}
    api("", f"/api/projects/{project}/assistance/", settings, "PUT")
