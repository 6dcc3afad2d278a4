"""A project's rules for annotators: Markdown with figures, in versions that never change."""

import re
from pathlib import Path
from typing import Any

from django.contrib.staticfiles import finders
from django.core.files.base import ContentFile
from django.core.files.storage import default_storage
from django.db import transaction
from django.db.models import QuerySet
from django.templatetags.static import static
from django.urls import reverse
from django.utils.html import format_html
from django.utils.safestring import SafeString, mark_safe
from markdown_it import MarkdownIt

from annotator.models import Figure, Guidelines
from core import activity, compiled
from core.errors import Conflict, NotFound
from core.models import Project, User
from core.projects import project_lock
from textocr import photos
from textocr.errors import InputError

_FIGURE = re.compile(r"figure:([a-z]+|\d{1,18})", re.ASCII)
_FIGURE_SIDE = 1200


def guidelines_of(project_id: int, version: int | None = None) -> Guidelines:
    """This version, or the newest. The first is built in: the rules of the TextOCR paper."""
    stored = Guidelines.objects.filter(project=project_id).order_by("version")
    if found := (stored.filter(version=version) if version is not None else stored).last():
        return found
    if version not in (None, 1):
        raise NotFound
    text = Path(__file__).with_name("guidelines.md").read_text("utf-8")
    return Guidelines(project_id=project_id, version=1, text=text)


@compiled.first
def version_newest(project_id: int) -> QuerySet[Guidelines, int]:
    stored = Guidelines.objects.filter(project=project_id)
    return stored.order_by("-version").values_list("version", flat=True)


def guidelines_published(project: Project) -> QuerySet[Guidelines]:
    """Newest first, without the one that is built in."""
    return project.guidelines.select_related("author").defer("text").order_by("-version")


def guidelines_version(project_id: int) -> int:
    return version_newest(project_id) or 1


@transaction.atomic
def guidelines_publish(*, project: Project, text: str, base: int, by: User) -> Guidelines:
    project_lock(project.pk)
    current = guidelines_of(project.pk)
    if current.version != base:
        raise Conflict(
            "stale_version", f"Version {current.version} was published while you were writing."
        )
    if not text.strip():
        raise InputError("The guidelines cannot be empty.")
    if text.strip().splitlines() == current.text.strip().splitlines():
        return current
    for token in (child for block in _MARKDOWN.parse(text) for child in block.children or ()):
        if token.type == "image" and not _figure_exists(project, str(token.attrs["src"])):
            raise InputError(f"{token.attrs['src']} is not a figure of this project. Add it first.")
    activity.record(by, f"Published version {base + 1} of the guidelines", project_id=project.pk)
    return project.guidelines.create(version=base + 1, text=text, author=by)


def figure_add(*, project: Project, data: bytes, by: User | None = None) -> Figure:
    jpeg = photos.reduced(photos.prepare(data).jpeg, _FIGURE_SIDE)
    with transaction.atomic():
        figure = project.figures.create()
        figure.file = default_storage.save(f"figures/{figure.pk}.jpg", ContentFile(jpeg))
        figure.save()
        activity.record(by, "Added a figure for the guidelines", project_id=project.pk)
    return figure


def _figure_exists(project: Project, source: str) -> bool:
    if not (named := _FIGURE.fullmatch(source)):
        return False
    if named[1].isdigit():
        return project.figures.filter(pk=named[1]).exists()
    return bool(finders.find(f"figures/{named[1]}.svg"))


def guidelines_html(guidelines: Guidelines) -> SafeString:
    """HTML in the text stays text, and pictures come only from this server."""
    return mark_safe(_MARKDOWN.render(guidelines.text))


def _render_figure(renderer: Any, tokens: list[Any], index: int, *args: Any) -> str:
    token = tokens[index]
    name = token.attrs["src"].removeprefix("figure:")
    url = reverse("api-figure", args=[name]) if name.isdigit() else static(f"figures/{name}.svg")
    return format_html('<img src="{}" alt="{}" loading="lazy">', url, token.content)


_MARKDOWN = MarkdownIt("js-default")
_MARKDOWN.add_render_rule("image", _render_figure)
