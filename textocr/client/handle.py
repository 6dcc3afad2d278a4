from collections.abc import Mapping
from typing import Any, Self

from textocr.client.connection import Connection


class Handle[Info: Mapping[str, Any]]:
    """Something in the workbench. `info` is what the API last said of it."""

    def __init__(self, connection: Connection, path: str, info: Info) -> None:
        self._connection, self._path, self.info = connection, path, info

    def __repr__(self) -> str:
        return f"<{type(self).__name__} {self._path}>"

    @property
    def id(self) -> int:
        return int(self.info["id"])

    @property
    def url(self) -> str:
        """Of its page."""
        return str(self._connection.http.base_url.join(self.info["url"]))

    def refresh(self) -> Self:
        self.info = self._get("")
        return self

    def _get(self, rest: str, **query: Any) -> Any:
        return self._connection.get(self._path + rest, **query)

    def _items(self, rest: str, **query: Any) -> Any:
        return self._connection.items(self._path + rest, **query)

    def _post(self, rest: str, body: Any = None, *, repeatable: bool = False) -> Any:
        return self._connection.call("POST", self._path + rest, body, repeatable=repeatable)
