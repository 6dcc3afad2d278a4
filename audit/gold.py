"""Gold images: work whose right words are known, hidden among the rest."""

import uuid
from collections.abc import Sequence
from dataclasses import replace

from django.db import transaction
from django.db.models import QuerySet
from django.utils import timezone

from annotator import queue, words
from annotator.models import Image, Job, WordRow
from annotator.signals import images_changed
from audit import issues
from audit.models import Policy, Submission, Trial
from audit.sampling import lots
from core import compiled
from core.models import User
from textocr import differences
from textocr.errors import InputError
from textocr.word import Word, make_word

_MOST_PLANTED = 3
# Plain to anyone who looks: no I for l, or O for 0.
_ALPHABETS = ("abdefghkmnprstuy", "ABDEFGHKMNPRSTUY", "2345679")


@transaction.atomic
def gold_set(jobs: QuerySet[Job], project_id: int, use: str) -> int:
    """`use` is `exam`, `hidden` or, to take the mark off, empty."""
    if use:
        jobs = jobs.filter(state=Job.State.ACCEPTED, image__photo__isnull=False)
    if use == "hidden":
        # An exam has shown its answers.
        jobs = jobs.exclude(pk__in=Trial.objects.exclude(exam=None).values("gold_job"))
    if use and not jobs.exists():
        raise InputError(
            "Only an accepted image with a photo can be gold, and not hidden once an exam used it."
        )
    images_changed.send(Image, project_id=project_id)
    return Image.objects.filter(pk__in=jobs.values("image")).exclude(gold=use).update(gold=use)


def gold_marked(project_id: int, use: str) -> QuerySet[Job]:
    marked = Job.objects.filter(image__project=project_id, image__gold=use, kind=Job.Kind.MAIN)
    return marked.exclude(state=Job.State.REMOVED)


def gold_usable(project_id: int, use: str) -> QuerySet[Job]:
    return gold_marked(project_id, use).filter(state=Job.State.ACCEPTED)


def trial_create(gold: Job, user: User, exam_id: int | None = None) -> Job:
    job = Job.objects.create(
        kind=Job.Kind.TEST, project_id=gold.project_id, image_id=gold.image_id, assignee=user
    )
    Trial.objects.create(job=job, gold_job=gold, gold_revision=gold.revision, exam_id=exam_id)
    return job


@compiled.first
def _hidden_unseen(project_id: int, user_id: int) -> QuerySet[Job]:
    return gold_usable(project_id, "hidden").exclude(queue.has_seen_image(user_id)).order_by("?")


def job_or_hidden_gold(user: User, policy: Policy, job: Job) -> Job:
    """Now and then, a gold image that the user has never seen, made to look like this job."""
    if job.times_returned or job.is_written or lots.random() >= policy.gold_rate:
        return job
    if not (gold := _hidden_unseen(job.project_id, user.pk)):
        return job
    if job.batches.exists():
        return job  # nothing could be made to look like someone's half-done work
    test = trial_create(gold, user)
    if job.word_count:
        draft = {uuid.uuid4(): word for word in _plant(test.trial, truth_of(test.trial))}
        words.words_revise(test, draft, WordRow.Source.IMPORTED)
    return test


def truth_of(trial: Trial) -> list[Word]:
    return list(words.words_as_of(trial.gold_job_id, trial.gold_revision).values())


def with_planted(job: Job, suggestions: list[Word]) -> list[Word]:
    """On hidden gold, a few of the right suggestions are misspelt; the same ones each time."""
    if job.kind != Job.Kind.TEST:
        return suggestions
    with transaction.atomic():
        trial = Trial.objects.select_for_update().get(job=job)
        if trial.planted is None:
            return _plant(trial, suggestions)
    return as_planted(job, suggestions)


def as_planted(job: Job, found: list[Word]) -> list[Word]:
    """The machine must not give a planted word away by reading it rightly when asked again."""
    if job.kind != Job.Kind.TEST:
        return found
    planted = Trial.objects.values_list("planted", flat=True).get(job=job) or ()
    wrong = {word.points: word for word in (make_word(**fields) for fields in planted)}
    return [wrong.get(word.points, word) for word in found]


def _plant(trial: Trial, shown: Sequence[Word]) -> list[Word]:
    right = [m.given for m in differences.compare(shown, truth_of(trial)) if m.fault is None]
    fit = [n for n in right if n is not None and shown[n].text[:2].isalnum() and shown[n].text[2:]]
    chosen = lots.sample(fit, min(len(fit), _MOST_PLANTED, 1 + len(fit) // 8))
    wrong = {n: replace(shown[n], text=_misspelt(shown[n].text)) for n in chosen}
    trial.planted = [word.fields() for word in wrong.values()]
    trial.save()
    return [wrong.get(n, word) for n, word in enumerate(shown)]


def _misspelt(text: str) -> str:
    at = lots.choice([n for n, character in enumerate(text) if character.isalnum()])
    alphabet = _ALPHABETS[2 if text[at].isdigit() else text[at].isupper()]
    return text[:at] + lots.choice(alphabet.replace(text[at], "")) + text[at + 1 :]


def trial_grade(submission: Submission, policy: Policy) -> None:
    trial, by_id = submission.job.trial, words.words_of(submission.job)
    given, truth = list(by_id.values()), truth_of(trial)
    matches = differences.grade(given, truth)
    agreement = differences.agreement(matches)
    submission.outcome, submission.decided_at = Submission.Outcome.GRADED, timezone.now()
    submission.agreement = list(agreement)
    submission.faults = sum(match.fault is not None for match in matches)
    planted = [make_word(**fields) for fields in trial.planted or ()]
    trial.swallowed = sum(match.fault is None for match in differences.compare(planted, given))
    trial.save()
    if not trial.exam_id:
        submission.passed = agreement.f >= policy.pass_mark and not trial.swallowed
    submission.save()
    issues.issues_of_matches(matches, by_id, truth, job=submission.job, submission=submission)
