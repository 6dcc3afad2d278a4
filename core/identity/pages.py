"""One's own account, and the site admins' pages of people."""

from django.conf import settings
from django.core.paginator import Paginator
from django.db.models import Count
from django.db.models.functions import Lower
from django.http import HttpRequest, HttpResponse
from django.shortcuts import render
from django.views.decorators.cache import never_cache
from pydantic import BaseModel

from core import access, address
from core.api import Text
from core.identity import links, mail, oidc, people
from core.identity.signing_in import offers
from core.models import Role
from core.pages import query, render_in_project
from textocr.errors import InputError

_ON_A_PAGE = 100


class _Search(BaseModel):
    search: Text = ""
    page: int = 1


def account(request: HttpRequest) -> HttpResponse:
    user = access.signed_in(request)
    context = {"identity": oidc.identities_of(user).first(), **offers()}
    if token := request.GET.get("confirm"):
        try:
            context |= {"proposed": mail.address_proposed(user, token), "token": token}
        except InputError as error:
            context["error"] = error
    return render(request, "core/account.html", context)


def everyone(request: HttpRequest) -> HttpResponse:
    wanted = query(request, _Search)
    found = people.people_for(access.signed_in(request), wanted.search.strip())
    rows = found.annotate(projects=Count("memberships")).order_by("-is_active", Lower("username"))
    page = Paginator(rows, _ON_A_PAGE).get_page(wanted.page)
    return render(request, "core/people.html", {"page": page, "search": wanted.search})


@never_cache
def person(request: HttpRequest, user_id: int) -> HttpResponse:
    user = access.signed_in(request)
    person = people.person_get(user, user_id)
    context = {
        "person": person,
        "link": person.is_active and address.link(links.path(person, by=user)),
        "identity": oidc.identities_of(person).first(),
        "memberships": person.memberships.select_related("project").order_by("project__name"),
    }
    return render(request, "core/person.html", context | offers())


@never_cache
def members(request: HttpRequest, project_id: int) -> HttpResponse:
    user = access.signed_in(request)
    project = access.project(user, Role.ADMIN, project_id)
    everyone = project.members.select_related("user").order_by("user__username")
    invited = set(links.invitable(user).filter(memberships__project=project))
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
