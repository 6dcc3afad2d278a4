from datetime import timedelta

from django.http import HttpRequest, HttpResponse
from django.utils import timezone

from annotator.exports import export_get
from annotator.models import Export
from annotator.tallies import tally_of
from core import access
from core.models import Role
from core.pages import render_in_project
from ml.presets import PRESETS
from ml.runs import families
from ml.runs.charts import charts
from ml.runs.models import Run
from ml.runs.scenes import export_untrainable
from textocr.formats.writing import WRITABLE
from textocr.splits import SPLITS


def exports(request: HttpRequest, project_id: int) -> HttpResponse:
    project = access.project(access.signed_in(request), Role.ADMIN, project_id)
    versions = list(Export.objects.filter(project=project).order_by("-number"))
    light = Run.objects.filter(project=project).only(
        "export", "model", "preset", "state", "metrics"
    )
    newest = list(light.order_by("export", "model", "-pk").distinct("export", "model"))
    return render_in_project(
        request,
        project,
        "runs/exports.html",
        rows=[(one, [run for run in newest if run.export_id == one.pk]) for one in versions],
        live=any(task.pending for task in (*versions, *newest)),
        accepted=tally_of(project.pk).get("images", 0),
        presets=list(PRESETS),
    )


def export(request: HttpRequest, project_id: int, number: int) -> HttpResponse:
    """An export's files, and what has been trained on it."""
    user = access.signed_in(request)
    export = export_get(user, project_id, number)
    runs = list(export.runs.select_related("spotter").defer("curve", "examples").order_by("-pk"))
    downloads = list(export.downloads.order_by("-pk"))
    # Just after freezing, the usual download is about to be asked for.
    just_frozen = export.finished_at and timezone.now() - export.finished_at < timedelta(seconds=3)
    ready = export.state == Export.State.SUCCEEDED
    return render_in_project(
        request,
        export.project,
        "runs/export.html",
        export=export,
        splits=[(split, export.statistics[split]) for split in SPLITS],
        downloads=downloads,
        formats=WRITABLE,
        untrainable=ready and export_untrainable(export),
        runs=runs,
        live=just_frozen or any(task.pending for task in (export, *downloads, *runs)),
        families=[
            (name, families.options_type(name).form_context(export, user))
            for name in families.NAMES
        ],
        presets=PRESETS.items(),
    )


def run(request: HttpRequest, run_id: int) -> HttpResponse:
    user = access.signed_in(request)
    run = access.fetch(user, Role.ANNOTATOR, Run.objects.all(), pk=run_id)
    report = families.part(run.family, "report")
    access.require(user, run.project_id, report.READERS)
    keys = [example["image"] for example in run.examples]
    shown = run.export.items.filter(key__in=keys).select_related("job")
    items = {item.key: item for item in shown}
    return render_in_project(
        request,
        run.project,
        "runs/run.html",
        run=run,
        live=run.pending,
        charts=charts(run),
        examples=[{**example, "item": items[example["image"]]} for example in run.examples],
        **(report.context(run) if run.metrics else {}),
    )
