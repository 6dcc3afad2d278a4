"""The Celery app. Unless CELERY_BROKER_URL names another, its broker is the database itself."""

import logging
import os
import threading
import warnings
from contextlib import suppress
from typing import Any

from celery import Celery, signals
from celery.exceptions import SecurityWarning
from django.conf import settings
from django.db import Error, connection
from kombu import Queue
from pgmq.install import install_pgmq_from_sql
from psycopg.conninfo import make_conninfo

from core import background, workers
from core.models import Task
from textocr.errors import InputError

_REVIVE_SECONDS = 2
_BROKER = os.environ.get("CELERY_BROKER_URL", "")

_QUEUES = sorted({kind.queue for kind in workers.task_kinds()})


def _pgmq() -> dict[str, Any]:
    database: dict[str, Any] = settings.DATABASES["default"]
    names = {
        "host": "HOST",
        "port": "PORT",
        "dbname": "NAME",
        "user": "USER",
        "password": "PASSWORD",
    }
    given = {ours: database[theirs] for ours, theirs in names.items() if database.get(theirs)}
    options = {
        "conn_string": make_conninfo(**given | database.get("OPTIONS", {})),
        "init_extension": False,
        "pool_size": 2,
        "pool_timeout": 5,
        "visibility_timeout": 20,
        "wait_time_seconds": 1,
        "poll_interval_ms": 25,
        "polling_interval": 0.01,
    }
    # The host in the URL is unused: `conn_string` replaces it.
    return {
        "broker_url": "pgmq://localhost",
        "broker_transport_options": options,
        # `broker_install` makes them. Declaring one again waits for the workers' long polls.
        "task_queues": [Queue(name, routing_key=name, no_declare=True) for name in _QUEUES],
        "task_default_queue": Task.queue,
    }


def _broker() -> dict[str, Any]:
    """Celery reads the variable itself."""
    match _BROKER.partition("://")[0]:
        case "":
            return _pgmq()
        case "redis" | "rediss":
            patience = {"socket_connect_timeout": 2, "socket_timeout": 5, "socket_keepalive": True}
            return {"broker_transport_options": patience}
        case "amqp" | "amqps":
            # A worker sends no heartbeat during a task, and RabbitMQ would hang up on it.
            return {"broker_heartbeat": 0, "broker_connection_timeout": 2}
    raise InputError("CELERY_BROKER_URL: expected a redis://, rediss://, amqp:// or amqps:// URL.")


app = Celery("textocr")
app.set_default()
app.conf.update(
    task_ignore_result=True,
    result_backend_thread_safe=True,  # there is none, and each thread would take 0.1 s to learn it
    broker_connection_max_retries=None,
    worker_prefetch_multiplier=1,
    worker_enable_remote_control=False,
    worker_hijack_root_logger=False,
    worker_redirect_stdouts=False,
    **_broker(),
)
app.autodiscover_tasks()


def broker_install() -> None:
    if _BROKER:
        return
    with connection.cursor() as cursor:
        cursor.execute("SELECT to_regnamespace('pgmq')")
        if cursor.fetchone()[0] is None:
            install_pgmq_from_sql(conn=connection.connection)
        cursor.execute(
            """SELECT pgmq.create(name) FROM unnest(%s::text[]) AS name
               WHERE name NOT IN (SELECT queue_name FROM pgmq.meta)""",
            [_QUEUES],
        )


def work(queues: list[str]) -> None:
    """Serve these queues, a task at a time, until SIGTERM or Ctrl-C."""
    from workbench.operations.presence import worker_watched

    # About running as root. Before any thread, whose imports might put the old filters back.
    warnings.simplefilter("ignore", SecurityWarning)
    worker = worker_watched(queues)

    def keep_house() -> None:
        away = False
        while not background.stopping.is_set():
            try:
                workers.worker_beat(worker)
                if not away:  # after an outage, live holders must first renew their leases
                    background.revive()
                away = False
            except Error as error:
                away = True
                logging.getLogger(__name__).warning("Waiting for the database: %s", error)
                connection.close()
            background.stopping.wait(_REVIVE_SECONDS)
        with suppress(Error):
            worker.delete()
        connection.close()

    signals.worker_shutting_down.connect(lambda **_: background.stopping.set(), weak=False)
    (keeper := threading.Thread(target=keep_house, daemon=True)).start()
    if Task.queue in queues:
        from core.webhooks import sending  # httpx is slow to import

        threading.Thread(target=sending.keep_sending, daemon=True).start()
    quiet = ["--without-gossip", "--without-mingle", "--without-heartbeat"]
    try:
        app.worker_main(
            ["--quiet", "worker", "--pool=solo", f"--queues={','.join(queues)}", *quiet]
        )
    finally:
        background.stopping.set()
        keeper.join(_REVIVE_SECONDS)
