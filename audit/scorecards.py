"""Each annotator's speed and accuracy, and the project's progress."""

import csv
from collections import Counter
from dataclasses import dataclass, field
from datetime import date, datetime, timedelta
from typing import IO, Any

from django.db.models import Count, Func, IntegerField, Max, Min, Q, QuerySet, Sum
from django.db.models.functions import TruncWeek
from django.utils import timezone

from annotator.models import Job
from audit import sampling
from audit.models import Exam, Issue, Policy, Submission
from core import access
from core.models import Project, Role, User
from textocr.differences import Agreement, Fault

Outcome = Submission.Outcome
WEEKS = 12
_RECENT = timedelta(days=7)
_AUDITED = Q(first=True, outcome__in=(Outcome.ACCEPTED, Outcome.RETURNED))
_HIDDEN_GOLD = Q(outcome=Outcome.GRADED, passed__isnull=False)
_DRAWN = Q(written=False)
_SHARES = "words_per_hour", "first_pass", "gold_f", "peer_f"
_COUNTS = {
    "images": "images",
    "words": "word_count",
    "texts": "texts",
    "audited": "audited",
    "gold_images": "gold",
}


def agreement_sums(name: str, which: Q) -> dict[str, Sum]:
    parts = enumerate(Agreement._fields)
    return {f"{name}_{part}": Sum(f"agreement__{n}", filter=which, default=0) for n, part in parts}


def _sums(gold: Q) -> dict[str, Any]:
    return {
        "images": Count("pk", filter=_DRAWN & Q(first=True)),
        "texts": Count("pk", filter=~_DRAWN & Q(first=True)),
        "word_count": Sum("words", filter=Q(first=True), default=0),
        "active": Sum("seconds", filter=_DRAWN, default=0),
        "audited": Count("pk", filter=_AUDITED),
        "first_pass": Count("pk", filter=_AUDITED & Q(passed=True)),
        "gold": Count("pk", filter=gold),
        **agreement_sums("gold", gold),
        **agreement_sums("peer", Q(outcome=Outcome.COMPARED)),
    }


@dataclass
class Figures:
    """A figure with nothing to go by is None."""

    sums: Counter[str] = field(default_factory=Counter)

    @property
    def words_per_hour(self) -> float | None:
        active = self.sums["active"]
        return 3600 * self.sums["word_count"] / active if active else None

    @property
    def first_pass(self) -> float | None:
        return self.sums["first_pass"] / self.sums["audited"] if self.sums["audited"] else None

    @property
    def gold_f(self) -> float | None:
        return self._f("gold")

    @property
    def peer_f(self) -> float | None:
        return self._f("peer")

    def shown(self) -> dict[str, float | None]:
        """By the names that the API and the spreadsheet give them."""
        return {
            **{name: self.sums[key] for name, key in _COUNTS.items()},
            "active_hours": self.sums["active"] / 3600,
            **{name: getattr(self, name) for name in _SHARES},
        }

    def _f(self, name: str) -> float | None:
        counts = Agreement(*(self.sums[f"{name}_{part}"] for part in Agreement._fields))
        return counts.f if any(counts) else None


@dataclass
class Scorecard(Figures):
    user: User = field(kw_only=True)
    weeks: dict[date, Figures] = field(default_factory=dict)  # by their Mondays
    faults: Counter[str] = field(default_factory=Counter)
    planted: int = 0
    swallowed: int = 0
    audit_chance: float | None = None
    exam: Exam | None = None


