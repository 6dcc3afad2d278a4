from django.db import transaction
from pydantic import BaseModel, Field

from annotator import jobs
from annotator.models import Job
from audit import gold
from audit.suspects import jobs_unchecked
from core import access, activity, background, projects
from core.api import (
    Answer,
    Blank,
    Body,
    Id,
    endpoint,
)
from core.errors import Conflict
from core.models import Role, User
from ml.assist import helping, sweeps
from ml.assist.detections import detections_stored
from ml.assist.models import Assistance
from textocr.api.jobs import Help
from textocr.api.models import AssistanceInfo, Checking, Reading, Snapped, WordAt
from textocr.errors import InputError
from textocr.word import Legibility, Points, Word, make_word

# A more doubtful reading is oftener of a blur than right, so it is only among the alternatives.
_FILLED_IN = 0.3


class NewAssistance(BaseModel):
    suggest: bool
    click: bool
    read: bool
    snap: bool
    blind_share: float = Field(ge=0, le=1)
    run_id: Blank[Id]


class Click(BaseModel):
    x: float = Field(ge=0, le=1e6)
    y: float = Field(ge=0, le=1e6)


class Outline(BaseModel):
    points: list[float]

    def checked(self) -> Points:
        return make_word(self.points, "").points


def _describe(assistance: Assistance) -> Answer[AssistanceInfo]:
    return {name: getattr(assistance, name) for name in NewAssistance.model_fields}


@endpoint("GET", Role.ADMIN)
def assistance_detail(user: User, project_id: int) -> Answer[AssistanceInfo]:
    """The help that a project's annotators get."""
    access.project(user, Role.ADMIN, project_id)
    return _describe(Assistance.of(project_id))


@endpoint("PUT", Role.ADMIN)
@transaction.atomic
def assistance_set(
    user: User, project_id: int, body: Body[NewAssistance]
) -> Answer[AssistanceInfo]:
    """Set the help that a project's annotators get."""
    access.project(user, Role.ADMIN, project_id)
    assistance, wanted = Assistance.of(project_id), body()
    if (
        wanted.run_id is not None
        and not helping.spotters(project_id).filter(pk=wanted.run_id).exists()
    ):
        raise InputError(f"Run {wanted.run_id} is not a finished spotter of this project.")
    if wanted.run_id != assistance.run_id:
        read = Job.objects.filter(project=project_id, state=Job.State.OPEN, prelabelled=True)
        read.update(prelabelled=False)
    projects.settings_save(assistance, dict(wanted), title="the machine's help", by=user)
    sweeps.sweep_request(project_id)
    return _describe(assistance)


@endpoint("GET", Role.AUDITOR)
def check_detail(user: User, project_id: int) -> Answer[Checking]:
    """How far the scoring of words for suspects has got."""
    access.project(user, Role.AUDITOR, project_id)
    latest = sweeps.sweep_latest(project_id)
    unchecked = jobs_unchecked(project_id, *Job.FINISHED, photo_needed=True).count()
    return {"unchecked": unchecked, "latest": latest and background.describe(latest)}


@endpoint("POST", Role.AUDITOR, status=202)
@transaction.atomic
def check_start(user: User, project_id: int) -> None:
    """Score the words of accepted work too. Submissions are scored by themselves."""
    access.project(user, Role.AUDITOR, project_id)
    sweeps.sweep_request(project_id, accepted_too=True)
    activity.record(user, "Had accepted work checked for suspects", project_id=project_id)


@endpoint("GET", Role.ANNOTATOR)
def job_help(user: User, job_id: int) -> Answer[Help]:
    """The machine's suggestions for a job that you hold."""
    job = jobs.job_get(user=user, job_id=job_id)
    if not jobs.job_is_editable(job, user):
        raise Conflict("read_only", "Suggestions are for whoever holds the image.")
    described = helping.help_describe(job)
    if described["suggestions"] is None:
        sweeps.sweep_request(job.project_id)
    return described


@endpoint("POST", Role.ANNOTATOR)
def word_at(user: User, job_id: int, body: Body[Click]) -> Answer[WordAt]:
    """Outline and read the word at a point of a job's photo."""
    job, at = jobs.job_get(user=user, job_id=job_id), body()
    with helping.helper(job, user, "click") as (engine, picture):
        known = detections_stored(job.image.photo_id or 0) or ()
        inside = at.x < picture.width and at.y < picture.height
        found = engine.word_at(picture, at.x, at.y, known) if inside else None
    return {"word": found and gold.as_planted(job, [found.word])[0].fields()}


@endpoint("POST", Role.ANNOTATOR)
def outline_read(user: User, job_id: int, body: Body[Outline]) -> Answer[Reading]:
    """Read the text within an outline."""
    job, points = jobs.job_get(user=user, job_id=job_id), body().checked()
    with helping.helper(job, user, "read") as (engine, picture):
        reading = engine.read(picture, points)
    word = Word(points, reading.text, reading.legibility)
    if word.legible and reading.score < _FILLED_IN:
        word = Word(points, "", Legibility.ILLEGIBLE)
    (word,) = gold.as_planted(job, [word])
    others = [text for text in (reading.text, *reading.alternatives) if text and text != word.text]
    return {
        "text": word.text,
        "legibility": word.legibility,
        "turns": reading.turns,
        "alternatives": others[:3],
    }


@endpoint("POST", Role.ANNOTATOR)
def outline_snap(user: User, job_id: int, body: Body[Outline]) -> Answer[Snapped]:
    """Draw an outline tight around its word."""
    job, points = jobs.job_get(user=user, job_id=job_id), body().checked()
    with helping.helper(job, user, "snap") as (engine, picture):
        return {"points": engine.snap(picture, points)}
