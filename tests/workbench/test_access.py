"""Every route and method, as every kind of user, by session and by token."""

from copy import deepcopy

import pytest
from django.db import transaction
from django.db.models.functions import Now

from annotator.downloads import download_request
from annotator.guidelines import figure_add
from annotator.models import WordRow
from annotator.packaging import Packing
from audit.models import Review, Suspect
from audit.reviews import review_claim
from core.models import Member, User
from ml.runs.services import runs_queue
from tests.core.accounts import with_token
from tests.helpers import bring, freeze, signed_in, submit_one
from tests.scenes import labelled, photo
from tests.workbench.routes import OPERATIONS, filled, parameters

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
# Where one method of a route needs more.
RAISED = {("POST", "api/projects/"): "operator", ("POST", f"{API}guidelines/"): "admin"}
OWN = "api/tokens/<token_id>/"  # only its owner's, whatever the rank
NEEDS_SESSION = {
    ("POST", "api/tokens/"),
    *(("POST", f"api/people/<user_id>/{x}/") for x in ("link", "mail")),
}
LOWEST = {route: rank for rank, group in ROUTES.items() for route in group}
METHODS = ["GET", "POST", "PUT", "PATCH", "DELETE"]
# Other requests have no body, so one that is let in may still be turned down for that.
BODIES = {"/api/projects/": '{"name": "New"}'}
LET_IN = {200, 201, 202, 204, 400, 409}


def test_every_route_has_one_rule():
    assert sorted(OPERATIONS) == sorted([OWN, *(r for group in ROUTES.values() for r in group)])


def test_the_schema_publishes_these_rules():
    roles = {"colleague": "annotator", "outsider": None, "operator": None}
    for route, rank in LOWEST.items():
        for method, operation in OPERATIONS[route].items():
            lowest = RAISED.get((method, route), rank)
            assert operation.role == roles.get(lowest, lowest), (method, route)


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


def status(client, method, url):
    """With nothing kept of what the request did."""
    cookies = deepcopy(client.cookies)
    with transaction.atomic():
        response = client.generic(method, url, BODIES.get(url, ""), "application/json")
        transaction.set_rollback(True)
    client.cookies = cookies
    to_sign_in = response.get("Location", "").startswith("/sign-in/?next=")
    return 401 if to_sign_in else response.status_code


def expected(rank, method, route, *, by_token):
    """A project's things are not even there for someone outside it."""
    operations, lowest = OPERATIONS[route], RAISED.get((method, route), LOWEST[route])
    if lowest == "stranger":
        return {200, 404, 405}
    if rank == "stranger" or (by_token and not operations):
        return {401}
    if operations and method not in operations:
        return {405}
    if RANKS.index(rank) < RANKS.index(lowest):
        return {404} if rank == "outsider" and parameters(route) and lowest != "operator" else {403}
    if by_token and (method, route) in NEEDS_SESSION:
        return {403}
    return {302, 405} if route == "sign-out/" else LET_IN


def trials(route):
    """A page treats all methods alike, and a method that an endpoint lacks is nobody's."""
    declared = OPERATIONS[route] or ["GET"]
    below = RANKS[: RANKS.index(LOWEST[route])]
    for method in METHODS:
        if method in declared:
            yield from ((rank, method, False) for rank in RANKS)
            yield from (
                (rank, method, True) for rank in (RANKS if OPERATIONS[route] else RANKS[-1:])
            )
        else:
            others = ["stranger", "operator"] if OPERATIONS[route] else below[:1] + below[1:][-1:]
            yield from ((rank, method, False) for rank in others)


def test_a_route_answers_its_rank_and_those_above(cast, values):
    values |= {"token": "guess", "uidb64": "guess"}
    sessions = {rank: getattr(cast, rank) for rank in RANKS}
    scripts = {rank: with_token(client.user) for rank, client in sessions.items()}
    wrong = []
    for route in LOWEST:
        for rank, method, by_token in trials(route):
            got = status((scripts if by_token else sessions)[rank], method, filled(route, values))
            if got not in expected(rank, method, route, by_token=by_token):
                wrong.append(f"{method} {route} as {rank}{' by token' * by_token}: {got}")
    assert not wrong, "\n".join(wrong)

    own = filled(OWN, {"token_id": cast.annotator.user.tokens.get().pk})
    for clients in (sessions, scripts):
        got = {rank: status(client, "DELETE", own) for rank, client in clients.items()}
        assert got == dict.fromkeys(RANKS, 404) | {"stranger": 401, "annotator": 204}


def test_every_change_by_session_needs_the_csrf_token(cast, values):
    values |= {"token": "guess", "uidb64": "guess", "token_id": 1}
    cast.operator.handler.enforce_csrf_checks = True
    for route, operations in OPERATIONS.items():
        for method in set(operations or ["POST"]) - {"GET"}:
            assert status(cast.operator, method, filled(route, values)) == 403, (method, route)
