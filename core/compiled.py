"""Queries for the calls that annotators wait on.

Turning a queryset into SQL, and then planning it, each take several times longer than running it.
Here both are done once, so rules stay in the ORM and are shared with other queries.
"""

import inspect
import threading
import time
from collections.abc import Callable
from functools import cache, wraps
from typing import Any

import psycopg
from django.db import DEFAULT_DB_ALIAS, connection, connections
from django.db.models import Expression, Field, QuerySet
from django.db.models.query import get_related_populators  # type: ignore[attr-defined]

# A plan made while a table was small would go on scanning it, however large it had become.
_PLAN_SECONDS = 60


class _Kept(threading.local):
    """A thread's connection, with a cursor for each statement: it knows how to convert its rows."""

    raw: Any = None
    cursors: dict[str, Any]
    until = 0.0


_kept = _Kept()


class _Argument(Expression):
    """Stands in a statement for the value that each call will give."""

    def __init__(self, position: int) -> None:
        super().__init__(output_field=Field())
        self.position = position

    def as_sql(self, compiler: Any, connection: Any) -> tuple[str, list[Any]]:
        return f"${self.position + 1}", []


def first[*Arguments, Row](
    build: Callable[[*Arguments], QuerySet[Any, Row]],
) -> Callable[[*Arguments], Row | None]:
    """Make a function that builds a queryset return its first row, or None.

    The queryset gives whole models, with any `select_related`, or a flat `values_list`. `build`
    runs once, on stand-ins: it may only pass its arguments to filters, and they must not be None.
    """

    @cache
    def compiled() -> tuple[str, Callable[[Any], Row]]:
        stand_ins: Any = map(_Argument, range(len(inspect.signature(build).parameters)))
        compiler = build(*stand_ins)[:1].query.get_compiler(connection.alias)
        # Constants are written in, or a plan that is kept could use no partial index.
        return connection.ops.compose_sql(*compiler.as_sql()), _reader(compiler)  # type: ignore[attr-defined]

    @wraps(build)
    def run(*arguments: *Arguments) -> Row | None:
        sql, read = compiled()
        found = execute(sql, *arguments)
        return read(found[0]) if found else None

    return run


def execute(sql: str, *arguments: Any) -> list[Any]:
    """The rows, if any, of a statement with $1, $2... Each connection prepares it once."""
    database: Any = connections[DEFAULT_DB_ALIAS]
    database.close_if_health_check_failed()
    if database.connection is not _kept.raw or time.monotonic() > _kept.until:
        replan()
    raw = _kept.raw
    # Django's own cursor writes values into the text, and it turns preparing off.
    if (cursor := _kept.cursors.get(sql)) is None:
        with database.wrap_database_errors:
            cursor = _kept.cursors[sql] = psycopg.RawCursor(raw)
    raw.prepare_threshold = 0
    try:
        database._prepare_cursor(cursor).execute(sql, arguments)
    finally:
        raw.prepare_threshold = None
    return cursor.fetchall() if cursor.pgresult.nfields else []


def replan() -> None:
    """Drop this connection's plans. Whoever makes tables grow quickly calls this between steps."""
    with connection.cursor() as cursor:
        # Left to choose, PostgreSQL plans a statement that takes an array or JSON at every call.
        cursor.execute("DISCARD PLANS; SET plan_cache_mode = force_generic_plan")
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
