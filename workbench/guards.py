"""Middleware that sees each request before Django's own."""

from collections.abc import Callable

from django.conf import settings
from django.http import HttpRequest, HttpResponseBase

type Handler = Callable[[HttpRequest], HttpResponseBase]


def client_address(respond: Handler) -> Handler:
    def middleware(request: HttpRequest) -> HttpResponseBase:
        if settings.PROXIES:
            # Each proxy appends its peer. Whatever comes before those is the client's own claim.
            hops = request.META.get("HTTP_X_FORWARDED_FOR", "").split(",")[-settings.PROXIES :]
            request.META["REMOTE_ADDR"] = hops[0].strip() or request.META["REMOTE_ADDR"]
        return respond(request)

    return middleware


def content_policy(respond: Handler) -> Handler:
    """On every answer, so that not even a file opened by itself can run a script."""

    def middleware(request: HttpRequest) -> HttpResponseBase:
        response = respond(request)
        response["Content-Security-Policy"] = settings.CONTENT_SECURITY_POLICY
        return response

    return middleware
