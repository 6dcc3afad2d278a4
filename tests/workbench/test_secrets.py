"""Read everything that can be read, by every route and id, and look at what comes back."""

import csv
import io
import json
import uuid
from itertools import product

import pytest
from django.apps import apps

from annotator.downloads import download_perform, download_request
from annotator.models import Image, Job
from annotator.packaging import Packing
from core.models import Member, Project, User
from ml.runs.answering.models import Ask
from ml.runs.answering.replying import ask_perform
from ml.runs.files import read
from ml.runs.services import runs_queue
from ml.runs.training import run_perform
from tests import helpers
from tests.helpers import bring, claim, edit, freeze, signed_in, submit_one, take
from tests.scenes import box, icdar, photo
from tests.workbench.routes import OPERATIONS, filled, parameters
from textocr.word import Word

MARKUP = "<x-y\"'>"
# The model of each parameter of a path. A route with another must be added here.
MODELS = {
    "project_id": "core.Project",
    "user_id": "core.User",
    "webhook_id": "core.Webhook",
    "job_id": "annotator.Job",
    "row_id": "annotator.WordRow",
    "figure_id": "annotator.Figure",
    "import_id": "annotator.Import",
    "download_id": "annotator.Download",
    "review_id": "audit.Review",
    "suspect_id": "audit.Suspect",
    "run_id": "runs.Run",
    "ask_id": "runs.Ask",
}
LABELLED = {"gold": "train", "imported": "train", "tuning": "val", "withheld": "test"}
SECRETS = [f"secret{what}" for what in (*LABELLED, "colleague", "answer", "undecided")]


def crawl(client, keys):
    """Each path that answers, with its response and its bytes."""
    ids = {
        name: apps.get_model(m).objects.values_list("pk", flat=True) for name, m in MODELS.items()
    }
    ids["number"] = [1]
    for route, operations in OPERATIONS.items():
        names = parameters(route)
        if (operations and "GET" not in operations) or "token" in names:
            continue
        query = operations and operations["GET"].inputs.get("query")
        by_key = query and "image" in query.model_fields
        for chosen in product(*(ids[name] for name in names)):
            path = filled(route, dict(zip(names, chosen, strict=True)))
            for url in [f"{path}?image={key}" for key in keys] if by_key else [path]:
                if (response := client.get(url)).status_code == 200:
                    yield url, response, response.getvalue()


def fill(cast, project):
    """Work at every stage. Its texts hold markup, and those not for "annotator" a secret."""
    api, files, asked = f"/api/projects/{project.pk}/", {}, []
    Project.objects.filter(pk=project.pk).update(name=f"Signs é{MARKUP};")
    for seed, (what, split) in enumerate(LABELLED.items()):
        name, word = f"secret{what}{MARKUP}", Word(box(9, 9, 99, 40), f"secret{what}{MARKUP}")
        files |= {f"{name}.jpg": photo(seed), f"gt_{name}.txt": icdar([word])}
        answers = [f"secretanswer{MARKUP}"]
        asked.append({"image_id": name, "set_name": split, "question": MARKUP, "answers": answers})
    bring(
        project,
        files | {"q.json": json.dumps({"dataset_name": "textvqa", "data": asked}).encode()},
        "accepted",
    )
    bring(project, {f"{n}{MARKUP}.jpg": photo(n) for n in range(5, 10)})
    helpers.set_policy(project, gold_rate=0, audit_rate=1)

    submit_one(cast.colleague, project, edit(f"secretcolleague{MARKUP}"))
    helpers.decide(cast.auditor, take(cast.auditor, project), "accepted")
    own = submit_one(cast.annotator, project, edit(f"own{MARKUP}"))
    review, issue = take(cast.auditor, project), uuid.uuid4()
    helpers.raise_issue(cast.auditor, review, id=issue, text=MARKUP)
    helpers.decide(cast.auditor, review, "accepted")
    cast.annotator.post(f"/api/issues/{issue}/replies/", {"id": uuid.uuid4(), "text": MARKUP})
    submit_one(cast.annotator, project)
    helpers.raise_issue(cast.auditor, take(cast.auditor, project), text=f"secretundecided{MARKUP}")
    cast.colleague.post(
        f"/api/jobs/{claim(cast.colleague, project)['id']}/skip/", {"reason": MARKUP}
    )
    cast.admin.post(f"{api}guidelines/", {"text": f"{MARKUP} [a]({MARKUP})", "base": 1})
    cast.admin.post("/api/tokens/", {"name": MARKUP})
    Member.objects.create(
        project=project, user=User.objects.create(username="-1+1"), role="auditor"
    )

    export = freeze(project)
    download_perform(download_request(export=export, packing=Packing(), by=None).pk)
    options = {"tokens": "annotations", "features": "none"}
    (run,) = runs_queue(
        export=export, models=["pixelm4c"], preset="smoke", by=None, options=options
    )
    run_perform(run.pk)
    for item in export.items.all():
        asking = {"image": item.key, "question": MARKUP}
        refused = cast.annotator.post(f"/api/runs/{run.pk}/asks/", asking).status_code == 400
        assert refused == (item.job_id != own)
        ask_perform(cast.auditor.post(f"/api/runs/{run.pk}/asks/", asking).json()["id"])
    assert Ask.objects.exclude(reply=None).count() == export.items.count()

    gold = project.jobs.get(image__name__startswith="secretgold")
    cast.admin.post(f"{api}audit-bulk/", {"action": "hidden", "ids": [gold.pk]})
    helpers.set_policy(project, gold_rate=1)
    assert Job.objects.get(pk=submit_one(cast.annotator, project)).kind == Job.Kind.TEST
    return list(export.items.values_list("key", flat=True))


@pytest.mark.django_db(transaction=True)
def test_secrets_reach_no_annotator_and_text_stays_text(cast, project):
    keys = fill(cast, project)
    others = Image.objects.exclude(jobs__assignee=cast.annotator.user)
    pictures = {read(image.photo.picture_file) for image in others}
    seen = list(crawl(cast.annotator, keys))
    assert any(b"own" in content and "/asks/" in url for url, _, content in seen)
    for url, _, content in seen:
        assert not [secret for secret in SECRETS if secret.encode() in content.lower()], url
        assert content not in pictures, url

    everything = list(crawl(signed_in(User.objects.create_superuser("operator")), keys))
    assert pictures <= {content for _, _, content in everything}
    for secret in SECRETS:
        assert any(secret.encode() in content for _, _, content in everything), secret
    for url, response, content in [*seen, *everything]:
        assert "script-src 'self';" in response["Content-Security-Policy"], url
        assert response["X-Content-Type-Options"] == "nosniff", url
        name = response.get("Content-Disposition", "")
        assert name.isascii() and "<" not in name, url  # noqa: PT018
        if response["Content-Type"].startswith("text/html"):
            assert b"<x-y" not in content and b'x-y"' not in content, url  # noqa: PT018
        if response["Content-Type"].startswith("text/csv"):
            cells = [cell for row in csv.reader(io.StringIO(response.text)) for cell in row]
            assert not [cell for cell in cells if cell.startswith(("=", "+", "-", "@"))], url
