"""The files that are scored: truths, and predictions in TextOCR's or EvalAI's layout.

An import leaves a bad entry out and says so. Here that would change the score, so it refuses the
file. Only the fields that a score uses are needed, and nothing is rounded or merged.
"""

import unicodedata
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from functools import partial
from pathlib import Path
from typing import Annotated, Any

from pydantic import AfterValidator, BeforeValidator, Field

from textocr.errors import InputError
from textocr.formats import documents, sources
from textocr.metrics.bounds import Tokens
from textocr.word import Legibility, Word


def _whole(value: object) -> object:
    """A table with a gap in a column writes its ids as 7.0."""
    return int(value) if isinstance(value, float) and value.is_integer() else value


_composed = partial(unicodedata.normalize, "NFC")  # macOS may save é as two characters

type Id = Annotated[str, BeforeValidator(_whole), Field(min_length=1)]
# Far beyond the wildest prediction, yet short of where geometry overflows.
type Coordinate = Annotated[float, Field(allow_inf_nan=False, ge=-1e12, le=1e12)]
type Text = Annotated[str, AfterValidator(_composed)]


class _Asked(documents.Entry):
    question_id: Id
    answers: list[Text] = []


class _Answer(documents.Entry):
    question_id: Id
    answer: Text


class _Captioned(documents.Entry):
    image_id: Id
    caption_str: Text = ""
    reference_strs: list[Text] = []


class _Caption(documents.Entry):
    image_id: Id
    caption: Text


class _Outline(documents.Entry):
    image_id: Id
    points: list[Coordinate] = Field(min_length=6)
    utf8_string: Text = ""
    legibility: Legibility | None = None


@contextmanager
def opened(path: Path) -> Iterator[str]:
    """The file's text."""
    with _source(path) as source:
        yield source.text()


@contextmanager
def _source(path: Path) -> Iterator[sources.Source]:
    """A refusal while it is open gains the file's name."""
    if path.is_dir():
        raise InputError(f"{path}: a folder, where one file is needed")
    (source,) = sources.on_disk([path])
    try:
        yield source
    except InputError as error:
        raise InputError(f"{source.path}: {error}") from None


def _checked[Model: documents.Entry](
    model: type[Model], what: str, entries: Iterable[tuple[object, Any]]
) -> Iterator[Model]:
    for place, entry in entries:
        try:
            yield documents.check(model, entry)
        except InputError as error:
            raise InputError(f"{what} {place}: {error}") from None


def _data[Model: documents.Entry](text: str, model: type[Model], kind: str) -> Iterator[Model]:
    document = documents.load(text)
    if not (isinstance(document, dict) and isinstance(document.get("data"), list)):
        raise InputError(f"not a {kind} file, which has a list `data`; the truth comes first")
    if not document["data"]:
        raise InputError("`data` is empty, so there is nothing to score against")
    return _checked(model, "entry", enumerate(document["data"], start=1))


def _listed[Model: documents.Entry](text: str, model: type[Model]) -> Iterator[Model]:
    if not isinstance(document := documents.load(text), list):
        fields = ", ".join(model.model_fields)
        raise InputError(f"predictions must be a list of {{{fields}}}, as EvalAI takes them")
    return _checked(model, "prediction", enumerate(document, start=1))


def answers(path: Path) -> dict[str, list[str]]:
    """People's answers by question id, from a TextVQA or ST-VQA file."""
    found: dict[str, list[str]] = {}
    with opened(path) as text:
        for entry in _data(text, _Asked, "TextVQA or ST-VQA"):
            if not entry.answers:
                raise InputError(f"question {entry.question_id} has no answers to score against")
            if found.setdefault(entry.question_id, entry.answers) != entry.answers:
                raise InputError(f"two different questions have the id {entry.question_id}")
    return found


def references(path: Path) -> dict[str, list[str]]:
    """People's captions by image id, from a TextCaps file."""
    single: dict[str, list[str]] = {}
    whole: dict[str, list[str]] = {}
    with opened(path) as text:
        for entry in _data(text, _Captioned, "TextCaps"):
            if not (entry.caption_str or entry.reference_strs):
                raise InputError(f"image {entry.image_id} has no caption to score against")
            single.setdefault(entry.image_id, []).append(entry.caption_str)
            if entry.reference_strs:
                whole.setdefault(entry.image_id, entry.reference_strs)
    return single | whole


