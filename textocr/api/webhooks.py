from datetime import datetime
from typing import Any, Literal, TypedDict


class WebhookInfo(TypedDict):
    id: int
    target: str
    events: list[str]
    secret: str


class DeliveryInfo(TypedDict):
    id: int
    event: str
    data: dict[str, Any]
    created_at: datetime
    state: Literal["queued", "succeeded", "failed"]
    attempts: int
    outcome: str


class Retried(TypedDict):
    deliveries: int
