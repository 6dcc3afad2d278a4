"""This product, as `textocr up` serves it, through its HTTP API and with every default."""

import html
import io
import re
import uuid
import zipfile
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from importlib import metadata
from pathlib import Path
from typing import Any
from urllib.parse import quote, urljoin

import orjson
import psutil
from playwright.sync_api import Browser, Page

from benchmarks.canvas import TO_SCREEN
from benchmarks.chromium import VIEWPORT
from benchmarks.installation import Installation
from benchmarks.peer.labels import SIZE
from benchmarks.peer.product import Editor, Polygon
from benchmarks.timing import Api, Clock, password_set, sign_in
from textocr.formats import textocr_json
from textocr.formats.record import Record
from textocr.word import Word

_PROJECT, _PAGE = "/api/projects/1/", 60


def _file(records: Sequence[Record]) -> bytes:
    textocr_json.write(records, out := io.BytesIO(), {})
    return out.getvalue()


def _polygons(job: dict[str, Any]) -> list[Polygon]:
    return [(tuple(w["word"]["points"]), w["word"]["text"] or ".") for w in job["words"]]


class Workbench:
    version = metadata.version("textocr-workbench")
    polygons_sql = "SELECT count(*) FROM annotator_wordrow WHERE closed IS NULL"
    editor = Editor(
        drawn="""() => document.body?.dataset.ready && !document.body.inert
            && document.querySelector("#stage img").complete""",
        to_screen=TO_SCREEN,
        zoom_per_pixel=0.01,
        submit="Control+Enter",
    )

    def __init__(self, folder: Path, sockets: str, browser: Browser) -> None:
        self.sockets, self.clock, self._browser = sockets, Clock(), browser
        self._textocr = Installation(folder)
        self._context = browser.new_context(viewport=VIEWPORT)

    @contextmanager
    def serving(self) -> Iterator[None]:
        with self._textocr.up() as self._server:
            page, is_new = self.page(), not self._context.cookies()
            if is_new:
                sign_in(page, self._textocr, "admin")
            page.goto(self._server.url)
            self._api = Api(page, self.clock)
            page.close()
            if is_new:
                self._api("", "/api/projects/", {"name": "main"})
            yield

    def processes(self) -> list[psutil.Process]:
        up = psutil.Process(self._server.process.pid)
        return [up, *up.children(recursive=True)]

    def page(self) -> Page:
        return self._context.new_page()

    def labels_import(self, records: Sequence[Record], photo: Path) -> None:
        """Labels alone, as in Label Studio, where a task only names its photo."""
        files = {"labels.json": _file(records)}
        with self.clock("import"):
            self._api.upload(f"{_PROJECT}imports/", files, {"as": "accepted"})

    def export(self) -> list[Polygon]:
        api = self._api
        with self.clock("export"):
            version = f"{_PROJECT}exports/{api('', f'{_PROJECT}exports/', {})['number']}/"
            api.finished(version)
            download = api("", f"{version}downloads/", {})
            data = api("", api.finished(f"/api/downloads/{download['id']}/")["file"])
        with zipfile.ZipFile(io.BytesIO(data)) as archive:
            splits = [orjson.loads(archive.read(n)) for n in archive.namelist() if ".json" in n]
        words = (word for split in splits for word in split["anns"].values())
        return [(tuple(word["points"]), word["utf8_string"]) for word in words]

    def search(self, text: str, records: Sequence[Record]) -> None:
        """The page of words. It ignores case, and puts the shortest first."""
        page = self._api("search", f"/projects/1/words/?text={quote(text)}").decode()
        cards = [orjson.loads(html.unescape(c)) for c in re.findall(r'data-entry="([^"]*)"', page)]
        texts = (word.text.lower() for record in records for word in record.words or [])
        hits = sorted((t for t in texts if text.lower() in t), key=lambda t: (len(t), t))
        assert [card["word"]["text"].lower() for card in cards] == hits[:_PAGE], text

    def draft(self, words: Sequence[Word], photo: Path) -> "_Draft":
        api = self._api
        project = f"/api/projects/{api('', '/api/projects/', {'name': uuid.uuid4().hex})['id']}/"
        record = Record("draft.jpg", list(words), size=SIZE, key="draft", split="train")
        files = {"labels.json": _file([record]), "train/draft.jpg": photo.read_bytes()}
        api.upload(f"{project}imports/", files, {})
        return _Draft(api, api("", f"{project}next-job/", {}), self._server.url)

    def queue(self, count: int, photo: Path) -> None:
        folder = photo.with_name("queue")
        folder.mkdir()
        for number in range(count):
            (folder / f"new{number}.jpg").hardlink_to(photo)
        assert self._textocr.json("import", "main", folder)["images"] == count

    def annotator(self, name: str, saved: Sequence[Sequence[Word]]) -> "_Annotator":
        member = self._api("", f"{_PROJECT}members/", {"username": name, "role": "annotator"})
        with self._browser.new_page() as page:
            password_set(page, urljoin(self._server.url, member["invitation"]))
            return _Annotator(Api(page, self.clock), saved)


class _Draft:
    def __init__(self, api: Api, job: dict[str, Any], server: str) -> None:
        self._api, self._job, self.url = api, job, server + job["url"]

    def retype(self, words: Sequence[Word]) -> None:
        edit = {"id": self._job["words"][0]["id"], "word": words[0].fields()}
        self._api.save("save_one_word", self._job, [edit])

    def polygons(self) -> list[Polygon]:
        return _polygons(self._api("", f"/api/jobs/{self._job['id']}/"))


class _Annotator:
    def __init__(self, api: Api, saved: Sequence[Sequence[Word]]) -> None:
        self._api = api
        self._edits = [
            orjson.Fragment(orjson.dumps([{"id": uuid.uuid4(), "word": w.fields()} for w in words]))
            for words in saved
        ]

    def next(self) -> int:
        self._job = self._api("next", f"{_PROJECT}next-job/", {})
        return int(self._job["id"])

    def open(self, image: int) -> list[Polygon]:
        return _polygons(self._api("open", f"/api/jobs/{image}/"))

    def save(self, image: int, number: int) -> None:
        self._api.save("save", self._job, self._edits[number])

    def submit(self, image: int) -> None:
        self._api("submit", f"/api/jobs/{image}/submit/", {"revision": self._job["revision"]})
