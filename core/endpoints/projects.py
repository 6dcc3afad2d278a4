from pydantic import BaseModel
from rest_framework.request import Request

from core import access, paging, projects
from core.api import Answer, Body, Query, Text, endpoint
from core.identity import links
from core.models import Member, Project, Role, User
from core.paging import Paging
from textocr.api.accounts import Invited, MemberInfo, ProjectInfo
from textocr.api.common import Page


class ProjectQuery(Paging):
    name: Text = ""


class NewProject(BaseModel):
    name: Text


class MemberChange(BaseModel):
    username: Text
    role: Role


def describe_project(project: Project) -> Answer[ProjectInfo]:
    return {"id": project.pk, "name": project.name, "url": project.get_absolute_url()}


def _describe_member(member: Member) -> Answer[MemberInfo]:
    return {
        "id": member.pk,
        "user": member.user_id,
        "username": member.user.username,
        "role": member.role,
        "last_login": member.user.last_login,
    }


@endpoint("GET")
def project_list(
    request: Request, user: User, query: Query[ProjectQuery]
) -> Answer[Page[ProjectInfo]]:
    """Your projects, or the one with this `name`."""
    wanted, visible = query(), access.projects_of(user)
    if wanted.name:
        visible = visible.filter(name=wanted.name.strip())
    return paging.by_id(request, wanted, visible, describe_project)


@endpoint("POST", status=201)
def project_create(user: User, body: Body[NewProject]) -> Answer[ProjectInfo]:
    """Create a project. Only site admins may."""
    return describe_project(projects.project_create(name=body().name, by=user))


@endpoint("GET", Role.ADMIN)
def member_list(
    request: Request, user: User, project_id: int, query: Query[Paging]
) -> Answer[Page[MemberInfo]]:
    """A project's members."""
    members = access.project(user, Role.ADMIN, project_id).members.select_related("user")
    return paging.by_id(request, query(), members, _describe_member)


@endpoint("POST", Role.ADMIN)
def member_set(user: User, project_id: int, body: Body[MemberChange]) -> Answer[Invited]:
    """Add a member, or change their role. A new name gets an account."""
    project = access.project(user, Role.ADMIN, project_id)
    member = projects.member_set(project=project, by=user, **dict(body()))
    invitation = links.invitation(user=member.user, by=user)
    return {**_describe_member(member), "invitation": invitation}


@endpoint("DELETE", Role.ADMIN)
def member_remove(user: User, member_id: int) -> None:
    """Remove a member. Their work stays, and what they hold goes back to the queue."""
    member = access.fetch(user, Role.ADMIN, Member.objects.all(), pk=member_id)
    projects.member_remove(member=member, by=user)
