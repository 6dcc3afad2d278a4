from django.urls import reverse
from django.utils.text import slugify
from pydantic import Field
from rest_framework.request import Request

from annotator import changes, downloads, exports
from annotator.endpoints.data import describe_statistics
from annotator.models import Download, Export
from annotator.packaging import Packing
from core import access, activity, background, paging, sending
from core.api import Answer, Body, Number, Query, Stored, endpoint
from core.errors import Conflict
from core.models import Role, User
from core.paging import Paging
from textocr.api.common import Page
from textocr.api.data import Changes, DownloadInfo, ExportInfo, ExportStatistics, ImageChange


class Comparison(Paging):
    old: Number = Field(0, alias="from", description="By default, the version before.")


def _download(user: User, download_id: int) -> Download:
    return access.fetch(user, Role.ADMIN, Download.objects.all(), pk=download_id)


def describe_export(export: Export) -> Answer[ExportInfo]:
    return {
        **background.describe(export),
        "number": export.number,
        "url": export.get_absolute_url(),
        "created_at": export.created_at,
        "totals": export.totals,
        "errors": export.errors,
    }


def _describe_download(download: Download) -> Answer[DownloadInfo]:
    return {
        **background.describe(download),
        **download.packing,
        "file": reverse("api-download-file", args=[download.pk]) if download.file else None,
        "size": download.size,
        "sha256": download.sha256,
        **{kind: download.findings.get(kind, []) for kind in ("skipped", "warnings")},
    }


def _describe_change(change: changes.ImageChange) -> Answer[ImageChange]:
    words = [{"before": was, "after": now} for was, now in change.words]
    return {"job": change.job_id, "name": change.name, "kind": change.kind, "words": words}


@endpoint("GET", Role.ADMIN)
def export_list(
    request: Request, user: User, project_id: int, query: Query[Paging]
) -> Answer[Page[ExportInfo]]:
    """A project's versions, newest first."""
    versions = Export.objects.filter(project=access.project(user, Role.ADMIN, project_id))
    return paging.by_id(request, query(), versions, describe_export, "-number")


@endpoint("GET", Role.ADMIN)
def export_detail(user: User, project_id: int, number: int) -> Answer[ExportInfo]:
    """One version."""
    return describe_export(exports.export_get(user, project_id, number))


@endpoint("GET", Role.ADMIN)
def export_statistics(user: User, project_id: int, number: int) -> Answer[ExportStatistics]:
    """Statistics of each of a version's splits, and of the whole."""
    exports.export_check_ready(export := exports.export_get(user, project_id, number))
    return {split: describe_statistics(counts) for split, counts in export.statistics.items()}


@endpoint("GET", Role.ADMIN)
def export_changes(
    request: Request, user: User, project_id: int, number: int, query: Query[Comparison]
) -> Answer[Changes]:
    """The images that differ from another version, the edited ones first."""
    export, wanted = exports.export_get(user, project_id, number), query()
    old = changes.export_compared(export, wanted.old)
    counts, listed = changes.export_changes(old, export, wanted.after, wanted.limit)
    end = wanted.after + wanted.limit
    following = {"after": end, "from": old.number} if end < sum(counts.values()) else None
    page = paging.page(request, list(map(_describe_change, listed)), following)
    return {**page, "compared_with": old.number, "counts": counts}


@endpoint("GET", Role.ADMIN)
def download_list(
    request: Request, user: User, project_id: int, number: int, query: Query[Paging]
) -> Answer[Page[DownloadInfo]]:
    """The zips of a version that are kept or under way, newest first."""
    kept = exports.export_get(user, project_id, number).downloads.all()
    return paging.by_id(request, query(), kept, _describe_download, "-pk")


@endpoint("POST", Role.ADMIN, status=202)
def download_request(
    user: User, project_id: int, number: int, body: Body[Packing]
) -> Answer[DownloadInfo]:
    """Have a version written as a zip, unless the same is ready or under way."""
    export = exports.export_get(user, project_id, number)
    return _describe_download(downloads.download_request(export=export, packing=body(), by=user))


@endpoint("GET", Role.ADMIN)
def download_detail(user: User, download_id: int) -> Answer[DownloadInfo]:
    """How far a zip has got."""
    return _describe_download(_download(user, download_id))


@endpoint("GET", Role.ADMIN)
def download_file(request: Request, user: User, download_id: int) -> Stored:
    """A zip that is ready. `Range` resumes it."""
    download = _download(user, download_id)
    if not download.file:
        raise Conflict("not_ready", f"This download is {download.state}, not ready.")
    number, written_as = download.export.number, download.packing["format"]
    part = "part of " if "Range" in request.headers else ""
    deed = f"Downloaded {part}version {number} as {written_as}"
    activity.record(user, deed, project_id=download.project_id)
    project = slugify(download.project.name, allow_unicode=True) or "export"
    name = f"{project}-v{number}-{written_as}.zip"
    return sending.download(request, download.file, name=name, version=download.sha256)
