"""Built into every template."""

from pathlib import Path
from typing import Any

from django import template
from django.contrib.staticfiles import finders
from django.templatetags.static import static
from django.urls import reverse
from django.utils.html import format_html, format_html_join

from core import background, workers
from core.models import Task
from textocr.formats import documents
from textocr.wording import counted

register = template.Library()
register.filter(counted)


@register.simple_tag
def bundle(entry: str) -> str:
    """The tags that load one of Vite's entry points, such as `site`."""
    manifest = documents.load(Path(str(finders.find("app/manifest.json"))).read_bytes())
    chunk = manifest[f"src/{entry}.ts"]
    links = [("stylesheet", name) for name in chunk.get("css", [])]
    links += [("modulepreload", manifest[name]["file"]) for name in chunk.get("imports", [])]
    return format_html(
        '{}<script type="module" src="{}"></script>',
        format_html_join(
            "", '<link rel="{}" href="{}">', ((r, static(f"app/{n}")) for r, n in links)
        ),
        static(f"app/{chunk['file']}"),
    )


@register.simple_tag(takes_context=True)
def tab(context: template.Context, page: str, title: str, *below: str) -> str:
    """A link to one of the project's pages, marked while that or one `below` it is shown."""
    here = context["request"].resolver_match.url_name in (page, *below)
    url = reverse(page, args=[context["project"].pk])
    return format_html(
        '<a href="{}" aria-current="{}">{}</a>', url, "page" if here else "false", title
    )


@register.inclusion_tag("core/task_state.html", takes_context=True)
def task_state(context: template.Context, task: Task) -> dict[str, Any]:
    if task.state != Task.State.QUEUED:
        return {"task": task}
    # Looked up once for a page, however many tasks of this kind it lists.
    kind, known = type(task), vars(context["request"]).setdefault("queues", {})
    if kind not in known:
        pending = kind._default_manager.filter(state__in=Task.PENDING)
        known[kind] = workers.is_served(task.queue), list(pending.values_list("pk", flat=True))
    served, pending_ids = known[kind]
    return {
        "task": task,
        "ahead": sum(other < task.pk for other in pending_ids),
        "unserved": not served,
        "without_room": task.stage == background.WAITING_FOR_ROOM,
    }


@register.filter
def percent(share: float | None) -> str:
    return "–" if share is None else f"{share:.1%}"
