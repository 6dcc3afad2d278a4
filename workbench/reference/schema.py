"""The OpenAPI document. See `core.api` for what it is read from."""

import inspect
import re
from collections.abc import Iterable, Iterator
from functools import cache
from http import HTTPStatus
from importlib.metadata import version
from typing import Any

from django.urls import URLPattern, URLResolver, get_resolver
from pydantic import TypeAdapter
from pydantic.json_schema import GenerateJsonSchema, JsonSchemaValue

from core.api import ID_LIMIT, Operation, operations_of
from textocr.api.common import Refusal

type Schema = dict[str, Any]

JSON = "application/json"
_REFERENCE = "#/components/schemas/{model}"
_PARAMETER = re.compile(r"<(?:(\w+):)?(\w+)>")
_CONVERTERS: dict[str, Schema] = {
    "int": {"type": "integer", "minimum": 0, "exclusiveMaximum": ID_LIMIT},
    "uuid": {"type": "string", "format": "uuid"},
}
_TOO_LONG = 414  # the web server answers it
_REFUSALS = {
    400: "The request cannot be used. The message names the cause.",
    401: "There is no token or session, or it no longer works.",
    403: "Your role does not allow this.",
    404: "There is no such thing, or it is in a project that you are not a member of.",
    405: "The path does not take this method.",
    409: "The thing is in another state. The code says which.",
    _TOO_LONG: "The path and query take over 4,000 bytes. This alone is not in JSON.",
    415: "The body is not of the type that the operation takes.",
    503: "The database or the files are away, or the disk is full. See `Retry-After`.",
}
# By how an operation's full name begins, in the order in which they are shown.
_SUBJECTS = {
    "Projects": ("core.endpoints.projects", "workbench.overview"),
    "Imports": ("annotator.endpoints.imports",),
    "Images": ("annotator.endpoints.data",),
    "Guidelines": ("annotator.endpoints.guidelines",),
    "Annotating": ("workbench.work", "annotator.endpoints.jobs"),
    "Machine help": ("ml.assist",),
    "Auditing": ("audit.endpoints.reviews", "audit.endpoints.words"),
    "Quality control": ("audit.endpoints.control", "audit.endpoints.scorecards"),
    "Exports": ("annotator.endpoints.exports", "ml.runs.endpoints.export_"),
    "Runs": ("ml.runs",),
    "Webhooks": ("core.webhooks",),
    "Accounts": ("core.endpoints.tokens", "core.identity"),
    "The site": ("",),
}


class _Generator(GenerateJsonSchema):
    def model_schema(self, schema: Any) -> JsonSchemaValue:
        """Only what is sent to the server is a model, and it may hold no other key."""
        return {**super().model_schema(schema), "additionalProperties": False}

    def field_title_should_be_set(self, schema: Any) -> bool:
        return False


def routes(
    patterns: Iterable[URLPattern | URLResolver] | None = None, prefix: str = "/"
) -> Iterator[tuple[str, URLPattern]]:
    for pattern in get_resolver().url_patterns if patterns is None else patterns:
        if isinstance(pattern, URLResolver):
            yield from routes(pattern.url_patterns, prefix + str(pattern.pattern))
        else:
            yield prefix + str(pattern.pattern), pattern


@cache
def document() -> Schema:
    listed = [
        (route, method, operation)
        for route, pattern in routes()
        for method, operation in operations_of(pattern.callback).items()
    ]
    listed.sort(key=lambda entry: _place(entry[2]))
    kinds: list[Any] = [Refusal]
    for _, _, operation in listed:
        kinds += filter(None, [operation.shape, *operation.inputs.values()])
    found, shared = TypeAdapter.json_schemas(
        [(kind, "validation", TypeAdapter(kind)) for kind in dict.fromkeys(kinds)],
        ref_template=_REFERENCE,
        schema_generator=_Generator,
    )
    schemas, named = {kind: schema for (kind, _), schema in found.items()}, shared["$defs"]
    queries = {operation.inputs.get("query") for _, _, operation in listed}
    for model in filter(None, queries):
        schemas[model] = named.pop(name_of(schemas[model]))
    paths: dict[str, Schema] = {}
    for route, method, operation in listed:
        path = _PARAMETER.sub(r"{\2}", route)
        paths.setdefault(path, {})[method.lower()] = _operation(route, operation, schemas)
    refusal = {"content": {JSON: {"schema": schemas[Refusal]}}}
    refusals = {
        str(status): {"description": why} | (refusal if status != _TOO_LONG else {})
        for status, why in _REFUSALS.items()
    }
    return {
        "openapi": "3.1.0",
        "info": {"title": "TextOCR Workbench", "version": version("textocr-workbench")},
        "tags": [{"name": subject} for subject in _SUBJECTS],
        "security": [{"token": []}],
        "paths": paths,
        "components": {
            "securitySchemes": {"token": {"type": "http", "scheme": "bearer"}},
            "responses": refusals,
            "schemas": named,
        },
    }


def _place(operation: Operation) -> tuple[int, int, str]:
    """By module, as `_SUBJECTS` lists them, and then as they are written there; and its subject."""
    function = inspect.unwrap(operation.function)
    starts = [(start, subject) for subject, listed in _SUBJECTS.items() for start in listed]
    return next(
        (number, function.__code__.co_firstlineno, subject)
        for number, (start, subject) in enumerate(starts)
        if f"{function.__module__}.{function.__name__}".startswith(start)
    )


def name_of(reference: Schema) -> str:
    return str(reference["$ref"].rpartition("/")[2])


def _operation(route: str, operation: Operation, schemas: dict[Any, Schema]) -> Schema:
    function = operation.function
    summary, _, description = (inspect.getdoc(function) or "").partition("\n\n")
    described: Schema = {
        "operationId": function.__name__,
        "summary": " ".join(summary.split()),
        "description": description,
        "tags": [_place(operation)[2]],
        "x-role": operation.role and operation.role.value,
        "parameters": [
            {"name": name, "in": "path", "required": True}
            | {"schema": _CONVERTERS.get(converter, {"type": "string"})}
            for converter, name in _PARAMETER.findall(route)
        ],
        "responses": {
            **_answers(operation, schemas),
            **{str(status): {"$ref": f"#/components/responses/{status}"} for status in _REFUSALS},
        },
    }
    for source, model in operation.inputs.items():
        if source == "query":
            required = schemas[model].get("required", ())
            described["parameters"] += [
                {"name": name, "in": "query", "required": name in required, "schema": schema}
                for name, schema in schemas[model]["properties"].items()
            ]
        else:
            described["requestBody"] = {
                "required": any(field.is_required() for field in model.model_fields.values()),
                "content": {
                    JSON if source == "body" else "multipart/form-data": {"schema": schemas[model]}
                },
            }
    return {key: value for key, value in described.items() if value}


def _answers(operation: Operation, schemas: dict[Any, Schema]) -> Schema:
    usual: Schema = {"description": HTTPStatus(operation.status).phrase}
    answers = {str(operation.status): usual}
    if operation.shape:
        usual["content"] = {JSON: {"schema": schemas[operation.shape]}}
    elif operation.media:
        usual["content"] = {operation.media: {}}
    if operation.media in ("image/jpeg", "application/octet-stream"):
        answers["302"] = {"description": "A signed link to it, where files are kept in a bucket."}
    if operation.media == "application/octet-stream":
        answers["206"] = usual | {"description": "The part that `Range` asks for."}
        answers["416"] = {"description": "`Range` is beyond its end."}
    return answers
