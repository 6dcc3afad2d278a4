import pytest

from annotator.models import Job, WordRow
from audit.models import Suspect
from core.tokens import token_create
from ml.runs.models import StoredWeights
from ml.runs.services import runs_queue
from tests.helpers import bring, edit, freeze, raise_issue, submit_one, take
from tests.scenes import labelled, photo
from textocr.api.common import WordInfo


@pytest.fixture
def ids(cast, project):
    """A project with three or more of everything that is listed, and an id for each parameter."""
    api, admin = f"/api/projects/{project.pk}/", cast.admin
    bring(project, labelled(range(3)), "accepted")
    freeze(project)
    bring(project, labelled(range(3, 6)), "accepted")
    accepted = list(project.jobs.values_list("pk", flat=True))
    export = freeze(project)
    freeze(project)
    admin.post(f"{api}audit-bulk/", {"action": "opinion", "ids": accepted[:3]})
    for _ in range(3):
        submit_one(cast.colleague, project, edit("Other"))
    bring(project, {f"open{n}.jpg": photo(20 + n) for n in range(3)})
    reviewed = submit_one(cast.annotator, project, edit())
    review = take(admin, project)
    raise_issue(admin, review, text="Look again")
    for action in ("remove", "restore") * 2:
        admin.post(f"{api}bulk/", {"action": action, "ids": accepted[:1]})
    for n, name in enumerate(("textocr", "coco", "cvat")):
        task = admin.post(f"{api}imports/").json()
        download = admin.post(f"{api}exports/2/downloads/", {"format": name}).json()
        admin.post(f"{api}guidelines/", {"text": name, "base": n + 1})
        (run,) = runs_queue(export=export, models=["spotter"], preset="smoke", by=None)
        StoredWeights.objects.create(project=project, name=name, model="crnn", alphabet=36)
        token, _ = token_create(user=admin.user, name=name, days=None, by=None)
    for item in export.items.all():
        ask = run.asks.create(project=project, item=item, created_by=admin.user)
    row = WordRow.objects.filter(job=accepted[-1]).first()
    proposal = WordInfo(points=row.points, text="Right", legibility="legible", vertical=False)
    doubt = {"source": "spotter", "reason": "text", "proposal": proposal, "score": 0.5}
    return {
        "project_id": project.pk,
        "job_id": accepted[0],
        "held_job_id": admin.post(f"{api}next-job/").json()["id"],
        "review_id": review["id"],
        "issue_id": str(Job.objects.get(pk=reviewed).issues.get().pk),
        "row_id": row.pk,
        "suspect_id": Suspect.objects.create(project=project, job=row.job, row=row, **doubt).pk,
        "import_id": task["id"],
        "number": export.number,
        "download_id": download["id"],
        "run_id": run.pk,
        "ask_id": ask.pk,
        "member_id": project.members.get(user=cast.colleague.user).pk,
        "user_id": cast.colleague.user.pk,
        "token_id": token.pk,
    }
