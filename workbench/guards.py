"""Middleware that sees each request before Django's own."""

from collections.abc import Callable

from django.conf import settings
from django.http import HttpRequest, HttpResponseBase

type Handler = Callable[[HttpRequest], HttpResponseBase]


def arrival(respond: Handler) -> Handler:
    """Take the client's address from our proxies, and let probes in under any host name."""

    def middleware(request: HttpRequest) -> HttpResponseBase:
        if settings.PROXIES:
            # Each proxy appends its peer. Whatever comes before those is the client's own claim.
            hops = request.META.get("HTTP_X_FORWARDED_FOR", "").split(",")[-settings.PROXIES :]
            request.META["REMOTE_ADDR"] = hops[0].strip() or request.META["REMOTE_ADDR"]
        if request.path.lstrip("/").startswith(settings.PROBES):
            request.META["HTTP_HOST"] = "localhost"
        return respond(request)

    return middleware
