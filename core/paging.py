"""Lists come a page at a time. A page starts after a row, so none is missed when others go."""

from collections.abc import Callable, Mapping, Sequence
from typing import Any

from django.db.models import Model, QuerySet
from django.http import HttpRequest
from pydantic import BaseModel, Field

from core.api import Answer, Id
from textocr.api.common import Page


class Paging(BaseModel):
    after: Id = Field(0, description="Where the page starts. Follow `next` instead of setting it.")
    limit: int = Field(100, ge=1, le=1000, description="The most items on a page.")


def page(
    request: HttpRequest, items: Sequence[Any], following: Mapping[str, Any] | None
) -> Answer[Page[Any]]:
    """`following` holds the query parameters that differ on the next page, if there is one."""
    if following is None:
        return {"items": items, "next": None}
    query = request.GET.copy()
    for name, value in following.items():
        query.setlist(name, [] if value is None else [str(value)])
    return {"items": items, "next": f"{request.path}?{query.urlencode()}"}


def rows_after[Row: Model](
    rows: QuerySet[Row], after: int, limit: int, order: str = "pk"
) -> tuple[list[Row], int | None]:
    """A page in the order of a unique whole number, and the `after` of the next, if any."""
    key = order.removeprefix("-")
    if after:
        rows = rows.filter(**{f"{key}__{'gt' if key == order else 'lt'}": after})
    found = list(rows.order_by(order)[: limit + 1])
    return found[:limit], getattr(found[-2], key) if len(found) > limit else None


def by_id[Row: Model](
    request: HttpRequest,
    wanted: Paging,
    rows: QuerySet[Row],
    describe: Callable[[Row], Any],
    order: str = "pk",
) -> Answer[Page[Any]]:
    found, last = rows_after(rows, wanted.after, wanted.limit, order)
    return page(request, [describe(row) for row in found], {"after": last} if last else None)
