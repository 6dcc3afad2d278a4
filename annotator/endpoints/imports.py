from django.db import transaction
from django.urls import reverse
from pydantic import BaseModel, Field
from rest_framework.request import Request

from annotator.importing import uploads
from annotator.importing.storing import Options
from annotator.models import Import
from core import access, activity, background, paging
from core.api import Answer, Body, File, Form, Query, Text, endpoint
from core.models import Role, User
from core.paging import Paging
from core.places import Place
from textocr.api.common import Page
from textocr.api.data import ImportInfo
from textocr.errors import InputError
from textocr.wording import counted


class Files(BaseModel):
    file: list[File]
    name: list[Text] = Field([], description="A path for each file: its own name has no folders.")


class Start(BaseModel):
    preview: bool = Field(False, description="Only say what would be imported.")


class BucketImport(Options, Start):
    source: Text = Field(description="A folder, a zip or a file: s3://BUCKET/PATH.")


def _get(user: User, import_id: int) -> Import:
    return access.fetch(user, Role.ADMIN, Import.objects.all(), pk=import_id)


def describe_import(task: Import) -> Answer[ImportInfo]:
    url = reverse("imports", args=[task.project_id])
    return {**background.describe(task), "url": url, "preview": task.preview, "result": task.result}


@endpoint("GET", Role.ADMIN)
def import_list(
    request: Request, user: User, project_id: int, query: Query[Paging]
) -> Answer[Page[ImportInfo]]:
    """A project's imports, newest first."""
    tasks = Import.objects.filter(project=access.project(user, Role.ADMIN, project_id))
    return paging.by_id(request, query(), tasks, describe_import, "-pk")


@endpoint("POST", Role.ADMIN, status=201)
def import_create(user: User, project_id: int, body: Body[Options]) -> Answer[ImportInfo]:
    """Begin an import. Add its files, and then start it."""
    project = access.project(user, Role.ADMIN, project_id)
    return describe_import(uploads.import_create(project=project, options=body(), by=user))


@endpoint("POST", Role.ADMIN, status=202)
def import_from_bucket(user: User, project_id: int, body: Body[BucketImport]) -> Answer[ImportInfo]:
    """Start an import from one of the places that the operator has allowed."""
    project, wanted = access.project(user, Role.ADMIN, project_id), body()
    place = Place.parse(wanted.source)
    task = uploads.import_from_bucket(
        project=project, place=place, options=wanted, preview=wanted.preview, by=user
    )
    return describe_import(task)


@endpoint("GET", Role.ADMIN)
def import_detail(user: User, import_id: int) -> Answer[ImportInfo]:
    """How far an import has got, and then its result."""
    return describe_import(_get(user, import_id))


@endpoint("POST", Role.ADMIN)
def import_add_files(user: User, import_id: int, form: Form[Files]) -> None:
    """Upload photos, labels or zips to an import that has not started, up to 100 at a time."""
    task, sent = _get(user, import_id), form()
    names = sent.name or [file.name for file in sent.file]
    if len(names) != len(sent.file):
        raise InputError("Send either no `name`, or one for each `file`.")
    uploads.import_add_files(task=task, files=zip(names, sent.file, strict=True))


@endpoint("POST", Role.ADMIN, status=202)
@transaction.atomic
def import_start(user: User, import_id: int, body: Body[Start]) -> Answer[ImportInfo]:
    """Start an import, or go on from its preview."""
    task = _get(user, import_id)
    uploads.import_start(task=task, preview=body().preview)
    if not task.preview:
        files = task.options.get("source") or counted(task.uploads.count(), "file")
        deed = f"Started an import of {files}, with labels as {task.options['labels_as']}"
        activity.record(user, deed, project_id=task.project_id)
    return describe_import(task)


@endpoint("POST", Role.ADMIN)
def import_discard(user: User, import_id: int) -> None:
    """Drop an import that has not started, or was only previewed."""
    uploads.import_discard(task=_get(user, import_id))
