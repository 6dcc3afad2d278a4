"""Play a project's first days, through the same services that people's work goes through."""

import tempfile
from collections.abc import Mapping, Sequence
from dataclasses import replace
from itertools import count, cycle
from pathlib import Path
from uuid import UUID, uuid4

from django.conf import settings

from annotator import exports, jobs, words
from annotator.importing.service import import_files
from annotator.importing.storing import Options
from annotator.models import Job
from audit import consensus, dealing, gold, issues, reviews
from audit.models import Policy, Review
from core import accounts, activity
from core.models import Member, Project, Role, User
from core.projects import project_ensure
from textocr.differences import Fault
from textocr.formats import sources, writing
from textocr.formats.record import Findings, Record
from textocr.progress import Progress
from textocr.word import Word
from workbench.demo.shopfronts import shopfront

_LABELLED = ("train",) * 16 + ("val",) * 4 + ("test",) * 4
_UNLABELLED = 28
_ACCOUNTS = {
    "demo-annotator-1": Role.ANNOTATOR,
    "demo-annotator-2": Role.ANNOTATOR,
    "demo-auditor": Role.AUDITOR,
}
_SECONDS_A_WORD = 7
# What is wrong with each submission, and what the auditor does about it.
_SCRIPT = (
    *[(None, "accept")] * 6,
    (Fault.TEXT, "correct"),
    (Fault.MISSING, "correct"),
    (Fault.TEXT, "return"),
    (None, "wait"),
    (Fault.MISSING, "wait"),
    (Fault.TEXT, "wait"),
    (Fault.LOOSE, "wait"),
    (None, "wait"),
)


def demo_create(progress: Progress) -> Project:
    """Its accounts have no password, so nobody can sign in as one without an admin's link."""
    shops = []
    for number in range(total := len(_LABELLED) + _UNLABELLED):
        progress("Drawing shopfronts", number, total)
        shops.append(shopfront(number))
    project = _project_new()
    people = [accounts.user_ensure(username=name) for name in _ACCOUNTS]
    for user, role in zip(people, _ACCOUNTS.values(), strict=True):
        Member.objects.create(project=project, user=user, role=role)
    activity.record(None, "Made the demo project", project_id=project.pk)

    _import(project, shops[: len(_LABELLED)], _LABELLED, progress)
    exports.export_now(project, progress)
    _import(project, shops[len(_LABELLED) :], (), progress)
    progress("Annotating and auditing", 0, 0)
    *annotators, auditor = people
    _Cast(project, {record.name: record.words or [] for record, _ in shops}).play(
        annotators, auditor
    )
    exports.export_now(project, progress)
    return project


def _project_new() -> Project:
    made = (project_ensure(name=f"Demo {n}" if n > 1 else "Demo") for n in count(1))
    return next(project for project, is_new in made if is_new)


def _import(
    project: Project,
    shops: Sequence[tuple[Record, bytes]],
    splits: Sequence[str],
    progress: Progress,
) -> None:
    """With `splits`, their labels too, as accepted."""
    with tempfile.TemporaryDirectory(dir=settings.FILE_UPLOAD_TEMP_DIR) as scratch:
        folder = Path(scratch)
        for record, jpeg in shops:
            (folder / record.name).write_bytes(jpeg)
        labelled = [
            replace(record, split=split, key=Path(record.name).stem)
            for (record, _), split in zip(shops, splits, strict=False)
        ]
        if labelled:
            writing.write(
                "textocr",
                folder,
                lambda split: [record for record in labelled if record.split == split],
                name=project.name,
                open_picture=lambda _: None,
                findings=Findings(),
            )
        options = Options(labels_as="accepted")
        given = sources.on_disk([folder])
        import_files(project=project, given=given, options=options, progress=progress)


class _Cast:
    """Scripted annotators, who know each photo's words, and an auditor."""

    def __init__(self, project: Project, truth: Mapping[str, list[Word]]) -> None:
        self._project, self._truth = project, truth

    def play(self, annotators: list[User], auditor: User) -> None:
        project = self._project
        known = project.jobs.filter(state=Job.State.ACCEPTED).order_by("image")
        known_ids = list(known.values_list("pk", flat=True))
        gold.gold_set(known.filter(pk__in=known_ids[:3]), project.pk, "exam")
        for annotator in annotators:
            for _ in range(Policy.of(project.pk).exam_images):
                self._hand_in(annotator)
        handed_in = [
            self._hand_in(annotator, fault)
            for annotator, (fault, _) in zip(cycle(annotators), _SCRIPT)
        ]
        first, second = annotators
        consensus.opinions_ask(Job.objects.filter(pk=handed_in[0].pk))
        self._hand_in(second, Fault.TEXT)
        jobs.job_skip(job_id=self._take(first).pk, user=first, reason="Out of focus")
        begun = self._take(second)
        self._save(begun, second, self._truth[begun.image.name][:3])
        for job, (_, verdict) in zip(handed_in, _SCRIPT, strict=True):
            if verdict != "wait":
                self._audit(job, auditor, verdict)
        gold.gold_set(known.filter(pk__in=known_ids[3:6]), project.pk, "hidden")

    def _take(self, annotator: User) -> Job:
        with dealing.job_dealt(project_id=self._project.pk, user=annotator) as job:
            return job

    def _save(self, job: Job, annotator: User, drawn: list[Word]) -> int:
        Job.objects.filter(pk=job.pk).update(active_seconds=_SECONDS_A_WORD * len(drawn))
        edits = jobs.Edits(uuid4(), job.revision, {uuid4(): word for word in drawn})
        return jobs.job_edit(job_id=job.pk, user=annotator, edits=edits)

    def _hand_in(self, annotator: User, fault: Fault | None = None) -> Job:
        job = self._take(annotator)
        job.revision = self._save(job, annotator, _spoilt(self._truth[job.image.name], fault))
        jobs.job_submit(job_id=job.pk, user=annotator, revision=job.revision)
        return job

    def _audit(self, job: Job, auditor: User, verdict: str) -> None:
        review = reviews.review_claim(job_id=job.pk, auditor=auditor)
        given, truth, revision = words.words_of(job), self._truth[job.image.name], job.revision
        wrong = [UUID(word_id) for word_id, word in given.items() if word not in truth]
        if verdict == "correct":
            lacking = [word for word in truth if word not in given.values()]
            mended = dict(zip(wrong or [uuid4()], lacking, strict=True))
            edits = jobs.Edits(uuid4(), revision, mended)
            revision = reviews.review_edit(review=review, auditor=auditor, edits=edits)
        if verdict == "return":
            issue = {"kind": Fault.TEXT, "word_id": wrong[0], "text": "Two letters are swapped."}
            issues.issue_put(review=review, issue_id=uuid4(), author=auditor, **issue)
        decided = Review.Verdict.RETURNED if verdict == "return" else Review.Verdict.ACCEPTED
        reviews.review_decide(review=review, auditor=auditor, verdict=decided, revision=revision)


def _spoilt(truth: list[Word], fault: Fault | None) -> list[Word]:
    """The shop's name is mistyped, left out, or outlined far too deep."""
    name, *others = truth
    match fault:
        case Fault.TEXT:
            swapped = name.text[0] + name.text[2:0:-1] + name.text[3:]
            return [replace(name, text=swapped), *others]
        case Fault.MISSING:
            return others
        case Fault.LOOSE:
            x1, y1, x2, y2, x3, y3, x4, y4 = name.points
            return [
                replace(name, points=(x1, y1 - 45, x2, y2 - 45, x3, y3 + 45, x4, y4 + 45)),
                *others,
            ]
    return truth
