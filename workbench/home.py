"""The data folder, and where things are in it."""

import fcntl
import hashlib
import os
import secrets
from pathlib import Path

from platformdirs import user_data_path

from core import durable

HOME = Path(os.environ.get("TEXTOCR_HOME") or user_data_path("textocr")).expanduser().resolve()
FILES = HOME / "files"
SCRATCH = HOME / "scratch"  # not /tmp, which may be memory
SIGHTS = SCRATCH / "sights"  # a cache of what PixelM4C sees in photos
BACKUPS = HOME / "backups"
SECRET_KEY = HOME / "secret-key"
DATABASE = HOME / "postgres"
DATABASE_LOG = HOME / "postgres.log"
DEFAULT_PORT = 8000
ADDRESS = HOME / "address"  # at which `up` last served
# Not in HOME: a socket's path may be at most 107 bytes, and the broker's may not hold a space.
SOCKETS = Path(
    f"/tmp/textocr-{os.geteuid()}-{hashlib.sha256(bytes(HOME)).hexdigest()[:16]}/sockets"
)


def create() -> None:
    HOME.mkdir(mode=0o700, parents=True, exist_ok=True)
    for folder in (FILES, SCRATCH):
        folder.mkdir(mode=0o700, exist_ok=True)


def secret_key() -> str:
    """Made on first use, for this data folder alone."""
    create()
    with open(os.open(SECRET_KEY, os.O_RDWR | os.O_CREAT, 0o600), "r+") as file:  # noqa: PTH123
        fcntl.flock(file, fcntl.LOCK_EX)
        if not (key := file.read().strip()):
            file.write(key := secrets.token_urlsafe(50))
            file.flush()
            os.fsync(file.fileno())
        return key


def secret_key_set(key: str) -> None:
    with durable.writing(SECRET_KEY) as file:
        file.write(key.encode())
