"""What the formats with a text file per image and a word per line have in common."""

import re
from collections.abc import Callable
from pathlib import Path, PurePosixPath

from textocr.formats import regions
from textocr.formats.record import Findings, Record
from textocr.formats.sources import Source
from textocr.word import Word

_SPACE = r"[^\S\x1c-\x1f]*+"  # what `float` takes for it
# Possessive: if a number could match in several ways, a line of them could take for ever to fail.
NUMBER = rf"{_SPACE}[-+]?(?:\d++\.?+\d*+|\.\d++){_SPACE}"
# Only CR and LF end a line.
END = re.compile(r"\r\n|\r|\n")
DOUBTFUL = "its lines also fit another layout; to import them, name the format {}"


def numbered(text: str) -> list[tuple[str, str]]:
    """(place, line) for each line with content."""
    lines = regions.numbered("line", END.split(text))
    return [(place, line.strip(" \t")) for place, line in lines if line.strip(" \t,")]


def record[Entry](
    source: Source,
    entries: list[tuple[str, Entry]],
    parse: Callable[[Entry], Word],
    findings: Findings,
) -> list[Record]:
    """The file's record, less its bad entries. If all are bad, there is none."""
    if (words := regions.words(source.path, entries, parse, findings)) is None:
        return []
    path = PurePosixPath(source.name)
    name = path.parent / re.sub(r"(?i)^(poly_)?gt_(?=.)", "", path.stem)
    return [Record(str(name), words, file=source.path)]


def holds(word: Word) -> bool:
    """Whether the text reads back from the end of a line."""
    text = word.text
    return text == text.strip(" \t") != regions.ILLEGIBLE and not END.search(text)


def line(word: Word) -> str:
    numbers = (f"{value:.2f}".rstrip("0").rstrip(".") for value in word.points)
    return ",".join([*numbers, word.text if word.legible else regions.ILLEGIBLE])


def write(path: Path, rows: list[str]) -> None:
    path.write_bytes("".join(f"{row}\n" for row in rows).encode())
