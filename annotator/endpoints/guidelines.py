from pydantic import BaseModel, Field
from rest_framework.request import Request

from annotator import guidelines
from annotator.models import Figure, Guidelines
from core import access, paging, sending
from core.api import Answer, Body, File, Form, Jpeg, Number, Query, Text, endpoint
from core.models import Role, User
from core.paging import Paging
from textocr import limits
from textocr.api.common import Page
from textocr.api.data import FigureInfo, GuidelinesInfo, GuidelinesVersion
from textocr.errors import InputError


class Version(BaseModel):
    version: Number | None = Field(None, description="By default, the newest.")


class NewVersion(BaseModel):
    text: Text = Field(max_length=100_000)
    base: Number = Field(description="The newest version when the text was begun.")


class NewFigure(BaseModel):
    file: File


def _describe(shown: Guidelines) -> Answer[GuidelinesInfo]:
    about = {"version": shown.version, "url": shown.get_absolute_url()}
    return {**about, "text": shown.text, "html": guidelines.guidelines_html(shown)}


def _describe_version(one: Guidelines) -> Answer[GuidelinesVersion]:
    return {"version": one.version, "author": one.author.username, "created_at": one.created_at}


@endpoint("GET", Role.ANNOTATOR)
def guidelines_detail(user: User, project_id: int, query: Query[Version]) -> Answer[GuidelinesInfo]:
    """A project's rules for annotators."""
    access.project(user, Role.ANNOTATOR, project_id)
    return _describe(guidelines.guidelines_of(project_id, query().version))


@endpoint("GET", Role.ANNOTATOR)
def guidelines_versions(
    request: Request, user: User, project_id: int, query: Query[Paging]
) -> Answer[Page[GuidelinesVersion]]:
    """The versions published here, newest first. Version 1 is built in."""
    published = guidelines.guidelines_published(access.project(user, Role.ANNOTATOR, project_id))
    return paging.by_id(request, query(), published, _describe_version, "-version")


@endpoint("POST", Role.ADMIN)
def guidelines_publish(
    user: User, project_id: int, body: Body[NewVersion]
) -> Answer[GuidelinesInfo]:
    """Publish the next version, in Markdown."""
    project = access.project(user, Role.ADMIN, project_id)
    return _describe(guidelines.guidelines_publish(project=project, by=user, **dict(body())))


@endpoint("POST", Role.ADMIN, status=201)
def figure_add(user: User, project_id: int, form: Form[NewFigure]) -> Answer[FigureInfo]:
    """Add a picture for the guidelines."""
    project, file = access.project(user, Role.ADMIN, project_id), form().file
    try:
        if file.size > limits.MAX_PHOTO_BYTES:
            raise InputError(f"A picture may take at most {limits.MAX_PHOTO_BYTES:,} bytes.")
        figure = guidelines.figure_add(project=project, data=file.read(), by=user)
    except InputError as error:
        raise InputError(f"{file.name}: {error}") from None
    return {"source": f"figure:{figure.pk}"}


@endpoint("GET", Role.ANNOTATOR)
def figure_file(user: User, figure_id: int) -> Jpeg:
    """A picture of the guidelines."""
    figure = access.fetch(user, Role.ANNOTATOR, Figure.objects.all(), pk=figure_id)
    return sending.photo(figure.file)
