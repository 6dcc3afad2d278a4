"""What an admin sets: the policy, gold images, exams, and actions on many images."""

import io
from typing import Annotated, Literal

from django.http import HttpResponse
from django.utils.http import content_disposition_header
from pydantic import BaseModel, Field
from rest_framework.decorators import api_view
from rest_framework.request import Request
from rest_framework.response import Response

from annotator.selection import Selection
from audit import consensus, exams, gold, reviews, scorecards
from audit.models import Exam, Policy
from core import access
from core.api import Text, body
from core.models import Member, Role

type Share = Annotated[float, Field(ge=0, le=1)]


class PolicyBody(BaseModel, from_attributes=True):
    # Never 0: the estimate of the faults left rests on the images that are drawn.
    audit_rate: float = Field(ge=0.01, le=1)
    gold_rate: float = Field(ge=0, le=0.5)
    exam_images: int = Field(ge=0, le=20)
    pass_mark: Share
    consensus_share: Share
    consensus_people: int = Field(ge=2, le=5)
    answers: int = Field(ge=1, le=20)


class BulkAction(Selection):
    action: Literal["reopen", "opinion", "exam", "hidden", "not-gold"]
    to: Text = Field("", max_length=2000)  # on reopening, what should change


class ExamChange(BaseModel):
    state: Literal["sitting", "waived"]


@api_view(["GET", "PUT"])
def policy(request: Request, project_id: int) -> Response:
    access.project(access.signed_in(request), Role.ADMIN, project_id)
    if request.method == "PUT":
        Policy(project_id=project_id, **dict(body(request, PolicyBody))).save()
    return Response(dict(PolicyBody.model_validate(Policy.of(project_id))))


@api_view(["POST"])
def bulk(request: Request, project_id: int) -> Response:
    user = access.signed_in(request)
    project = access.project(user, Role.ADMIN, project_id)
    wanted = body(request, BulkAction)
    chosen = wanted.jobs(project)
    match wanted.action:
        case "reopen":
            changed = reviews.jobs_reopen(
                chosen=chosen, project_id=project_id, reason=wanted.to, by=user
            )
        case "opinion":
            changed = consensus.opinions_ask(chosen)
        case "exam" | "hidden":
            changed = gold.gold_set(chosen, project_id, wanted.action)
        case "not-gold":
            changed = gold.gold_set(chosen, project_id, "")
    return Response({"changed": changed})


@api_view(["POST"])
def exam_set(request: Request, member_id: int) -> Response:
    member = access.fetch(access.signed_in(request), Role.ADMIN, Member.objects.all(), pk=member_id)
    exams.exam_set(member=member, state=Exam.State(body(request, ExamChange).state))
    return Response(status=204)


@api_view(["GET"])
def scorecards_csv(request: Request, project_id: int) -> HttpResponse:
    user = access.signed_in(request)
    project = access.project(user, Role.ANNOTATOR, project_id)
    # The mark makes Excel read it as UTF-8.
    out = io.StringIO("\N{BYTE ORDER MARK}")
    out.seek(1)
    scorecards.scorecards_write(scorecards.scorecards(project, user), out)
    name = str(content_disposition_header(True, f"{project.name} scorecards.csv"))
    headers = {"Content-Disposition": name}
    return HttpResponse(out.getvalue(), "text/csv; charset=utf-8", headers=headers)
