"""Tell trouble that will pass, such as a database that is away or a full disk, from a fault."""

import shutil
from enum import Enum

import psycopg
from django.conf import settings

from textocr.errors import is_out_of_room

# One file of PostgreSQL's log. With less room than this it may stop at any write.
_LEAST_FREE = 16 << 20
# SQLSTATE: connection exceptions, a server that is stopping or starting, too many connections.
_AWAY = ("08", "57P", "53300")


class Outage(Enum):
    DISK_FULL = (
        "The server's disk is full. Nothing that was saved is lost; an admin must make room."
    )
    DATABASE_DOWN = "The database is not answering. Nothing that was saved is lost."
    STORAGE_DOWN = "The file storage is not answering. Nothing that was saved is lost."


class OutageError(Exception):
    """Neither an OSError nor an InputError, so that no reader takes it for a bad file."""

    def __init__(self, outage: Outage, detail: str) -> None:
        super().__init__(detail)
        self.outage = outage


def disk_is_full() -> bool:
    """The disk of this machine's data folder."""
    return shutil.disk_usage(str(settings.FILE_UPLOAD_TEMP_DIR)).free < _LEAST_FREE


def outage_behind(error: BaseException | None) -> Outage | None:
    """Django, kombu and boto3 wrap the errors of the libraries below them."""
    while error:
        if isinstance(error, OutageError):
            return error.outage
        if isinstance(error, psycopg.errors.DiskFull):
            return Outage.DISK_FULL
        # With no SQLSTATE, it was the connection itself that failed.
        if isinstance(error, psycopg.OperationalError) and (
            error.sqlstate is None or error.sqlstate.startswith(_AWAY)
        ):
            return Outage.DISK_FULL if disk_is_full() else Outage.DATABASE_DOWN
        if is_out_of_room(error):
            return Outage.DISK_FULL
        error = error.__cause__ or (None if error.__suppress_context__ else error.__context__)
    return None
