"""Add and remove webhooks, and queue their messages."""

import base64
import secrets
from collections.abc import Callable, Collection
from contextlib import suppress
from ipaddress import ip_address
from typing import Any

from django.conf import settings
from django.db import transaction
from django.db.models.functions import Now
from pydantic import HttpUrl

from core import activity, compiled
from core.errors import Conflict
from core.models import Project, User
from core.models.webhooks import Delivery, Event, Webhook
from core.projects import project_lock
from core.webhooks import addresses
from textocr.errors import InputError

SECRET_PREFIX = "whsec_"
_MOST = 10


@transaction.atomic
def webhook_add(*, project: Project, url: HttpUrl, events: Collection[Event], by: User) -> Webhook:
    """A name is looked up, and its addresses checked, at each delivery instead."""
    project_lock(project.pk)
    if project.webhooks.count() >= _MOST:
        raise Conflict("too_many", f"A project may have {_MOST} webhooks. Remove one first.")
    if not events:
        raise InputError("Choose at least one event.")
    addresses.check(_known_addresses(str(url.host)), settings.WEBHOOK_NETWORKS)
    # Only the host: a receiver's path is often its password.
    activity.record(by, f"Added a webhook to {url.host}", project_id=project.pk)
    return project.webhooks.create(
        url=str(url),
        events=[event for event in Event.values if event in events],
        secret=SECRET_PREFIX + base64.b64encode(secrets.token_bytes(32)).decode(),
    )


def _known_addresses(host: str) -> list[str]:
    with suppress(ValueError):
        return [str(ip_address(host.strip("[]")))]
    return ["127.0.0.1"] if host == "localhost" else []


@transaction.atomic
def webhook_remove(*, webhook: Webhook, by: User) -> None:
    host = HttpUrl(webhook.url).host
    activity.record(by, f"Removed a webhook to {host}", project_id=webhook.project_id)
    Webhook.objects.select_for_update().filter(pk=webhook.pk).first()  # waits out `announce`
    webhook.delete()


def webhook_test(webhook: Webhook) -> Delivery:
    return webhook.deliveries.create(event="test", data={"project": webhook.project_id})


def webhook_retry(webhook: Webhook) -> int:
    """Send now what has failed, or is waiting for another try."""
    undelivered = webhook.deliveries.exclude(state=Delivery.State.SUCCEEDED)
    return undelivered.update(state=Delivery.State.QUEUED, attempts=0, due_at=Now())


def announce(project_id: int, event: Event, data: Callable[[], dict[str, Any]]) -> None:
    """Call inside the transaction of the deed. `data` is made only if someone is listening."""
    # The lock is shared among deeds, and keeps a removal from failing one on its foreign key.
    listening = compiled.execute(
        f"""SELECT id FROM {Webhook._meta.db_table}
            WHERE project_id = $1 AND $2::text = ANY(events) FOR KEY SHARE""",
        project_id,
        event.value,
    )
    if ids := [pk for (pk,) in listening]:
        told = {"project": project_id, **data()}
        Delivery.objects.bulk_create(Delivery(webhook_id=pk, event=event, data=told) for pk in ids)
