from typing import Any

from django.contrib.auth import login
from django.contrib.auth.decorators import login_not_required
from django.contrib.auth.forms import UserCreationForm
from django.core.exceptions import BadRequest
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect, render
from pydantic import BaseModel

from core import access, accounts, projects
from core.models import Project, Role, User
from textocr.errors import InputError
from textocr.formats import documents


class _AdminForm(UserCreationForm):
    class Meta:
        model = User
        fields = ["username"]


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


@login_not_required
def setup(request: HttpRequest, token: str) -> HttpResponse:
    accounts.setup_check(token)
    form = _AdminForm(request.POST or None)
    if form.is_valid():
        user = form.save(commit=False)
        accounts.first_admin_save(user=user, token=token)
        login(request, user)
        return redirect("projects")
    return render(request, "core/setup.html", {"form": form})


def members(request: HttpRequest, project_id: int) -> HttpResponse:
    user = access.signed_in(request)
    project = access.project(user, Role.ADMIN, project_id)
    rows = []
    for member in project.members.select_related("user").order_by("user__username"):
        path = projects.invitation_path(user=member.user, by=user)
        rows.append((member, path and request.build_absolute_uri(path)))
    return render_in_project(request, project, "core/members.html", rows=rows, roles=Role.choices)
