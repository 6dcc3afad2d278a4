from datetime import datetime
from typing import TypedDict


class Deed(TypedDict):
    """`by` is null for a command, or for the workbench itself."""

    id: int
    at: datetime
    by: str | None
    project: str | None
    text: str
    url: str | None
