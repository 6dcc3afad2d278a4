import secrets
from collections import Counter

from django.contrib.postgres.fields import ArrayField
from django.contrib.postgres.functions import RandomUUID
from django.contrib.postgres.indexes import GinIndex
from django.db import models
from django.db.models import F, Q
from django.db.models.functions import Length, Lower, Now
from django.urls import reverse

from core.models import Project, Task, User
from textocr import estimates
from textocr.splits import SPLITS


class Photo(models.Model):
    """A file as it was uploaded. The `_file` fields are storage names, by content hash."""

    sha256 = models.CharField(unique=True)
    original_file = models.CharField()
    picture_file = models.CharField()  # upright JPEG with no metadata: all that leaves the server
    preview_file = models.CharField()  # the same or, of a huge photo, a smaller copy to show first
    thumbnail_file = models.CharField()
    width = models.PositiveIntegerField()
    height = models.PositiveIntegerField()
    orientation = models.PositiveSmallIntegerField()
    fingerprint = models.BigIntegerField()


class ImageBatch(models.Model):
    """The images that one import added."""

    project = models.ForeignKey(Project, models.CASCADE, related_name="batches")
    name = models.CharField()


class Image(models.Model):
    """A photo's place in a project. Its labels may come first; until the photo does, it is null."""

    project = models.ForeignKey(Project, models.CASCADE, related_name="images")
    key = models.CharField(max_length=16)  # its id in exports
    name = models.CharField()
    path = models.CharField()  # where its photo, or until then its labels, came from; for matching
    photo = models.ForeignKey(Photo, models.PROTECT, null=True)
    width = models.PositiveIntegerField(null=True)
    height = models.PositiveIntegerField(null=True)
    split = models.CharField(default="")  # once set, never changed
    batch = models.ForeignKey(ImageBatch, models.CASCADE)
    licence = models.CharField(default="")  # of the photo, where the labels gave one
    frame = models.CharField(default="")  # of labels that wait for the photo; see `record.Frame`
    tags = ArrayField(models.CharField(), default=list)
    gold = models.CharField(default="")  # `exam` or `hidden`, if its words test annotators

    class Meta:
        indexes = [
            models.Index(fields=["project"], condition=~Q(tags=[]), name="image_tagged"),
            models.Index(fields=["project", "gold"], condition=~Q(gold=""), name="image_gold"),
        ]
        constraints = [models.UniqueConstraint(fields=["project", "key"], name="one_image_per_key")]

    @property
    def size(self) -> tuple[int, int] | None:
        return (self.width, self.height) if self.width and self.height else None


def job_id_new() -> int:
    """Random, or a job made as a test would stand out by its id. JavaScript holds 53 bits."""
    return secrets.randbits(53)


class Job(models.Model):
    """One person's work on one image."""

    class Kind(models.TextChoices):
        MAIN = "main"  # each image has one, whose words are exported once it is accepted
        OPINION = "opinion"  # the same image again, by someone else
        TEST = "test"  # made for one person, and never passed on
        QUESTION = "question"
        ANSWER = "answer"
        CAPTION = "caption"

    class State(models.TextChoices):
        OPEN = "open"
        CLAIMED = "claimed"
        RETURNED = "returned"
        SUBMITTED = "submitted"
        ACCEPTED = "accepted"
        SKIPPED = "skipped"
        REMOVED = "removed"

    # An open job's assignee has reserved it, or let its lease lapse. It is theirs until taken.
    EDITABLE = (State.OPEN, State.CLAIMED, State.RETURNED)
    FINISHED = (State.SUBMITTED, State.ACCEPTED)
    WRITTEN = (Kind.QUESTION, Kind.ANSWER, Kind.CAPTION)  # these have a text, and no words
    AUDITED = (Kind.MAIN, *WRITTEN)

    id = models.BigIntegerField(primary_key=True, default=job_id_new)
    kind = models.CharField(choices=Kind, default=Kind.MAIN)
    project = models.ForeignKey(Project, models.CASCADE, related_name="jobs", db_index=False)
    image = models.ForeignKey(Image, models.CASCADE, related_name="jobs")
    state = models.CharField(choices=State, default=State.OPEN)
    assignee = models.ForeignKey(User, models.PROTECT, null=True, db_index=False)
    lease_until = models.DateTimeField(null=True)  # a claim with none was assigned by an admin
    priority = models.PositiveIntegerField(default=0)
    state_before_removal = models.CharField(default="")
    submitted_at = models.DateTimeField(null=True)
    accepted_at = models.DateTimeField(null=True)  # unless it was imported so
    audited = models.BooleanField(default=False)  # an auditor has taken it at least once
    passed_audit = models.BooleanField(default=False)  # accepted by an auditor, not by an import
    assisted = models.BooleanField(default=False)  # a machine's words were shown to its annotator
    prelabelled = models.BooleanField(default=False)  # its suggestions are ready
    touched_at = models.DateTimeField(null=True)
    active_seconds = models.FloatField(default=0)  # of work since it was last claimed or submitted
    checked = models.IntegerField(default=-1)  # the revision whose words were scored for audit
    suspicion = models.FloatField(default=0)  # its worst word's score, which orders the audit
    times_returned = models.PositiveIntegerField(default=0)
    revision = models.PositiveIntegerField(default=0)
    word_count = models.PositiveIntegerField(default=0)
    words_made = models.PositiveIntegerField(default=0)  # the next new word's position
    text = models.TextField(default="")
    question = models.ForeignKey("self", models.CASCADE, null=True, related_name="answers")
    prompt = models.TextField(default="")  # of an answer: its question, as it was put

    class Meta:
        indexes = [
            models.Index(fields=["project", "state", "-priority", "image", "id"], name="job_queue"),
            models.Index(fields=["project", "image"], name="job_list"),
            models.Index(fields=["assignee", "project", "state"], name="job_own"),
            models.Index(
                fields=["project", "-suspicion", "submitted_at", "image"],
                condition=Q(state="submitted"),
                name="job_audit_queue",
            ),
            models.Index(
                fields=["project", "state", "submitted_at"],
                condition=Q(state__in=("submitted", "accepted"), kind="main")
                & ~Q(checked=F("revision")),
                name="job_unchecked",
            ),
            models.Index(
                fields=["project", "-priority", "image", "id"],
                condition=Q(state="open", prelabelled=False, word_count=0),
                name="job_unread",
            ),
            models.Index(
                fields=["project", "lease_until"],
                condition=Q(lease_until__isnull=False),
                name="job_leased",
            ),
        ]
        constraints = [
            models.UniqueConstraint(fields=["image"], condition=Q(kind="main"), name="one_main_job")
        ]

    def get_absolute_url(self) -> str:
        return reverse("job", args=[self.pk])

    @property
    def is_written(self) -> bool:
        return self.kind in self.WRITTEN


