"""Results go to standard output; progress goes to standard error."""

import sys
from typing import Any

import orjson

_MOST_SHOWN = 20


def print_json(value: object) -> None:
    sys.stdout.buffer.write(orjson.dumps(value, option=orjson.OPT_APPEND_NEWLINE))


def print_some(lines: list[str]) -> None:
    for line in lines[:_MOST_SHOWN]:
        print(line, file=sys.stderr)
    if len(lines) > _MOST_SHOWN:
        print(f"... and {len(lines) - _MOST_SHOWN:,} more; see --json.", file=sys.stderr)


def print_result(result: dict[str, Any], did: str, *, as_json: bool) -> None:
    """The counts and findings of an import, an export or a conversion."""
    if as_json:
        print_json(result)
        return
    for heading, remarks in (("Skipped", result["skipped"]), ("Check", result["warnings"])):
        print_some([f"{heading} {remark['file']}: {remark['reason']}" for remark in remarks])
    shown = ["images", "words", *(key for key in ("questions", "captions") if result.get(key))]
    print(f"{did}: {', '.join(f'{result[key]:,} {key}' for key in shown)}.")
    if result.get("without_photo"):
        print(f"{result['without_photo']:,} of the images have labels but no photo.")
