"""Shorthands for the tests of accounts."""

from django.test import Client

from core.tokens import token_create
from tests.helpers import signed_in

PASSWORD = "correct horse"


def add(client, project, username, role="annotator"):
    return client.post(f"/api/projects/{project.pk}/members/", {"username": username, "role": role})


def choose_password(link, password=PASSWORD):
    browser = Client()
    browser.post(browser.get(link).url, {"new_password1": password, "new_password2": password})
    return browser


def with_token(user):
    client = signed_in(None)
    secret = token_create(user=user, name="test", days=None, by=None)[1] if user else "textocr_0"
    client.credentials(HTTP_AUTHORIZATION=f"Bearer {secret}")
    return client
