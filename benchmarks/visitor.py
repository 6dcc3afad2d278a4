"""Someone signed in over HTTP, whose calls are timed. They name an operation of the schema."""

from typing import Any

import httpx

from benchmarks.installation import Installation, wait_until
from benchmarks.timing import Clock

PASSWORD = "correct horse"


class Visitor:
    """Paths take their parameters from `ids`, which several visitors may share."""

    def __init__(self, url: str, clock: Clock, ids: dict[str, Any]) -> None:
        self.clock, self.ids = clock, ids
        self._http = httpx.Client(base_url=url, timeout=600, trust_env=False)
        self.operations: dict[str, tuple[str, str]] = {}

    def join(self, textocr: Installation, name: str, *options: str) -> "Visitor":
        link = textocr.json("user", name, *options)["link"]
        self.page("/password/{uidb64}/{token}/", path=self._http.get(link).headers["location"])
        chosen = dict.fromkeys(("new_password1", "new_password2"), PASSWORD)
        self.form("/password/{uidb64}/{token}/", chosen, self._shown)
        self.operations = {
            operation["operationId"]: (method.upper(), path)
            for path, methods in self._http.get("/api/schema/").json()["paths"].items()
            for method, operation in methods.items()
        }
        return self

    def _send(self, name: str, method: str, path: str, **options: Any) -> httpx.Response:
        token = {"X-CSRFToken": self._http.cookies.get("csrftoken") or ""}
        request = self._http.build_request(method, path, headers=token, **options)
        with self.clock(name):
            response = self._http.send(request, stream=True)
            if "attachment" not in response.headers.get("content-disposition", ""):
                response.read()  # a download is timed to its start
        response.close()
        assert response.status_code < 400, (name, path, response.text[:300])
        return response

    def page(self, route: str, query: str = "", path: str = "") -> None:
        self._shown = (path or route.format(**self.ids)) + query
        assert self._send(route + query, "GET", self._shown).status_code == 200, route

    def form(self, route: str, fields: dict[str, str], path: str = "") -> None:
        assert self._send(f"POST {route}", "POST", path or route, data=fields).is_redirect, route

    def __call__(self, operation: str, body: Any = None, note: str = "", **options: Any) -> Any:
        """A `note` times the call apart from others of its operation."""
        method, path = self.operations[operation]
        name = f"{operation} {note}".strip()
        answer = self._send(name, method, path.format(**self.ids), json=body, **options)
        is_json = answer.headers.get("content-type") == "application/json"
        return answer.json() if is_json and "content-disposition" not in answer.headers else None

    def wait(self, operation: str) -> Any:
        """For the task that this operation describes."""
        wait_until(lambda: self(operation)["state"] not in ("queued", "running"), 3600)
        task = self(operation)
        assert task["state"] == "succeeded", task
        return task
