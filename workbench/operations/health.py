"""Probes. Anyone may call them, so they tell nothing but yes or no."""

from django.db import Error, connection
from django.http import HttpRequest, JsonResponse

_UNCACHED = {"Cache-Control": "no-store"}


def live(request: HttpRequest) -> JsonResponse:
    return JsonResponse({"live": True}, headers=_UNCACHED)


def ready(request: HttpRequest) -> JsonResponse:
    """Only the database counts: without the broker or the store, edits can still be saved."""
    try:
        with connection.cursor() as cursor:
            cursor.execute("SELECT 1")
    except Error:
        return JsonResponse({"ready": False}, status=503, headers=_UNCACHED)
    return JsonResponse({"ready": True}, headers=_UNCACHED)
