"""Every route, as every kind of user."""

import re

import pytest
from django.db import transaction
from django.db.models.functions import Now
from django.urls import get_resolver

from annotator.downloads import download_request
from annotator.guidelines import figure_add
from annotator.models import WordRow
from annotator.packaging import Packing
from audit.models import Review, Suspect
from audit.reviews import review_claim
from core.models import Member, User
from ml.runs.services import runs_queue
from tests.helpers import bring, freeze, signed_in, submit_one
from tests.scenes import labelled, photo

RANKS = ["stranger", "outsider", "colleague", "annotator", "auditor", "admin", "operator"]
PROJECT, EXPORT, JOB = "projects/<project_id>/", "exports/<number>/", "api/jobs/<job_id>/"
API, REVIEW = f"api/{PROJECT}", "api/reviews/<review_id>/"
# The lowest rank that may use each route. The job belongs to "annotator".
ROUTES = {
    "stranger": [
        *["setup/<token>/", "password/forgotten/", "password/<uidb64>/<token>/"],
        *(f"sign-in/{rest}" for rest in ["", "provider/", "provider/back/"]),
    ],
    "outsider": [
        *["", "password/", "sign-out/", "account/", "api/projects/"],
        *(f"api/account/{rest}" for rest in ["", "email/", "identity/"]),
        *["tokens/", "api/tokens/", "api-docs/", "api/schema/"],
    ],
    "colleague": [
        *(PROJECT + rest for rest in ["", "guidelines/", "scorecards/"]),
        *(API + rest for rest in ["next-job/", "upcoming/", "guidelines/", "scorecards.csv"]),
        *(API + rest for rest in ["", "guidelines/versions/", "scorecards/"]),
        "api/figures/<figure_id>/",
        *[
            "asks/<ask_id>/",
            "api/asks/<ask_id>/",
            "api/runs/<run_id>/asks/",
            "api/runs/<run_id>/photo/",
        ],
    ],
    "annotator": [
        "jobs/<job_id>/",
        *(
            JOB + rest
            for rest in ["", "edits/", "lease/", "submit/", "skip/", "text/", "feedback-read/"]
        ),
        *(JOB + rest for rest in ["photo/", "preview/", "thumbnail/"]),
        *(JOB + rest for rest in ["help/", "word-at/", "read/", "snap/"]),
        "api/issues/<issue_id>/replies/",
        f"{PROJECT}scorecards/<user_id>/",
    ],
    "auditor": [
        *(PROJECT + rest for rest in ["images/", "words/", "statistics/", "consensus/"]),
        *(API + rest for rest in ["statistics/", "next-review/", "check/"]),
        *(f"api/words/<row_id>/{rest}" for rest in ["", "crop/"]),
        *(f"api/suspects/<suspect_id>/{rest}/" for rest in ["apply", "dismiss", "crop"]),
        *(API + rest for rest in ["images/", "images/filters/", "words/", "suspects/"]),
        *(API + rest for rest in ["consensus/", "progress/"]),
        "jobs/<job_id>/history/",
        f"{JOB}history/",
        f"{JOB}review/",
        "reviews/<review_id>/",
        *(REVIEW + rest for rest in ["", "lease/", "edits/", "issues/<issue_id>/", "decision/"]),
    ],
    "admin": [
        *(PROJECT + rest for rest in ["members/", "import/", "exports/", "settings/"]),
        *(PROJECT + EXPORT + rest for rest in ["", "statistics/", "changes/"]),
        *(f"{API}{rest}/" for rest in ["members", "imports", "exports", "bulk", "audit-bulk"]),
        *(f"{API}{rest}/" for rest in ["policy", "assistance", "figures", "weights", "runs"]),
        *(
            f"{API}{EXPORT}{rest}"
            for rest in ["", "downloads/", "runs/", "statistics/", "changes/"]
        ),
        f"{API}bucket-imports/",
        *(f"api/imports/<import_id>/{rest}" for rest in ["", "files/", "start/", "discard/"]),
        *(f"api/downloads/<download_id>/{rest}" for rest in ["", "file/"]),
        *(f"api/runs/<run_id>/{rest}" for rest in ["", "cancel/", "weights/", "file/", "report/"]),
        *(f"api/members/<member_id>/{rest}" for rest in ["", "exam/", "mail/"]),
        "runs/<run_id>/",
        *(f"{api}{PROJECT}activity/" for api in ["", "api/"]),
        *(f"{api}{PROJECT}{rest}/" for api in ["", "api/"] for rest in ["webhooks"]),
        *(f"api/webhooks/<webhook_id>/{rest}" for rest in ["", "test/", "retry/", "deliveries/"]),
    ],
    "operator": [
        *["activity/", "api/activity/", "workers/", "api/workers/"],
        *["people/", "people/<user_id>/", "api/people/"],
        *(f"api/people/<user_id>/{rest}" for rest in ["", "link/", "mail/"]),
    ],
}


