from collections.abc import Iterable, Iterator
from contextlib import suppress
from itertools import batched
from typing import Any, Literal, TypedDict, Unpack, get_args

from textocr.api.accounts import Invited, MemberInfo, Overview, ProjectInfo, RoleName
from textocr.api.activity import Deed
from textocr.api.audit import FoundWord, OpinionInfo, PolicyInfo, Progress, ScorecardInfo
from textocr.api.data import GuidelinesInfo, ImageInfo, ImportInfo, ImportResult, Split, Statistics
from textocr.api.jobs import JobState
from textocr.api.models import AssistanceInfo, WeightsInfo
from textocr.api.webhooks import DeliveryInfo, WebhookInfo
from textocr.client import transfers
from textocr.client.connection import Connection
from textocr.client.errors import ClientError, Conflict, NotFound, Refused
from textocr.client.handle import Handle
from textocr.client.results import Export, Run
from textocr.client.transfers import Place
from textocr.client.work import Job, Review

_IDS_IN_A_QUERY = 100

type Action = Literal[
    "assign", "prioritise", "tag", "untag", "remove", "restore", "question", "caption"
]
type LabelsAs = Literal["draft", "submitted", "accepted"]
type Control = Literal["reopen", "opinion", "exam", "hidden", "not-gold"]


class Filters(TypedDict, total=False):
    """Which images. With none, all but the removed ones."""

    state: JobState
    split: Split | Literal["none"]
    annotator: str
    tag: str
    batch: str
    gold: Literal["exam", "hidden"]
    ids: list[int]


