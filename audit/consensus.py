"""Second opinions: the same image by other people. A word that they differ on is a suspect."""

from collections import Counter, defaultdict
from datetime import timedelta

from django.db import transaction
from django.db.models import Exists, OuterRef, Q, QuerySet
from django.db.models.functions import Now
from django.utils import timezone

from annotator import history, jobs, words
from annotator.models import Job
from audit import suspects
from audit.models import Policy, Submission, Suspect
from audit.sampling import lots
from core.models import Member
from textocr import differences
from textocr.differences import Fault, Suspicion
from textocr.word import Word

# An image waits this long for its opinions before it goes to audit without them.
_WAIT = timedelta(days=1)
_SAYS = {
    Fault.MISSING: "also found “{}”",
    Fault.EXTRA: "found no word here",
    Fault.LOOSE: "drew it differently",
    Fault.DIRECTION: "read it in another direction, as “{}”",
    Fault.TEXT: "typed “{}”",
    Fault.LEGIBILITY: "made it “{}”",
    Fault.SPLIT: "made several words of it",
    Fault.MERGE: "made it part of “{}”",
}


def opinions_draw(job: Job, policy: Policy) -> bool:
    """Ask for opinions on a share of images, of no more people than there are."""
    if lots.random() >= policy.consensus_share:
        return False
    members = Member.objects.filter(project=job.project_id, user__is_active=True)
    others = members.exclude(user=job.assignee_id).count()
    count = min(policy.consensus_people - 1, others)
    _queue([job] * count)
    return count > 0


@transaction.atomic
def opinions_ask(chosen: QuerySet[Job]) -> int:
    """One more for each finished image that is not already waiting for one."""
    fit = chosen.filter(~Exists(_unfinished()), state__in=Job.FINISHED, image__photo__isnull=False)
    mains = list(Job.objects.filter(pk__in=history.locked_ids(fit)))
    _queue(mains)
    return len(mains)


def _queue(mains: list[Job]) -> None:
    Job.objects.bulk_create(
        Job(
            kind=Job.Kind.OPINION,
            project_id=main.project_id,
            image_id=main.image_id,
            priority=main.priority + 1,
        )
        for main in mains
    )


def _unfinished() -> QuerySet[Job]:
    return Job.objects.filter(
        image=OuterRef("image"), kind=Job.Kind.OPINION, state__in=Job.EDITABLE
    )


def awaits_opinions() -> Q:
    return Q(Exists(_unfinished()), kind=Job.Kind.MAIN, submitted_at__gt=Now() - _WAIT)


def opinion_compare(submission: Submission) -> None:
    """Agreement is with the main job as it was first handed in, before any audit."""
    image_jobs = Job.objects.filter(image=submission.job.image_id)
    main = jobs.job_locked(image_jobs.get(kind=Job.Kind.MAIN).pk)
    first = main.submissions.order_by("pk").values_list("revision", flat=True).first()
    theirs = list(words.words_as_of(main.pk, main.revision if first is None else first).values())
    given = list(words.words_of(submission.job).values())
    matches = differences.grade(given, theirs)
    submission.agreement = list(differences.agreement(matches))
    submission.outcome, submission.decided_at = Submission.Outcome.COMPARED, timezone.now()
    submission.save()

    done = image_jobs.filter(kind=Job.Kind.OPINION, state=Job.State.SUBMITTED)
    opinions = {
        str(job.assignee): list(words.words_of(job).values())
        for job in done.select_related("assignee").order_by("submitted_at")
    }
    found = _disagreements(list(words.words_of(main).values()), opinions)
    suspects.suspects_record(main.pk, main.revision, Suspect.Source.CONSENSUS, found)


def _disagreements(ours: list[Word], opinions: dict[str, list[Word]]) -> list[Suspicion]:
    """One for each word or place, which proposes what most of those who differ have."""
    dissent: dict[int, dict[str, tuple[Fault, Word | None]]] = defaultdict(dict)
    known = list(ours)  # and the words that only others have, so that they are named once
    for name, theirs in opinions.items():
        for ours_at, theirs_at, fault in differences.compare(known, theirs):
            word = None if theirs_at is None else theirs[theirs_at]
            readable = word is not None and word.legible
            if ours_at is None and word and readable:
                ours_at = len(known)
                known.append(word)
            if ours_at is None:
                continue
            if ours_at >= len(ours):
                fault = Fault.MISSING if readable else None
            if fault and (readable or known[ours_at].legible):
                dissent[ours_at][name] = fault, word
    found = []
    for n, views in dissent.items():
        usual = Counter((fault, word and word.text) for fault, word in views.values()).most_common(
            1
        )
        fault, word = next((f, w) for f, w in views.values() if (f, w and w.text) == usual[0][0])
        detail = "; ".join(
            f"{name} {_SAYS[f].format(w and (w.text or 'unreadable'))}"
            for name, (f, w) in views.items()
        )
        found.append(
            Suspicion(
                index=n if n < len(ours) else None,
                points=known[n].points,
                text=known[n].text,
                reason=fault,
                detail=f"{detail}.",
                proposal=None if fault in (Fault.SPLIT, Fault.MERGE) else word,
                score=0.9 + 0.1 * len(views) / len(opinions),
            )
        )
    return found
