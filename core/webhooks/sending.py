"""Deliver webhooks, at least once each, signed as the Standard Webhooks specification says.

They go from threads beside a worker, and not through its queue: a slow receiver then holds up
neither an export nor another receiver.
"""

import asyncio
import base64
import hmac
import logging
import socket
import time
from concurrent.futures import Future, ThreadPoolExecutor
from datetime import timedelta

import httpx
import orjson
from django.conf import settings
from django.db import DatabaseError, connection, transaction
from django.db.models import QuerySet
from django.db.models.functions import Now

from core import background
from core.models.webhooks import Delivery
from core.webhooks import addresses
from core.webhooks.hooks import SECRET_PREFIX
from textocr.errors import InputError

# After each failed attempt. With none left, the delivery has failed.
_WAITS = [timedelta(seconds=5), *(timedelta(minutes=m) for m in (1, 5, 30, 120, 360, 720, 1440))]
_SECONDS = 10  # for a whole attempt
_HOLD = timedelta(seconds=60)  # after which the attempt of a worker that died is made again
_KEPT = timedelta(days=30)
_THREADS = 8

log = logging.getLogger(__name__)
State = Delivery.State


def keep_sending() -> None:
    """Until this process is asked to stop. Each webhook has one thread at most."""
    busy: dict[int, Future[None]] = {}
    with ThreadPoolExecutor(_THREADS) as threads:
        while not background.stopping.wait(1):
            busy = {pk: future for pk, future in busy.items() if not future.done()}
            try:
                Delivery.objects.filter(created_at__lt=Now() - _KEPT).delete()
                for pk in (
                    _due().exclude(webhook__in=busy).values_list("webhook", flat=True).distinct()
                ):
                    busy[pk] = threads.submit(_drain, pk)
            except DatabaseError:
                connection.close()  # the next round connects again
    connection.close()


def _drain(webhook_id: int) -> None:
    try:
        while not background.stopping.is_set() and send_next(webhook_id):
            pass
    except Exception:
        log.exception("Webhook %s could not be served", webhook_id)
    finally:
        connection.close()


def _due() -> QuerySet[Delivery]:
    return Delivery.objects.filter(state=State.QUEUED, due_at__lte=Now())


def send_next(webhook_id: int) -> bool:
    """Attempt the oldest delivery that is due. Returns whether there was one, and it arrived."""
    with transaction.atomic():
        due = _due().filter(webhook=webhook_id).select_related("webhook").order_by("pk")
        if not (delivery := due.select_for_update(skip_locked=True, of=["self"]).first()):
            return False
        row = Delivery.objects.filter(pk=delivery.pk)
        row.update(attempts=delivery.attempts + 1, due_at=Now() + _HOLD)
    arrived, outcome = _attempt(delivery)
    if arrived or delivery.attempts >= len(_WAITS):
        row.update(state=State.SUCCEEDED if arrived else State.FAILED, outcome=outcome)
    else:
        row.update(due_at=Now() + _WAITS[delivery.attempts], outcome=outcome)
    return arrived


def _attempt(delivery: Delivery) -> tuple[bool, str]:
    message = {"type": delivery.event, "timestamp": delivery.created_at, "data": delivery.data}
    body, message_id, now = orjson.dumps(message), str(delivery.message_id), int(time.time())
    key = base64.b64decode(delivery.webhook.secret.removeprefix(SECRET_PREFIX))
    signature = hmac.digest(key, f"{message_id}.{now}.".encode() + body, "sha256")
    headers = {
        "content-type": "application/json",
        "webhook-id": message_id,
        "webhook-timestamp": str(now),
        "webhook-signature": f"v1,{base64.b64encode(signature).decode()}",
    }
    try:
        posting = _post(delivery.webhook.url, body, headers)
        status = asyncio.run(asyncio.wait_for(posting, _SECONDS))
    except TimeoutError:
        return False, f"No answer within {_SECONDS} s"
    except (InputError, OSError, UnicodeError, httpx.HTTPError, httpx.InvalidURL) as error:
        return False, str(error)[:200] or type(error).__name__
    return 200 <= status < 300, f"Answered {status}"


async def _post(address: str, body: bytes, headers: dict[str, str]) -> int:
    """To the addresses that were checked, and not to the name, whose answer could change.

    A redirect is not followed, and the answer's body is not read.
    """
    url = httpx.URL(address)
    name = url.raw_host.decode()
    found = await asyncio.get_running_loop().getaddrinfo(name, None, type=socket.SOCK_STREAM)
    hosts = [str(where[0]) for *_, where in found]
    addresses.check(hosts, settings.WEBHOOK_NETWORKS)
    # With a transport of its own, the client takes no proxy from the environment.
    async with httpx.AsyncClient(transport=httpx.AsyncHTTPTransport(), timeout=None) as client:
        for host in hosts:
            try:
                async with client.stream(
                    "POST",
                    url.copy_with(host=host),
                    content=body,
                    headers={**headers, "host": url.netloc.decode()},
                    extensions={"sni_hostname": name},
                ) as answer:
                    return answer.status_code
            except httpx.ConnectError as error:
                failure = error
    raise failure