class Project(Handle[ProjectInfo]):
    def __init__(self, connection: Connection, info: ProjectInfo) -> None:
        super().__init__(connection, f"/api/projects/{info['id']}/", info)

    @property
    def name(self) -> str:
        return self.info["name"]

    def overview(self) -> Overview:
        return self._get("")

    # Data

    def upload(
        self,
        *paths: Place,
        labels_as: LabelsAs = "draft",
        split: Split | Literal[""] = "",
        format: str = "",
        preview: bool = False,
        timeout: float | None = None,
    ) -> ImportResult:
        """Import files, folders and zips. The result names what was `skipped`."""
        files = transfers.files_named(paths)
        options = {"as": labels_as, "split": split, "format": format}
        task = f"/api/imports/{self._post('imports/', options, repeatable=True)['id']}/"
        try:
            transfers.upload(self._connection, f"{task}files/", files)
        except (Refused, OSError):
            with suppress(ClientError):
                self._connection.call("POST", f"{task}discard/")
            raise
        self._connection.call("POST", f"{task}start/", {"preview": preview})
        return self._imported(task, timeout)

    def import_from_bucket(
        self,
        source: str,
        *,
        labels_as: LabelsAs = "draft",
        split: Split | Literal[""] = "",
        format: str = "",
        preview: bool = False,
        timeout: float | None = None,
    ) -> ImportResult:
        """As `upload`, from an `s3://bucket/prefix` that the operator has allowed."""
        options = {"as": labels_as, "split": split, "format": format, "preview": preview}
        begun = self._post("bucket-imports/", {"source": source, **options})
        return self._imported(f"/api/imports/{begun['id']}/", timeout)

    def _imported(self, task: str, timeout: float | None) -> ImportResult:
        done = self._connection.wait(task, "The import", timeout)
        if done["preview"]:
            self._connection.call("POST", f"{task}discard/")
        return done["result"]

    def imports(self) -> Iterator[ImportInfo]:
        return self._items("imports/")

    def images(self, **filters: Unpack[Filters]) -> Iterator[ImageInfo]:
        if (ids := filters.get("ids")) is None:
            yield from self._items("images/", **filters)
        for some in batched(dict.fromkeys(ids or ()), _IDS_IN_A_QUERY):
            yield from self._items("images/", **{**filters, "ids": some})

    def change_images(
        self, action: Action | Control, to: str = "", **filters: Unpack[Filters]
    ) -> int:
        """`to` is the tag, the person to assign or why to reopen. Returns how many changed."""
        path = "audit-bulk/" if action in get_args(Control.__value__) else "bulk/"
        return self._post(path, {"action": action, "to": to, **filters})["changed"]

    def words(self, text: str = "", *, annotator: str = "") -> Iterator[FoundWord]:
        """Those that contain `text` in any case or, with none, all of finished work."""
        return self._items("words/", text=text, annotator=annotator)

    def suspects(self, *, reason: str = "", annotator: str = "") -> Iterator[FoundWord]:
        return self._items("suspects/", reason=reason, annotator=annotator)

    def statistics(self) -> Statistics:
        return self._get("statistics/")

    # Work

    def next_job(self) -> Job | None:
        """None when all is done. Any other reason for having none to give is a `Conflict`."""
        info = self._next("next-job/")
        return Job(self._connection, info) if info else None

    def next_review(self) -> Review | None:
        """Likewise."""
        info = self._next("next-review/")
        return Review(self._connection, info) if info else None

    def _next(self, rest: str) -> Any:
        try:
            return self._post(rest, repeatable=True)
        except Conflict as conflict:
            if conflict.code != "all_done":
                raise
            return None

    def progress(self) -> Progress:
        return self._get("progress/")

    def scorecards(self) -> Iterator[ScorecardInfo]:
        return self._items("scorecards/")

    def opinions(self) -> Iterator[OpinionInfo]:
        return self._items("consensus/")

    def activity(self, *, by: str = "", work: bool = False) -> Iterator[Deed]:
        """Changes to the project or, with `work`, each step of people's work. Newest first."""
        return self._items("activity/", by=by, show="work" if work else "changes")

    # Exports and runs

    def export(self, *, timeout: float | None = None) -> Export:
        """Freeze the accepted work as the next version."""
        return self._export(self._post("exports/")).wait(timeout)

    def exports(self) -> Iterator[Export]:
        """Newest first."""
        return map(self._export, self._items("exports/"))

    def version(self, number: int) -> Export:
        return self._export(self._get(f"exports/{number}/"))

    def _export(self, info: Any) -> Export:
        return Export(self._connection, f"{self._path}exports/{info['number']}/", info)

    def runs(self, *, version: int | None = None) -> Iterator[Run]:
        """Newest first."""
        return (Run(self._connection, info) for info in self._items("runs/", export=version))

    def upload_weights(self, file: Place) -> WeightsInfo:
        """Give the answer's `start` to `Export.train`."""
        return transfers.upload_one(self._connection, f"{self._path}weights/", file)

    # Members and settings

    def members(self) -> Iterator[MemberInfo]:
        return self._items("members/")

    def set_member(self, username: str, role: RoleName) -> Invited:
        return self._post("members/", {"username": username, "role": role}, repeatable=True)

    def remove_member(self, username: str) -> None:
        for member in self.members():
            if member["username"].lower() == username.lower():
                self._connection.call("DELETE", f"/api/members/{member['id']}/")
                return
        raise NotFound(404, "not_found", f"{username} is not a member of {self.name}.")

    def policy(self, **changes: float) -> PolicyInfo:
        """Quality control, after any changes."""
        return self._settings("policy/", changes)

    def assistance(self, **changes: float | None) -> AssistanceInfo:
        """The machine's help, after any changes."""
        return self._settings("assistance/", changes)

    def _settings(self, rest: str, changes: dict[str, Any]) -> Any:
        now = self._get(rest)
        return self._connection.call("PUT", self._path + rest, now | changes) if changes else now

    def guidelines(self, version: int | None = None) -> GuidelinesInfo:
        return self._get("guidelines/", version=version)

    def publish_guidelines(self, text: str) -> GuidelinesInfo:
        return self._post("guidelines/", {"text": text, "base": self.guidelines()["version"]})

    def webhooks(self) -> Iterator[WebhookInfo]:
        return self._items("webhooks/")

    def add_webhook(self, target: str, events: Iterable[str]) -> WebhookInfo:
        return self._post("webhooks/", {"target": target, "events": list(events)})

    def remove_webhook(self, webhook_id: int) -> None:
        self._connection.call("DELETE", f"/api/webhooks/{webhook_id}/")

    def deliveries(self, webhook_id: int) -> Iterator[DeliveryInfo]:
        return self._connection.items(f"/api/webhooks/{webhook_id}/deliveries/")
