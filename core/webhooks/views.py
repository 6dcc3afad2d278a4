"""The webhooks page, and its API."""

from typing import Annotated, Any

from django.db.models import Prefetch
from django.http import HttpRequest, HttpResponse
from pydantic import BaseModel, Field, HttpUrl

from core import access, paging
from core.api import Answer, Body, Query, endpoint
from core.models import Role, User
from core.models.webhooks import Delivery, Event, Webhook
from core.pages import render_in_project
from core.paging import Paging
from core.webhooks import hooks
from textocr.api.common import Page
from textocr.api.webhooks import DeliveryInfo, Retried, WebhookInfo

_SHOWN = 10


class NewWebhook(BaseModel):
    target: Annotated[HttpUrl, Field(description="The address that messages are posted to.")]
    events: list[Event] = []


def _get(user: User, webhook_id: int) -> Webhook:
    return access.fetch(user, Role.ADMIN, Webhook.objects.all(), pk=webhook_id)


def _describe(hook: Webhook) -> Answer[WebhookInfo]:
    return {"id": hook.pk, "target": hook.url, "events": hook.events, "secret": hook.secret}


def _describe_delivery(delivery: Delivery) -> dict[str, Any]:
    return {name: getattr(delivery, name) for name in DeliveryInfo.__annotations__}


@endpoint("GET", Role.ADMIN)
def webhook_list(
    request: HttpRequest, user: User, project_id: int, query: Query[Paging]
) -> Answer[Page[WebhookInfo]]:
    """The project's webhooks."""
    project = access.project(user, Role.ADMIN, project_id)
    return paging.by_id(request, query(), project.webhooks.all(), _describe)


@endpoint("POST", Role.ADMIN, status=201)
def webhook_add(user: User, project_id: int, body: Body[NewWebhook]) -> Answer[WebhookInfo]:
    """Have these events posted to an address, signed with the secret in the answer."""
    project, new = access.project(user, Role.ADMIN, project_id), body()
    return _describe(hooks.webhook_add(project=project, url=new.target, events=new.events, by=user))


@endpoint("DELETE", Role.ADMIN)
def webhook_remove(user: User, webhook_id: int) -> None:
    """Remove a webhook, with whatever it has yet to send."""
    hooks.webhook_remove(webhook=_get(user, webhook_id), by=user)


@endpoint("POST", Role.ADMIN, status=202)
def webhook_test(user: User, webhook_id: int) -> Answer[DeliveryInfo]:
    """Send a message of the type `test`."""
    return _describe_delivery(hooks.webhook_test(_get(user, webhook_id)))


@endpoint("POST", Role.ADMIN, status=202)
def webhook_retry(user: User, webhook_id: int) -> Answer[Retried]:
    """Send now every message that has not arrived."""
    return {"deliveries": hooks.webhook_retry(_get(user, webhook_id))}


@endpoint("GET", Role.ADMIN)
def delivery_list(
    request: HttpRequest, user: User, webhook_id: int, query: Query[Paging]
) -> Answer[Page[DeliveryInfo]]:
    """A webhook's messages of the last 30 days, newest first."""
    deliveries = _get(user, webhook_id).deliveries.all()
    return paging.by_id(request, query(), deliveries, _describe_delivery, "-pk")


def page(request: HttpRequest, project_id: int) -> HttpResponse:
    project = access.project(access.signed_in(request), Role.ADMIN, project_id)
    latest = Prefetch("deliveries", Delivery.objects.order_by("-pk")[:_SHOWN], to_attr="latest")
    shown: list[Any] = list(project.webhooks.prefetch_related(latest).order_by("pk"))
    return render_in_project(
        request,
        project,
        "webhooks.html",
        webhooks=shown,
        events=Event.choices,
        live=any(not sent.outcome for hook in shown for sent in hook.latest),
    )
