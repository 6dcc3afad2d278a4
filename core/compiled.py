"""Queries for the calls that annotators wait on.

The ORM takes several times longer to turn a queryset into SQL than PostgreSQL takes to answer
it. Here that is done once per process, so rules stay in the ORM and are shared with other queries.
"""

import inspect
from collections.abc import Callable
from functools import cache, wraps
from typing import Any

from django.db import connection
from django.db.models import Expression, Field, QuerySet
from django.db.models.query import get_related_populators  # type: ignore[attr-defined]


class _Argument(Expression):
    """Stands among a statement's parameters for the value that each call will give."""

    def __init__(self, position: int) -> None:
        super().__init__(output_field=Field())
        self.position = position

    def as_sql(self, compiler: Any, connection: Any) -> tuple[str, list[Any]]:
        return "%s", [self]


def first[*Arguments, Row](
    build: Callable[[*Arguments], QuerySet[Any, Row]],
) -> Callable[[*Arguments], Row | None]:
    """Make a function that builds a queryset return its first row, or None.

    The queryset gives whole models, with any `select_related`, or a flat `values_list`. `build`
    runs once, on stand-ins: it may only pass its arguments to filters, and they must not be None.
    """

    @cache
    def compiled() -> tuple[str, list[Any], Callable[[Any], Row]]:
        stand_ins: Any = map(_Argument, range(len(inspect.signature(build).parameters)))
        query = build(*stand_ins)[:1].query
        compiler = query.get_compiler(connection.alias)
        sql, parameters = compiler.as_sql()
        return sql, list(parameters), _reader(compiler)

    @wraps(build)
    def run(*arguments: *Arguments) -> Row | None:
        sql, parameters, read = compiled()
        given = [arguments[p.position] if isinstance(p, _Argument) else p for p in parameters]
        with connection.cursor() as cursor:
            cursor.execute(sql, given)
            row = cursor.fetchone()
        return None if row is None else read(row)

    return run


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
