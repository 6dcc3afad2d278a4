"""How the work is going: scorecards, consensus and progress."""

import io

from django.http import HttpResponse
from django.utils.http import content_disposition_header
from rest_framework.request import Request

from annotator.jobs import job_counts
from annotator.models import Job
from audit import scorecards
from audit.opinions import Opinion, opinions_page
from audit.reviews import jobs_auditable
from core import access, paging
from core.api import Answer, Csv, Query, endpoint
from core.models import Role, User
from core.paging import Paging
from textocr.api.audit import AgreementInfo, Consensus, OpinionInfo, Progress, ScorecardInfo
from textocr.api.common import Page
from textocr.differences import Agreement


def _describe_card(card: scorecards.Scorecard) -> Answer[ScorecardInfo]:
    return {
        "user": card.user.pk,
        "username": card.user.username,
        **card.shown(),
        "weeks": {str(monday): week.shown() for monday, week in sorted(card.weeks.items())},
        **{
            name: getattr(card, name) for name in ("faults", "planted", "swallowed", "audit_chance")
        },
        "exam": card.exam and {"state": card.exam.state, "score": card.exam.score},
    }


def _describe_agreement(agreement: Agreement) -> Answer[AgreementInfo]:
    return {"outlines_f": agreement.outlines_f, "f": agreement.f}


def _describe_opinion(opinion: Opinion) -> Answer[OpinionInfo]:
    submission, main, agreement, unsettled = opinion
    return {
        "job": submission.job_id,
        "by": submission.annotator.username,
        "image": submission.job.image.name,
        "main": main.pk,
        "annotator": main.assignee and main.assignee.username,
        "agreement": _describe_agreement(agreement),
        "unsettled": unsettled,
    }


@endpoint("GET", Role.ANNOTATOR)
def scorecard_list(
    request: Request, user: User, project_id: int, query: Query[Paging]
) -> Answer[Page[ScorecardInfo]]:
    """Each person's speed and accuracy. An annotator gets only their own."""
    project, wanted = access.project(user, Role.ANNOTATOR, project_id), query()
    cards = {card.user.pk: card for card in scorecards.scorecards(project, user)}
    later = sorted(person for person in cards if person > wanted.after)
    shown = later[: wanted.limit]
    following = {"after": shown[-1]} if shown != later else None
    return paging.page(request, [_describe_card(cards[person]) for person in shown], following)


@endpoint("GET", Role.ANNOTATOR)
def scorecards_csv(user: User, project_id: int) -> Csv:
    """The scorecards as a spreadsheet, with a row for each person and week."""
    project = access.project(user, Role.ANNOTATOR, project_id)
    # The mark makes Excel read it as UTF-8.
    out = io.StringIO("\N{BYTE ORDER MARK}")
    out.seek(1)
    scorecards.scorecards_write(scorecards.scorecards(project, user), out)
    name = str(content_disposition_header(True, f"{project.name} scorecards.csv"))
    headers = {"Content-Disposition": name}
    return HttpResponse(out.getvalue(), "text/csv; charset=utf-8", headers=headers)


@endpoint("GET", Role.AUDITOR)
def opinion_list(
    request: Request, user: User, project_id: int, query: Query[Paging]
) -> Answer[Consensus]:
    """Second opinions, newest first, and how far they agree."""
    project, wanted = access.project(user, Role.AUDITOR, project_id), query()
    rows, more, whole, waiting = opinions_page(project, wanted.after, wanted.limit)
    page = paging.page(
        request, list(map(_describe_opinion, rows)), {"after": more} if more else None
    )
    return {**page, "agreement": _describe_agreement(whole), "waiting": waiting}


@endpoint("GET", Role.AUDITOR)
def project_progress(user: User, project_id: int) -> Answer[Progress]:
    """How long the queues have waited, and when all should be accepted."""
    project = access.project(user, Role.AUDITOR, project_id)
    counts = job_counts(project.jobs.filter(kind=Job.Kind.MAIN))
    auditable = jobs_auditable(project_id=project_id, auditor=user).count()
    return {**scorecards.progress(project, counts), "auditable": auditable}
