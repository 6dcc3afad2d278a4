"""Runs, their reports, and the machine's help."""

from typing import Any, TypedDict

from textocr.api.common import TaskInfo, WordInfo
from textocr.word import Legibility


class RunInfo(TaskInfo):
    """A model trained on version `export`. The keys of `metrics` depend on the `model`."""

    url: str
    model: str
    preset: str
    export: int
    time_left: str
    options: dict[str, Any]
    files: list[str]
    metrics: dict[str, Any] | None
    facts: dict[str, str]


class QueuedRuns(TypedDict):
    """Those asked for, and any that they need first."""

    runs: list[RunInfo]


class Losses(TypedDict):
    step: int
    losses: dict[str, float | None]


class Validation(TypedDict):
    step: int
    score: float


class Report(RunInfo):
    """`summary` is lines for people. The keys of `report` and `examples` depend on the `model`."""

    summary: list[str]
    report: dict[str, Any]
    examples: list[dict[str, Any]]
    curve: list[Losses]
    validation: list[Validation]


class WeightsInfo(TypedDict):
    """`start` is the value of the option that starts a run from them."""

    start: str
    name: str
    model: str


class CopiedWord(TypedDict):
    points: list[float]
    text: str


class AskInfo(TaskInfo):
    """`copied` holds the words of the image that went into the `answer`."""

    url: str
    image: str
    question: str
    answer: str | None
    copied: list[CopiedWord] | None


class AssistanceInfo(TypedDict):
    """The help that annotators get. `run_id` is a spotter that suggests words."""

    suggest: bool
    click: bool
    read: bool
    snap: bool
    blind_share: float
    run_id: int | None


class Checking(TypedDict):
    """`unchecked` counts finished images whose words have not been scored."""

    unchecked: int
    latest: TaskInfo | None


class WordAt(TypedDict):
    word: WordInfo | None


class Reading(TypedDict):
    """The outline should start `turns` corners later for it to read this way."""

    text: str
    legibility: Legibility
    turns: int
    alternatives: list[str]


class Snapped(TypedDict):
    """`points` is null if no word was found there."""

    points: list[float] | None
