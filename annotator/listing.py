"""The lists that both pages and the API show."""

from django.db.models import F, Func, OuterRef, QuerySet, Subquery

from annotator.models import Caption, Job, Question, Transition
from annotator.selection import Selection
from core.models import Project

_MOST_BATCHES = 200


def jobs_listed(project: Project, chosen: Selection) -> QuerySet[Job]:
    """With their images and annotators and, in a list of skipped ones, each one's `reason`."""
    jobs = chosen.jobs(project).select_related("image", "assignee")
    if chosen.state != Job.State.SKIPPED:
        return jobs
    last = Transition.objects.filter(job=OuterRef("pk")).order_by("-pk")
    return jobs.annotate(reason=Subquery(last.values("note")[:1]))


def filters_of(project: Project) -> dict[str, list[str]]:
    tags = project.images.exclude(tags=[]).annotate(tag=Func(F("tags"), function="unnest"))
    batches = project.batches.order_by("-pk").values_list("name", flat=True)
    return {
        "tags": sorted(tags.values_list("tag", flat=True).distinct()),
        "batches": list(batches[:_MOST_BATCHES]),
    }


def history_of(job: Job) -> tuple[QuerySet[Transition], QuerySet[Question], QuerySet[Caption]]:
    """Of its image, and so of the image's other jobs too."""
    transitions = Transition.objects.filter(job__image=job.image_id).order_by("pk")
    return (
        transitions.select_related("job", "by", "holder"),
        job.image.questions.filter(withdrawn=False).order_by("pk"),
        job.image.captions.filter(withdrawn=False).order_by("pk"),
    )
