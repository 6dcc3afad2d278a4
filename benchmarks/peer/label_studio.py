"""Label Studio, through its HTTP API, with the controls of its OCR template."""

from collections.abc import Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from itertools import batched
from pathlib import Path
from typing import Any
from urllib.parse import urlencode
from urllib.request import ProxyHandler, build_opener

import orjson
import psutil
from playwright.sync_api import Browser, Page

from benchmarks.chromium import VIEWPORT
from benchmarks.peer.label_studio_server import VERSION, Server
from benchmarks.peer.labels import SIZE, text_of
from benchmarks.peer.product import Editor, Polygon
from benchmarks.timing import Api, Clock
from textocr.formats import regions
from textocr.formats.record import Record
from textocr.word import Word

_CONTROLS = """<View>
  <Image name="image" value="$ocr"/>
  <Labels name="label" toName="image"><Label value="Text" background="green"/></Labels>
  <Rectangle name="bbox" toName="image" strokeWidth="3"/>
  <Polygon name="poly" toName="image" strokeWidth="3"/>
  <TextArea name="transcription" toName="image" editable="true" perRegion="true" required="true"
    maxSubmissions="1" rows="5" displayMode="region-list"/>
</View>"""
_IMAGE = "window.Htx?.annotationStore?.selected?.names?.get('image')"
_BATCH, _PAGE = 250, 30
_ACROSS, _DOWN = SIZE[0] / 100, SIZE[1] / 100


def _results(words: Sequence[Word]) -> list[dict[str, Any]]:
    """Three for each word, as its editor saves them."""
    results = []
    for number, word in enumerate(words):
        points = [(x / _ACROSS, y / _DOWN) for x, y in regions.pairs(word.points)]
        results += [
            {
                "id": f"word{number:06}",
                "from_name": control,
                "to_name": "image",
                "type": kind,
                "origin": "manual",
                "original_width": SIZE[0],
                "original_height": SIZE[1],
                "image_rotation": 0,
                "value": {"points": points, "closed": True, **value},
            }
            for control, kind, value in (
                ("poly", "polygon", {}),
                ("label", "labels", {"labels": ["Text"]}),
                ("transcription", "textarea", {"text": [text_of(word)]}),
            )
        ]
    return results


def _polygons(task: dict[str, Any]) -> list[Polygon]:
    results = [result for annotation in task["annotations"] for result in annotation["result"]]
    texts = {r["id"]: r["value"]["text"][0] for r in results if r["type"] == "textarea"}
    outlines = {r["id"]: r["value"]["points"] for r in results if r["type"] == "polygon"}
    return [
        (tuple(round(v, 2) for x, y in points for v in (x * _ACROSS, y * _DOWN)), texts[word])
        for word, points in outlines.items()
    ]


