"""Queries for the calls that annotators wait on.

Turning a queryset into SQL, planning it, and waiting for its answer each take several times longer
than running it. Here the first two are done once, and statements can share one wait. Rules stay in
the ORM, and are shared with other queries.
"""

import inspect
import threading
import time
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from functools import cache
from typing import Any, NamedTuple

import psycopg
from django.db import DEFAULT_DB_ALIAS, connection, connections
from django.db.models import Expression, Field, QuerySet
from django.db.models.query import get_related_populators  # type: ignore[attr-defined]

# A plan made while a table was small would go on scanning it, however large it had become.
_PLAN_SECONDS = 60


class _Kept(threading.local):
    """A thread's connection, with a cursor for each statement: it knows how to convert its rows."""

    def __init__(self) -> None:
        self.raw: Any = None
        self.cursors: dict[str, tuple[str, Any]] = {}
        self.until = 0.0
        self.foreseen: dict[object, Any] = {}  # by query and arguments


_kept = _Kept()


class _Argument(Expression):
    """Stands in a statement for the value that each call will give."""

    def __init__(self, position: int) -> None:
        super().__init__(output_field=Field())
        self.position = position

    def as_sql(self, compiler: Any, connection: Any) -> tuple[str, list[Any]]:
        return f"${self.position + 1}", []


class _Statement(NamedTuple):
    sql: str
    width: int  # in columns
    read: Callable[[Sequence[Any]], Any]


class first[*Arguments, Row]:
    """Make a function that builds a queryset return its first row, or None.

    The queryset gives whole models, with any `select_related`, or a flat `values_list`. `build`
    runs once, on stand-ins: it may only pass its arguments to filters, and they must not be None.
    """

    def __init__(self, build: Callable[[*Arguments], QuerySet[Any, Row]]) -> None:
        self.build: Callable[..., QuerySet[Any, Row]] = build
        self.names = tuple(inspect.signature(build).parameters)

    def __call__(self, *arguments: *Arguments) -> Row | None:
        if (self, arguments) in _kept.foreseen:
            row: Row | None = _kept.foreseen.pop((self, arguments))
            return row
        statement = _statement(self, self.names)
        found = execute(statement.sql, *arguments)
        return statement.read(found[0]) if found else None


@cache
def _statement(query: Any, names: tuple[str, ...]) -> _Statement:
    stand_ins = [_Argument(names.index(name)) for name in query.names]
    compiler = query.build(*stand_ins)[:1].query.get_compiler(connection.alias)
    # Constants are written in, or a plan that is kept could use no partial index.
    sql = connection.ops.compose_sql(*compiler.as_sql())  # type: ignore[attr-defined]
    return _Statement(sql, len(compiler.select), _reader(compiler))


@cache
def _joined(queries: tuple[Any, ...], names: tuple[str, ...]) -> str:
    parts = (
        f"LEFT JOIN ({_statement(q, names).sql}) AS q{n} ON true" for n, q in enumerate(queries)
    )
    return f"SELECT * FROM (SELECT) AS always {' '.join(parts)}"


@contextmanager
def foreseeing(*queries: Any, **values: Any) -> Iterator[None]:
    """Ask several `first` queries at once, with these values for their arguments of those names.

    Inside the block, the first such call of each gets the answer that was read here.
    """
    names, keys = tuple(values), []
    (columns,) = execute(_joined(queries, names), *values.values())
    for query in queries:
        _, width, read = _statement(query, names)
        own, columns = columns[:width], columns[width:]
        keys.append((query, tuple(values[name] for name in query.names)))
        _kept.foreseen[keys[-1]] = None if own[0] is None else read(own)
    try:
        yield
    finally:
        for key in keys:
            _kept.foreseen.pop(key, None)


def execute(sql: str, *arguments: Any) -> list[Any]:
    """The rows of a statement with $1, $2... Each connection prepares it once."""
    found: list[Any] = _sent(sql, arguments).fetchall()
    return found


def write(sql: str, *arguments: Any) -> None:
    """`execute`, for a statement that gives no rows."""
    _sent(sql, arguments)


@contextmanager
def pipelined() -> Iterator[None]:
    """No `write` in the block waits for its answer. Use it inside a transaction.

    The ORM must not write here, nor anything use COPY: they need their answers at once.
    """
    with connection.wrap_database_errors, _database().connection.pipeline():
        yield


def _database() -> Any:
    database: Any = connections[DEFAULT_DB_ALIAS]
    database.close_if_health_check_failed()
    is_new = not database.connection or database.connection is not _kept.raw
    if is_new or time.monotonic() > _kept.until:
        replan()
    return database


def _sent(sql: str, arguments: Sequence[Any]) -> Any:
    database, raw = _database(), _kept.raw
    # Django's own cursor writes values into the text, and it turns preparing off.
    if sql not in _kept.cursors:
        _kept.cursors[sql] = sql, psycopg.RawCursor(raw)
    sql, own = _kept.cursors[sql]  # psycopg knows a statement again by identity
    cursor, raw.prepare_threshold = database._prepare_cursor(own), 0
    try:
        cursor.execute(sql, arguments)
    finally:
        raw.prepare_threshold = None
    return cursor


def replan() -> None:
    """Drop this connection's plans. Whoever makes tables grow quickly calls this between steps."""
    with connection.cursor() as cursor:
        cursor.execute("DISCARD PLANS")
    _kept.raw, _kept.cursors = connection.connection, {}
    _kept.until = time.monotonic() + _PLAN_SECONDS


def _reader(compiler: Any) -> Callable[[Any], Any]:
    converters = compiler.get_converters([column for column, _, _ in compiler.select])
    model, alias = compiler.query.model, compiler.using
    names = [field.attname for field in model._meta.concrete_fields]
    is_flat = compiler.query.has_select_fields
    related = [] if is_flat else get_related_populators(compiler.klass_info, compiler.select, alias)

    def read(columns: Any) -> Any:
        (values,) = compiler.apply_converters([columns], converters)
        if is_flat:
            return values[0]
        row = model.from_db(alias, names, values[: len(names)])
        for populator in related:
            populator.populate(values, row)
        return row

    return read
