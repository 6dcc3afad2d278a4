"""Put a question to a trained run. A worker answers it, in `replying`."""

from django.db import transaction
from django.db.models import Q, QuerySet

from annotator.models import ExportItem
from annotator.queue import queue_lock
from core import access, background
from core.errors import Conflict
from core.models import Role, User
from ml.runs.answering.models import Ask
from ml.runs.models import Run
from textocr.errors import InputError

_MOST_WAITING = 3  # of one person's, so that nobody can hold up others' suggestions


def runs_askable(project_id: int) -> QuerySet[Run]:
    """Newest first."""
    trained = Run.objects.filter(project=project_id, state=Run.State.SUCCEEDED)
    return trained.filter(model__in=(Run.Model.PIXELM4C, Run.Model.CAPTIONER)).order_by("-pk")


def run_get(user: User, run_id: int) -> Run:
    return access.fetch(user, Role.ANNOTATOR, Run.objects.defer("curve", "examples"), pk=run_id)


def ask_get(user: User, ask_id: int) -> Ask:
    return access.fetch(user, Role.ANNOTATOR, Ask.objects.select_related("run", "item"), pk=ask_id)


def items_askable(run: Run) -> QuerySet[ExportItem]:
    """The images of its version in which it can see words. Never gold, whose words are secret."""
    items = run.export.items.filter(job__image__gold="")
    return items if run.options.get("tokens") == "annotations" else items.exclude(photo=None)


@transaction.atomic
def ask_create(*, run: Run, image: str, text: str, by: User) -> Ask:
    """`image` is an id or a name in the run's version."""
    if not runs_askable(run.project_id).filter(pk=run.pk).exists():
        raise Conflict("not_askable", "Only a finished PixelM4C or captioner run can be asked.")
    text = " ".join(text.split())
    if run.model == Run.Model.CAPTIONER and text:
        raise InputError("question: a captioner takes none.")
    if run.model == Run.Model.PIXELM4C and not text:
        raise InputError("question: write one.")
    if not image:
        raise InputError("image: choose one.")
    items = list(items_askable(run).filter(Q(key=image) | Q(name=image))[:2])
    if len(items) != 1:
        found = "several images; give its id" if items else "no image that this run can read"
        raise InputError(f"{image}: in version {run.export.number}, that names {found}.")
    queue_lock(by)
    if Ask.objects.filter(created_by=by, state__in=Ask.PENDING).count() >= _MOST_WAITING:
        raise Conflict("busy", f"{_MOST_WAITING} of your questions still wait for their answers.")
    ask = run.asks.create(project_id=run.project_id, created_by=by, item=items[0], text=text)
    background.send(ask)
    return ask


def ask_describe(ask: Ask) -> dict[str, object]:
    reply = ask.reply or {}
    return {
        **background.describe(ask),
        "url": ask.get_absolute_url(),
        "image": ask.item.key,
        "question": ask.text,
        "answer": reply.get("said"),
        "copied": reply.get("copied"),
    }
