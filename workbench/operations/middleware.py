"""The outermost middleware: it answers probes, and logs and counts every other request."""

import logging
import re
import secrets
import time
from collections.abc import Callable

from django.conf import settings
from django.http import HttpRequest, HttpResponseBase

from workbench.operations import health, logs

log = logging.getLogger("workbench.requests")

type View = Callable[[HttpRequest], HttpResponseBase]

_METHODS = frozenset(["GET", "HEAD", "POST", "PUT", "PATCH", "DELETE", "OPTIONS"])


def observe(get_response: View) -> View:
    # Not routes: probes and scrapers call a bare address, with no host name, TLS or session.
    probes: dict[str, View] = {"/health/live": health.live, "/health/ready": health.ready}
    meter = None
    if settings.METRICS_TOKEN:
        from workbench.operations.metrics import Meter

        probes["/metrics"] = (meter := Meter()).answer

    def middleware(request: HttpRequest) -> HttpResponseBase:
        if probe := probes.get(request.path):
            return probe(request)
        given = request.META.get("HTTP_X_REQUEST_ID", "")
        request_id = given if re.fullmatch(r"[\w-]{8,64}", given, re.A) else secrets.token_hex(8)
        # It stays set afterwards, for the line that Django adds to a failure.
        logs.context.set({"request_id": request_id})
        started = time.perf_counter()
        response = get_response(request)
        response["X-Request-ID"] = request_id
        method = request.method if request.method in _METHODS else "OTHER"
        route, spent = logs.route_of(request), logs.milliseconds_since(started)
        if meter:
            meter.count(method, route, response.status_code, spent / 1000)
        if log.isEnabledFor(logging.INFO):
            fields = {"method": method, "route": route, "status": response.status_code}
            fields |= {"duration_ms": spent, **_ids(request)}
            log.info("%s %s %s in %s ms", method, route, response.status_code, spent, extra=fields)
        return response

    return middleware


def _ids(request: HttpRequest) -> dict[str, object]:
    """The numbers in its path, and its user if the view has looked them up already."""
    given = request.resolver_match.kwargs if request.resolver_match else {}
    user = getattr(request, "user", None)
    user = getattr(user, "_wrapped", user)
    numbers = {name: value for name, value in given.items() if isinstance(value, int)}
    return {"ids": numbers, "user_id": getattr(user, "pk", None)}
