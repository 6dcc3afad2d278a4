"""Reviews, doubtful words and quality control."""

from typing import Literal, TypedDict

from textocr.api.common import Moment, WordInfo
from textocr.api.jobs import ExamState, IssueInfo, JobInfo, JobState, NamedWord


class SuspectInfo(TypedDict):
    """Why a word may be wrong or, with no `word_id`, missing. `proposal` is how it should be."""

    id: int
    word_id: str | None
    source: Literal["pre-labeller", "spotter", "answers", "consensus"]
    reason: str
    detail: str
    proposal: WordInfo | None
    score: float


class ReviewInfo(TypedDict):
    """`before` is a resubmission's words as they were sent back.

    `checked` says that the words have been scored, so that `suspects` is complete.
    """

    id: int
    url: str
    verdict: Literal["accepted", "returned", "corrected"] | None
    editable: bool
    job: JobInfo
    issues: list[IssueInfo]
    earlier_issues: list[IssueInfo]
    before: list[NamedWord] | None
    checked: bool
    suspects: list[SuspectInfo]


class FoundWord(TypedDict):
    """`row` names the word as it now stands. Text that nobody labelled has only a `suspect`."""

    row: int | None
    word_id: str | None
    word: WordInfo | None
    suspect: SuspectInfo | None
    job: int
    state: JobState
    image: str
    crop: str | None


class Corrected(TypedDict):
    """The word's new row, unless it was deleted."""

    row: int | None
    crop: str | None


class PolicyInfo(TypedDict):
    """How closely a project's work is checked."""

    audit_rate: float
    gold_rate: float
    exam_images: int
    pass_mark: float
    consensus_share: float
    consensus_people: int
    answers: int


class AgreementInfo(TypedDict):
    """F over legible words: on where they are, and also on outline, direction and text."""

    outlines_f: float
    f: float


class OpinionInfo(TypedDict):
    """A second opinion, `job`, compared with the image's `main` job as first submitted."""

    job: int
    by: str
    image: str
    main: int
    annotator: str | None
    agreement: AgreementInfo
    unsettled: int


class Consensus(TypedDict):
    """`agreement` is over all opinions; `waiting` counts those still to come."""

    items: list[OpinionInfo]
    next: str | None
    agreement: AgreementInfo
    waiting: int


class Figures(TypedDict):
    """A figure with nothing to go by is null."""

    images: int
    words: int
    texts: int
    audited: int
    gold_images: int
    active_hours: float
    words_per_hour: float | None
    first_pass: float | None
    gold_f: float | None
    peer_f: float | None


class ExamInfo(TypedDict):
    state: ExamState
    score: float | None


class ScorecardInfo(Figures):
    """`weeks` is by their Mondays. Of wrong words `planted` on gold, `swallowed` got through."""

    user: int
    username: str
    weeks: dict[str, Figures]
    faults: dict[str, int]
    planted: int
    swallowed: int
    audit_chance: float | None
    exam: ExamInfo | None


class Waits(TypedDict):
    """Since when the oldest image of each queue has waited."""

    audit: Moment | None
    returned: Moment | None
    claimed: Moment | None


class Progress(TypedDict):
    """`pace` is accepted images a day, over the last week. You may audit `auditable` jobs."""

    since: Waits
    pace: float | None
    left: int
    finish: Moment | None
    auditable: int
