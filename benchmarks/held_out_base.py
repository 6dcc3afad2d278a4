"""`held_out`, from a base that is first trained for two hours."""

from typing import Any

from benchmarks import held_out


def run() -> dict[str, Any]:
    return held_out.run(from_base=True)
