"""The database and the file store."""

import os
from typing import Any

import environ

from workbench import home

_embedded: dict[str, Any] = {
    "ENGINE": "django.db.backends.postgresql",
    "HOST": str(home.SOCKETS),
    "PORT": 5432,
    "NAME": "postgres",
    "USER": "textocr",
}
_url = os.environ.get("DATABASE_URL")
DATABASES = {
    "default": {
        **(environ.Env.db_url_config(_url) if _url else _embedded),
        "CONN_MAX_AGE": None,
        "CONN_HEALTH_CHECKS": True,
    }
}

STORAGES = {
    "default": {"BACKEND": "core.storage.DurableStorage", "OPTIONS": {"location": home.FILES}},
    "staticfiles": {"BACKEND": "django.contrib.staticfiles.storage.StaticFilesStorage"},
}
