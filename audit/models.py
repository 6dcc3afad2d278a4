import uuid

from django.contrib.postgres.fields import ArrayField
from django.db import models
from django.db.models import Q
from django.db.models.functions import Now
from django.urls import reverse

from annotator.models import Job, WordRow
from core import compiled
from core.models import Project, User

# Below this score a word is not worth an auditor's glance.
SHOWN = 0.15


class Policy(models.Model):
    """How closely a project's work is checked. With no row, these defaults hold."""

    project = models.OneToOneField(Project, models.CASCADE, primary_key=True)
    audit_rate = models.FloatField(default=0.2)  # the least, for someone with a long clean record
    gold_rate = models.FloatField(default=0.05)
    exam_images = models.PositiveSmallIntegerField(default=3)
    pass_mark = models.FloatField(default=0.8)
    consensus_share = models.FloatField(default=0)
    consensus_people = models.PositiveSmallIntegerField(default=2)
    answers = models.PositiveSmallIntegerField(default=10)  # to each question written here

    @classmethod
    def of(cls, project_id: int) -> "Policy":
        return policy_stored(project_id) or cls(project_id=project_id)


@compiled.first
def policy_stored(project_id: int) -> models.QuerySet[Policy]:
    return Policy.objects.filter(project=project_id)


class Submission(models.Model):
    """One handing-in of a job, and what came of it. Sampling and scorecards are built on these."""

    class Outcome(models.TextChoices):
        ACCEPTED = "accepted"
        RETURNED = "returned"
        UNSEEN = "unseen"  # accepted without an audit
        GRADED = "graded"  # compared with gold
        COMPARED = "compared"  # a second opinion

    project = models.ForeignKey(Project, models.CASCADE, db_index=False)
    job = models.ForeignKey(Job, models.CASCADE, related_name="submissions")
    annotator = models.ForeignKey(User, models.PROTECT, db_index=False)
    revision = models.PositiveIntegerField()
    first = models.BooleanField()  # the job had not been returned before
    written = models.BooleanField(default=False)  # a question, an answer or a caption
    words = models.PositiveIntegerField()
    seconds = models.FloatField()
    created_at = models.DateTimeField(db_default=Now())
    chance = models.FloatField(default=1)  # of being drawn for audit, whatever its suspects
    drawn = models.BooleanField(default=True)
    suspicious = models.BooleanField(default=False)  # so it would be audited even if not drawn
    outcome = models.CharField(choices=Outcome, default="")
    decided_at = models.DateTimeField(null=True)
    faults = models.PositiveIntegerField(default=0)
    passed = models.BooleanField(null=True)  # what it adds to the annotator's record, if anything
    agreement = ArrayField(models.PositiveIntegerField(), null=True)  # a `differences.Agreement`
    unread = models.BooleanField(default=False)  # it was corrected, and they have not looked

    class Meta:
        indexes = [
            models.Index(fields=["project", "created_at"], name="submission_dates"),
            models.Index(
                fields=["project", "annotator", "written", "-decided_at"],
                condition=Q(passed__isnull=False),
                name="submission_record",
            ),
            models.Index(
                fields=["project", "annotator"], condition=Q(unread=True), name="submission_unread"
            ),
        ]


class Review(models.Model):
    """One auditor's look at a job. While it has no verdict, it is their claim."""

    class Verdict(models.TextChoices):
        ACCEPTED = "accepted"
        RETURNED = "returned"
        CORRECTED = "corrected"  # one word, from the grid; the job's state stays

    project = models.ForeignKey(Project, models.CASCADE)
    job = models.ForeignKey(Job, models.CASCADE, related_name="reviews")
    revision = models.PositiveIntegerField()  # as it was taken
    final_revision = models.PositiveIntegerField(null=True)  # with the auditor's corrections
    auditor = models.ForeignKey(User, models.PROTECT)
    lease_until = models.DateTimeField()
    verdict = models.CharField(choices=Verdict, default="")
    decided_at = models.DateTimeField(null=True)

    class Meta:
        constraints = [
            models.UniqueConstraint(fields=["job"], condition=Q(verdict=""), name="one_open_review")
        ]

    def get_absolute_url(self) -> str:
        return reverse("review", args=[self.pk])


