"""Declaring an endpoint. Its signature both feeds the view and describes it in the schema.

    @endpoint("POST", Role.ADMIN, status=201)
    def thing_add(user: User, project_id: int, body: Body[NewThing]) -> Answer[ThingInfo]:

Besides its path's parameters, a view may name `request`, `user`, `body`, `query` and `form`. The
last three are read when the view calls them, so that it can turn people away before any parsing.
"""

import inspect
from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from typing import Annotated, Any, TypeVar, get_args, get_origin

from django.core.files.uploadedfile import UploadedFile
from django.http import HttpResponseBase, QueryDict
from pydantic import BaseModel, BeforeValidator, Field, PlainValidator, WithJsonSchema
from pydantic_core import PydanticCustomError
from rest_framework.decorators import api_view, parser_classes
from rest_framework.parsers import MultiPartParser
from rest_framework.request import Request
from rest_framework.response import Response

from core.errors import NotFound
from core.models import Role
from core.protocol import Parser
from textocr.errors import InputError
from textocr.formats import documents
from textocr.formats.documents import Text as Text

type Body[Model] = Callable[[], Model]
type Query[Model] = Callable[[], Model]
type Form[Model] = Callable[[], Model]
# The shape is a TypedDict of `textocr.api`. Tests check every answer against it; a server does not.
type Answer[Shape] = dict[str, Any]
# Django views with an `operations` attribute: an `Operation` for each method.
type View = Callable[..., HttpResponseBase]

Jpeg = Annotated[HttpResponseBase, "image/jpeg"]
Csv = Annotated[HttpResponseBase, "text/csv"]
Stored = Annotated[HttpResponseBase, "application/octet-stream"]

ID_LIMIT = 2**63
Id = Annotated[int, Field(ge=0, lt=ID_LIMIT)]
Number = Annotated[int, Field(ge=0, lt=2**31)]  # of a revision or a version
_Value = TypeVar("_Value")
# A form cannot send null, so "" stands for it.
Blank = Annotated[_Value | None, BeforeValidator(lambda it: None if it == "" else it)]


def _uploaded(part: object) -> UploadedFile:
    if not isinstance(part, UploadedFile):
        raise PydanticCustomError("file", "Choose a file")
    return part


File = Annotated[
    Any, PlainValidator(_uploaded), WithJsonSchema({"type": "string", "format": "binary"})
]


@dataclass(frozen=True)
class Operation:
    function: Callable[..., Any]
    role: Role | None  # the lowest that may call it, if it acts on a project
    status: int
    inputs: dict[str, type[BaseModel]]  # by `body`, `query` or `form`
    context: frozenset[str]  # of `request` and `user`
    shape: Any  # of a JSON answer
    media: str | None  # of any other

    def __call__(self, request: Request, **arguments: Any) -> HttpResponseBase:
        if any(isinstance(value, int) and value >= ID_LIMIT for value in arguments.values()):
            raise NotFound
        for name in self.context:
            arguments[name] = request if name == "request" else request.user
        for name, model in self.inputs.items():
            arguments[name] = partial(_read, request, name, model)
        answer = self.function(**arguments)
        return answer if self.media else Response(answer, self.status)


def _read(request: Request, source: str, model: type[BaseModel]) -> BaseModel:
    """An unknown key is refused: a misspelt one would silently mean its default."""
    if "Transfer-Encoding" in request.headers:
        raise InputError("Send the body with a Content-Length, not in chunks.")  # WSGI drops it
    given = request.query_params if source == "query" else request.data
    if isinstance(given, QueryDict):
        lists = {name for name, field in model.model_fields.items() if _is_list(field.annotation)}
        given = {name: values if name in lists else values[-1] for name, values in given.lists()}
    return documents.check(model, given, exact=True)


def _is_list(annotation: Any) -> bool:
    return any(get_origin(option) is list for option in (annotation, *get_args(annotation)))


def endpoint(
    method: str, role: Role | None = None, *, status: int | None = None
) -> Callable[[Callable[..., Any]], View]:
    """The function's name is the operation's id, and its docstring is published."""

    def declare(function: Callable[..., Any]) -> View:
        signature = inspect.signature(function)
        parameters, returned = signature.parameters, signature.return_annotation
        is_file = get_origin(returned) is Annotated
        operation = Operation(
            function=function,
            role=role,
            status=status or (204 if returned is None else 200),
            inputs={
                name: get_args(parameters[name].annotation)[0]
                for name in parameters.keys() & {"body", "query", "form"}
            },
            context=frozenset(parameters.keys() & {"request", "user"}),
            shape=None if is_file or returned is None else get_args(returned)[0],
            media=get_args(returned)[1] if is_file else None,
        )
        return _view({method: operation})

    return declare


def either(*views: View) -> View:
    """Endpoints that share a path."""
    return _view({method: one for view in views for method, one in operations_of(view).items()})


def operations_of(view: View) -> dict[str, Operation]:
    """By method. Empty for a view that is not an endpoint."""
    return getattr(view, "operations", {})


def _view(operations: dict[str, Operation]) -> View:
    takes_files = any("form" in operation.inputs for operation in operations.values())

    @api_view(list(operations))
    @parser_classes([MultiPartParser if takes_files else Parser])
    def view(request: Request, **arguments: Any) -> HttpResponseBase:
        return operations[str(request.method)](request, **arguments)

    view.operations = operations  # type: ignore[attr-defined]
    return view
