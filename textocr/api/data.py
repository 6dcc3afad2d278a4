"""Images, guidelines, imports and exports."""

from typing import Literal, TypedDict

from textocr.api.common import Moment, TaskInfo, WordInfo
from textocr.api.jobs import JobState
from textocr.estimates import Estimate

type Split = Literal["train", "val", "test"]


class ImageInfo(TypedDict):
    """`job` is the image's main job, and `key` its id in exports. `reason` is for a skip."""

    job: int
    key: str
    name: str
    width: int | None
    height: int | None
    thumbnail: str | None
    state: JobState
    annotator: str | None
    words: int
    split: Split | None
    tags: list[str]
    gold: Literal["exam", "hidden"] | None
    reason: str | None


class ImagePage(TypedDict):
    """`total` counts the matches of all pages."""

    items: list[ImageInfo]
    next: str | None
    total: int


class ImageFilters(TypedDict):
    """The values that `tag` and `batch` can take. Of batches, the newest 200."""

    tags: list[str]
    batches: list[str]


class Step(TypedDict):
    """A job as it stood after a change of state or holder."""

    at: Moment
    job: int
    kind: str
    state: JobState
    holder: str | None
    by: str | None
    revision: int
    note: str


class QuestionInfo(TypedDict):
    text: str
    answers: list[str]


class History(TypedDict):
    items: list[Step]
    next: str | None
    questions: list[QuestionInfo]
    captions: list[str]


class Statistics(TypedDict):
    """The TextOCR paper's Table 2, and its histogram and heat map of legible words."""

    images: int
    instances: int
    empty: int
    non_empty: int
    non_alphanumeric: int
    short: int
    alphanumeric: int
    rotated: int
    curved: int
    histogram: dict[str, int]
    heat_map: list[list[int]]


class ExportStatistics(TypedDict):
    train: Statistics
    val: Statistics
    test: Statistics
    all: Statistics


class GuidelinesInfo(TypedDict):
    """`text` is Markdown."""

    version: int
    url: str
    text: str
    html: str


class GuidelinesVersion(TypedDict):
    version: int
    author: str
    created_at: Moment


class FigureInfo(TypedDict):
    """`source` stands for the picture in the guidelines' Markdown."""

    source: str


class Remark(TypedDict):
    file: str
    reason: str


class ImportResult(TypedDict):
    """What was added or changed, what was left out, and what deserves a look."""

    images: int
    words: int
    questions: int
    captions: int
    recognised: int
    without_photo: int
    skipped: list[Remark]
    warnings: list[Remark]


class ImportInfo(TaskInfo):
    """A `preview` has its `result` but stored nothing."""

    url: str
    preview: bool
    result: ImportResult | None


class Totals(TypedDict):
    """`leaked` images have a near-duplicate in another split, and are not scored."""

    images: int
    words: int
    questions: int
    captions: int
    without_photo: int
    leaked: int
    audited: int


class ExportInfo(TaskInfo):
    """A frozen version. `errors` estimates the faults left in it."""

    number: int
    url: str
    created_at: Moment
    totals: Totals
    errors: Estimate | None


class DownloadInfo(TaskInfo):
    """A zip of an export. `file` is its path, once it is ready."""

    format: str
    photos: bool
    withhold_test: bool
    file: str | None
    size: int
    sha256: str
    skipped: list[Remark]
    warnings: list[Remark]


class WordChange(TypedDict):
    before: WordInfo | None
    after: WordInfo | None


class ImageChange(TypedDict):
    job: int
    name: str
    kind: Literal["added", "removed", "edited"]
    words: list[WordChange]


class Changes(TypedDict):
    """How a version differs from version `compared_with`. `counts` is of images, by `kind`."""

    items: list[ImageChange]
    next: str | None
    compared_with: int
    counts: dict[str, int]
