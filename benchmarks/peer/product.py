"""What the measures ask of a product. Each times its own calls, under the names given here."""

import os
import subprocess
import sys
from collections.abc import Iterator, Sequence
from contextlib import AbstractContextManager, contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import Any, Protocol

import psutil
from playwright.sync_api import Page

from benchmarks.timing import Clock
from textocr.formats.record import Record
from textocr.word import Points, Word

type Figures = dict[str, dict[str, Any]]
type Polygon = tuple[Points, str]

_HOLD_DATABASE = """
import sys
from workbench import home
from workbench.embedded import postgres
with postgres.running():
    print(home.SOCKETS, flush=True)
    sys.stdin.read()
"""


@contextmanager
def database(folder: Path) -> Iterator[str]:
    """A PostgreSQL of its own for each product, set up alike. Gives its socket's folder."""
    with subprocess.Popen(
        [sys.executable, "-c", _HOLD_DATABASE],
        env={**os.environ, "TEXTOCR_HOME": str(folder), "DATABASE_URL": ""},
        stdin=subprocess.PIPE,
        stdout=subprocess.PIPE,
        text=True,
    ) as holder:
        assert holder.stdout
        sockets = holder.stdout.readline().strip()
        assert sockets, "PostgreSQL did not start"
        yield sockets


class Annotator(Protocol):
    def next(self) -> int:
        """Take an image. Times `next`."""

    def open(self, image: int) -> list[Polygon]:
        """Times `open`."""

    def save(self, image: int, number: int) -> None:
        """The words that `Product.annotator` was given at this index. Times `save`."""

    def submit(self, image: int) -> None:
        """Whatever else it takes to hand the image in. Times `submit`, if that is a call."""


class Draft(Protocol):
    """One image with words, in a project of its own."""

    url: str  # of its editor

    def retype(self, words: Sequence[Word]) -> None:
        """Save these words, of which only the first has changed. Times `save_one_word`."""

    def polygons(self) -> list[Polygon]: ...


@dataclass(frozen=True)
class Editor:
    """How to read a product's editor, as JavaScript functions."""

    drawn: str  # (count) => whether the photo is shown, with this many polygons
    to_screen: str  # ([x, y]) => where that pixel of the photo is
    zoom_per_pixel: float  # the logarithm of the zoom, for a pixel of the wheel with Ctrl held
    submit: str  # the keys that make sure that the server has the words


class Product(Protocol):
    version: str
    sockets: str
    clock: Clock
    editor: Editor
    polygons_sql: str  # counts those that are stored

    def serving(self) -> AbstractContextManager[None]:
        """The first time, this also makes an admin and the main project."""

    def processes(self) -> list[psutil.Process]:
        """All but PostgreSQL's."""

    def page(self) -> Page:
        """A new one, signed in as the admin."""

    def labels_import(self, records: Sequence[Record], photo: Path) -> None:
        """As finished work. Times `import`, from the first byte sent until all is stored."""

    def export(self) -> list[Polygon]:
        """Times `export`, until the last byte of the file has arrived."""

    def search(self, text: str, records: Sequence[Record]) -> None:
        """Times `search`, and checks its first page against the records."""

    def draft(self, words: Sequence[Word], photo: Path) -> Draft: ...

    def queue(self, count: int, photo: Path) -> None:
        """Add images with no labels to the main project."""

    def annotator(self, name: str, saved: Sequence[Sequence[Word]]) -> Annotator: ...
