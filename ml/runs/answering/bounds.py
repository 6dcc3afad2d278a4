"""The paper's Table 5 for a project's questions."""

from collections.abc import Mapping, Sequence
from typing import Any

from core.models import Project
from ml.runs.answering.asked import asked_records, questions_answered
from textocr.errors import InputError
from textocr.formats import names
from textocr.formats.record import Record
from textocr.metrics.bounds import Tokens, commonest_words, table_5
from textocr.splits import SPLITS


def project_bounds(
    project: Project,
    *,
    split: str = "",
    vocabulary: Sequence[str] | None = None,
    sources: Mapping[str, Mapping[str, Tokens]],
) -> dict[str, Any]:
    """For the accepted words and, under `sources`, for what each OCR system read."""
    if split and split not in SPLITS:
        raise InputError(f"Unknown split {split}; choose from {', '.join(SPLITS)}.")
    answered = questions_answered(project.pk)
    records, labelled = [], {}
    for _, record in asked_records(answered.filter(image__split=split) if split else answered):
        if record.words is not None:
            labelled[record.key], record.words = Tokens.of(record.words), None
        records.append(record)
    if not records:
        where = f"The {split} split of {project.name}" if split else project.name
        raise InputError(f"{where} has no question with answers; import a TextVQA or ST-VQA file.")

    origin = "as given"
    if vocabulary is None:
        training, origin = answered.filter(image__split="train"), "from the training answers"
        if not training.exists():
            training, origin = answered, "from these very answers, which flatters its bounds"
        given = training.order_by("pk").values_list("answers", flat=True)
        vocabulary = commonest_words(answer for answers in given for answer in answers)

    def table(read: list[Tokens | None]) -> dict[str, Any]:
        asked = [(q.answers, t) for r, t in zip(records, read, strict=True) for q in r.questions]
        return {
            **table_5([(answers, tokens or Tokens()) for answers, tokens in asked], vocabulary),
            "without_tokens": sum(tokens is None for _, tokens in asked),
        }

    return {
        **table([labelled.get(record.key) for record in records]),
        "questions": sum(len(record.questions) for record in records),
        "vocabulary": f"{len(vocabulary):,} words, {origin}",
        "sources": {name: table(_joined(name, read, records)) for name, read in sources.items()},
    }


def _joined(name: str, read: Mapping[str, Tokens], records: list[Record]) -> list[Tokens | None]:
    by_name = names.NameIndex(read.items())
    found = [read.get(record.key) or by_name.find(record.name) for record in records]
    if not any(found):
        raise InputError(f"{name}: names none of the images that have questions")
    return found
