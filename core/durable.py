"""Put a file on disk whole or not at all."""

import os
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import IO

PARTIAL = ".partial-"  # begins the name of a file that is still being written


@contextmanager
def writing(path: Path, prefix: str = PARTIAL) -> Iterator[IO[bytes]]:
    """A private file, which takes this name once the block has ended and it is on disk."""
    with tempfile.NamedTemporaryFile(dir=path.parent, prefix=prefix) as partial:
        yield partial
        partial.flush()
        os.fsync(partial.fileno())
        Path(partial.name).replace(path)
    folder = os.open(path.parent, os.O_RDONLY)
    try:
        os.fsync(folder)
    finally:
        os.close(folder)
