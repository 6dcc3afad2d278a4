from typing import Annotated, Literal, TypedDict

from pydantic import WithJsonSchema

from textocr.word import Legibility

Moment = Annotated[str, WithJsonSchema({"type": "string", "format": "date-time"})]
type TaskState = Literal["draft", "queued", "running", "succeeded", "failed", "cancelled"]


class Refusal(TypedDict):
    """`code` is for programs, and `message` for people."""

    code: str
    message: str


class Page[Item](TypedDict):
    """`next` is the path of the following page, with its query."""

    items: list[Item]
    next: str | None


class TaskInfo(TypedDict):
    """Background work. `done` of `total` counts within `stage`; `error` says why it failed."""

    id: int
    state: TaskState
    stage: str
    done: int
    total: int
    error: str


class WordInfo(TypedDict):
    """`points` is x, y, x, y… in the upright photo, clockwise from the word's own top-left."""

    points: list[float]
    text: str
    legibility: Legibility
    vertical: bool


class Changed(TypedDict):
    """The number of images that an action changed."""

    changed: int
