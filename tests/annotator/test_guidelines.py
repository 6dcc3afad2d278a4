import io
import re

import pytest
from django.contrib.staticfiles import finders

from tests.helpers import bring, claim, freeze
from tests.scenes import labelled, photo


@pytest.fixture
def url(project):
    return f"/api/projects/{project.pk}/guidelines/"


def test_a_project_starts_with_the_papers_rules_illustrated(cast, url):
    figures = re.findall(r'src="/static/([^"]+)"', cast.annotator.get(url).json()["html"])
    assert len(figures) == 4
    assert all(map(finders.find, figures))


def test_each_version_stays_and_an_export_names_the_one_in_force(cast, project, url):
    bring(project, labelled([1]) | {"new.jpg": photo(2)}, "accepted")
    before = freeze(project)
    assert cast.auditor.post(url, {"text": "Mine", "base": 1}).status_code == 403
    assert cast.admin.post(url, {"text": "Skip **logos**", "base": 1}).json()["version"] == 2
    assert cast.admin.post(url, {"text": "Late", "base": 1}).json()["code"] == "stale_version"
    assert claim(cast.annotator, project)["guidelines"] == freeze(project).guidelines == 2
    page = f"/projects/{project.pk}/guidelines/"
    assert b"<strong>logos" in cast.annotator.get(page).content
    assert b"unbroken run" in cast.annotator.get(page, {"version": before.guidelines}).content


def test_pictures_come_only_from_the_project_and_markup_stays_text(cast, project, url):
    def publish(text):
        return cast.admin.post(url, {"text": text, "base": 1})

    file = io.BytesIO(photo(1))
    added = cast.admin.post(f"/api/projects/{project.pk}/figures/", {"file": file}, "multipart")
    for source in ("https://example.invalid/a.png", "figure:999999", "figure:none"):
        assert "not a figure" in publish(f"![]({source})").json()["message"]
    html = publish(
        f'<script>1</script> [a](javascript:1) !["><b>]({added.json()["source"]})'
    ).json()["html"]
    assert re.findall(r"<(\w+)", html) == ["p", "img"]
    assert cast.annotator.get(re.search('src="([^"]+)', html)[1]).status_code == 200
