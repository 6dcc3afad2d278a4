"""Ways to spoil a file: in its bytes, in its numbers, and in the structure of its JSON."""

import json
import re
from random import Random
from typing import Any

_NUMBER = re.compile(rb"-?\d+(?:\.\d+)?")
_NUMBERS = [
    *b"0 -1 0.001 999999 -999999 2147483648 1e308 -1e308 1e-320 1e999 nan inf 1_0 0x1".split(),
    *(b"9" * digits for digits in (19, 400, 5000)),
    "٣²".encode(),
]
_PIECES = [
    *(piece.encode() for piece in ',;\t\n\r \0"\\/[]{}<>&#.\ufeff\u2028'),
    *[b"../", b"####", b"\\u0000", b"\\ud800", b"\\x00", b"%00", b"&#0;", b"<a>", b"\xff"],
    *[b"\xff\xff\xff\x7f", b"\xff" * 8, b"\0" * 8],
]
_VALUES: list[Any] = [
    *[None, True, 0, -1, 0.5, 2**31, 2**63, 2**70, 1e308, -1e308, 999_999],
    *[
        "",
        " ",
        ".",
        "/",
        "..",
        "../../a.jpg",
        "/a.jpg",
        "\0",
        "a\0.jpg",
        "\ud800",
        "=1+1",
        "x" * 5000,
    ],
    *[[], {}, [[]], [None], [{}], {"": None}, [0] * 8, [[0, 0]] * 3, [1e308, -1e308, 5] * 4],
]


def spoil(data: bytes, chance: Random) -> bytes:
    for _ in range(chance.choice([1, 1, 1, 2, 3, 6])):
        way = chance.choice([_spoil_bytes, _spoil_number, _spoil_json])
        data = way(data, chance)[:300_000]
    return data


def _spoil_bytes(data: bytes, chance: Random) -> bytes:
    # Most of a binary file's structure is at its start, and most of an LMDB file is zeros.
    at = chance.randrange(min(len(data), chance.choice([200, 1 << 30])) + 1)
    if data[at : at + 16] == bytes(16):
        at = len(data[:at].rstrip(b"\0"))
        at = max(at - chance.randrange(64), 0)
    end, piece = at + chance.choice([1, 1, 2, 4, 8, 30]), chance.choice(_PIECES)
    many = chance.choice([2, 50, 20_000])
    return chance.choice(
        [
            data[:at],
            data[:at] + data[end:],
            data[:at] + piece + data[at:],
            data[:at] + piece * many + data[at:],
            data[:at] + data[at:end] * many + data[end:],
            data[:at] + piece + data[at + len(piece) :],
            data[:at] + chance.randbytes(end - at) + data[end:],
            data[:at] + chance.randbytes(1) + data[at + 1 :],
        ]
    )


def _spoil_number(data: bytes, chance: Random) -> bytes:
    if not (numbers := list(_NUMBER.finditer(data, 0, 5000))) or b"\0" in data:
        return _spoil_bytes(data, chance)
    start, end = chance.choice(numbers).span()
    return data[:start] + chance.choice(_NUMBERS) + data[end:]


def _spoil_json(data: bytes, chance: Random) -> bytes:
    places: list[tuple[Any, Any]] = []

    def visit(holder: Any, key: Any) -> None:
        places.append((holder, key))
        if isinstance(value := holder[key], dict | list):
            for inner in value if isinstance(value, dict) else range(len(value)):
                visit(value, inner)

    try:
        visit(top := [json.loads(data)], 0)
    except (ValueError, RecursionError):
        return _spoil_bytes(data, chance)
    (holder, key), (other, name) = chance.choice(places), chance.choice(places)
    if holder is not top and chance.random() < 0.2:
        del holder[key]
    else:
        elsewhere = json.loads(json.dumps(other[name]))
        holder[key] = elsewhere if chance.random() < 0.2 else chance.choice(_VALUES)
    return json.dumps(top[0]).encode()