class Issue(models.Model):
    """A fault in a word, at a place or, with neither, in the image as a whole."""

    id = models.UUIDField(primary_key=True, default=uuid.uuid4)
    project = models.ForeignKey(Project, models.CASCADE, db_index=False)
    job = models.ForeignKey(Job, models.CASCADE, related_name="issues")
    review = models.ForeignKey(Review, models.CASCADE, null=True, related_name="issues")  # or gold
    submission = models.ForeignKey(Submission, models.CASCADE, null=True, related_name="issues")
    kind = models.CharField()  # a `differences.Fault`, or "other"
    word_id = models.UUIDField(null=True)
    place = ArrayField(models.FloatField(), null=True)
    text = models.TextField(default="")
    # Where it was corrected or graded: the word as it was given, and as it should be.
    given = models.JSONField(null=True)
    right = models.JSONField(null=True)
    author = models.ForeignKey(User, models.PROTECT, null=True)
    created_at = models.DateTimeField(db_default=Now())


class Reply(models.Model):
    id = models.UUIDField(primary_key=True, default=uuid.uuid4)
    issue = models.ForeignKey(Issue, models.CASCADE, related_name="replies")
    text = models.TextField()
    author = models.ForeignKey(User, models.PROTECT)
    created_at = models.DateTimeField(db_default=Now())


class Suspect(models.Model):
    """How doubtful a word is or, with no row, text that nobody labelled. See `audit.suspects`."""

    class Source(models.TextChoices):
        PRELABELLER = "pre-labeller"
        SPOTTER = "spotter"
        ANSWERS = "answers"
        CONSENSUS = "consensus"

    project = models.ForeignKey(Project, models.CASCADE, db_index=False)
    job = models.ForeignKey(Job, models.CASCADE, related_name="suspects")
    row = models.OneToOneField(WordRow, models.CASCADE, null=True, related_name="suspect")
    source = models.CharField(choices=Source)
    reason = models.CharField()
    detail = models.TextField()
    proposal = models.JSONField(null=True)  # the word as it should be; always there if no row is
    score = models.FloatField()
    dismissed_by = models.ForeignKey(User, models.PROTECT, null=True, db_index=False)

    class Meta:
        indexes = [
            models.Index(
                fields=["project", "-score", "id"],
                condition=Q(dismissed_by=None),
                name="suspect_queue",
            ),
            models.Index(
                fields=["project", "reason", "-score", "id"],
                condition=Q(dismissed_by=None, score__gte=SHOWN),
                name="suspect_reasons",
            ),
        ]


class Exam(models.Model):
    """One sitting. A person's newest decides whether they may work."""

    class State(models.TextChoices):
        SITTING = "sitting"
        PASSED = "passed"
        FAILED = "failed"
        WAIVED = "waived"

    project = models.ForeignKey(Project, models.CASCADE)
    user = models.ForeignKey(User, models.PROTECT, related_name="exams")
    state = models.CharField(choices=State, default=State.SITTING)
    images = models.PositiveSmallIntegerField(default=0)
    score = models.FloatField(null=True)


class Trial(models.Model):
    """A job on a gold image."""

    job = models.OneToOneField(Job, models.CASCADE, primary_key=True, related_name="trial")
    gold_job = models.ForeignKey(Job, models.CASCADE, related_name="+")
    gold_revision = models.PositiveIntegerField()
    exam = models.ForeignKey(Exam, models.CASCADE, null=True, related_name="trials")
    planted = models.JSONField(null=True)  # wrong words that were put before the annotator
    swallowed = models.PositiveSmallIntegerField(default=0)  # those that they handed in
