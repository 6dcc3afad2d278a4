"""Answer 503 while the database is away or the disk is full. The editor then tries again."""

import logging
import sys

from django.http import HttpRequest, HttpResponse, JsonResponse
from django.template.loader import render_to_string
from django.views import defaults

from core.outages import outage_behind


def server_error(request: HttpRequest) -> HttpResponse:
    """Django's `handler500`, which unlike a middleware also sees the errors of other middleware."""
    if not (outage := outage_behind(sys.exception())):
        return defaults.server_error(request)
    again = {"Retry-After": "2"}
    if request.path.startswith("/api/"):
        refusal = {"code": outage.name.lower(), "message": outage.value}
        return JsonResponse(refusal, status=503, headers=again)
    # Without the request, as the page's header would ask the database who is signed in.
    page = render_to_string("503.html", {"reason": outage.value})
    return HttpResponse(page, status=503, headers=again)


def _shorten(record: logging.LogRecord) -> bool:
    """A traceback for each request of an outage would bury its cause, or fill the disk again."""
    if record.exc_info and outage_behind(error := record.exc_info[1]):
        record.msg = f"{record.getMessage()}: {' '.join(str(error).split())}"
        record.args = record.exc_info = None
    return True


logging.getLogger("django.request").addFilter(_shorten)
