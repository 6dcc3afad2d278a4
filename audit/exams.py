"""The entry exam. While a project has exam images, an annotator must pass it to get real work."""

from typing import Any

from django.db import transaction
from django.db.models import Exists, OuterRef, QuerySet

from annotator import jobs, queue, words
from annotator.models import Job
from audit import gold
from audit.models import Exam, Policy, Trial
from core import compiled
from core.errors import Conflict
from core.models import Member, Role, User
from textocr import differences

State = Exam.State


def exam_of(project_id: int, user: User) -> Exam | None:
    return user.exams.filter(project=project_id).order_by("pk").last()


@compiled.first
def exam_candidate(project_id: int, user_id: int) -> QuerySet[Member]:
    own = Exam.objects.filter(project=project_id, user=user_id)
    newest = own.filter(~Exists(own.filter(pk__gt=OuterRef("pk"))))
    return Member.objects.filter(
        # Even while it is being audited again, when it cannot be sat.
        Exists(gold.gold_marked(project_id, "exam")),
        ~Exists(newest.filter(state__in=(State.PASSED, State.WAIVED))),
        project=project_id,
        user=user_id,
        role=Role.ANNOTATOR,
    )


def exams_failed(project_id: int) -> QuerySet[Exam]:
    """Those that are the newest of someone who is still an annotator."""
    later = Exam.objects.filter(project=project_id, user=OuterRef("user"), pk__gt=OuterRef("pk"))
    annotators = Member.objects.filter(project=project_id, role=Role.ANNOTATOR).values("user")
    return Exam.objects.filter(
        ~Exists(later), project=project_id, state=State.FAILED, user__in=annotators
    )


def exam_is_due(policy: Policy, user: User) -> bool:
    """Auditors and admins can see the answers, so they sit none."""
    is_set = bool(policy.exam_images) and not user.is_superuser
    return is_set and exam_candidate(policy.project_id, user.pk) is not None


def exam_job(policy: Policy, user: User) -> Job | None:
    """Claim the next image of an exam that is due. None if it is over, passed or not."""
    pool = gold.gold_usable(policy.project_id, "exam")
    unseen, size = (
        pool.exclude(queue.has_seen_image(user.pk)),
        min(policy.exam_images, pool.count()),
    )
    if not size:
        raise Conflict("exam_not_ready", "The exam's images are being audited. Try later.")
    exam = exam_of(policy.project_id, user)
    if exam and exam.state == State.SITTING:
        exam.images = exam.images or size
        exam.save()
        exam_conclude(exam, policy)
    if exam and exam.state == State.PASSED:
        return None
    if exam and exam.state == State.FAILED and unseen.count() < size:
        return None
    if exam is None or exam.state == State.FAILED:
        exam = user.exams.create(project_id=policy.project_id, images=size)
    begun = Job.objects.filter(trial__exam=exam, state__in=Job.EDITABLE)
    if not (job := begun.select_for_update(no_key=True, of=["self"]).first()):
        again = pool.exclude(pk__in=exam.trials.values("gold_job"))
        chosen = unseen.order_by("?").first() or again.order_by("?")[0]
        job = gold.trial_create(chosen, user, exam.pk)
    queue.job_hold(job)
    return job


def exam_refusal(policy: Policy, user: User) -> Conflict:
    exam = exam_of(policy.project_id, user)
    return Conflict(
        "exam_failed",
        f"You scored {(exam and exam.score) or 0:.0%} in the exam, and {policy.pass_mark:.0%} is "
        "needed. Read the guidelines, and ask an admin for another try.",
    )


def exam_conclude(exam: Exam, policy: Policy) -> None:
    """Once its images are done, or there are no more. A skipped one counts as it was left."""
    trials = list(exam.trials.exclude(job__state=Job.State.REMOVED).select_related("job"))
    left = gold.gold_usable(exam.project_id, "exam").exclude(pk__in=exam.trials.values("gold_job"))
    if exam.state != State.SITTING or any(trial.job.state in Job.EDITABLE for trial in trials):
        return
    if len(trials) < exam.images and left.exists():
        return
    exam.score = differences.Agreement.total(map(_agreement, trials)).f if trials else 0
    exam.state = State.PASSED if exam.score >= policy.pass_mark else State.FAILED
    exam.save()


def _agreement(trial: Trial) -> differences.Agreement:
    given, truth = list(words.words_of(trial.job).values()), gold.truth_of(trial)
    return differences.agreement(differences.grade(given, truth))


def exam_describe(job: Job) -> dict[str, Any] | None:
    """For the editor. Hidden gold gives None, like real work."""
    if job.kind != Job.Kind.TEST or not (exam := job.trial.exam):
        return None
    graded = job.submissions.values_list("agreement", flat=True).first()
    done = exam.trials.exclude(job__state__in=(*Job.EDITABLE, Job.State.REMOVED)).count()
    return {
        "number": done + (job.state in Job.EDITABLE),
        "images": exam.images,
        "state": exam.state,
        "score": exam.score,
        "image_score": graded and differences.Agreement(*graded).f,
        "pass_mark": Policy.of(job.project_id).pass_mark,
    }


@transaction.atomic
def exam_set(*, member: Member, state: State) -> None:
    """An admin waives the exam, or has someone sit it again."""
    queue.queue_lock(member.user)
    exam = exam_of(member.project_id, member.user)
    if exam is None or exam.state != State.SITTING:
        member.user.exams.create(project_id=member.project_id, state=state)
    elif state == State.WAIVED:
        exam.state = state
        exam.save()
        jobs.jobs_withdraw(Job.objects.filter(trial__exam=exam), by=None, note="Exam waived")