def scorecards(project: Project, viewer: User, user_id: int | None = None) -> list[Scorecard]:
    """Of one or all of the members, and of those who have left work behind.

    An annotator gets only their own, and its hidden gold only up to yesterday: a figure that moved
    would tell which image was gold.
    """
    is_annotator = access.role_of(viewer, project.pk) == Role.ANNOTATOR
    user_id = viewer.pk if is_annotator else user_id
    work = Submission.objects.filter(project=project)
    work = work.filter(annotator=user_id) if user_id is not None else work
    today = timezone.now().replace(hour=0, minute=0, second=0, microsecond=0)
    untold = _HIDDEN_GOLD & Q(created_at__gte=today) if is_annotator else Q(pk=0)
    weekly = list(
        work.values("annotator", week=TruncWeek("created_at")).annotate(
            **_sums(_HIDDEN_GOLD & ~untold)
        )
    )
    worked = {row["annotator"] for row in weekly}
    people = User.objects.filter(Q(pk__in=worked) | Q(pk__in=project.members.values("user")))
    people = people.filter(pk=user_id) if user_id is not None else people
    cards = {user.pk: Scorecard(user=user) for user in people.order_by("username")}
    for row in weekly:
        card, monday = cards[row.pop("annotator")], row.pop("week").date()
        card.weeks[monday] = Figures(Counter(row))
        card.sums.update(row)
    found = Issue.objects.filter(submission__in=work.exclude(outcome="").exclude(untold))
    for user, kind, count in found.values_list("submission__annotator", "kind").annotate(
        n=Count("*")
    ):
        cards[user].faults[kind] = count
    planted = Func(
        "job__trial__planted", function="jsonb_array_length", output_field=IntegerField()
    )
    tests = work.filter(_HIDDEN_GOLD).exclude(untold).values_list("annotator")
    for user, shown, swallowed in tests.annotate(
        shown=Sum(planted, default=0), swallowed=Sum("job__trial__swallowed")
    ):
        cards[user].planted, cards[user].swallowed = shown, swallowed
    for exam in Exam.objects.filter(project=project, user__in=cards).order_by("pk"):
        cards[exam.user_id].exam = exam
    chances = sampling.audit_chances(Policy.of(project.pk), [] if is_annotator else list(cards))
    for user, chance in chances.items():
        cards[user].audit_chance = chance
    return list(cards.values())


def mondays() -> list[date]:
    today = timezone.now().date()
    return [today - timedelta(days=today.weekday(), weeks=n) for n in reversed(range(WEEKS))]


def scorecards_write(cards: list[Scorecard], out: IO[str]) -> None:
    """A row for each person in all, and then one for each of their weeks."""
    whole = "audit_chance", "planted", "swallowed"
    table = csv.writer(out)
    table.writerow(["annotator", "week", *Figures().shown(), *whole, *Fault])
    for card in cards:
        for week, figures in [("all", card), *sorted(card.weeks.items())]:
            row = list(figures.shown().values())
            if figures is card:
                row += [*(getattr(card, name) for name in whole), *(card.faults[f] for f in Fault)]
            numbers = (value if value is None else round(value, 4) for value in row)
            table.writerow([as_text(card.user.username), week, *numbers])


def as_text(cell: str) -> str:
    """A spreadsheet would run a cell that starts like a formula."""
    return f"'{cell}" if cell.startswith(("=", "+", "-", "@", "\t", "\r")) else cell


def progress(project: Project, counts: dict[str, int]) -> dict[str, Any]:
    """How long the oldest job of each queue has waited, and when all should be accepted."""
    now, main = timezone.now(), project.jobs.filter(kind=Job.Kind.MAIN)
    since = {
        "audit": main.filter(state=Job.State.SUBMITTED).aggregate(at=Min("submitted_at"))["at"],
        "returned": _oldest(main.filter(state=Job.State.RETURNED)),
        "claimed": _oldest(main.filter(state=Job.State.CLAIMED)),
    }
    recent = main.filter(accepted_at__gt=now - _RECENT).aggregate(
        began=Min("accepted_at"), accepted=Count("pk")
    )
    left = sum(counts.values()) - counts[Job.State.ACCEPTED] - counts[Job.State.SKIPPED]
    days = max((now - recent["began"]) / timedelta(days=1), 1) if recent["accepted"] else None
    pace = days and recent["accepted"] / days
    finish = now + timedelta(days=min(left / pace, 36_500)) if pace and left else None
    return {"since": since, "pace": pace, "left": left, "finish": finish}


def _oldest(jobs: QuerySet[Job]) -> datetime | None:
    """When the job that has stood longest in its state entered it."""
    entered = jobs.annotate(at=Max("transitions__at"))
    return entered.aggregate(oldest=Min("at"))["oldest"]
