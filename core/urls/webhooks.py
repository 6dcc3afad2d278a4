from django.urls import path

from core.api import either
from core.webhooks import views

_hook = "api/webhooks/<int:webhook_id>/"

urlpatterns = [
    path("projects/<int:project_id>/webhooks/", views.page, name="webhooks"),
    path(
        "api/projects/<int:project_id>/webhooks/",
        either(views.webhook_list, views.webhook_add),
        name="api-webhooks",
    ),
    path(_hook, views.webhook_remove, name="api-webhook"),
    path(f"{_hook}test/", views.webhook_test, name="api-webhook-test"),
    path(f"{_hook}retry/", views.webhook_retry, name="api-webhook-retry"),
    path(f"{_hook}deliveries/", views.delivery_list),
]
