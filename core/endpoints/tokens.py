"""Your own tokens, in the API and on their page."""

from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, render
from pydantic import BaseModel, Field
from rest_framework.request import Request

from core import access, paging, tokens
from core.api import Answer, Blank, Body, Query, Text, endpoint
from core.errors import Forbidden
from core.models import User
from core.paging import Paging
from textocr.api.accounts import IssuedToken, TokenInfo
from textocr.api.common import Page


class NewToken(BaseModel):
    name: Text
    days: Blank[int] = Field(None, description="Until it expires. With none, it never does.")


@endpoint("GET")
def token_list(request: Request, user: User, query: Query[Paging]) -> Answer[Page[TokenInfo]]:
    """Your tokens."""
    return paging.by_id(request, query(), user.tokens.all(), tokens.token_describe)


@endpoint("POST", status=201)
def token_create(request: Request, user: User, body: Body[NewToken]) -> Answer[IssuedToken]:
    """Make a token.

    This needs a browser's session: if one token could make another, revoking it would not help.
    """
    if request.auth:
        raise Forbidden("A token cannot make tokens. Use the Tokens page, or `textocr user`.")
    token, secret = tokens.token_create(user=user, by=user, **dict(body()))
    return {**tokens.token_describe(token), "secret": secret}


@endpoint("DELETE")
def token_revoke(user: User, token_id: int) -> None:
    """Revoke one of your tokens."""
    tokens.token_revoke(token=get_object_or_404(user.tokens.all(), pk=token_id), by=user)


def page(request: HttpRequest) -> HttpResponse:
    own = access.signed_in(request).tokens.order_by("-pk")
    return render(request, "core/tokens.html", {"tokens": own})
