"""TextVQA 0.5.1: questions about images, with people's answers."""

import hashlib
import re
from collections.abc import Iterable, Iterator
from typing import Annotated, Any

import orjson
from pydantic import Field

from textocr.formats import documents
from textocr.formats.output import Output
from textocr.formats.record import Findings, Question, Record
from textocr.formats.sources import Source

type QuestionId = Annotated[int | None, Field(ge=0, lt=2**53)]


class Image(documents.Entry):
    """What each entry, here and in TextCaps, says about its image."""

    image_id: documents.Name
    image_width: documents.Side = 0
    image_height: documents.Side = 0
    set_name: documents.Split = ""

    def record(self, source: Source) -> Record:
        return Record(
            name=f"{self.image_id}.jpg",
            size=documents.size(self.image_width, self.image_height),
            key=self.image_id,
            split=self.set_name,
            file=source.path,
        )


class _Question(Image):
    question: documents.Text = Field(min_length=1)
    answers: list[documents.Text] = []
    question_id: QuestionId = None


def file_name(split: str) -> str:
    return f"TextVQA_0.5.1_{split}.json"


def recognises(document: Any) -> bool:
    return isinstance(document, dict) and document.get("dataset_name") == "textvqa"


def read(source: Source, document: dict[str, Any], findings: Findings) -> list[Record]:
    records: dict[str, Record] = {}
    data = documents.listed(document, "data")
    for entry in documents.checked(source, "question", _Question, data, findings):
        question = Question(entry.question, tuple(entry.answers), entry.question_id)
        records.setdefault(entry.image_id, entry.record(source)).questions.append(question)
    return list(records.values())


def write_splits(out: Output, asked: dict[str, list[Record]]) -> None:
    """A file for each split given."""
    used: set[int] = set()
    for split, records in asked.items():
        wrapper = {"dataset_type": split, "dataset_name": "textvqa", "dataset_version": "0.5.1"}
        document = {**wrapper, "data": list(_entries(records, used))}
        out.path(file_name(split)).write_bytes(
            orjson.dumps(document, option=orjson.OPT_APPEND_NEWLINE)
        )


def question_id(key: str, question: Question, used: set[int]) -> int:
    """The one given or, if there is none or it is taken, one that is the same in every version."""
    number = question.id
    if number is None or number in used:
        number = int(hashlib.sha256(f"{key} {question.text}".encode()).hexdigest()[:12], 16)
    while number in used:
        number += 1
    used.add(number)
    return number


def _entries(records: Iterable[Record], used: set[int]) -> Iterator[dict[str, Any]]:
    for record in records:
        for question in record.questions:
            yield {
                "question_id": question_id(record.key, question, used),
                "question": question.text,
                "question_tokens": tokens(question.text),
                **({"answers": question.answers} if question.answers else {}),
                **image_fields(record),
            }


def tokens(text: str) -> list[str]:
    return re.findall(r"\w+", text.lower())


def image_fields(record: Record) -> dict[str, Any]:
    width, height = record.size or (0, 0)
    return {
        "image_id": record.key,
        "image_width": width,
        "image_height": height,
        "image_classes": [],
        "flickr_original_url": "",
        "flickr_300k_url": "",
        "set_name": record.split,
    }
