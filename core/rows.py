"""Write models that hold plain values, any number in one statement. No signal is sent.

They travel as one JSON text. The ORM would prepare and quote each value, which takes ten times as
long, and most of the time of an import.
"""

from collections.abc import Iterable, Sequence
from typing import Any

import orjson
from django.db import connection
from django.db.models import Model

from core import compiled


def append(rows: Sequence[Model]) -> None:
    """Columns with a `db_default` take it. Nothing is read back."""
    if rows:
        compiled.write(*_insertion(rows))


def insert(rows: Sequence[Model]) -> None:
    """`append`, and give each its id."""
    if not rows:
        return
    sql, values = _insertion(rows)
    keys = compiled.execute(f"{sql} RETURNING {rows[0]._meta.pk.column}", values)
    for row, (key,) in zip(rows, keys, strict=True):
        row.pk, row._state.adding, row._state.db = key, False, connection.alias


def _insertion(rows: Sequence[Model]) -> tuple[str, str]:
    meta = rows[0]._meta
    fields: list[Any] = [field for field in meta.concrete_fields if field is not meta.auto_field]
    fields = [field for field in fields if not field.has_db_default()]
    return inserting(meta.db_table, [field.column for field in fields]), _json(rows, fields)


def inserting(table: str, names: Iterable[str]) -> str:
    """The statement that takes these columns from a JSON list of objects."""
    columns = ", ".join(f'"{name}"' for name in names)
    return f"""INSERT INTO {table} ({columns})
        SELECT {columns} FROM json_populate_recordset(NULL::{table}, $1)"""


def update(rows: Sequence[Model], *names: str) -> None:
    """Save these fields of rows that exist, or all of them."""
    if not rows:
        return
    meta = rows[0]._meta
    others = (field for field in meta.concrete_fields if not field.primary_key)
    fields: list[Any] = [meta.get_field(name) for name in names] or list(others)
    changes = ", ".join(f'"{field.column}" = given."{field.column}"' for field in fields)
    # The planner cannot see into the JSON. With the ids beside it, it uses their index.
    compiled.write(
        f"""UPDATE {meta.db_table} AS stored SET {changes}
            FROM json_populate_recordset(NULL::{meta.db_table}, $1) AS given
            WHERE stored.id = given.id AND stored.id = ANY($2::bigint[])""",
        _json(rows, [meta.pk, *fields]),
        [row.pk for row in rows],
    )


def _json(rows: Iterable[Model], fields: Sequence[Any]) -> str:
    values = [{field.column: getattr(row, field.attname) for field in fields} for row in rows]
    return orjson.dumps(values).decode()
