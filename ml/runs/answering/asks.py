"""Put a question to a trained run. A worker answers it, in `replying`."""

from django.db import transaction
from django.db.models import Q, QuerySet

from annotator.models import ExportItem, Job
from annotator.queue import queue_lock
from core import access, background
from core.errors import Conflict, Forbidden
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
    ask = access.fetch(user, Role.ANNOTATOR, Ask.objects.select_related("run", "item"), pk=ask_id)
    if not items_shown(ask.run, user).filter(pk=ask.item_id).exists():
        raise Forbidden("This question is about an image that only auditors may see.")
    return ask


def items_shown(run: Run, user: User) -> QuerySet[ExportItem]:
    """The images of its version on which the user may see it at work.

    A reply shows the words that the run was given. So an annotator sees no gold, nothing that they
    are to label or answer for themselves and, where those words are labels, only their own work.
    """
    items = run.export.items.all()
    if access.role_of(user, run.project_id) != Role.ANNOTATOR:
        return items
    held = Job.objects.filter(project=run.project_id, assignee=user, state__in=Job.EDITABLE)
    items = items.filter(job__image__gold="").exclude(job__image__in=held.values("image"))
    return items.filter(job__assignee=user) if _reads_labels(run) else items


def _reads_labels(run: Run) -> bool:
    return bool(run.options.get("tokens") == "annotations")


def items_askable(run: Run, user: User) -> QuerySet[ExportItem]:
    """Those of them in which it can see words."""
    items = items_shown(run, user)
    return items if _reads_labels(run) else items.exclude(photo=None)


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
    items = list(items_askable(run, by).filter(Q(key=image) | Q(name=image))[:2])
    if len(items) != 1:
        found = (
            "several images; give its id" if items else "no image that you can ask this run about"
        )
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
