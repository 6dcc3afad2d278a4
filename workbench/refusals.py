"""What Django refuses by itself has the API's shape too, under /api/."""

from django.core.exceptions import RequestDataTooBig, TooManyFieldsSent, TooManyFilesSent
from django.http import HttpRequest, HttpResponse, JsonResponse
from django.views import defaults

_TOO_MUCH: dict[type, str] = {
    RequestDataTooBig: "The body is too large.",
    TooManyFieldsSent: "The request has too many fields.",
    TooManyFilesSent: "The request has too many files. Send them in several.",
}


def not_found(request: HttpRequest, exception: Exception) -> HttpResponse:
    if not request.path.startswith("/api/"):
        return defaults.page_not_found(request, exception)
    return JsonResponse({"code": "not_found", "message": "The API has no such path."}, status=404)


def bad_request(request: HttpRequest, exception: Exception) -> HttpResponse:
    if not request.path.startswith("/api/"):
        return defaults.bad_request(request, exception)
    message = _TOO_MUCH.get(type(exception), "The request is malformed, or for another host name.")
    return JsonResponse({"code": "invalid", "message": message}, status=400)
