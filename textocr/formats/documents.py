"""What the JSON and XML formats have in common."""

import codecs
from collections.abc import Iterable, Iterator
from contextlib import suppress
from functools import partial
from pathlib import Path
from typing import Annotated, Any
from xml.etree.ElementTree import Element, ParseError

import msgspec
import orjson
from defusedxml import ElementTree
from pydantic import AfterValidator, BaseModel, ConfigDict, Field, ValidationError, model_validator

from textocr.errors import InputError
from textocr.formats import regions
from textocr.formats.record import Findings, Record
from textocr.formats.sources import Source, clean_name
from textocr.splits import SPLIT_NAMES
from textocr.word import check_text

_members = msgspec.json.Decoder(dict[str, msgspec.Raw]).decode


class Entry(BaseModel):
    """One entry of a document. Checked singly, so that a bad one spoils no other."""

    model_config = ConfigDict(coerce_numbers_to_str=True)

    @model_validator(mode="before")
    @classmethod
    def _null_is_absent(cls, value: object) -> object:
        if isinstance(value, dict) and None in value.values():
            return {key: item for key, item in value.items() if item is not None}
        return value


def _split(name: str) -> str:
    """A test image must not drift into training because its split was spelt another way."""
    split = name.strip().lower()
    if split and split not in SPLIT_NAMES:
        raise InputError(f"the set {name!r} is not train, val or test")
    return SPLIT_NAMES.get(split, "")


def name(path: str) -> str:
    if not (cleaned := clean_name(path)):
        raise InputError("the photo has no name")
    return cleaned


type Name = Annotated[str, AfterValidator(name)]
type Text = Annotated[str, AfterValidator(check_text)]
type Degrees = Annotated[float, Field(allow_inf_nan=False)]
type Split = Annotated[str, AfterValidator(_split)]
type Side = Annotated[int, Field(ge=0, lt=2**31)]  # 0 where it is not known


class _Image(Entry):
    file_name: Name
    width: Side = 0
    height: Side = 0
    set: Split = ""


def size(width: int, height: int) -> tuple[int, int] | None:
    return (width, height) if width and height else None


def load_xml(data: bytes) -> Element:
    try:
        return ElementTree.fromstring(data)
    except (ParseError, ValueError, LookupError) as error:
        raise InputError(f"not valid XML ({error})") from None


def load(text: str | bytes | memoryview) -> Any:
    try:
        return orjson.loads(text)
    except orjson.JSONDecodeError as error:
        raise InputError(f"line {error.lineno}: not valid JSON ({error.msg})") from None


def load_file(source: Source) -> Any:
    """The words in a table called `anns` are left as text, for `annotations` to parse one by one.

    Parsed at once, they would take several times the memory of the `Word`s that are made of them.
    """
    data = source.read().removeprefix(codecs.BOM_UTF8)
    # Any other document, or a broken one, is parsed whole.
    with suppress(msgspec.DecodeError, UnicodeError, RecursionError, InputError):
        if b'"anns"' in data:
            return {
                key: _members(text) if key == "anns" else load(memoryview(text))
                for key, text in _members(data).items()
            }
    try:
        return load(data)
    except InputError:
        source.text()  # names the cause, if that is its encoding
        raise


def annotations(source: Source, table: dict[str, Any]) -> Iterator[tuple[str, Any]]:
    """The entries of a document's `anns`, each with its name for messages."""
    try:
        for key, text in table.items():
            yield f"word {key}", load(memoryview(text)) if type(text) is msgspec.Raw else text
    except InputError:
        load(source.text())  # names the line, or the encoding
        raise


def check[Model: BaseModel](model: type[Model], value: object, *, exact: bool = False) -> Model:
    try:
        return model.model_validate(value, extra="forbid" if exact else None)
    except ValidationError as error:
        first = error.errors()[0]
        field = ".".join(map(str, first["loc"]))
        raise InputError(f"{field}: {first['msg']}" if field else first["msg"]) from None


def checked[Model: BaseModel](
    source: Source, what: str, model: type[Model], values: Iterable[Any], findings: Findings
) -> list[Model]:
    return regions.each(
        source.path, regions.numbered(what, values), partial(check, model), findings
    )


def lists(value: object, *keys: str) -> bool:
    """Whether it is a list in which some object has all these keys."""
    return isinstance(value, list) and any(
        isinstance(entry, dict) and all(key in entry for key in keys) for entry in value
    )


def listed(document: dict[str, Any], key: str) -> list[Any]:
    if not isinstance(found := document.get(key), list):
        raise InputError(f"`{key}` must be a list")
    return found


def images(source: Source, table: dict[str, Any], findings: Findings) -> dict[str, Record]:
    """The `imgs` of TextOCR and COCO-Text, by id."""

    def record(key: str) -> tuple[str, Record]:
        image = check(_Image, table[key])
        stated = size(image.width, image.height)
        return key, Record(image.file_name, size=stated, key=key, split=image.set, file=source.path)

    return dict(regions.each(source.path, ((f"image {k}", k) for k in table), record, findings))


def dump(document: dict[str, Any] | Iterator[Any]) -> Iterator[bytes]:
    """JSON in pieces. An iterator, alone or as a value, becomes a list without being held."""
    if isinstance(document, Iterator):
        yield b"["
        for number, entry in enumerate(document):
            yield (b"," if number else b"") + orjson.dumps(entry)
        yield b"]"
        return
    yield b"{"
    for number, (key, value) in enumerate(document.items()):
        yield (b"," if number else b"") + orjson.dumps(key) + b":"
        yield from dump(value) if isinstance(value, Iterator) else [orjson.dumps(value)]
    yield b"}"


def write(path: Path, document: dict[str, Any] | Iterator[Any]) -> None:
    with path.open("wb") as file:
        file.writelines(dump(document))
        file.write(b"\n")
