from datetime import timedelta

import pytest
from django.utils import timezone

from core import tokens
from core.models import Activity, User
from core.models.tokens import Token
from tests.helpers import signed_in


def bearer(secret):
    client = signed_in(None)
    client.handler.enforce_csrf_checks = True
    client.credentials(HTTP_AUTHORIZATION=f"Bearer {secret}")
    return client


@pytest.fixture
def made(cast):
    return cast.auditor.post("/api/tokens/", {"name": "CI", "days": 30}).json()


def test_a_token_acts_as_its_user_and_no_further(made, project):
    script = bearer(made["secret"])
    assert script.get(f"/api/projects/{project.pk}/").json()["role"] == "auditor"
    assert script.post(f"/api/projects/{project.pk}/check/").status_code == 202
    assert script.post(f"/api/projects/{project.pk}/imports/").status_code == 403
    assert script.post("/api/tokens/", {"name": "Heir"}).status_code == 403
    assert script.get("/tokens/").status_code == 302


def test_the_secret_is_shown_once_and_not_stored(cast, made):
    secret = made.pop("secret")
    assert cast.auditor.get("/api/tokens/").json()["items"] == [made]
    page = cast.auditor.get("/tokens/").text
    assert made["hint"] in page
    kept = repr([*Token.objects.values(), *Activity.objects.values()])
    assert secret[len(made["hint"]) :] not in page + kept


@pytest.mark.parametrize("end", ["revoked", "expired", "deactivated", "mistyped"])
def test_a_token_stops_working(cast, made, end):
    secret = made["secret"]
    assert bearer(secret).get("/api/projects/").status_code == 200
    match end:
        case "revoked":
            assert cast.auditor.delete(f"/api/tokens/{made['id']}/").status_code == 204
        case "expired":
            Token.objects.update(expires_at=timezone.now() - timedelta(hours=1))
        case "deactivated":
            User.objects.filter(username="auditor").update(is_active=False)
        case "mistyped":
            secret = secret[:-1] + "é"
    refused = bearer(secret).get("/api/projects/")
    assert (refused.status_code, refused["WWW-Authenticate"]) == (401, "Bearer")


def test_a_dead_token_does_not_fall_back_on_the_session(cast):
    assert cast.admin.get("/api/projects/", HTTP_AUTHORIZATION="Bearer old").status_code == 401
    assert cast.admin.get("/api/projects/", HTTP_AUTHORIZATION="Basic eDp5").status_code == 200


def test_tokens_are_their_owners_alone(cast, made):
    assert cast.admin.get("/api/tokens/").json()["items"] == []
    assert cast.admin.delete(f"/api/tokens/{made['id']}/").status_code == 404


def test_one_query_finds_the_user_and_notes_the_use(made, django_assert_num_queries):
    now = timezone.now()
    for last, is_noted in ((None, True), (timedelta(hours=1), True), (timedelta(seconds=9), False)):
        Token.objects.update(used_at=last and now - last)
        with django_assert_num_queries(1):
            user = tokens.token_user(made["secret"])
            assert (user.username, user.is_superuser) == ("auditor", False)
        assert (Token.objects.get().used_at != (last and now - last)) == is_noted


@pytest.mark.parametrize(
    ("body", "status"),
    [({"name": "CI"}, 409), ({"name": " "}, 400), ({"name": "x", "days": 0}, 400)],
)
def test_a_bad_token_is_refused(cast, made, body, status):
    assert cast.auditor.post("/api/tokens/", body).status_code == status
    assert Token.objects.count() == 1
