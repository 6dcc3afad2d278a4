import os
import ssl
from collections.abc import Iterator
from typing import Any, Self

import httpx

from textocr.api.data import Step
from textocr.api.people import PersonInfo
from textocr.api.workers import Workforce
from textocr.client.connection import Connection
from textocr.client.errors import ClientError, NotFound
from textocr.client.project import Project
from textocr.client.results import Run
from textocr.client.work import Job
from textocr.progress import Progress

_LOCAL = "http://127.0.0.1:8000"
_LOOPBACK = ("127.0.0.1", "localhost", "::1")


class Client:
    """A workbench, as the user whose token this is.

    Args:
        url: by default TEXTOCR_URL, or else where `textocr up` serves on this machine.
        token: by default TEXTOCR_TOKEN.
        progress: whether long work is shown on standard error, or a function to tell instead.
        patience: for how many seconds to try again while the workbench is away.
        verify: a context that trusts its certificate, if that is from a private authority.
    """

    def __init__(
        self,
        url: str | None = None,
        token: str | None = None,
        *,
        progress: Progress | bool = True,
        patience: float = 30,
        verify: ssl.SSLContext | None = None,
    ) -> None:
        url = url or os.environ.get("TEXTOCR_URL") or _LOCAL
        token = (token or os.environ.get("TEXTOCR_TOKEN", "")).strip()
        if not (token.isascii() and token.replace("_", "").isalnum()):
            raise ClientError("Give a token, or set TEXTOCR_TOKEN. Make one on the Tokens page.")
        try:
            address = httpx.URL(url)
        except httpx.InvalidURL as error:
            raise ClientError(f"{url}: {error}") from None
        is_local = address.scheme == "http" and address.host in _LOOPBACK
        if not is_local and not (address.scheme == "https" and address.host):
            raise ClientError(f"{url}: begin with https://, or the token would travel in the open.")
        http = httpx.Client(
            base_url=address.join("/"),
            headers={"Authorization": f"Bearer {token}"},
            timeout=httpx.Timeout(120, connect=10),
            verify=verify or True,
            trust_env=not is_local,  # a proxy would read the token
        )
        self._connection = Connection(http, patience, progress)

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *error: object) -> None:
        self.close()

    def close(self) -> None:
        self._connection.http.close()

    def account(self) -> PersonInfo:
        return self._connection.get("/api/account/")

    def workers(self) -> Workforce:
        return self._connection.get("/api/workers/")

    def projects(self) -> Iterator[Project]:
        return (Project(self._connection, info) for info in self.items("/api/projects/"))

    def project(self, name: str, *, create: bool = False) -> Project:
        """Only a site admin can `create` one that is missing."""
        if name.strip():
            for info in self.items("/api/projects/", name=name):
                return Project(self._connection, info)
        if create:
            return Project(self._connection, self.call("POST", "/api/projects/", {"name": name}))
        names = ", ".join(project.name for project in self.projects()) or "none"
        raise NotFound(404, "not_found", f"You are in no project {name!r}. Yours: {names}.")

    def job(self, job_id: int) -> Job:
        return Job(self._connection, self._connection.get(f"/api/jobs/{job_id}/"))

    def history(self, job_id: int) -> Iterator[Step]:
        return self.items(f"/api/jobs/{job_id}/history/")

    def run(self, run_id: int) -> Run:
        return Run(self._connection, self._connection.get(f"/api/runs/{run_id}/"))

    def call(self, method: str, path: str, body: Any = None) -> Any:
        """Any operation of the API that takes and gives JSON."""
        return self._connection.call(method.upper(), _own(path), body)

    def items(self, path: str, **query: Any) -> Iterator[Any]:
        """Every item of any list of the API."""
        return self._connection.items(_own(path), **query)


def _own(path: str) -> str:
    """A whole address would be sent the token, wherever it is."""
    if not path.startswith("/api/"):
        raise ClientError(f"{path}: give a path that begins with /api/.")
    return path
