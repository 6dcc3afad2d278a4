"""What log lines gain, and what they must not hold. Settings name this, so it imports no model."""

import logging
import time
from contextvars import ContextVar
from typing import Any

from django.http import HttpRequest

# The request or task in hand, whose ids go on every line.
context: ContextVar[dict[str, Any] | None] = ContextVar("context", default=None)


def milliseconds_since(started: float) -> float:
    return round(1000 * (time.perf_counter() - started), 1)


def route_of(request: HttpRequest) -> str:
    """Stands in for the path, which may hold a one-time link."""
    return f"/{request.resolver_match.route}" if request.resolver_match else "(no route)"


class Preparer(logging.Filter):
    def filter(self, record: logging.LogRecord) -> bool:
        record.__dict__.update(context.get() or {})
        # Django names the path, and in a CSRF failure the referrer, and attaches the request.
        if isinstance(request := record.__dict__.pop("request", None), HttpRequest):
            message = record.getMessage()
            if referrer := request.headers.get("Referer"):
                message = message.replace(referrer, "(the referrer)")
            if request.path != "/":
                path = request.path.encode("unicode_escape").decode()
                message = message.replace(path, route_of(request))
            record.msg, record.args = message, ()
        elif str(record.msg).startswith("Error handling request"):  # gunicorn's, with the path
            record.msg, record.args = "Error handling request", ()
        return True
