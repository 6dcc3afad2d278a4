from typing import Any

from django.core.exceptions import BadRequest
from django.http import HttpRequest, HttpResponse
from django.shortcuts import render
from pydantic import BaseModel

from core import access
from core.models import Project, Role
from textocr.errors import InputError
from textocr.formats import documents


def query[Query: BaseModel](request: HttpRequest, model: type[Query]) -> Query:
    try:
        return documents.check(model, request.GET.dict())
    except InputError as error:
        raise BadRequest(error) from None


def render_in_project(
    request: HttpRequest, project: Project, template: str, **context: Any
) -> HttpResponse:
    """A page with the project's tabs, as far as the user's role reaches."""
    role = access.require(access.signed_in(request), project.pk, Role.ANNOTATOR)
    may = {other.value: role.covers(other) for other in Role}
    return render(request, template, {"project": project, "role": role, "may": may, **context})
