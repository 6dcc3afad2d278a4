"""Which submissions are audited, and what that says of the others."""

import random
from itertools import takewhile

from django.contrib.postgres.expressions import ArraySubquery
from django.db.models import Count, Exists, OuterRef, Q, QuerySet, Sum
from django.db.models.functions import Greatest, Now

from annotator import jobs, writing
from annotator.models import Export, Job
from audit.issues import submission_of
from audit.models import Policy, Submission
from core import compiled
from core.models import User
from textocr import estimates
from textocr.differences import Fault

# After this many passes in a row the chance of an audit starts to fall, by half every five more.
_PROBATION, _HALVING = 10, 5
_LONGEST_RECORD = 60
# A suspect from this score has its image audited, drawn or not.
SUSPICIOUS = 0.7
# An accepted submission still counts as a failure if more than this share of it was corrected.
_TOLERATED = 0.05

Outcome = Submission.Outcome
# Seeded by the system, so that nobody can foresee a draw.
lots = random.SystemRandom()


def _record(project_id: int, written: bool) -> ArraySubquery:
    """Of a user: whether each of their latest judged submissions passed. Texts have their own."""
    judged = Submission.objects.filter(
        project=project_id, annotator=OuterRef("pk"), passed__isnull=False, written=written
    )
    return ArraySubquery(judged.order_by("-decided_at").values("passed")[:_LONGEST_RECORD])


@compiled.first
def _record_of(project_id: int, user_id: int, written: bool) -> QuerySet[User, list[bool]]:
    return User.objects.filter(pk=user_id).values_list(_record(project_id, written), flat=True)


def _chance(policy: Policy, record: list[bool]) -> float:
    earned = len(list(takewhile(bool, record))) - _PROBATION
    return max(policy.audit_rate, min(1, 0.5 ** (earned / _HALVING)))


def audit_chances(policy: Policy, user_ids: list[int]) -> dict[int, float]:
    """Each person's chance of having their next image drawn."""
    people = User.objects.filter(pk__in=user_ids)
    records = people.values_list("pk", _record(policy.project_id, written=False))
    return {user_id: _chance(policy, record) for user_id, record in records}


def submission_draw(submission: Submission, policy: Policy) -> None:
    record = _record_of(policy.project_id, submission.annotator_id, submission.written)
    submission.chance = _chance(policy, record or [])
    submission.drawn = lots.random() < submission.chance


def submission_settle(job: Job) -> None:
    """Once a locked job's words have been scored, accept it if nothing calls for an audit."""
    waiting = job.submissions.filter(outcome="", revision=job.revision)
    # Of a loose outline, it is as often the pre-labeller's that is wrong.
    strong = job.suspects.filter(score__gte=SUSPICIOUS).exclude(reason=Fault.LOOSE)
    waiting.update(suspicious=Exists(strong))
    if job.state != Job.State.SUBMITTED or job.audited:
        return
    if waiting.filter(drawn=False, suspicious=False).update(
        outcome=Outcome.UNSEEN, decided_at=Now()
    ):
        job_pass(job, None)


def job_pass(job: Job, auditor: User | None) -> None:
    """Accept a job, by an audit or with none, and do what follows from that."""
    note = "" if auditor else "Not drawn for audit"
    jobs.job_accept(job=job, by=auditor, audited=bool(auditor), note=note)
    if job.kind in (Job.Kind.QUESTION, Job.Kind.ANSWER):
        writing.answers_ask(job.question_id or job.pk, Policy.of(job.project_id).answers)
    if job.kind == Job.Kind.MAIN:
        untaken = job.image.jobs.filter(kind=Job.Kind.OPINION, state=Job.State.OPEN)
        jobs.jobs_withdraw(untaken, by=auditor, note="Its image was accepted")


def submission_judge(job_id: int, outcome: Outcome) -> None:
    """Put an audit on the annotator's record. Only a job's first audit measures their work."""
    if not (submission := submission_of(job_id)):
        return
    faults, returned = submission.issues.count(), outcome == Outcome.RETURNED
    row = Submission.objects.filter(pk=submission.pk)
    if not returned and faults > submission.faults:
        row.update(unread=True)
    if submission.outcome in ("", Outcome.UNSEEN):
        failed = returned or faults > max(1, _TOLERATED * submission.words)
        passed = False if failed else (submission.first or None)
        row.update(outcome=outcome, decided_at=Now(), faults=faults, passed=passed)


def export_estimate(export: Export) -> None:
    """An audited image is taken to hold no fault, so the faults are those of the unseen ones."""
    handed_in = Submission.objects.filter(job=OuterRef("job"))
    items = export.items.alias(here=Q(job__passed_audit=True) | Q(Exists(handed_in)))
    unseen = Q(here=True, job__passed_audit=False)
    size = Greatest("job__word_count", 1)  # an image with no words can still be missing some
    counts = items.aggregate(
        imported=Count("pk", filter=Q(here=False)),
        known=Count("pk", filter=Q(here=True)),
        known_words=Sum(size, filter=Q(here=True), default=0),
        unseen=Count("pk", filter=unseen),
        unseen_words=Sum(size, filter=unseen, default=0),
    )
    if not counts["known"]:
        return
    drawn = Submission.objects.filter(
        project=export.project_id,
        written=False,
        drawn=True,
        chance__lt=1,
        suspicious=False,
        outcome__in=(Outcome.ACCEPTED, Outcome.RETURNED),
    )
    sample = [
        estimates.Audited(*row)
        for row in drawn.values_list("chance", Greatest("words", 1), "faults")
    ]
    share = counts["unseen_words"] / max(counts["known_words"], 1)
    rate, low, high = estimates.fault_rate(sample) if sample else (0, 0, 0)
    estimate = estimates.Estimate(
        rate=None if counts["unseen"] and not sample else rate * share,
        low=low * share,
        high=high * share,
        audited=len(sample),
        unseen=counts["unseen"],
        imported=counts["imported"],
    )
    Export.objects.filter(pk=export.pk).update(errors=estimate)
