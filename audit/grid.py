"""A project's words, a page at a time: by suspicion, by text, or in order."""

from typing import Any, NamedTuple

from django.db.models import Q
from django.urls import reverse
from pydantic import BaseModel, Field

from annotator.models import Job, WordRow
from annotator.search import words_in_order, words_search
from audit import suspects
from audit.models import Suspect
from core.api import Id, Text
from core.models import User

_FOLLOW = "Part of where the page starts."


class _Filter(BaseModel):
    annotator: Text = Field("", description="A user name.")
    after: Id = 0

    def annotator_id(self) -> int | None:
        named = User.objects.filter(username=self.annotator).values_list("pk", flat=True)
        return (named.first() or 0) if self.annotator else None


class WordFilter(_Filter):
    text: Text = Field("", max_length=256, description="Any part of a word, in any case.")
    spelling: Text = Field("", description=_FOLLOW)


class SuspectFilter(_Filter):
    reason: Text = ""
    score: float = Field(2, ge=0, le=2, description=_FOLLOW)


class Entry(NamedTuple):
    """A word, a suspect, or both."""

    job: Job
    row: WordRow | None
    suspect: Suspect | None

    @property
    def crop(self) -> str:
        if self.row:
            return reverse("api-crop", args=[self.row.pk])
        return reverse("api-suspect-crop", args=[self.suspect and self.suspect.pk])


# And the fields of the filter that differ for the next page, if there is one.
type Page = tuple[list[Entry], dict[str, Any] | None]


def suspects_page(project_id: int, wanted: SuspectFilter, most: int) -> Page:
    found = suspects.suspects_open(project_id).filter(
        Q(score__lt=wanted.score) | Q(pk__gt=wanted.after), score__lte=wanted.score
    )
    if wanted.reason:
        found = found.filter(reason=wanted.reason)
    if (annotator := wanted.annotator_id()) is not None:
        found = found.filter(job__assignee=annotator)
    page = list(found.select_related("row", "job__image")[: most + 1])
    following = {"after": page[-2].pk, "score": page[-2].score} if len(page) > most else None
    return [Entry(suspect.job, suspect.row, suspect) for suspect in page[:most]], following


def words_page(project_id: int, wanted: WordFilter, most: int) -> Page:
    annotator, following = wanted.annotator_id(), None
    if text := wanted.text.strip():
        rows = words_search(project_id, text, (wanted.spelling, wanted.after), most + 1, annotator)
    else:
        rows = words_in_order(project_id, wanted.after, most + 1, annotator)
    if len(rows) > most:
        following = {"after": rows[-2].pk, "spelling": rows[-2].spelling if text else None}
    doubtful = suspects.suspects_open(project_id).filter(row__in=rows).select_related("row")
    doubts = {suspect.row_id: suspect for suspect in doubtful}
    return [Entry(row.job, row, doubts.get(row.pk)) for row in rows[:most]], following
