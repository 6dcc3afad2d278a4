"""Results go to standard output; progress goes to standard error."""

import sys
from typing import Any

import orjson

from textocr.progress import progress as progress

_MOST_SHOWN = 20


def print_json(value: object) -> None:
    sys.stdout.buffer.write(orjson.dumps(value, option=orjson.OPT_APPEND_NEWLINE))


def print_result(result: dict[str, Any], did: str, *, as_json: bool) -> None:
    """The counts and findings of an import, an export or a conversion."""
    if as_json:
        print_json(result)
        return
    for heading, remarks in (("Skipped", result["skipped"]), ("Check", result["warnings"])):
        for remark in remarks[:_MOST_SHOWN]:
            print(f"{heading} {remark['file']}: {remark['reason']}", file=sys.stderr)
        if len(remarks) > _MOST_SHOWN:
            print(f"... and {len(remarks) - _MOST_SHOWN:,} more; see --json.", file=sys.stderr)
    shown = ["images", "words", *(key for key in ("questions", "captions") if result.get(key))]
    print(f"{did}: {', '.join(f'{result[key]:,} {key}' for key in shown)}.")
    if result.get("without_photo"):
        print(f"{result['without_photo']:,} of the images have labels but no photo.")