class LabelStudio:
    version = VERSION
    polygons_sql = """SELECT count(*) FROM task_completion, jsonb_array_elements(result) AS one
                      WHERE one ->> 'type' = 'polygon'"""
    editor = Editor(
        drawn=f"""(count) => {_IMAGE}?.imageIsLoaded
            && {_IMAGE}.stageRef?.find('.poly').length >= count""",
        to_screen=f"""([x, y]) => {{
            const image = {_IMAGE}, stage = image.stageRef;
            const at = stage.getAbsoluteTransform().point({{
                x: image.internalToCanvasX(x / {_ACROSS}), y: image.internalToCanvasY(y / {_DOWN})
            }});
            const {{ left, top }} = stage.content.getBoundingClientRect();
            return [left + at.x, top + at.y];
        }}""",
        zoom_per_pixel=0.009,
        submit="Control+Enter",
    )

    def __init__(self, folder: Path, sockets: str, browser: Browser) -> None:
        self.sockets, self.clock, self._browser = sockets, Clock(), browser
        self._server = Server(folder, sockets)
        self._context = browser.new_context(viewport=VIEWPORT)
        self._photo = ""

    @contextmanager
    def serving(self) -> Iterator[None]:
        with self._server.running():
            self._warm()
            is_new = not self._context.cookies()
            with self.page() as page:
                self._api = self._signed_in(page, "admin" if is_new else None)
            if is_new:
                assert self._project_new() == 1
            yield

    def _warm(self) -> None:
        """A worker loads most of its code at its first request. Several at once reach them all."""

        def fetch(_: int) -> None:
            direct = build_opener(ProxyHandler({}))
            with direct.open(f"{self._server.url}/user/login/", timeout=300) as answer:
                answer.read()

        with ThreadPoolExecutor(8) as threads:
            list(threads.map(fetch, range(80)))

    def _signed_in(self, page: Page, new_name: str | None) -> Api:
        """The form is posted without being shown, so that none of its scripts run."""
        if new_name:
            page.request.get(form := f"{self._server.url}/user/signup/")
            token = next(c["value"] for c in page.context.cookies() if c["name"] == "csrftoken")
            fields = {"email": f"{new_name}@example.com", "password": "correct horse"}
            sent: Any = {**fields, "csrfmiddlewaretoken": token}
            assert page.request.post(form, form=sent, max_redirects=0).status == 302
        page.goto(f"{self._server.url}/health/")
        return Api(page, self.clock)

    def _project_new(self) -> int:
        return int(
            self._api("", "/api/projects/", {"title": "OCR", "label_config": _CONTROLS})["id"]
        )

    def _task(self, words: Sequence[Word] | None, photo: Path) -> dict[str, Any]:
        if not self._photo:
            address = "/api/projects/1/import?commit_to_project=false"
            sent = self._api.send_files(address, {photo.name: photo.read_bytes()})
            upload = self._api("", f"/api/import/file-upload/{sent['file_upload_ids'][0]}")
            self._photo = "/data/upload/" + upload["file"].rpartition("upload/")[2]
        annotations = [] if words is None else [{"result": _results(words)}]
        return {"data": {"ocr": self._photo}, "annotations": annotations}

    def processes(self) -> list[psutil.Process]:
        master = psutil.Process(self._server.process.pid)
        return [master, *master.children(recursive=True)]

    def page(self) -> Page:
        return self._context.new_page()

    def labels_import(self, records: Sequence[Record], photo: Path) -> None:
        for batch in batched(records, _BATCH):
            tasks = [self._task(record.words, photo) for record in batch]
            self._api("import", "/api/projects/1/import", tasks)

    def export(self) -> list[Polygon]:
        data = self._api("export", "/api/projects/1/export?exportType=JSON")
        return [polygon for task in orjson.loads(data) for polygon in _polygons(task)]

    def search(self, text: str, records: Sequence[Record]) -> None:
        """Its list of tasks, filtered by their results. It heeds case."""
        rule = {"filter": "filter:tasks:annotations_results", "operator": "contains"}
        rules = {"conjunction": "and", "items": [{**rule, "type": "String", "value": text}]}
        query = {"project": 1, "page_size": _PAGE, "query": orjson.dumps({"filters": rules})}
        found = self._api("search", f"/api/tasks?{urlencode(query)}")
        hits = sum(any(text in word.text for word in record.words or []) for record in records)
        assert (found["total"], len(found["tasks"])) == (hits, min(hits, _PAGE)), text

    def draft(self, words: Sequence[Word], photo: Path) -> "_Draft":
        project = self._project_new()
        address = f"/api/projects/{project}/import?return_task_ids=true"
        (task,) = self._api("", address, [self._task(words, photo)])["task_ids"]
        return _Draft(self._api, task, f"{self._server.url}/projects/{project}/data?task={task}")

    def queue(self, count: int, photo: Path) -> None:
        self._api("", "/api/projects/1/import", [self._task(None, photo)] * count)

    def annotator(self, name: str, saved: Sequence[Sequence[Word]]) -> "_Annotator":
        with self._browser.new_page() as page:
            return _Annotator(self._signed_in(page, name), saved)


class _Draft:
    def __init__(self, api: Api, task: int, url: str) -> None:
        self._api, self._task, self.url = api, f"/api/tasks/{task}/", url
        self._annotation = f"/api/annotations/{api('', self._task)['annotations'][0]['id']}/"

    def retype(self, words: Sequence[Word]) -> None:
        """It has no call that changes a part of an annotation."""
        self._api("save_one_word", self._annotation, {"result": _results(words)}, "PATCH")

    def polygons(self) -> list[Polygon]:
        return _polygons(self._api("", self._task))


class _Annotator:
    def __init__(self, api: Api, saved: Sequence[Sequence[Word]]) -> None:
        self._api = api
        self._results = [orjson.Fragment(orjson.dumps(_results(words))) for words in saved]

    def next(self) -> int:
        return int(self._api("next", "/api/projects/1/next/")["id"])

    def open(self, image: int) -> list[Polygon]:
        return _polygons(self._api("open", f"/api/tasks/{image}/"))

    def save(self, image: int, number: int) -> None:
        self._api("save", f"/api/tasks/{image}/annotations/", {"result": self._results[number]})

    def submit(self, image: int) -> None:
        """Saving has finished the task."""
