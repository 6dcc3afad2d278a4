"""Pages for looking at the data: the photo grid, statistics, and what a version changed."""

from collections.abc import Mapping
from typing import Any

from django.http import HttpRequest, HttpResponse
from pydantic import BaseModel, Field

from annotator import jobs, listing, tallies
from annotator.changes import export_changes, export_compared, exports_comparable
from annotator.exports import export_get
from annotator.selection import Selection
from core import access
from core.api import Id, Number
from core.models import Project, Role
from core.pages import query, render_in_project
from core.paging import rows_after
from core.projects import member_names
from textocr import statistics
from textocr.splits import SPLITS

_PER_PAGE = 60
_ROWS = {
    "images": "Images",
    "instances": "Words",
    "empty": "Illegible, non-Latin or untranscribed",
    "non_empty": "Legible",
    "alphanumeric": "… letters and digits only",
    "non_alphanumeric": "… with other characters",
    "short": "… under 3 characters",
    "rotated": "Legible and turned over 20°",
    "curved": "Legible with over 4 corners",
}
# Images and words, as their makers publish them. TextOCR's are legible words.
_PUBLIC = (
    ("TextOCR", 28_134, 903_069),
    ("HierText (about)", 11_639, 1_200_000),
    ("COCO-Text", 63_686, 145_859),
)


class _Grid(Selection):
    after: Id = 0


class _Comparison(BaseModel):
    old: int | None = Field(None, alias="from")
    after: Number = 0


def images(request: HttpRequest, project_id: int) -> HttpResponse:
    project = access.project(access.signed_in(request), Role.AUDITOR, project_id)
    chosen = query(request, _Grid)
    matching = listing.jobs_listed(project, chosen)
    page, more = rows_after(matching, chosen.after, _PER_PAGE, "image_id")
    return render_in_project(
        request,
        project,
        "annotator/images.html",
        chosen=chosen,
        page=page,
        more=more,
        total=matching.count(),
        filters=chosen.model_dump(exclude={"ids", "after"}).items(),
        splits=(*SPLITS, "none"),
        golds=("exam", "hidden"),
        states=jobs.State.values,
        members=member_names(project),
        **listing.filters_of(project),
    )


def changes(request: HttpRequest, project_id: int, number: int) -> HttpResponse:
    export = export_get(access.signed_in(request), project_id, number)
    wanted = query(request, _Comparison)
    old = export_compared(export, wanted.old)
    counts, listed = export_changes(old, export, wanted.after, _PER_PAGE)
    following = wanted.after + _PER_PAGE
    return render_in_project(
        request,
        export.project,
        "annotator/changes.html",
        export=export,
        old=old,
        others=exports_comparable(export).values_list("number", flat=True),
        counts=counts,
        changes=listed,
        more=following if following < sum(counts.values()) else None,
    )


def project_statistics(request: HttpRequest, project_id: int) -> HttpResponse:
    project = access.project(access.signed_in(request), Role.AUDITOR, project_id)
    return _statistics(request, project, {"all": tallies.tally_of(project.pk)})


def export_statistics(request: HttpRequest, project_id: int, number: int) -> HttpResponse:
    export = export_get(access.signed_in(request), project_id, number)
    return _statistics(request, export.project, export.statistics, export=export)


def _statistics(
    request: HttpRequest, project: Project, columns: Mapping[str, Mapping[str, int]], **context: Any
) -> HttpResponse:
    """`columns` ends with the whole."""
    whole = list(columns.values())[-1]
    bars, cells = statistics.histogram(whole), statistics.heat_map(whole)
    tallest, hottest = max(count for _, count in bars) or 1, max(map(max, cells))
    own = ("This dataset", whole.get("images", 0), whole.get("non_empty", 0))
    return render_in_project(
        request,
        project,
        "annotator/statistics.html",
        empty=not own[1],
        columns=list(columns),
        rows=[(name, [c.get(key, 0) for c in columns.values()]) for key, name in _ROWS.items()],
        datasets=[(*row, row[2] / max(row[1], 1)) for row in (own, *_PUBLIC)],
        bars=[(name, count, count / tallest) for name, count in bars],
        cells=[
            (x, y, count, f"{count / hottest:.2f}")
            for y, row in enumerate(cells)
            for x, count in enumerate(row)
            if count
        ],
        **context,
    )