def routes(patterns, prefix=""):
    for pattern in patterns:
        route = prefix + str(pattern.pattern).replace("<int:", "<").replace("<uuid:", "<")
        if hasattr(pattern, "url_patterns"):
            yield from routes(pattern.url_patterns, route)
        else:
            methods = getattr(getattr(pattern.callback, "cls", None), "http_method_names", ["get"])
            yield route, min(set(methods) - {"options"}).upper()


OWN = ["api/tokens/<token_id>/"]  # rank counts for nothing; see tests/core/test_tokens.py
METHODS = dict(routes(get_resolver().url_patterns))


def test_every_route_has_a_rule():
    assert sorted(METHODS) == sorted(route for group in [*ROUTES.values(), OWN] for route in group)


@pytest.fixture
def values(cast, project):
    bring(project, labelled(range(3)) | {"open.jpg": photo(9)}, "accepted")
    job = submit_one(cast.annotator, project)
    freeze(project)
    export = freeze(project)
    (run,) = runs_queue(export=export, models=["spotter"], preset="smoke", by=None)
    export.runs.update(weights_file=project.images.first().photo.picture_file)
    earlier = Review.objects.create(
        project=project,
        job_id=job,
        revision=0,
        auditor=cast.admin.user,
        lease_until=Now(),
        verdict="returned",
        decided_at=Now(),
    )
    row = WordRow.objects.first()
    cast.operator = signed_in(User.objects.create_superuser("operator"))
    return {
        "webhook_id": project.webhooks.create(url="http://localhost/", events=[]).pk,
        "issue_id": earlier.issues.create(project=project, job_id=job, kind="other").pk,
        "suspect_id": Suspect.objects.create(
            project=project, job=row.job, row=row, source="spotter", score=1
        ).pk,
        "figure_id": figure_add(project=project, data=photo(0)).pk,
        "ask_id": run.asks.create(project=project, item=export.items.first(), text="x").pk,
        "user_id": cast.annotator.user.pk,
        "project_id": project.pk,
        "job_id": job,
        "review_id": review_claim(job_id=job, auditor=cast.auditor.user).pk,
        "number": export.number,
        "download_id": download_request(export=export, packing=Packing(), by=None).pk,
        "row_id": row.pk,
        "run_id": run.pk,
        "import_id": cast.admin.post(f"/api/projects/{project.pk}/imports/").json()["id"],
        "member_id": Member.objects.get(user=cast.colleague.user).pk,
    }


@pytest.mark.parametrize("lowest", RANKS[1:])
def test_a_route_answers_its_rank_and_those_above(cast, values, lowest):
    for route in ROUTES[lowest]:
        url = "/" + re.sub(r"<(\w+)>", lambda found: str(values[found[1]]), route)
        for rank in RANKS:
            with transaction.atomic():
                response = getattr(cast, rank).generic(METHODS[route], url)
                transaction.set_rollback(True)
            if RANKS.index(rank) >= RANKS.index(lowest):
                expected = (200, 201, 202, 204, 400, 405, 409)
            elif rank == "stranger":
                expected = (401,) if route.startswith("api/") else (302,)
            else:
                expected = (
                    (404,)
                    if rank == "outsider" and "<" in route and lowest != "operator"
                    else (403,)
                )
            assert response.status_code in expected, (url, rank)


def test_a_change_needs_the_csrf_token(cast, project):
    cast.admin.handler.enforce_csrf_checks = True
    assert cast.admin.post(f"/api/projects/{project.pk}/imports/").status_code == 403
