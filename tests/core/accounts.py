"""Shorthands for the tests of accounts."""

from django.test import Client

PASSWORD = "correct horse"


def add(client, project, username, role="annotator"):
    return client.post(f"/api/projects/{project.pk}/members/", {"username": username, "role": role})


def choose_password(link, password=PASSWORD):
    browser = Client()
    browser.post(browser.get(link).url, {"new_password1": password, "new_password2": password})
    return browser
