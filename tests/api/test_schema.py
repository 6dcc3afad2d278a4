import pytest
import schemathesis
from pydantic import ValidationError

from core.api import operations_of
from core.endpoints import projects
from workbench.reference.schema import document, routes

OPERATIONS = [one for methods in document()["paths"].values() for one in methods.values()]


def test_every_route_of_the_api_is_described():
    for route, pattern in routes():
        assert route.startswith("/api/") == bool(operations_of(pattern.callback)), route
    assert [one["operationId"] for one in OPERATIONS if "summary" not in one] == []


def test_the_schema_is_valid_and_its_names_are_plain(cast):
    served = cast.annotator.get("/api/schema/").json()
    schemathesis.openapi.from_dict(served).validate()
    assert len({one["operationId"] for one in OPERATIONS}) == len(OPERATIONS)
    # Pydantic spells out the modules of two shapes that share a name.
    assert [name for name in served["components"]["schemas"] if "__" in name] == []
    assert '"items":{}' not in cast.annotator.get("/api/schema/").text  # a list of anything


def test_the_page_shows_every_operation(cast):
    page = cast.annotator.get("/api-docs/").text
    assert [one for one in OPERATIONS if f'id="{one["operationId"]}"' not in page] == []


def test_an_answer_that_breaks_its_shape_fails_any_test(cast, monkeypatch):
    whole = projects.describe_project
    monkeypatch.setattr(projects, "describe_project", lambda one: whole(one) | {"secret": 1})
    with pytest.raises(ValidationError):
        cast.admin.get("/api/projects/")


def test_what_django_refuses_has_the_same_shape(cast, project, settings):
    def refusal(response):
        return response.status_code, response.json()["code"]

    url = f"/api/projects/{project.pk}/imports/"
    assert refusal(cast.admin.get("/api/nothing/")) == (404, "not_found")
    assert refusal(cast.admin.get(f"/api/jobs/{2**63}/")) == (404, "not_found")
    assert refusal(cast.admin.post(url, [])) == (400, "invalid")
    assert refusal(cast.admin.post(url, HTTP_TRANSFER_ENCODING="chunked")) == (400, "invalid")
    assert cast.admin.get(url, HTTP_ACCEPT="text/csv").status_code == 200
    settings.DATA_UPLOAD_MAX_MEMORY_SIZE = 10
    assert cast.admin.post(url, {"as": "accepted"}).json()["message"] == "The body is too large."