class Transition(models.Model):
    """A job as it stood after a change of state or holder. See `annotator.history`."""

    project = models.ForeignKey(Project, models.CASCADE, db_index=False)
    job = models.ForeignKey(Job, models.CASCADE, related_name="transitions")
    state = models.CharField(choices=Job.State)
    holder = models.ForeignKey(User, models.PROTECT, null=True, related_name="+", db_index=False)
    revision = models.PositiveIntegerField()
    by = models.ForeignKey(User, models.PROTECT, null=True, related_name="+", db_index=False)
    note = models.TextField()
    at = models.DateTimeField(db_default=Now())

    class Meta:
        indexes = [
            models.Index(
                fields=["project", "-id"], condition=Q(by__isnull=False), name="transition_newest"
            ),
            models.Index(
                fields=["project", "by", "-id"],
                condition=Q(by__isnull=False),
                name="transition_of_person",
            ),
        ]


class WordRow(models.Model):
    """A word as it stood from revision `added` until just before `closed`. Never overwritten."""

    class Source(models.TextChoices):
        DRAWN = "drawn"
        IMPORTED = "imported"
        SUGGESTED = "suggested"  # by a machine at first, whatever a person has made of it since

    spelling: str  # on a search result

    # Enforced by the triggers of migration 0002, for each statement and not for each row.
    job = models.ForeignKey(Job, models.CASCADE, related_name="word_rows", db_constraint=False)
    # The job's, repeated for the search index. Checking it would slow every import.
    project = models.ForeignKey(Project, models.DO_NOTHING, db_index=False, db_constraint=False)
    word_id = models.UUIDField(db_default=RandomUUID())
    position = models.PositiveIntegerField()  # words keep the order in which they were made
    added = models.PositiveIntegerField()
    closed = models.PositiveIntegerField(null=True)
    points = ArrayField(models.FloatField())
    text = models.CharField()
    legibility = models.CharField()
    vertical = models.BooleanField()
    source = models.CharField(choices=Source)

    class Meta:
        indexes = [
            models.Index(
                "project",
                Lower("text"),
                "id",
                condition=Q(closed=None) & ~Q(text=""),
                name="word_text",
            )
        ]


class Spelling(models.Model):
    """A lower-cased text that a word of the project has had. See `annotator.search`.

    Not unique, or a save would wait for any import that brings the same text.
    """

    # As for `WordRow.project`, which this repeats.
    project = models.ForeignKey(Project, models.CASCADE, db_index=False, db_constraint=False)
    text = models.CharField()

    class Meta:
        indexes = [
            models.Index("project", Length("text"), "text", name="spelling_order"),
            GinIndex(fields=["text"], opclasses=["gin_trgm_ops"], name="spelling_trigrams"),
        ]


class JobTally(models.Model):
    """What an accepted job adds to its project's statistics. See `textocr.statistics`."""

    job = models.OneToOneField(Job, models.CASCADE, primary_key=True, related_name="tally")
    counts = models.JSONField()
    # While its job is removed it is not in the project's sum, and is kept for this revision.
    shelved_at = models.PositiveIntegerField(null=True)


class ProjectTally(models.Model):
    project = models.OneToOneField(Project, models.CASCADE, primary_key=True)
    counts = models.JSONField(default=dict)


