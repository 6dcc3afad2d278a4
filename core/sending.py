"""Send a stored file: by a signed link where the store gives them, and otherwise from here."""

from typing import Any

from django.conf import settings
from django.core.files.storage import default_storage
from django.http import (
    FileResponse,
    HttpRequest,
    HttpResponse,
    HttpResponseBase,
    HttpResponseRedirect,
)
from django.utils.http import content_disposition_header

from core.ranges import resumable

PRIVATE_CACHE = {"Cache-Control": "private, max-age=86400, immutable"}


def photo(stored: str, *, by_link: bool = True) -> HttpResponseBase:
    if not (by_link and settings.SIGNED_LINKS):
        file = default_storage.open(stored)
        return FileResponse(file, content_type="image/jpeg", headers=PRIVATE_CACHE)
    response = _link(stored, ContentType="image/jpeg", CacheControl=PRIVATE_CACHE["Cache-Control"])
    # Well within the link's life. Until then the browser asks for the same one, and has the photo.
    response["Cache-Control"] = "private, max-age=600"
    return response


def _link(stored: str, **headers: str) -> HttpResponse:
    bucket: Any = default_storage
    wanted = {f"Response{name}": value for name, value in headers.items()}
    return HttpResponseRedirect(bucket.url(stored, wanted))


def download(request: HttpRequest, stored: str, *, name: str, version: str) -> HttpResponseBase:
    """A broken one can resume. `version` must change whenever the content does."""
    if not settings.SIGNED_LINKS:
        return resumable(request, stored, name=name, checksum=version)
    disposition = str(content_disposition_header(True, name))
    return _link(stored, ContentType="application/octet-stream", ContentDisposition=disposition)
