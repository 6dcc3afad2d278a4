"""What DRF is set up with: JSON in and out, who is calling, and one shape for errors."""

from collections.abc import Iterable, Mapping
from typing import IO, Any

import orjson
from django.core.exceptions import PermissionDenied
from rest_framework import authentication, exceptions, negotiation, parsers, renderers
from rest_framework.request import Request
from rest_framework.response import Response

from core import tokens
from core.errors import Conflict
from core.models import User
from textocr.errors import InputError
from textocr.formats import documents


class Renderer(renderers.BaseRenderer):
    media_type = "application/json"
    charset = None

    def render(self, data: Any, *args: Any, **kwargs: Any) -> bytes:
        return b"" if data is None else orjson.dumps(data)


class Parser(parsers.BaseParser):
    media_type = "application/json"

    def parse(
        self,
        stream: IO[Any],
        media_type: str | None = None,
        parser_context: Mapping[str, Any] | None = None,
    ) -> Any:
        assert parser_context
        # Unlike the stream, `body` is held to DATA_UPLOAD_MAX_MEMORY_SIZE.
        return documents.load(parser_context["request"].body)


class Negotiation(negotiation.DefaultContentNegotiation):
    """A route has one kind of answer, so asking for a photo as `image/jpeg` is no 406."""

    def select_renderer(
        self,
        request: Request,
        renderers: Iterable[renderers.BaseRenderer],
        format_suffix: str | None = None,
    ) -> tuple[renderers.BaseRenderer, str]:
        (only,) = renderers
        return only, only.media_type


class TokenAuthentication(authentication.BaseAuthentication):
    def authenticate(self, request: Request) -> tuple[User, bool] | None:
        """Another scheme is left alone: a proxy in front may ask for a password of its own."""
        scheme, _, secret = request.headers.get("Authorization", "").partition(" ")
        if scheme.lower() != "bearer":
            return None
        if not (user := tokens.token_user(secret.strip())):
            raise exceptions.AuthenticationFailed("This token is unknown, revoked or expired.")
        return user, True

    def authenticate_header(self, request: Request) -> str:
        """Also makes an expired sign-in a 401, which the editor must tell from a refusal."""
        return "Bearer"


def handle_exception(error: Exception, context: dict[str, Any]) -> Response | None:
    """Every refusal is `{code, message}`."""
    from rest_framework.views import exception_handler  # it loads the classes above

    if isinstance(error, Conflict):
        return Response({"code": error.code, "message": str(error)}, 409)
    if isinstance(error, InputError):
        return Response({"code": "invalid", "message": str(error)}, 400)
    if isinstance(error, PermissionDenied):
        error = exceptions.PermissionDenied(str(error))
    if response := exception_handler(error, context):
        response.data = {"code": response.data["detail"].code, "message": response.data["detail"]}
    return response
