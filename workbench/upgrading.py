"""The database's migrations: which it has had, and how it gets the rest."""

from collections.abc import Collection, Iterator
from contextlib import contextmanager, suppress
from importlib.metadata import version

from django.core.management.sql import emit_post_migrate_signal
from django.db import Error, connection, transaction
from django.db.migrations.executor import MigrationExecutor
from django.db.migrations.loader import MigrationLoader
from django.db.migrations.recorder import MigrationRecorder
from django.db.models import Model

from textocr.errors import InputError

_LOCK = 1

type Migrations = Collection[tuple[str, str]]  # each an app's label and a name


def applied() -> set[tuple[str, str]]:
    return set(MigrationRecorder(connection).applied_migrations())


def applied_checked() -> set[tuple[str, str]]:
    """Refuses a database that a newer release has migrated: this one could damage it."""
    if unknown := (found := applied()) - known():
        ours, theirs = version("textocr-workbench"), ".".join(max(unknown))
        raise InputError(
            f"The database belongs to a release newer than this one ({ours}): it has had the "
            f"migration {theirs}. Use that release, or restore the backup from before the upgrade."
        )
    return found


def known() -> set[tuple[str, str]]:
    """Those of this release."""
    return set(MigrationLoader(None).graph.nodes)


def is_possible(migrations: Migrations) -> bool:
    """Whether each comes with those that it depends on."""
    nodes = MigrationLoader(None).graph.node_map
    return all(parent.key in migrations for key in migrations for parent in nodes[key].parents)


def tables(migrations: Migrations) -> dict[str, type[Model]]:
    """The models as these migrations leave them, by the names of their tables."""
    state = MigrationLoader(None).graph.make_state(nodes=sorted(migrations))
    models = state.apps.get_models(include_auto_created=True)
    return {m._meta.db_table: m for m in models if m._meta.managed and not m._meta.proxy}


def columns(model: type[Model]) -> list[str]:
    """Those that are stored, and not computed from others."""
    return [f.column for f in model._meta.local_concrete_fields if f.column and not f.generated]


@contextmanager
def locked() -> Iterator[None]:
    """One process at a time migrates or restores."""
    with connection.cursor() as cursor:
        cursor.execute("SELECT pg_advisory_lock(%s)", [_LOCK])
        try:
            yield
        finally:
            with suppress(Error):  # a connection that has broken holds no lock
                cursor.execute("SELECT pg_advisory_unlock(%s)", [_LOCK])


@transaction.atomic
def migrate(wanted: Migrations) -> None:
    """All of them or none, so that a failure leaves a database that the older release opens."""

    def settle(action: str, *_: object) -> None:
        # A table cannot be altered while checks of its rows wait for the commit.
        if action == "apply_start":
            connection.check_constraints()

    executor = MigrationExecutor(connection, settle)
    leaves, due = executor.loader.graph.leaf_nodes(), set(wanted)
    plan = [s for s in executor.migration_plan(leaves) if (s[0].app_label, s[0].name) in due]
    executor.migrate(leaves, plan)


@transaction.atomic
def bring_up_to_date() -> None:
    migrate(known())
    emit_post_migrate_signal(0, False, connection.alias)


def others_are_connected() -> bool:
    """Not counting commands that wait for their turn to migrate."""
    with connection.cursor() as cursor:
        cursor.execute(
            """SELECT FROM pg_stat_activity WHERE datname = current_database()
               AND backend_type = 'client backend' AND pid <> pg_backend_pid()
               AND wait_event IS DISTINCT FROM 'advisory'"""
        )
        return bool(cursor.rowcount)
