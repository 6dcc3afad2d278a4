from django.http import FileResponse, HttpRequest, HttpResponse
from pydantic import BaseModel, Field
from rest_framework.decorators import api_view
from rest_framework.request import Request
from rest_framework.response import Response

from annotator.endpoints.jobs import jpeg_response
from core import access
from core.api import Text, body
from core.errors import NotFound
from core.pages import render_in_project
from ml.runs.answering import asks
from textocr.errors import InputError
from textocr.formats.names import given_key


class NewAsk(BaseModel):
    image: Text = ""
    name: Text = ""  # typed into the form, so it outranks the picture that is chosen there
    question: Text = Field("", max_length=300)


@api_view(["POST"])
def ask_create(request: Request, run_id: int) -> Response:
    user = access.signed_in(request)
    run, given = asks.run_get(user, run_id), body(request, NewAsk)
    image = given.name.strip() or given.image
    ask = asks.ask_create(run=run, image=image, text=given.question, by=user)
    return Response(asks.ask_describe(ask), 202)


@api_view(["GET"])
def ask_detail(request: Request, ask_id: int) -> Response:
    return Response(asks.ask_describe(asks.ask_get(access.signed_in(request), ask_id)))


@api_view(["GET"])
def run_photo(request: Request, run_id: int) -> FileResponse:
    """A photo that the run can be asked about, by `?image=` id; `&small` for its thumbnail."""
    run = asks.run_get(access.signed_in(request), run_id)
    if not (key := given_key(request.query_params.get("image", ""))):
        raise InputError("image: give an image's id, which is 16 hex digits.")
    item = run.export.items.filter(key=key).select_related("photo").first()
    if not (item and item.photo and asks.runs_askable(run.project_id).filter(pk=run.pk).exists()):
        raise NotFound
    small = "small" in request.query_params
    return jpeg_response(item.photo.thumbnail_file if small else item.photo.picture_file)


def ask(request: HttpRequest, ask_id: int) -> HttpResponse:
    ask = asks.ask_get(access.signed_in(request), ask_id)
    earlier = ask.run.asks.filter(item=ask.item, pk__lt=ask.pk).exclude(reply=None)
    return render_in_project(
        request,
        ask.project,
        "runs/answering/ask.html",
        ask=ask,
        run=ask.run,
        earlier=earlier.order_by("-pk")[:10],
        live=ask.pending,
    )
