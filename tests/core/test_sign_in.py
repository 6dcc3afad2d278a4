"""Signing in with a password, and the limits on guessing one."""

from collections import Counter
from datetime import timedelta

import pytest
from django.contrib.sessions.models import Session
from django.db.models import F
from django.db.models.functions import Now
from django.test import Client

from core.identity import links, throttle
from core.models import Activity, User
from core.models.sign_ins import Attempts
from tests.core.accounts import PASSWORD, choose_password
from tests.helpers import at_once

IN, WRONG, PAUSED = 302, 200, 429


@pytest.fixture(autouse=True)
def ann(db, settings):
    settings.PROXIES = 1
    return User.objects.create_user("ann", password=PASSWORD)


def attempt(password="guess", name="ann", client="192.0.2.1", browser=None):
    form = {"username": name, "password": password}
    return (browser or Client()).post("/sign-in/", form, HTTP_X_FORWARDED_FOR=client).status_code


def test_a_sign_in_is_logged_and_clears_what_has_expired():
    Session.objects.create(session_key="old", expire_date=Now() - timedelta(seconds=1))
    Attempts.objects.create(key="old", count=1, until=Now() - timedelta(seconds=1))
    assert (attempt(), attempt(PASSWORD, " ANN ")) == (WRONG, IN)
    assert list(Activity.objects.order_by("pk").values_list("text", flat=True)) == [
        "Refused a sign-in as ann, from 192.0.2.1",
        "Signed in, from 192.0.2.1",
    ]
    assert not Session.objects.filter(pk="old") and not Attempts.objects.filter(pk="old")  # noqa: PT018


@pytest.mark.parametrize("name", ["ann", "nobody"])
def test_guessing_is_paused_for_a_while_whether_or_not_the_name_exists(name):
    spellings = [name, name.upper(), f" {name}", name.title(), name]
    assert [attempt(name=spelling) for spelling in spellings] == [WRONG] * 5
    assert attempt(PASSWORD, name) == PAUSED
    Attempts.objects.update(until=F("until") - throttle.WINDOW)
    assert attempt(PASSWORD, name) == (IN if name == "ann" else WRONG)


def test_right_passwords_use_up_nothing():
    assert {attempt(PASSWORD) for _ in range(throttle.OF_NAME + 1)} == {IN}


@pytest.mark.parametrize("client", ["198.51.100.{}, 192.0.2.1", "2001:db8::{}"])
def test_a_forged_header_or_a_neighbouring_address_is_the_same_client(client):
    answers = Counter(attempt(client=client.format(n)) for n in range(40))
    assert answers[WRONG] == throttle.OF_NAME_FROM_NETWORK
    assert attempt(PASSWORD, client="192.0.2.2") == IN


def test_without_a_proxy_the_header_is_not_believed(settings):
    settings.PROXIES = 0
    assert [attempt(client=f"192.0.2.{n}") for n in range(6)][-1] == PAUSED


def test_one_client_cannot_try_many_names(monkeypatch):
    monkeypatch.setattr(throttle, "FROM_NETWORK", 8)
    assert [attempt(name=f"name{n}") for n in range(9)] == [WRONG] * 8 + [PAUSED]


def test_many_strangers_cannot_keep_the_owner_out(ann):
    own = Client()
    attempt(PASSWORD, browser=own)
    own.post("/sign-out/")
    answers = Counter(attempt(client=f"198.51.100.{n}") for n in range(30))
    assert answers[WRONG] == throttle.OF_NAME
    assert attempt(PASSWORD) == PAUSED
    assert attempt(PASSWORD, browser=own) == IN
    ann.refresh_from_db()
    assert choose_password(links.path(ann, by=None)).get("/api/account/").status_code == 200


def test_a_browser_is_known_for_its_own_account_only():
    User.objects.create_user("bob", password=PASSWORD)
    bobs = Client()
    attempt(PASSWORD, "bob", browser=bobs)
    assert [attempt(browser=bobs) for _ in range(6)][-1] == PAUSED


@pytest.mark.django_db(transaction=True)
def test_guesses_sent_at_once_are_counted():
    assert Counter(at_once(attempt, ["guess"] * 12)) == {WRONG: 5, PAUSED: 7}


def test_changing_a_password_needs_the_old_one_and_signs_other_browsers_out(ann):
    def change(old):
        new = dict.fromkeys(("new_password1", "new_password2"), "another horse")
        return here.post("/password/", {"old_password": old, **new})

    here, there = Client(), Client()
    for browser in (here, there):
        browser.force_login(ann)
    assert b"not your password" in change("guess").content
    assert change(PASSWORD).status_code == IN
    assert [browser.get("/api/account/").status_code for browser in (here, there)] == [200, 401]
    assert (
        b"Too many tries" in [change("guess") for _ in range(throttle.IN_KNOWN_BROWSER)][-1].content
    )


@pytest.mark.parametrize("name", ["a\0b", "x" * 5000, ""], ids=["null", "long", "empty"])
def test_an_odd_name_is_no_error(name):
    assert attempt(name=name) == WRONG
