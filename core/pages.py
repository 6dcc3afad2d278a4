from typing import Any

from django.conf import settings
from django.core.exceptions import BadRequest
from django.http import HttpRequest, HttpResponse
from django.shortcuts import render
from django.views.decorators.cache import never_cache
from pydantic import BaseModel

from core import access, address
from core.identity import links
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


@never_cache
def members(request: HttpRequest, project_id: int) -> HttpResponse:
    user = access.signed_in(request)
    project = access.project(user, Role.ADMIN, project_id)
    everyone = project.members.select_related("user").order_by("user__username")
    invited = set(links.linkable(user).filter(links.UNCLAIMED, memberships__project=project))
    rows = [
        (member, member.user in invited and address.link(links.path(member.user, by=user)))
        for member in everyone
    ]
    return render_in_project(
        request,
        project,
        "core/members.html",
        rows=rows,
        roles=Role.choices,
        has_mail=settings.MAIL_IS_SET_UP,
    )
