"""No input gets a server error, or an answer that breaks the schema."""

import json
import uuid
from urllib.parse import urlencode

import pytest
import schemathesis
from django.db import transaction
from hypothesis import HealthCheck, Phase, given, settings
from hypothesis import strategies as st

from benchmarks.api_fuzzing import LEFT_OUT
from core.models import User
from tests.scenes import box
from workbench.reference.schema import document, name_of

SHAPES = document()["components"]["schemas"]
OPERATIONS = [
    (method.upper(), path, one)
    for path, methods in document()["paths"].items()
    for method, one in methods.items()
    if one["operationId"] not in LEFT_OUT
]
AWKWARD = {
    "string": ["a\0", "\ud800", "%\\{0}" * 1000],
    "integer": [-1, 2**31, 2**63],
    "number": ["NaN", 1e308],
}


@pytest.fixture
def call(cast, ids):
    """As a site admin, on real rows, each of which is as it was for the next call."""
    User.objects.filter(username="admin").update(is_superuser=True)
    real = ids | {"job_id": ids["held_job_id"], "figure_id": 1, "webhook_id": 1}

    def send(method, path, query, body=None, **others):
        url = path.format(**real | others) + "?" + urlencode(query, True, errors="surrogatepass")
        sent = body if isinstance(body, bytes) else json.dumps(body, default=repr)
        with transaction.atomic():
            response = cast.admin.generic(method, url, sent, "application/json")
            transaction.set_rollback(True)
        listed = document()["paths"][path][method.lower()]["responses"]
        assert str(response.status_code) in listed, (url, body)
        return response.status_code

    return send


def variants(schema, name=""):
    """A plain value, and then that with each of its parts awkward in turn."""
    schema = SHAPES[name_of(schema)] | schema if "$ref" in schema else schema
    if "anyOf" in schema:
        found = [value for option in schema["anyOf"] for value in variants(option, name)]
        return [None, *found] if "default" in schema else found
    if "properties" in schema:
        parts = {key: variants(part, key) for key, part in schema["properties"].items()}
        plain = {key: values[0] for key, values in parts.items()}
        return [plain, *(plain | {key: v} for key, values in parts.items() for v in values[1:])]
    if isinstance(schema.get("additionalProperties"), dict):
        keys = "start", "train_on", "steps"
        return [{}, {"a\0": 1}, *({k: v} for k in keys for kind in AWKWARD.values() for v in kind)]
    if schema["type"] == "array":
        rest = box(0, 0, 9, 9)[1:] if name == "points" else []
        return [[value, *rest] for value in variants(schema["items"])]
    usual = {"string": "x", "boolean": True, "null": None}.get(
        schema["type"], schema.get("minimum", 0)
    )
    usual = str(uuid.uuid4()) if schema.get("format") == "uuid" else usual
    plain = schema.get("enum") or [schema.get("const", schema.get("default", usual))]
    return [plain[0], *([] if "enum" in schema else AWKWARD.get(schema["type"], []))]


def test_each_field_takes_or_refuses_awkward_values(call):
    taken = 0
    for method, path, one in OPERATIONS:
        parameters = {p["name"]: p for p in one.get("parameters", ())}
        query = {name: p["schema"] for name, p in parameters.items() if p["in"] == "query"}
        for values in variants({"properties": query}) if query else ():
            taken += call(method, path, {k: v for k, v in values.items() if v is not None}) < 300
        body = one.get("requestBody", {}).get("content", {}).get("application/json")
        for values in variants(body["schema"]) if body else ():
            taken += call(method, path, {}, values) < 300
        for name in (name for name in parameters.keys() - query if name != "issue_id"):
            assert call(method, path, {}, **{name: 2**63 - 1}) == 404, path
    assert taken > 100  # so it got past the checks, to the database


def test_schemathesis_finds_nothing(call):
    schema = schemathesis.openapi.from_dict(document())
    for method, path, one in OPERATIONS:
        if "application/json" not in one.get("requestBody", {}).get("content", {}):
            continue

        @settings(max_examples=6, phases=[Phase.generate], suppress_health_check=list(HealthCheck))
        @given(st.one_of(map(schema[path][method].as_strategy, schemathesis.GenerationMode)))
        def attempt(case):
            call(case.method, case.path, case.query or {}, case.body)

        attempt()
