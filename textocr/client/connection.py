"""Calls, retries, pages and waiting."""

import time
from collections.abc import Iterator, Mapping
from contextlib import AbstractContextManager, nullcontext
from typing import Any

import httpx
import orjson

from textocr.client.errors import BY_STATUS, ClientError, Refused, TaskFailed, Unavailable
from textocr.progress import Progress, showing

_PASSING = (502, 503, 504)
_LONGEST_PAUSE = 2
_PAGE = 500


class Connection:
    def __init__(self, http: httpx.Client, patience: float, progress: Progress | bool) -> None:
        self.http, self._patience, self._progress = http, patience, progress

    def progress(self) -> AbstractContextManager[Progress]:
        return showing() if self._progress is True else nullcontext(self._progress or _ignore)

    def attempts(self) -> Iterator[bool]:
        """Pauses between them, and says of each whether it is the last."""
        deadline = time.monotonic() + self._patience
        for _ in _pauses():
            yield time.monotonic() >= deadline

    def send(self, method: str, path: str, *, repeatable: bool, **options: Any) -> httpx.Response:
        """A call that may have arrived is sent again only if it is `repeatable`."""
        for is_last in self.attempts():
            try:
                return checked(self.http.request(method, path, **options))
            except (httpx.TransportError, Unavailable) as error:
                unsent = isinstance(error, httpx.ConnectError | httpx.ConnectTimeout)
                if is_last or not (repeatable or unsent):
                    raise self.unavailable(error) from error
        raise AssertionError

    def unavailable(self, error: Exception) -> Unavailable:
        return Unavailable(f"{self.http.base_url}: {str(error) or type(error).__name__}")

    def call(self, method: str, path: str, body: Any = None, *, repeatable: bool = False) -> Any:
        content = None if body is None else orjson.dumps(body, option=orjson.OPT_SERIALIZE_NUMPY)
        response = self.send(
            method,
            path,
            repeatable=repeatable or method in ("GET", "PUT"),
            content=content,
            headers={"Content-Type": "application/json"},
        )
        return parsed(response)

    def get(self, path: str, **query: Any) -> Any:
        """A parameter that is None is left out."""
        given = {name: value for name, value in query.items() if value is not None}
        return self.call("GET", str(httpx.URL(path).copy_merge_params(given)))

    def fetch(self, path: str) -> bytes:
        return self.send("GET", path, repeatable=True, follow_redirects=True).content

    def items(self, path: str, **query: Any) -> Iterator[Any]:
        """Every item of a list. Each page is fetched when it is reached."""
        page = self.get(path, **{"limit": _PAGE, **query})
        yield from page["items"]
        while page["next"]:
            page = self.get(page["next"])
            yield from page["items"]

    def wait(self, path: str, what: str, timeout: float | None = None) -> Any:
        """Until the task at this path has succeeded. It carries on after a `TimeoutError`."""
        started = time.monotonic()
        with self.progress() as progress:
            for _ in _pauses():
                task: Any = self.get(path)
                if task["state"] == "succeeded":
                    break
                if task["state"] in ("failed", "cancelled"):
                    raise TaskFailed(what, task)
                if timeout is not None and time.monotonic() - started > timeout:
                    raise TimeoutError(f"{what} is still {task['state']} after {timeout:g} s.")
                progress(f"{what}: {task['stage'] or task['state']}", task["done"], task["total"])
        return task


def _ignore(stage: str, done: int, total: int) -> None:
    pass


def _pauses() -> Iterator[None]:
    pause = 0.05
    while True:
        yield
        time.sleep(pause)
        pause = min(pause * 1.5, _LONGEST_PAUSE)


def checked(response: httpx.Response) -> httpx.Response:
    if response.is_success:
        return response
    response.read()
    status, request = response.status_code, response.request
    is_json = response.headers.get("Content-Type") == "application/json"
    refusal: Mapping[str, str] = response.json() if is_json else {}
    # Not the query: that of a signed link is a secret.
    where = f"{request.method} {request.url.path}"
    message = refusal.get("message") or f"{where} was answered with {status}."
    if response.is_redirect:
        message += f" Should the address be {response.headers.get('Location')}?"
    if status in _PASSING:
        raise Unavailable(message)
    if "code" not in refusal:
        raise ClientError(message)
    error = BY_STATUS.get(status, Refused)(status, refusal["code"], message)
    error.add_note(where)
    raise error


def parsed(response: httpx.Response) -> Any:
    try:
        return orjson.loads(response.content) if response.content else None
    except orjson.JSONDecodeError:
        raise ClientError(f"{response.url} did not answer as a workbench does.") from None
