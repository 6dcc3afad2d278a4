"""Reading the second opinions that `audit.consensus` has compared."""

from typing import NamedTuple

from django.db.models import Count, Q

from annotator.models import Job
from audit import suspects
from audit.models import Submission, Suspect
from audit.scorecards import agreement_sums
from core.models import Project
from core.paging import rows_after
from textocr.differences import Agreement


class Opinion(NamedTuple):
    submission: Submission
    main: Job
    agreement: Agreement
    unsettled: int


class Opinions(NamedTuple):
    rows: list[Opinion]
    more: int | None  # the `after` of the next page
    whole: Agreement
    waiting: int


def opinions_page(project: Project, after: int, most: int) -> Opinions:
    """Newest first, each with how far it agrees and what is left to settle."""
    compared = Submission.objects.filter(project=project, outcome=Submission.Outcome.COMPARED)
    page, more = rows_after(compared.select_related("annotator", "job__image"), after, most, "-pk")
    on_page = project.jobs.filter(kind=Job.Kind.MAIN, image__in=[s.job.image_id for s in page])
    mains = {job.image_id: job for job in on_page.select_related("assignee")}
    unsettled = suspects.suspects_open(project.pk).filter(
        source=Suspect.Source.CONSENSUS, job__in=mains.values()
    )
    counts = dict(unsettled.order_by().values_list("job").annotate(count=Count("*")))
    rows = []
    for one in page:
        main = mains[one.job.image_id]
        rows.append(Opinion(one, main, Agreement(*one.agreement or ()), counts.get(main.pk, 0)))
    return Opinions(
        rows,
        more,
        whole=Agreement(*compared.aggregate(**agreement_sums("all", Q())).values()),
        waiting=project.jobs.filter(kind=Job.Kind.OPINION, state__in=Job.EDITABLE).count(),
    )
