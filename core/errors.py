"""Refusals. `core.protocol.handle_exception` and Django turn them into responses."""

from django.core.exceptions import PermissionDenied
from django.http import Http404

from textocr.errors import InputError


class Conflict(InputError):
    """The request was sound, but the thing that it acts on is in another state."""

    def __init__(self, code: str, message: str) -> None:
        super().__init__(message)
        self.code = code


class Forbidden(PermissionDenied):
    pass


class NotFound(Http404):
    """Also raised for what exists in a project that the user is not a member of."""
