import hashlib
import os
from pathlib import Path
from typing import Any

import environ

from workbench import home

_HERE = Path(__file__).parent

SECRET_KEY = home.secret_key()
DEBUG = False
ALLOWED_HOSTS = ["127.0.0.1", "localhost"]
ROOT_URLCONF = "workbench.urls"
TIME_ZONE = "UTC"
USE_I18N = False
DEFAULT_AUTO_FIELD = "django.db.models.BigAutoField"

INSTALLED_APPS = [
    "django.contrib.auth",
    "django.contrib.contenttypes",
    "django.contrib.humanize",
    "django.contrib.postgres",
    "django.contrib.sessions",
    "django.contrib.staticfiles",
    "core",
    "annotator",
    "audit",
    "ml.runs",
    "ml.assist",
]
MIDDLEWARE = [
    "django.middleware.security.SecurityMiddleware",
    "whitenoise.middleware.WhiteNoiseMiddleware",
    "django.contrib.sessions.middleware.SessionMiddleware",
    "django.middleware.common.CommonMiddleware",
    "django.middleware.csrf.CsrfViewMiddleware",
    "django.contrib.auth.middleware.AuthenticationMiddleware",
    "django.contrib.auth.middleware.LoginRequiredMiddleware",
    "django.middleware.clickjacking.XFrameOptionsMiddleware",
]
TEMPLATES = [
    {
        "BACKEND": "django.template.backends.django.DjangoTemplates",
        "DIRS": [_HERE / "templates"],
        "APP_DIRS": True,
        "OPTIONS": {
            "context_processors": [
                "django.template.context_processors.request",
                "django.contrib.auth.context_processors.auth",
            ],
            "builtins": [
                "core.templatetags.workbench",
                "django.contrib.humanize.templatetags.humanize",
            ],
        },
    }
]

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
FILE_UPLOAD_TEMP_DIR = str(home.SCRATCH)
STATIC_URL = "/static/"
STATICFILES_DIRS = [_HERE / "static"]
WHITENOISE_USE_FINDERS = True
WHITENOISE_IMMUTABLE_FILE_TEST = r"/app/assets/"  # Vite names these by their content
# Room for one batch that rewrites every word of the fullest image.
DATA_UPLOAD_MAX_MEMORY_SIZE = 32_000_000

AUTH_USER_MODEL = "core.User"
AUTH_PASSWORD_VALIDATORS = [
    {"NAME": f"django.contrib.auth.password_validation.{name}Validator"}
    for name in ("MinimumLength", "CommonPassword")
]
LOGIN_URL = LOGOUT_REDIRECT_URL = "sign-in"
LOGIN_REDIRECT_URL = "projects"
# Browsers share cookies among the ports of a host, so two workbenches need different names.
SESSION_COOKIE_NAME = f"textocr-{hashlib.sha256(SECRET_KEY.encode()).hexdigest()[:8]}"

REST_FRAMEWORK = {
    "DEFAULT_AUTHENTICATION_CLASSES": ["core.api.SessionAuthentication"],
    "DEFAULT_PERMISSION_CLASSES": ["rest_framework.permissions.IsAuthenticated"],
    "DEFAULT_PARSER_CLASSES": ["core.api.Parser"],
    "DEFAULT_RENDERER_CLASSES": ["core.api.Renderer"],
    "EXCEPTION_HANDLER": "core.api.handle_exception",
}

LOGGING = {
    "version": 1,
    "disable_existing_loggers": False,
    "formatters": {"plain": {"format": "%(asctime)s %(levelname)s %(name)s: %(message)s"}},
    "handlers": {"stderr": {"class": "logging.StreamHandler", "formatter": "plain"}},
    "root": {"handlers": ["stderr"], "level": "WARNING"},
    "loggers": {"django.request": {"level": "ERROR"}, "pgmq": {"level": "WARNING"}},
}
