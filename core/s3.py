"""Files in S3. boto3 is slow to import, so only what uses a bucket imports this."""

import errno
import shutil
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from functools import cache
from typing import IO, Any

import boto3
from boto3.exceptions import Boto3Error
from botocore import exceptions
from botocore.config import Config
from botocore.exceptions import BotoCoreError, ClientError, HTTPClientError, IncompleteReadError
from django.conf import settings
from django.core.files import File
from storages.backends.s3 import S3Storage

from core.outages import Outage, OutageError
from core.places import Place

LINK_SECONDS = 3600
_IN_MEMORY = 16_000_000
_BUSY = (429, 500, 502, 503, 504)


def _config(endpoint: str) -> Config:
    return Config(
        signature_version="s3v4",
        # Other servers seldom have a host name for each bucket.
        s3={"addressing_style": "path" if endpoint else "virtual"}
        | {"us_east_1_regional_endpoint": "regional"},
        connect_timeout=5,
        read_timeout=30,
        retries={"mode": "standard"},
        max_pool_connections=32,
    )


@cache
def _client(endpoint: str) -> Any:
    """Threads may share a client, and one of their own would take each of them 0.1 s to make."""
    session = boto3.Session(region_name=settings.S3_REGION)
    return session.client("s3", endpoint_url=endpoint or None, config=_config(endpoint))


@contextmanager
def _as_on_disk(place: Place) -> Iterator[None]:
    """Fail with an OSError, as readers and writers of files expect, unless the store is away."""
    try:
        yield
    except (exceptions.ConnectionError, HTTPClientError, IncompleteReadError) as error:
        raise OutageError(Outage.STORAGE_DOWN, f"{place}: {error}") from error
    except ClientError as error:
        said = error.response["Error"]
        reason = said.get("Message") or said.get("Code")
        if error.response["ResponseMetadata"]["HTTPStatusCode"] in _BUSY:
            raise OutageError(Outage.STORAGE_DOWN, f"{place}: {reason}") from error
        number = errno.ENOENT if said.get("Code") == "NoSuchKey" else errno.EIO
        raise OSError(number, reason, str(place)) from error
    except (BotoCoreError, Boto3Error) as error:
        raise OSError(errno.EIO, str(error), str(place)) from error


def fetch(place: Place) -> IO[bytes]:
    """A copy in which one can seek, from one request."""
    copy = tempfile.SpooledTemporaryFile(_IN_MEMORY, dir=settings.FILE_UPLOAD_TEMP_DIR)  # noqa: SIM115
    with _as_on_disk(place):
        answer = _client(settings.S3_ENDPOINT).get_object(Bucket=place.bucket, Key=place.path)
        shutil.copyfileobj(answer["Body"], copy, 1 << 20)
    copy.seek(0)
    return copy


def files_in(place: Place) -> Iterator[tuple[Place, int]]:
    """The file of that name or the files below it, with their sizes."""
    with _as_on_disk(place):
        pages = _client(settings.S3_ENDPOINT).get_paginator("list_objects_v2")
        for page in pages.paginate(Bucket=place.bucket, Prefix=place.path):
            for entry in page.get("Contents", ()):
                if place.holds(file := Place(place.bucket, entry["Key"])):
                    yield file, entry["Size"]


class BucketStorage(S3Storage):
    def __init__(self) -> None:
        assert settings.STORAGE_PLACE
        super().__init__(
            bucket_name=settings.STORAGE_PLACE.bucket,
            location=settings.STORAGE_PLACE.path,
            endpoint_url=settings.S3_ENDPOINT or None,
            region_name=settings.S3_REGION,
            client_config=_config(settings.S3_ENDPOINT),
        )

    def _place(self, name: str) -> Place:
        return Place(self.bucket_name, self._normalize_name(name))

    def _open(self, name: str, mode: str = "rb") -> "File[bytes]":
        return File(fetch(self._place(name)), name)

    def _save(self, name: str, content: "File[bytes]") -> str:
        with _as_on_disk(self._place(name)):
            return str(super()._save(name, content))

    def delete(self, name: str) -> None:
        with _as_on_disk(self._place(name)):
            super().delete(name)

    def exists(self, name: str) -> bool:
        with _as_on_disk(self._place(name)):
            return bool(super().exists(name))

    def size(self, name: str) -> int:
        with _as_on_disk(self._place(name)):
            return int(super().size(name))

    def url(self, name: str, parameters: dict[str, str] | None = None) -> str:
        """Signed for the address at which browsers reach the store."""
        place = self._place(name)
        wanted = {"Bucket": place.bucket, "Key": place.path, **(parameters or {})}
        with _as_on_disk(place):
            signer = _client(settings.LINK_ENDPOINT)
            return str(signer.generate_presigned_url("get_object", wanted, LINK_SECONDS))
