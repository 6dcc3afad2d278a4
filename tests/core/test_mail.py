"""Links by mail, through an SMTP server on loopback."""

import threading
from urllib.parse import parse_qs, urlsplit

import pytest
from django.test import Client

from benchmarks.servers import free_port
from core.identity import throttle
from core.models import User
from tests.core.accounts import PASSWORD, add, choose_password
from tests.serving import mail_server, mailed_link

ADDRESS = "ann@example.org"


@pytest.fixture
def inbox(settings):
    with mail_server() as (port, received):
        settings.EMAIL_BACKEND = "django.core.mail.backends.smtp.EmailBackend"
        settings.MAIL_IS_SET_UP, settings.PUBLIC_URL = True, "https://labels.example.org"
        settings.EMAIL_HOST, settings.EMAIL_PORT = "127.0.0.1", port
        yield received


def invite(client, project, name="ann", to=ADDRESS):
    return client.post(
        f"/api/members/{add(client, project, name).json()['id']}/mail/", {"email": to}
    )


def forget(name):
    before = set(threading.enumerate())
    page = Client().post("/password/forgotten/", {"name": name})
    for sender in set(threading.enumerate()) - before:
        sender.join(5)
    return page


def test_an_address_is_the_accounts_only_once_its_invitation_is_used(cast, project, inbox):
    assert invite(cast.admin, project).json() == {"to": ADDRESS}
    link = mailed_link(inbox, ADDRESS)
    assert link.startswith("https://labels.example.org/password/")
    forget("ann")
    assert (inbox.empty(), User.objects.get(username="ann").email) == (True, "")
    choose_password(link)
    forget(ADDRESS.upper())
    choose_password(mailed_link(inbox, ADDRESS), "another horse")
    assert Client().login(username="ann", password="another horse")


def test_a_projects_admin_cannot_mail_themselves_a_way_into_an_account(cast, project, inbox):
    add(cast.outsider, cast.outsider.user.memberships.get().project, "elsewhere")
    for name in ("auditor", "elsewhere"):
        assert invite(cast.admin, project, name).json()["code"] == "no_invitation"
    assert inbox.empty()


def test_the_forgotten_page_tells_nothing_and_cannot_flood(cast, inbox):
    User.objects.create_user("federated", ADDRESS)
    User.objects.filter(username="auditor").update(email="auditor@example.org")
    User.objects.filter(username="colleague").update(email=ADDRESS, is_active=False)
    for name in ("nobody", ADDRESS, "admin", "auditor"):
        assert b"Look in your mail" in forget(name).content
    assert inbox.qsize() == 1
    assert b"Too many tries" in [forget("auditor") for _ in range(4)][-1].content
    assert inbox.qsize() == throttle.MAILS_TO_PERSON


def test_a_new_address_takes_the_password_and_a_confirmation(cast, inbox):
    url, own = "/api/account/email/", cast.annotator
    assert own.post(url, {"email": ADDRESS, "password": "guess"}).status_code == 400
    assert own.post(url, {"email": ADDRESS, "password": PASSWORD}).status_code == 202
    (token,) = parse_qs(urlsplit(mailed_link(inbox, ADDRESS)).query)["confirm"]
    assert own.get("/api/account/").json()["email"] == ""
    assert cast.colleague.put(url, {"token": token}).status_code == 400
    assert own.put(url, {"token": token}).json()["email"] == ADDRESS
    own.delete(url)
    assert own.get("/api/account/").json()["email"] == ""


@pytest.mark.parametrize(
    "to",
    [
        "",
        "ann",
        f"{ADDRESS}\nBcc: b@example.org",
        f"{ADDRESS}, b@example.org",
        "a" * 250 + "@b.org",
    ],
)
def test_a_bad_address_is_refused(cast, project, inbox, to):
    assert invite(cast.admin, project, to=to).status_code == 400


def test_mail_that_cannot_go_is_reported(cast, project, inbox, settings):
    settings.EMAIL_PORT = free_port()
    assert invite(cast.admin, project).json()["code"] == "mail_failed"
    settings.MAIL_IS_SET_UP = False
    assert invite(cast.admin, project).json()["code"] == "no_mail"
    assert forget("ann").status_code == 404
