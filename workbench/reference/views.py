"""The schema, as JSON and as a page that needs no script."""

import re
from functools import cache
from typing import Any

import orjson
from django.http import HttpRequest, HttpResponse
from django.shortcuts import render
from django.utils.html import escape, format_html, format_html_join
from django.utils.safestring import SafeString, mark_safe

from core.api import Answer, endpoint
from workbench.reference.schema import Schema, document, name_of

_BOUNDS = {
    "minimum": "at least {}",
    "exclusiveMinimum": "over {}",
    "maximum": "at most {}",
    "maxLength": "at most {} characters",
    "maxItems": "at most {} items",
}


@endpoint("GET")
def schema(request: HttpRequest) -> Answer[dict[str, Any]]:
    """This API's OpenAPI document."""
    return {**document(), "servers": [{"url": request.build_absolute_uri("/").rstrip("/")}]}


def page(request: HttpRequest) -> HttpResponse:
    return render(request, "reference.html", _contents())


@cache
def _contents() -> dict[str, Any]:
    components = document()["components"]
    subjects: dict[str, list[Schema]] = {tag["name"]: [] for tag in document()["tags"]}
    for path, methods in document()["paths"].items():
        for method, operation in methods.items():
            subjects[operation["tags"][0]].append(_operation(method, path, operation))
    shapes = [
        {"id": name, "name": _title(name), "fields": _fields(shape), "about": _about(shape)}
        for name, shape in components["schemas"].items()
        if "properties" in shape
    ]
    return {
        "subjects": [(name, listed) for name, listed in subjects.items() if listed],
        "refusals": [(status, _about(one)) for status, one in components["responses"].items()],
        "shapes": shapes,
    }


def _operation(method: str, path: str, operation: Schema) -> Schema:
    shown = {
        "id": operation["operationId"],
        "method": method.upper(),
        "path": path,
        "summary": _prose(operation["summary"]),
        "about": _about(operation),
        "role": operation.get("x-role"),
        "query": [
            _field(one["name"], one["schema"], one["required"])
            for one in operation.get("parameters", ())
            if one["in"] == "query"
        ],
    }
    for media, content in operation.get("requestBody", {}).get("content", {}).items():
        shown |= {"media": media, "body": _fields(_resolved(content["schema"]))}
    shown["status"], answer = next(iter(operation["responses"].items()))
    for media, content in answer.get("content", {}).items():
        shape = _resolved(content.get("schema", {}))
        shown["answer"] = _type(content["schema"]) if content else media
        shown["fields"], shown["answer_about"] = _fields(shape), _about(shape)
    return shown


def _resolved(schema: Schema) -> Schema:
    named: dict[str, Schema] = document()["components"]["schemas"]
    return named[name_of(schema)] if "$ref" in schema else schema


def _title(name: str) -> str:
    """Pydantic writes `Page[Token]` as `Page_Token_`."""
    return re.sub(r"^(\w+?)_(\w+)_$", r"\1 of \2", name)


def _fields(shape: Schema) -> list[Schema]:
    required = shape.get("required", ())
    return [
        _field(name, one, name in required) for name, one in shape.get("properties", {}).items()
    ]


def _field(name: str, schema: Schema, required: bool) -> Schema:
    notes = [text.format(f"{schema[key]:,g}") for key, text in _BOUNDS.items() if schema.get(key)]
    if schema.get("default") not in (None, "", [], {}):
        notes.append(f"by default `{orjson.dumps(schema['default']).decode()}`")
    limits = f"{', '.join(notes)}." if notes else ""
    about = f"{schema.get('description', '')} {limits[:1].upper()}{limits[1:]}"
    return {"name": name, "type": _type(schema), "optional": not required, "about": _prose(about)}


def _type(schema: Schema) -> SafeString:
    if "$ref" in schema:
        name, target = name_of(schema), _resolved(schema)
        is_shape = "properties" in target
        return (
            format_html('<a href="#{}">{}</a>', name, _title(name)) if is_shape else _type(target)
        )
    if "anyOf" in schema:
        return format_html_join(" or ", "{}", ([_type(one)] for one in schema["anyOf"]))
    if values := schema.get("enum") or ("const" in schema and [schema["const"]]):
        return format_html_join(" ", "<code>{}</code>", ([value or '""'] for value in values))
    if schema.get("items"):
        return format_html("list of {}", _type(schema["items"]))
    if isinstance(values := schema.get("additionalProperties"), dict):
        return format_html("map of {}", _type(values))
    kind = schema.get("format") or schema.get("type", "anything")
    return escape("file" if kind == "binary" else kind)


def _about(described: Schema) -> SafeString:
    return _prose(described.get("description", ""))


def _prose(text: str) -> SafeString:
    return mark_safe(re.sub(r"`([^`]+)`", r"<code>\1</code>", escape(text.strip())))