class Batch(models.Model):
    """The edits that made one revision. The client chooses the id, so a repeat is known as one."""

    job = models.ForeignKey(Job, models.CASCADE, related_name="batches", db_index=False)
    client_id = models.UUIDField()
    revision = models.PositiveIntegerField()
    author = models.ForeignKey(User, models.PROTECT)
    correction = models.BooleanField(default=False)  # by an auditor
    created_at = models.DateTimeField(db_default=Now())

    class Meta:
        constraints = [
            models.UniqueConstraint(fields=["job", "author", "client_id"], name="batch_once")
        ]


class Guidelines(models.Model):
    project = models.ForeignKey(Project, models.CASCADE, related_name="guidelines", db_index=False)
    version = models.PositiveIntegerField()
    text = models.TextField()
    author = models.ForeignKey(User, models.PROTECT)
    created_at = models.DateTimeField(db_default=Now())

    class Meta:
        constraints = [models.UniqueConstraint(fields=["project", "version"], name="one_version")]

    def get_absolute_url(self) -> str:
        return f"{reverse('guidelines', args=[self.project_id])}?version={self.version}"


class Figure(models.Model):
    """A picture for the guidelines."""

    project = models.ForeignKey(Project, models.CASCADE, related_name="figures")
    file = models.CharField()


class Question(models.Model):
    image = models.ForeignKey(Image, models.CASCADE, related_name="questions")
    text = models.TextField()
    answers = ArrayField(models.TextField())
    given_id = models.BigIntegerField(null=True)
    job = models.ForeignKey(Job, models.CASCADE, null=True, related_name="+")  # unless imported
    withdrawn = models.BooleanField(default=False)  # kept only for the exports that pin it


class Caption(models.Model):
    image = models.ForeignKey(Image, models.CASCADE, related_name="captions")
    text = models.TextField()
    job = models.ForeignKey(Job, models.CASCADE, null=True, related_name="+")
    withdrawn = models.BooleanField(default=False)


class Import(Task):
    """Files uploaded through the API. A draft until all of them have arrived."""

    celery_task = "annotator.import"

    options = models.JSONField()
    preview = models.BooleanField(default=False)
    result = models.JSONField(null=True)


class Upload(models.Model):
    task = models.ForeignKey(Import, models.CASCADE, related_name="uploads")
    name = models.CharField()
    file = models.CharField()
    size = models.BigIntegerField()


class Export(Task):
    celery_task = "annotator.export"

    number = models.PositiveIntegerField()
    counts = models.JSONField(null=True)  # per split, once it is frozen
    guidelines = models.PositiveIntegerField(default=1)  # the version in force at that moment
    errors = models.JSONField(null=True)  # a `textocr.estimates.Estimate` of the faults left in it
    train = models.CharField(default="")  # a preset to train with as soon as it is

    class Meta:
        constraints = [models.UniqueConstraint(fields=["project", "number"], name="export_number")]

    def get_absolute_url(self) -> str:
        return reverse("export", args=[self.project_id, self.number])

    @property
    def faults_left(self) -> str:
        return estimates.describe(self.errors)

    @property
    def statistics(self) -> dict[str, Counter[str]]:
        """Of each split, and last of the whole."""
        columns = {split: Counter[str]((self.counts or {}).get(split)) for split in SPLITS}
        return {**columns, "all": sum(columns.values(), Counter())}

    @property
    def totals(self) -> dict[str, int]:
        whole = self.statistics["all"]
        others = "questions", "captions", "without_photo", "leaked", "audited"
        return {
            "images": whole["images"],
            "words": whole["instances"],
            **{k: whole[k] for k in others},
        }


class ExportItem(models.Model):
    """All that could later change about an image, as it stood when the export was frozen."""

    FROM_IMAGE = ("key", "name", "split", "photo_id", "width", "height", "licence")

    export = models.ForeignKey(Export, models.CASCADE, related_name="items", db_index=False)
    job = models.ForeignKey(Job, models.PROTECT)
    revision = models.PositiveIntegerField()
    key = models.CharField()
    licence = models.CharField()
    split = models.CharField()
    name = models.CharField()
    photo = models.ForeignKey(Photo, models.PROTECT, null=True)
    width = models.PositiveIntegerField(null=True)
    height = models.PositiveIntegerField(null=True)
    question_ids = ArrayField(models.BigIntegerField())
    caption_ids = ArrayField(models.BigIntegerField())
    leaked = models.BooleanField()  # a near-duplicate is in another split, so it is not scored

    class Meta:
        indexes = [
            models.Index(fields=["export", "job"], name="export_pins"),
            models.Index(fields=["export", "id"], name="export_order"),
        ]


class Download(Task):
    celery_task = "annotator.download"

    export = models.ForeignKey(Export, models.CASCADE, related_name="downloads")
    packing = models.JSONField()  # a `packaging.Packing`
    file = models.CharField(default="")
    size = models.BigIntegerField(default=0)
    sha256 = models.CharField(default="")
    findings = models.JSONField(default=dict)
