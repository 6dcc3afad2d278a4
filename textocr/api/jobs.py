"""A job, as whoever works on it gets it."""

from typing import Literal, TypedDict

from textocr.api.common import WordInfo

type JobState = Literal[
    "open", "claimed", "returned", "submitted", "accepted", "skipped", "removed"
]
type ExamState = Literal["sitting", "passed", "failed", "waived"]


class NamedWord(TypedDict):
    """A word keeps its id through every edit."""

    id: str
    word: WordInfo


class PhotoInfo(TypedDict):
    """`photo` and `preview` are paths, and null until the photo has been imported."""

    width: int | None
    height: int | None
    photo: str | None
    preview: str | None


class JobImage(PhotoInfo):
    """Annotators are not told the `name`."""

    name: str | None


class JobInfo(TypedDict):
    """A job has `words` or, for another `task`, a `text`. An answer's `prompt` is its question."""

    id: int
    url: str
    project: int
    task: Literal["words", "question", "answer", "caption"]
    prompt: str
    text: str
    state: JobState
    yours: bool
    editable: bool
    times_returned: int
    revision: int
    image: JobImage
    words: list[NamedWord]


class Help(TypedDict):
    """The machine's help that is on. `suggestions` is null until the photo has been read."""

    kinds: list[Literal["suggest", "click", "read", "snap"]]
    suggestions: list[WordInfo] | None


class ReplyInfo(TypedDict):
    by: str
    text: str


class IssueInfo(TypedDict):
    """A fault in a word, at a place or in the whole image. A correction has `given` and `right`."""

    id: str
    kind: str
    word_id: str | None
    place: list[float] | None
    text: str
    given: WordInfo | None
    right: WordInfo | None
    by: str | None
    replies: list[ReplyInfo]


class Sitting(TypedDict):
    """This is image `number` of an exam's `images`."""

    number: int
    images: int
    state: ExamState
    score: float | None
    image_score: float | None
    pass_mark: float


class Work(JobInfo):
    """`guidelines` is their newest version; `corrected`, the page of unread corrections."""

    help: Help
    issues: list[IssueInfo]
    exam: Sitting | None
    guidelines: int
    corrected: str | None


class Saved(TypedDict):
    """The revision that the change made."""

    revision: int
