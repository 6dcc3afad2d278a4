"""Total-Text: the comma layout `x1,y1,...,text`, and the authors' own text and MATLAB files."""

import re
from itertools import accumulate, chain, takewhile

from textocr.errors import InputError
from textocr.formats import lines, matlab, regions
from textocr.formats.output import Output
from textocr.word import Word

# `000` and the like are the tail of a number such as 100,000, not a coordinate.
_COORDINATE = re.compile(rf"(?!\s*0\d){lines.NUMBER}")
_GROUPED_DIGITS = re.compile(r"\d{1,3}(,\d{3})+(?![\d,])")
_AUTHORS_START = re.compile(r"^(?=x:\s*+\[)", re.MULTILINE)
_AUTHORS_ENTRY = re.compile(
    r"x:\s*\[\[([-\d\s]*)\]\],\s*y:\s*\[\[([-\d\s]*)\]\],\s*ornt:\s*\[[^\]]*\],"
    r"\s*transcriptions:\s*\[(?:u?(['\"])(.*)\3)?\]\s*",
    re.DOTALL,
)


def split(line: str) -> tuple[list[str], str]:
    """The longest even run of leading numbers that leaves a last field, and the rest."""
    fields = line.split(",")
    count = len(list(takewhile(_COORDINATE.fullmatch, fields[:-1]))) // 2 * 2
    return fields[:count], ",".join(fields[count:]).strip(" \t")


def parse(line: str, *, quoted: bool = False) -> Word:
    numbers, text = split(line)
    if not numbers:
        raise InputError("expected x, y pairs and the text, with commas between them")
    if quoted:
        text = text[1:-1]
    illegible = set(text) == {"#"} if quoted else text == regions.ILLEGIBLE
    return regions.word(map(float, numbers), text, illegible=illegible)


def all_quoted(rows: list[str]) -> bool:
    return all(re.fullmatch(r'".*"', split(line)[1]) for line in rows)


def fits_both(line: str) -> bool:
    """Whether what follows four points may be more points, or a text such as 1,234,567."""
    numbers, rest = split(line)
    if len(numbers) <= 8:
        return False
    text = ",".join([*numbers[8:], rest])
    return bool(_GROUPED_DIGITS.match(text)) or (len(numbers) == 10 and rest.isdigit())


def is_polygon(line: str) -> bool:
    return len(split(line)[0]) > 8 and not fits_both(line)


def write(out: Output) -> None:
    for split_name, records in out.splits():
        quoted = set()
        for record in records:
            rows = [lines.line(word) for word in out.words(record, _holds)]
            if any(fits_both(row) or ",####" in row for row in rows):
                out.findings.warn(record.name, lines.DOUBTFUL.format("total-text"))
            if rows:
                quoted.add(all_quoted(rows))
            lines.write(out.path(f"{split_name}/{record.key}.jpg.txt"), rows)
        if quoted == {True}:
            out.findings.skip(split_name, "every text is in quotes, which an import takes off")


def _holds(word: Word) -> bool:
    """Not if the text starts with numbers that would be read as one more point."""
    return lines.holds(word) and split(lines.line(word))[1] == word.text


def authors_entries(text: str) -> list[tuple[str, str]]:
    """The entries of a `poly_gt_<stem>.txt`, each of which may wrap over lines."""
    before, *entries = _AUTHORS_START.split(text)
    heights = (entry.count("\n") for entry in entries)
    starts = accumulate(heights, initial=before.count("\n") + 1)
    return [(f"line {start}", entry) for start, entry in zip(starts, entries, strict=False)]


def parse_authors(entry: str) -> Word:
    if not (found := _AUTHORS_ENTRY.fullmatch(entry)):
        raise InputError("expected x: [[…]], y: [[…]], ornt: […], transcriptions: […]")
    xs, ys = ([float(n) for n in re.findall(r"-?\d+", found[axis])] for axis in (1, 2))
    return parse_mat((xs, ys, _unescape(found[4] or "")))


def _unescape(text: str) -> str:
    """The text was written as a Python 2 literal."""
    try:
        return text.encode("latin-1", "backslashreplace").decode("unicode_escape")
    except UnicodeDecodeError:
        raise InputError("the text has a broken backslash escape") from None


def parse_mat(entry: matlab.Entry) -> Word:
    xs, ys, text = entry
    if len(xs) != len(ys):
        raise InputError(f"{len(xs)} x values but {len(ys)} y values")
    return regions.word(chain.from_iterable(zip(xs, ys, strict=True)), text, illegible=text == "#")
