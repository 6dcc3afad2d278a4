"""Total-Text's MATLAB files. A damaged one can crash SciPy, so another process reads them."""

import io
import json
import os
import resource
import signal
import subprocess
import sys
from contextlib import suppress
from typing import Any

from textocr.errors import InputError

type Entry = tuple[list[float], list[float], str]

_MOST_BYTES, _MOST_SECONDS = 1 << 30, 3


class Reader:
    """One process serves many files, as SciPy is slow to import. Close it after the last."""

    def __init__(self) -> None:
        self._process: subprocess.Popen[bytes] | None = None

    def entries(self, data: bytes) -> list[tuple[str, Entry]]:
        self._process = self._process or subprocess.Popen(
            [sys.executable, "-Pm", __name__],
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            stderr=subprocess.DEVNULL,
            env=os.environ | {"OPENBLAS_NUM_THREADS": "1"},  # each would reserve memory
        )
        assert self._process.stdin
        assert self._process.stdout
        try:
            self._process.stdin.write(len(data).to_bytes(8) + data)
            self._process.stdin.flush()
            answer = json.loads(self._process.stdout.readline())
        except (BrokenPipeError, ValueError):
            self.close()
            answer = "it is damaged"
        if isinstance(answer, str):
            raise InputError(f"not a Total-Text MATLAB file with a `polygt` table ({answer})")
        return [(f"row {number}", entry) for number, entry in enumerate(answer, start=1)]

    def close(self) -> None:
        if process := self._process:
            self._process = None
            with suppress(BrokenPipeError), process:
                process.kill()


def _serve() -> None:
    from scipy.io import loadmat

    def numbers(cell: Any) -> list[float]:
        return list(cell.astype(float).ravel().tolist())

    with suppress(ValueError):  # a lower limit is in force
        resource.setrlimit(resource.RLIMIT_DATA, (_MOST_BYTES, _MOST_BYTES))
    while size := sys.stdin.buffer.read(8):
        signal.setitimer(signal.ITIMER_PROF, _MOST_SECONDS)  # its signal ends the process
        try:
            rows = loadmat(io.BytesIO(sys.stdin.buffer.read(int.from_bytes(size))))["polygt"]
            answer: object = [(numbers(row[1]), numbers(row[3]), "".join(row[4])) for row in rows]
        except Exception as error:  # SciPy raises all kinds on a damaged or newer file
            answer = ascii(error)[:200]
        print(json.dumps(answer), flush=True)


if __name__ == "__main__":
    _serve()
