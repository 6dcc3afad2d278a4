"""What an admin sets: the policy, gold images, exams, and actions on many images."""

from typing import Annotated, Literal

from django.db import transaction
from pydantic import BaseModel, Field

from annotator.selection import Selection, action_record
from audit import consensus, exams, gold, reviews
from audit.models import Exam, Policy
from core import access, activity, projects
from core.api import Answer, Body, Text, endpoint
from core.models import Member, Role, User
from textocr.api.audit import PolicyInfo
from textocr.api.common import Changed

Share = Annotated[float, Field(ge=0, le=1)]

_DEEDS = {
    "reopen": "Reopened {images}: {to}",
    "opinion": "Asked for a second opinion on {images}",
    "exam": "Made {images} gold for the exam",
    "hidden": "Made {images} hidden gold",
    "not-gold": "Stopped using {images} as gold",
}


class NewPolicy(BaseModel):
    # Never 0: the estimate of the faults left rests on the images that are drawn.
    audit_rate: float = Field(ge=0.01, le=1)
    gold_rate: float = Field(ge=0, le=0.5)
    exam_images: int = Field(ge=0, le=20)
    pass_mark: Share
    consensus_share: Share
    consensus_people: int = Field(ge=2, le=5)
    answers: int = Field(ge=1, le=20)


class AuditAction(Selection):
    action: Literal["reopen", "opinion", "exam", "hidden", "not-gold"]
    to: Text = Field("", max_length=2000, description="On reopening, what should change.")


class ExamChange(BaseModel):
    state: Literal["sitting", "waived"]


def _describe(policy: Policy) -> Answer[PolicyInfo]:
    return {name: getattr(policy, name) for name in NewPolicy.model_fields}


@endpoint("GET", Role.ADMIN)
def policy_detail(user: User, project_id: int) -> Answer[PolicyInfo]:
    """A project's quality control."""
    access.project(user, Role.ADMIN, project_id)
    return _describe(Policy.of(project_id))


@endpoint("PUT", Role.ADMIN)
def policy_set(user: User, project_id: int, body: Body[NewPolicy]) -> Answer[PolicyInfo]:
    """Set a project's quality control."""
    access.project(user, Role.ADMIN, project_id)
    policy = Policy.of(project_id)
    projects.settings_save(policy, dict(body()), title="quality control", by=user)
    return _describe(policy)


@endpoint("POST", Role.ADMIN)
@transaction.atomic
def images_control(user: User, project_id: int, body: Body[AuditAction]) -> Answer[Changed]:
    """Reopen the images that match, ask for second opinions, or set their use as gold."""
    project, wanted = access.project(user, Role.ADMIN, project_id), body()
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
    action_record(project, user, _DEEDS[wanted.action], changed, wanted.to)
    return {"changed": changed}


@endpoint("POST", Role.ADMIN)
@transaction.atomic
def exam_set(user: User, member_id: int, body: Body[ExamChange]) -> None:
    """Waive a member's exam, or have them sit it again."""
    member = access.fetch(user, Role.ADMIN, Member.objects.all(), pk=member_id)
    state, name = Exam.State(body().state), member.user.username
    exams.exam_set(member=member, state=state)
    waived = state == Exam.State.WAIVED
    deed = f"Waived the exam for {name}" if waived else f"Had {name} sit the exam again"
    activity.record(user, deed, project_id=member.project_id)
