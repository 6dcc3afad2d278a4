from typing import Any

from django.http import HttpRequest, HttpResponse

from audit import gold
from audit import scorecards as cards
from audit.models import Policy
from audit.scorecards import Figures, Scorecard
from core import access
from core.errors import NotFound
from core.models import Role
from core.pages import render_in_project
from textocr.differences import Fault

_TRENDS = {
    "words_per_hour": "Words per active hour",
    "first_pass": "Accepted at the first pass",
    "gold_f": "F on hidden gold",
}
_WIDTH, _HEIGHT = 200, 80


def scorecards(request: HttpRequest, project_id: int) -> HttpResponse:
    user = access.signed_in(request)
    project = access.project(user, Role.ANNOTATOR, project_id)
    if access.role_of(user, project_id) == Role.ANNOTATOR:
        return scorecard(request, project_id, user.pk)
    members = {member.user_id: member for member in project.members.all()}
    rows = [(card, members.get(card.user.pk)) for card in cards.scorecards(project, user)]
    return render_in_project(
        request,
        project,
        "audit/scorecards.html",
        rows=rows,
        has_exam=gold.gold_usable(project_id, "exam").exists()
        and Policy.of(project_id).exam_images,
    )


def scorecard(request: HttpRequest, project_id: int, user_id: int) -> HttpResponse:
    user = access.signed_in(request)
    project = access.project(
        user, Role.ANNOTATOR if user.pk == user_id else Role.AUDITOR, project_id
    )
    if not (found := cards.scorecards(project, user, user_id)):
        raise NotFound
    card = found[0]
    most = max(card.faults.values(), default=1)
    return render_in_project(
        request,
        project,
        "audit/scorecard.html",
        card=card,
        trends=[_trend(card, name, title) for name, title in _TRENDS.items()],
        faults=[(kind, card.faults[kind], card.faults[kind] / most) for kind in (*Fault, "other")],
    )


def _trend(card: Scorecard, name: str, title: str) -> dict[str, Any]:
    """A bar for each week, scaled from zero."""
    weeks = [(day, getattr(card.weeks.get(day, Figures()), name)) for day in cards.mondays()]
    is_share = name != "words_per_hour"
    top = 1 if is_share else max((value or 0 for _, value in weeks), default=0) or 1
    step = _WIDTH / len(weeks)
    bars = [
        {
            "x": f"{n * step + 1:.1f}",
            "y": f"{_HEIGHT - (height := max(value / top * _HEIGHT, 1)):.1f}",
            "width": f"{step - 2:.1f}",
            "height": f"{height:.1f}",
            "week": day,
            "value": f"{value:.0%}" if is_share else f"{value:,.0f}",
        }
        for n, (day, value) in enumerate(weeks)
        if value is not None
    ]
    return {"title": title, "bars": bars, "from": weeks[0][0]}
