"""Choose some of a project's images, and act on them all."""

from functools import partial
from typing import Any, Literal

from django.db import transaction
from django.db.models import F, Func, Max, Q, QuerySet, Value
from django.db.models.functions import Cast
from pydantic import BaseModel, Field

from annotator import tallies
from annotator.history import jobs_move, locked_ids
from annotator.jobs import jobs_withdraw
from annotator.models import Image, Job
from core import access, activity
from core.api import Blank, Id, Text
from core.models import Project, User
from textocr.errors import InputError
from textocr.wording import counted

State = Job.State


class Selection(BaseModel):
    """Blank filters match everything but removed images. `ids` narrows it to those jobs."""

    state: Blank[State] = None
    split: Literal["", "train", "val", "test", "none"] = ""
    annotator: Text = ""
    tag: Text = ""
    batch: Text = ""
    gold: Literal["", "exam", "hidden"] = ""
    ids: list[Id] | None = Field(None, max_length=10_000)

    def jobs(self, project: Project) -> QuerySet[Job]:
        wanted: dict[str, Any] = {
            "state": self.state,
            "assignee__username": self.annotator,
            "image__tags__contains": [self.tag] if self.tag else None,
            "image__batch__name": self.batch,
        }
        jobs = project.jobs.filter(kind=Job.Kind.MAIN).filter(
            **{name: value for name, value in wanted.items() if value}
        )
        if self.split:
            jobs = jobs.filter(image__split="" if self.split == "none" else self.split)
        if self.gold:
            jobs = jobs.filter(image__gold=self.gold)
        if self.ids is not None:
            jobs = jobs.filter(pk__in=self.ids)
        return jobs if self.state else jobs.exclude(state=State.REMOVED)


def action_record(project: Project, by: User, deed: str, changed: int, to: str) -> None:
    """`deed` may name `{images}` and `{to}`."""
    if changed:
        text = deed.format(images=counted(changed, "image"), to=to.strip())
        activity.record(by, text, project_id=project.pk)


def jobs_assign(jobs: QuerySet[Job], project: Project, username: str, by: User) -> int:
    """Unfinished jobs become this person's, with no lease to lapse. No name frees them."""
    unfinished = jobs.filter(state__in=(*Job.EDITABLE, State.SKIPPED))
    if not username:
        return len(jobs_move(unfinished, by=by, state=State.OPEN, assignee=None, lease_until=None))
    user = User.objects.filter(username=username).first()
    if user is None or access.role_of(user, project.pk) is None:
        raise InputError(f"{username} is not a member of this project.")
    ready = unfinished.filter(image__photo__isnull=False)
    return len(jobs_move(ready, by=by, state=State.CLAIMED, assignee=user, lease_until=None))


def jobs_prioritise(jobs: QuerySet[Job], project: Project) -> int:
    """To the front of the queue, ahead of any that were put there before."""
    top = project.jobs.aggregate(top=Max("priority", default=0))["top"]
    return jobs.filter(state__in=Job.EDITABLE).update(priority=top + 1)


@transaction.atomic
def jobs_remove(jobs: QuerySet[Job], project: Project, by: User) -> int:
    """Out of the queues and of later versions. The words stay, as do earlier versions."""
    removal: dict[str, Any] = {
        "state": State.REMOVED,
        "state_before_removal": F("state"),
        "lease_until": None,
    }
    ids = jobs_move(jobs.exclude(state=State.REMOVED), by=by, **removal)
    others = project.jobs.filter(image__jobs__in=ids)
    jobs_withdraw(others.filter(kind=Job.Kind.TEST), by=by, note="Its image was removed")
    unfinished = Q(state__in=Job.EDITABLE) | Q(state=State.SUBMITTED, kind__in=Job.WRITTEN)
    jobs_move(others.filter(unfinished), by=by, note="Its image was removed", **removal)
    tallies.tallies_shelve(project.pk, ids)
    return len(ids)


@transaction.atomic
def jobs_restore(jobs: QuerySet[Job], project: Project, by: User) -> int:
    """Finished work is as it was. Unfinished and skipped work is open to anyone."""
    ids = locked_ids(jobs.filter(state__in=(State.REMOVED, State.SKIPPED)))
    with_them = Q(image__jobs__in=ids, state=State.REMOVED) & ~Q(state_before_removal="")
    restore = partial(jobs_move, by=by, note="Restored", state_before_removal="")
    for aside in (
        project.jobs.filter(with_them),
        Job.objects.filter(pk__in=ids, state=State.SKIPPED),
    ):
        restore(
            aside.filter(state_before_removal__in=Job.FINISHED), state=F("state_before_removal")
        )
        restore(aside, state=State.OPEN, assignee=None)
    tallies.tallies_unshelve(project.pk, ids)
    return len(ids)


def images_tag(jobs: QuerySet[Job], tag: str, *, add: bool) -> int:
    if not 0 < len(tag := tag.strip()) <= 50:
        raise InputError("A tag must be 1 to 50 characters.")
    images = Image.objects.filter(pk__in=jobs.values("image"))
    changing = images.exclude(tags__contains=[tag]) if add else images.filter(tags__contains=[tag])
    change = Func("tags", Value(tag), function="array_append" if add else "array_remove")
    return changing.update(tags=Cast(change, Image._meta.get_field("tags")))
