"""The database and the file store."""

import os
import re
from typing import Any

import environ

from core.places import Place
from textocr.errors import InputError
from workbench import home


def _database() -> dict[str, Any]:
    if not (url := os.environ.get("DATABASE_URL")):
        return {"HOST": str(home.SOCKETS), "PORT": 5432, "NAME": "postgres", "USER": "textocr"}
    try:
        given = environ.Env.db_url_config(url) if re.match("postgres(ql)?://", url) else {}
    except ValueError:
        given = {}
    if not given.get("NAME"):
        raise InputError("DATABASE_URL: expected postgres://USER:PASSWORD@HOST:PORT/DATABASE.")
    return given | {"OPTIONS": {"connect_timeout": 5} | given.get("OPTIONS", {})}


def _places(variable: str) -> list[Place]:
    try:
        return [Place.parse(u.strip()) for u in os.environ.get(variable, "").split(",") if u]
    except InputError as error:
        raise InputError(f"{variable}: {error}") from None


def _origin(variable: str) -> str:
    url = os.environ.get(variable, "").rstrip("/")
    if url and not re.fullmatch(r"https?://[\w.-]+(:\d+)?", url):
        raise InputError(f"{variable}: expected https://HOST or https://HOST:PORT.")
    return url


DATABASES = {
    "default": {
        **_database(),
        "ENGINE": "core.database",
        "CONN_MAX_AGE": None,
        "CONN_HEALTH_CHECKS": True,
    }
}

S3_REGION = os.environ.get("AWS_REGION") or os.environ.get("AWS_DEFAULT_REGION") or "us-east-1"
S3_ENDPOINT = _origin("AWS_ENDPOINT_URL")  # empty for Amazon's own
IMPORT_PLACES = _places("TEXTOCR_IMPORT_FROM")
STORAGE_PLACE = next(iter(_places("TEXTOCR_STORAGE_URL")), None)
SIGNED_LINKS = bool(STORAGE_PLACE) and os.environ.get("TEXTOCR_STORAGE_LINKS") != "off"
LINK_ENDPOINT = (_origin("TEXTOCR_STORAGE_LINKS") or S3_ENDPOINT) if SIGNED_LINKS else ""
# Where signed links lead, for the content security policy.
FILE_ORIGINS: list[str] = []
if STORAGE_PLACE and SIGNED_LINKS:
    # A name with a dot does not fit Amazon's certificate, so it goes in the path instead.
    _label = "" if "." in STORAGE_PLACE.bucket else f"{STORAGE_PLACE.bucket}."
    FILE_ORIGINS = [LINK_ENDPOINT or f"https://{_label}s3.{S3_REGION}.amazonaws.com"]

_disk = {"BACKEND": "core.storage.DurableStorage", "OPTIONS": {"location": home.FILES}}
STORAGES = {
    "default": {"BACKEND": "core.s3.BucketStorage"} if STORAGE_PLACE else _disk,
    "staticfiles": {"BACKEND": "django.contrib.staticfiles.storage.StaticFilesStorage"},
}