def predicted_answers(path: Path) -> list[tuple[str, str]]:
    with opened(path) as text:
        return [(entry.question_id, entry.answer) for entry in _listed(text, _Answer)]


def predicted_captions(path: Path) -> list[tuple[str, str]]:
    with opened(path) as text:
        return [(entry.image_id, entry.caption) for entry in _listed(text, _Caption)]


def readings(path: Path) -> list[tuple[str, str]]:
    """A word crop's name, a tab and its text to a line, as in the `crops` format."""
    with opened(path) as text:
        lines = [(n, line) for n, line in enumerate(text.split("\n"), start=1) if line.strip()]
        if untabbed := [number for number, line in lines if "\t" not in line]:
            raise InputError(f"line {untabbed[0]}: expected a name, a tab and a text")
        rows = (line.removesuffix("\r").partition("\t") for _, line in lines)
        return [(sources.clean_name(name), _composed(read)) for name, _, read in rows]


def outlines(path: Path, *, truth: bool) -> dict[str, list[Word]]:
    """A TextOCR file's words by image id, in the order of `anns`."""
    with _source(path) as source:
        return _outlines(source, documents.load_file(source), truth=truth)


def _outlines(source: sources.Source, document: Any, *, truth: bool) -> dict[str, list[Word]]:
    if not (isinstance(document, dict) and isinstance(document.get("anns"), dict)):
        raise InputError("not a TextOCR file with words, which has an object `anns`")
    images = document.get("imgs")
    found: dict[str, list[Word]] = {key: [] for key in images} if isinstance(images, dict) else {}
    keys, has_texts = document["anns"], False
    entries = zip(keys, (entry for _, entry in documents.annotations(source, keys)), strict=True)
    for key, entry in zip(keys, _checked(_Outline, "word", entries), strict=True):
        has_texts = has_texts or "utf8_string" in entry.model_fields_set
        if len(entry.points) % 2:
            raise InputError(
                f"word {key}: points are x, y pairs, but there are {len(entry.points)}"
            )
        text = entry.utf8_string
        unread = not text.strip() or (text == "." and entry.legibility != Legibility.LEGIBLE)
        legibility = Legibility.ILLEGIBLE if truth and unread else Legibility.LEGIBLE
        found.setdefault(entry.image_id, []).append(Word(tuple(entry.points), text, legibility))
    if truth and keys and not has_texts:
        raise InputError("no word has a `utf8_string`, so none would count")
    return found


class _Read(documents.Entry):
    points: list[Coordinate] = Field(min_length=6)
    text: Text


def tokens(path: Path) -> dict[str, Tokens]:
    """What an OCR system read, by image id or file name.

    From a TextOCR file, the output of `textocr read --json`, or an object of lists of texts.
    """
    with _source(path) as source:
        document = documents.load_file(source)
        if isinstance(document, dict) and "anns" in document:
            found = _outlines(source, document, truth=True)
            return {key: Tokens.of(words) for key, words in found.items()}
        if isinstance(document, dict) and isinstance(document.get("images"), dict):
            document = document["images"]
        if not isinstance(document, dict) or not all(type(v) is list for v in document.values()):
            raise InputError("OCR tokens must be an object with a list for each image")
        return {name: _tokens(name, read) for name, read in document.items()}


def _tokens(name: str, read: list[Any]) -> Tokens:
    if all(isinstance(token, str) for token in read):
        return Tokens(list(map(_composed, read)), None if read else ())
    entries = _checked(_Read, f"{name}, token", enumerate(read, start=1))
    return Tokens.of(Word(tuple(entry.points), entry.text) for entry in entries)


def vocabulary(path: Path) -> list[str]:
    """A word to a line."""
    with opened(path) as text:
        if not (words := [line.strip() for line in _composed(text).splitlines() if line.strip()]):
            raise InputError("holds no word")
        return words
