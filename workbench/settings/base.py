"""Apps, pages and static files."""

from pathlib import Path

from workbench import home

_HERE = Path(__file__).parents[1]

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

FILE_UPLOAD_TEMP_DIR = str(home.SCRATCH)
SIGHTS_CACHE = home.SIGHTS
STATIC_URL = "/static/"
STATICFILES_DIRS = [_HERE / "static"]
WHITENOISE_USE_FINDERS = True
WHITENOISE_IMMUTABLE_FILE_TEST = r"/app/assets/"  # Vite names these by their content
# Room for one batch that rewrites every word of the fullest image.
DATA_UPLOAD_MAX_MEMORY_SIZE = 32_000_000
