"""What every command does first."""

import os
import sys
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager

import django
from django.db import Error, OperationalError, connection, connections

from core.outages import Outage, OutageError, outage_behind
from textocr.errors import InputError
from textocr.progress import showing
from workbench import home, leftovers, upgrading
from workbench.embedded import postgres


def django_setup() -> None:
    os.environ["DJANGO_SETTINGS_MODULE"] = "workbench.settings"
    leftovers.enter()
    django.setup()
    import workbench.celery  # noqa: F401  (so that tasks are sent through our broker)


@contextmanager
def workbench_open(*, migrate: bool = True) -> Iterator[None]:
    """Django, on a database that is running and, unless `migrate` is false, up to date."""
    with ExitStack() as stack:
        leftovers.enter()  # first, as the database may need the room
        first_start = stack.enter_context(ExitStack())
        if postgres.IN_USE:
            if not home.DATABASE.exists():
                first_start.enter_context(showing("Making the database"))
            stack.enter_context(postgres.running())
        django_setup()
        stack.callback(_disconnect)
        try:
            connection.ensure_connection()
        except OperationalError as error:
            raise InputError(f"Cannot reach the database: {error}") from error
        try:
            if migrate:
                database_update()
            first_start.close()
            yield
        except OutageError as error:
            raise InputError(str(error)) from error
        except Error as error:
            if not (outage := outage_behind(error)):
                raise
            cause = "The disk is full" if outage is Outage.DISK_FULL else "The database went away"
            raise InputError(f"{cause}: {error}") from error


def _disconnect() -> None:
    from workbench.celery import app

    app.pool.force_close_all()
    app.producer_pool.force_close_all()
    connections.close_all()


def database_update() -> None:
    """Create the tables, or back them up and migrate them, or find them as they should be."""
    from workbench.celery import broker_install

    with upgrading.locked():
        applied = upgrading.applied_checked()
        if not applied:
            upgrading.bring_up_to_date()
        elif applied != upgrading.known():
            _upgrade()
        broker_install()


def _upgrade() -> None:
    from workbench.backups import automatic

    if postgres.IN_USE and upgrading.others_are_connected():
        raise InputError("An older release is running on this data folder. Stop it to upgrade.")
    with showing() as progress:
        backup = automatic.before_upgrade(progress)
    print(f"Upgrading the database. It is backed up in {backup}", file=sys.stderr)
    try:
        upgrading.bring_up_to_date()
    except Exception as error:
        raise InputError(
            f"The upgrade failed, and changed nothing: the previous release still opens this "
            f"database. {type(error).__name__}: {error}"
        ) from error
