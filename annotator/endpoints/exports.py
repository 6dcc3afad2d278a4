from django.http import HttpResponseBase
from django.urls import reverse
from django.utils.text import slugify
from rest_framework.decorators import api_view
from rest_framework.request import Request
from rest_framework.response import Response

from annotator import downloads, exports
from annotator.models import Download, Export
from annotator.packaging import Packing
from core import access, background
from core.api import body
from core.errors import Conflict
from core.models import Role
from core.ranges import resumable


def _export(request: Request, project_id: int, number: int) -> Export:
    return exports.export_get(access.signed_in(request), project_id, number)


def _download(request: Request, download_id: int) -> Download:
    return access.fetch(
        access.signed_in(request), Role.ADMIN, Download.objects.all(), pk=download_id
    )


def describe_export(export: Export) -> dict[str, object]:
    return {
        **background.describe(export),
        "number": export.number,
        "url": export.get_absolute_url(),
        "totals": export.totals,
        "errors": export.errors,
    }


def _describe_download(download: Download) -> dict[str, object]:
    return {
        **background.describe(download),
        "file": reverse("api-download-file", args=[download.pk]) if download.file else None,
        "size": download.size,
        "sha256": download.sha256,
        **download.findings,
    }


@api_view(["GET"])
def export_detail(request: Request, project_id: int, number: int) -> Response:
    return Response(describe_export(_export(request, project_id, number)))


@api_view(["POST"])
def download_request(request: Request, project_id: int, number: int) -> Response:
    export, user = _export(request, project_id, number), access.signed_in(request)
    download = downloads.download_request(export=export, packing=body(request, Packing), by=user)
    return Response(_describe_download(download), 202)


@api_view(["GET"])
def download_detail(request: Request, download_id: int) -> Response:
    return Response(_describe_download(_download(request, download_id)))


@api_view(["GET"])
def download_file(request: Request, download_id: int) -> HttpResponseBase:
    download = _download(request, download_id)
    if not download.file:
        raise Conflict("not_ready", f"This download is {download.state}, not ready.")
    project = slugify(download.project.name, allow_unicode=True) or "export"
    name = f"{project}-v{download.export.number}-{download.packing['format']}.zip"
    return resumable(request, download.file, name=name, checksum=download.sha256)
