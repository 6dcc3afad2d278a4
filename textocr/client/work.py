"""Annotating and auditing."""

from collections.abc import Iterable, Mapping
from typing import Any, Literal
from uuid import uuid4

from textocr.api.audit import ReviewInfo
from textocr.api.common import WordInfo
from textocr.api.jobs import JobInfo, Work
from textocr.client.connection import Connection
from textocr.client.handle import Handle
from textocr.differences import Fault
from textocr.word import Legibility, Word

type Edits = Mapping[str, Word | None]


class _Words[Info: Mapping[str, Any]](Handle[Info]):
    @property
    def _job(self) -> JobInfo:
        raise NotImplementedError

    @property
    def words(self) -> dict[str, Word]:
        """By their ids."""
        return {named["id"]: _word(named["word"]) for named in self._job["words"]}

    def photo(self) -> bytes:
        """As a JPEG, upright."""
        return self._connection.fetch(f"/api/jobs/{self._job['id']}/photo/")

    def add(self, words: Iterable[Word]) -> list[str]:
        """Returns their ids."""
        self.edit(new := {str(uuid4()): word for word in words})
        return list(new)

    def edit(self, edits: Edits) -> None:
        """Replace words by their ids, all or none. None deletes one."""
        if edits:
            listed = [{"id": word_id, "word": word} for word_id, word in edits.items()]
            batch = {"id": uuid4(), "base_revision": self._job["revision"], "edits": listed}
            self._post("edits/", batch, repeatable=True)
            self.refresh()

    def renew(self) -> None:
        """Keep your claim, which lapses after some minutes without a change."""
        self._post("lease/", repeatable=True)


class Job(_Words[Work]):
    def __init__(self, connection: Connection, info: Work) -> None:
        super().__init__(connection, f"/api/jobs/{info['id']}/", info)

    @property
    def _job(self) -> JobInfo:
        return self.info

    def write(self, text: str) -> None:
        """For a job whose `task` is a question, an answer or a caption."""
        body = {"text": text, "base_revision": self.info["revision"]}
        self._connection.call("PUT", f"{self._path}text/", body)
        self.refresh()

    def submit(self) -> None:
        self._post("submit/", {"revision": self.info["revision"]}, repeatable=True)

    def skip(self, reason: str) -> None:
        self._post("skip/", {"reason": reason}, repeatable=True)

    def review(self) -> "Review":
        """Take it to audit. An accepted job is reopened."""
        return Review(self._connection, self._post("review/", repeatable=True))


class Review(_Words[ReviewInfo]):
    def __init__(self, connection: Connection, info: ReviewInfo) -> None:
        super().__init__(connection, f"/api/reviews/{info['id']}/", info)

    @property
    def _job(self) -> JobInfo:
        return self.info["job"]

    def raise_issue(
        self, text: str, *, word_id: str | None = None, kind: Fault | Literal["other"] = "other"
    ) -> None:
        """On a word, or on the image as a whole."""
        issue = {"kind": kind, "word_id": word_id, "text": text}
        self._connection.call("PUT", f"{self._path}issues/{uuid4()}/", issue)

    def accept(self) -> None:
        self._decide("accepted")

    def send_back(self) -> None:
        """With its issues and corrections, of which there must be one."""
        self._decide("returned")

    def _decide(self, verdict: str) -> None:
        self._post("decision/", {"verdict": verdict, "revision": self._job["revision"]})


def _word(info: WordInfo) -> Word:
    legibility = Legibility(info["legibility"])
    return Word(tuple(info["points"]), info["text"], legibility, info["vertical"])
