from django.http import FileResponse
from pydantic import BaseModel, Field
from rest_framework.decorators import api_view, parser_classes
from rest_framework.parsers import MultiPartParser
from rest_framework.request import Request
from rest_framework.response import Response

from annotator import guidelines
from annotator.endpoints.jobs import jpeg_response
from annotator.models import Figure
from core import access
from core.api import Text, body
from core.models import Role
from textocr import limits
from textocr.errors import InputError


class NewVersion(BaseModel):
    text: Text = Field(max_length=100_000)
    base: int  # the newest version when the text was begun


@api_view(["GET", "POST"])
def guidelines_detail(request: Request, project_id: int) -> Response:
    user = access.signed_in(request)
    if request.method == "GET":
        access.project(user, Role.ANNOTATOR, project_id)
        shown = guidelines.guidelines_of(project_id)
    else:
        project, new = access.project(user, Role.ADMIN, project_id), body(request, NewVersion)
        shown = guidelines.guidelines_publish(
            project=project, text=new.text, base=new.base, by=user
        )
    html = guidelines.guidelines_html(shown)
    about = {"version": shown.version, "url": shown.get_absolute_url()}
    return Response({**about, "text": shown.text, "html": html})


@api_view(["POST"])
@parser_classes([MultiPartParser])
def figure_add(request: Request, project_id: int) -> Response:
    project = access.project(access.signed_in(request), Role.ADMIN, project_id)
    if not (file := request.FILES.get("file")) or file.size > limits.MAX_PHOTO_BYTES:
        raise InputError(
            f"Send one picture as `file`, of at most {limits.MAX_PHOTO_BYTES:,} bytes."
        )
    try:
        figure = guidelines.figure_add(project=project, data=file.read())
    except InputError as error:
        raise InputError(f"{file.name}: {error}") from None
    return Response({"source": f"figure:{figure.pk}"}, 201)


@api_view(["GET"])
def figure_file(request: Request, figure_id: int) -> FileResponse:
    user = access.signed_in(request)
    return jpeg_response(
        access.fetch(user, Role.ANNOTATOR, Figure.objects.all(), pk=figure_id).file
    )
