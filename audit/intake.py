"""What happens to work as it is handed in."""

from annotator.models import Job
from audit import consensus, exams, gold, sampling, suspects
from audit.models import Policy, Submission
from core import rows


def submission_receive(*, job: Job, seconds: float) -> None:
    assert job.assignee_id
    policy = Policy.of(job.project_id)
    submission = Submission(
        project_id=job.project_id,
        job=job,
        annotator_id=job.assignee_id,
        revision=job.revision,
        first=not job.times_returned,
        written=job.is_written,
        words=job.word_count,
        seconds=seconds,
    )
    match job.kind:
        case Job.Kind.TEST:
            gold.trial_grade(submission, policy)
            if job.trial.exam:
                exams.exam_conclude(job.trial.exam, policy)
        case Job.Kind.OPINION:
            consensus.opinion_compare(submission)
        case Job.Kind.MAIN:
            suspects.suspects_tidy(job)
            if submission.first and not consensus.opinions_draw(job, policy):
                sampling.submission_draw(submission, policy)
            rows.append([submission])
        case _:
            if submission.first:
                sampling.submission_draw(submission, policy)
            rows.append([submission])
            sampling.submission_settle(job)
