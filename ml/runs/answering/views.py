from django.http import HttpRequest, HttpResponse
from pydantic import BaseModel, Field
from rest_framework.request import Request

from core import access, paging, sending
from core.api import (
    Answer,
    Body,
    Jpeg,
    Query,
    Text,
    endpoint,
)
from core.errors import NotFound
from core.models import Role, User
from core.pages import render_in_project
from core.paging import Paging
from ml.runs.answering import asks
from textocr.api.common import Page
from textocr.api.models import AskInfo
from textocr.errors import InputError
from textocr.formats.names import given_key


class NewAsk(BaseModel):
    image: Text = Field("", description="The id of an image in the run's version.")
    name: Text = Field("", description="Its name instead, which outranks `image`.")
    question: Text = Field("", max_length=300, description="A captioner takes none.")


class PhotoQuery(BaseModel):
    image: Text = Field(description="The id of an image in the run's version.")
    small: bool = Field(False, description="Its thumbnail.")


@endpoint("GET", Role.ANNOTATOR)
def ask_list(
    request: Request, user: User, run_id: int, query: Query[Paging]
) -> Answer[Page[AskInfo]]:
    """The questions that you have put to a run, newest first."""
    run = asks.run_get(user, run_id)
    asked = run.asks.filter(created_by=user, item__in=asks.items_shown(run, user))
    return paging.by_id(request, query(), asked.select_related("item"), asks.ask_describe, "-pk")


@endpoint("POST", Role.ANNOTATOR, status=202)
def ask_create(user: User, run_id: int, body: Body[NewAsk]) -> Answer[AskInfo]:
    """Put a question about an image to a PixelM4C, or have a captioner describe it."""
    run, given = asks.run_get(user, run_id), body()
    image = given.name.strip() or given.image
    return asks.ask_describe(asks.ask_create(run=run, image=image, text=given.question, by=user))


@endpoint("GET", Role.ANNOTATOR)
def ask_detail(user: User, ask_id: int) -> Answer[AskInfo]:
    """A question and, once a worker has got to it, the answer."""
    return asks.ask_describe(asks.ask_get(user, ask_id))


@endpoint("GET", Role.ANNOTATOR)
def run_photo(user: User, run_id: int, query: Query[PhotoQuery]) -> Jpeg:
    """A photo that a run can be asked about."""
    run, wanted = asks.run_get(user, run_id), query()
    if not (key := given_key(wanted.image)):
        raise InputError("image: give an image's id, which is 16 hex digits.")
    item = asks.items_shown(run, user).filter(key=key).select_related("photo").first()
    if not (item and item.photo and asks.runs_askable(run.project_id).filter(pk=run.pk).exists()):
        raise NotFound
    return sending.photo(item.photo.thumbnail_file if wanted.small else item.photo.picture_file)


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
