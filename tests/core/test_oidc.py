"""OpenID Connect, against a provider on loopback."""

from http.client import HTTPConnection
from urllib.parse import urlencode, urlsplit

import pytest
from django.test import Client

from benchmarks.servers import free_port
from core.models import Activity, User
from core.models.sign_ins import Identity
from tests.core.accounts import PASSWORD, add
from tests.provider import CLIENT, SECRET, new_key, provider_serving

FORM = "application/x-www-form-urlencoded"


@pytest.fixture(scope="module")
def provider():
    with provider_serving() as running:
        yield running


@pytest.fixture(autouse=True)
def _configured(db, settings, provider):
    settings.OIDC_ISSUER, settings.OIDC_NAME = provider.issuer, "Acme"
    settings.OIDC_CLIENT_ID, settings.OIDC_CLIENT_SECRET = CLIENT, SECRET


@pytest.fixture
def authorise(provider):
    """Start in this browser, sign in at the provider, and give the address to come back to."""

    def go(browser, purpose="", to="", password=PASSWORD, **claims):
        provider.claims = {"sub": "1", "email": "ann@acme.test", "email_verified": True} | claims
        form = urlencode({"purpose": purpose, "next": to, "password": password})
        leaving = browser.generic("POST", "/sign-in/provider/", form, FORM)
        url = urlsplit(leaving["Refresh"].removeprefix("0; url="))
        connection = HTTPConnection(url.netloc)
        connection.request("GET", f"{url.path}?{url.query}")
        with connection.getresponse() as response:
            return response.headers["Location"]

    return go


@pytest.fixture
def enter(authorise):
    """The name under which this leaves a browser signed in, if any."""

    def go(browser=None, **options):
        browser = browser or Client()
        assert browser.get(authorise(browser, **options)).status_code in (302, 403)
        return name_in(browser)

    return go


def name_in(browser):
    return browser.get("/api/account/").json().get("username")


def test_by_default_nobody_gets_an_account_and_an_address_opens_none(enter):
    User.objects.create_user("ann@acme.test", "ann@acme.test")
    assert enter() is None
    assert (User.objects.count(), Identity.objects.count()) == (1, 0)


def test_an_invitation_is_taken_up_through_the_provider_once(cast, project, enter):
    link, first, second = add(cast.admin, project, "ann").json()["invitation"], Client(), Client()
    for browser in (first, second):
        browser.get(link)
    assert enter(first, purpose="invitation") == "ann"
    assert enter(second, sub="2", purpose="invitation") is None
    assert enter(email="renamed@acme.test") == "ann"
    assert enter(sub="2") is None
    assert add(cast.admin, project, "ann").json()["invitation"] is None
    assert first.delete("/api/account/identity/").json()["code"] == "only_way_in"
    assert Activity.objects.filter(text="Linked ann@acme.test at Acme", by__username="ann")


def test_a_session_alone_links_nothing(cast):
    form = urlencode({"purpose": "link", "password": "a guess"})
    assert cast.auditor.generic("POST", "/sign-in/provider/", form, FORM).status_code == 403


def test_someone_signed_in_links_and_unlinks_their_own(cast, enter, settings):
    enter(cast.auditor, purpose="link")
    enter(cast.annotator, purpose="link")
    enter(cast.auditor, sub="2", purpose="link")
    assert (enter(), enter(sub="2")) == ("auditor", None)
    Identity.objects.update(issuer="https://another.test")
    assert enter() is None
    Identity.objects.update(issuer=settings.OIDC_ISSUER)
    cast.auditor.delete("/api/account/identity/")
    assert enter() is None


def test_an_allowed_domain_gets_an_account_in_no_project(cast, project, enter, settings):
    settings.OIDC_DOMAINS = {"acme.test"}
    assert enter(email_verified=False) is None
    for email in ("ann@notacme.test", "ann@acme.test.other.test", "\N{KELVIN SIGN}im@acme.test"):
        assert enter(email=email) is None
    assert enter() == "ann@acme.test"
    assert not User.objects.get(username="ann@acme.test").memberships.exists()
    assert enter(sub="heir") is None
    add(cast.admin, project, "bob@acme.test")
    assert enter(sub="3", email="Bob@acme.test") == "bob@acme.test"
    User.objects.filter(username="ann@acme.test").update(is_active=False)
    assert enter() is None


def test_an_answer_counts_only_for_the_request_that_it_answers(authorise, settings):
    settings.OIDC_DOMAINS = {"*"}
    own, other = Client(), Client()
    back = authorise(own, to="//elsewhere.test/")
    authorise(other)
    assert (other.get(back).status_code, name_in(other)) == (403, None)
    assert own.get(back).status_code == 302
    assert own.get(back).status_code == 403
    assert own.get(authorise(own, to="//elsewhere.test/")).url == "/"
    assert own.get(authorise(own, to="/account/")).url == "/account/"


@pytest.mark.parametrize(
    "wrong",
    [{"nonce": "x"}, {"aud": "other"}, {"iss": "https://other.test"}, {"exp": 1}, {"sub": "a\0"}],
    ids=str,
)
def test_a_token_that_is_not_for_us_here_and_now_is_refused(enter, settings, wrong):
    settings.OIDC_DOMAINS = {"*"}
    assert enter(**wrong) is None
    assert enter() == "ann@acme.test"


def test_a_token_signed_by_another_key_is_refused(enter, provider, settings, monkeypatch):
    settings.OIDC_DOMAINS = {"*"}
    monkeypatch.setattr(provider, "signing_key", new_key())
    assert enter() is None


def test_an_address_that_is_not_in_the_token_is_asked_for(enter, provider, settings, monkeypatch):
    settings.OIDC_DOMAINS = {"*"}
    monkeypatch.setattr(provider, "withheld", ("email", "email_verified"))
    assert enter() == "ann@acme.test"


def test_a_refusal_or_an_absent_provider_is_explained(client, settings):
    page = client.get("/sign-in/provider/back/?error=denied&error_description=Ring+this+number")
    assert (page.status_code, b"Ring this" in page.content) == (403, False)
    settings.OIDC_ISSUER = f"http://127.0.0.1:{free_port()}"
    assert b"did not finish" in client.post("/sign-in/provider/").content
