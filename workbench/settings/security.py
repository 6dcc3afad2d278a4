"""The public URL, and what guards each request."""

import hashlib
import os

from textocr.errors import InputError
from workbench import home
from workbench.public import PublicUrl, bracketed
from workbench.settings import services


def _number(name: str, default: int) -> int:
    given = os.environ.get(name) or str(default)
    if not (given.isascii() and given.isdigit()):
        raise InputError(f"{name} must be a whole number, and is {given!r}.")
    return int(given)


home.create()
SECRET_KEY = os.environ.get("TEXTOCR_SECRET_KEY") or home.secret_key()
if len(SECRET_KEY) < 50 or len(set(SECRET_KEY)) < 5:
    raise InputError(
        "TEXTOCR_SECRET_KEY needs 50 random characters or more: `openssl rand -hex 32` makes one."
    )
DEBUG = False

_public = PublicUrl.parse(_url) if (_url := os.environ.get("TEXTOCR_PUBLIC_URL")) else None
PUBLIC_URL = str(_public or "")
SERVED_ADDRESS_FILE = home.ADDRESS
DEFAULT_ADDRESS = f"http://127.0.0.1:{home.DEFAULT_PORT}"
ALLOWED_HOSTS = ["127.0.0.1", "localhost", *([bracketed(_public.host)] if _public else [])]
CSRF_TRUSTED_ORIGINS = [PUBLIC_URL] if _public else []
PROXIES = _number("TEXTOCR_PROXIES", 1 if _public else 0)

# Browsers share cookies among the ports of a host, so two workbenches need different names.
SESSION_COOKIE_NAME = f"textocr-{hashlib.sha256(SECRET_KEY.encode()).hexdigest()[:8]}"
if _public and _public.is_secure:
    SESSION_COOKIE_NAME = f"__Host-{SESSION_COOKIE_NAME}"  # which a sibling host cannot plant
    SESSION_COOKIE_SECURE = CSRF_COOKIE_SECURE = SECURE_SSL_REDIRECT = True
    SECURE_PROXY_SSL_HEADER = ("HTTP_X_FORWARDED_PROTO", "https")
    SECURE_SSL_HOST = _public.authority
    # Browsers' preload lists are hard to leave, and take a site only if this is a year or more.
    SECURE_HSTS_SECONDS = _number("TEXTOCR_HSTS_SECONDS", 30 * 24 * 3600)
    SECURE_HSTS_INCLUDE_SUBDOMAINS = SECURE_HSTS_PRELOAD = True

_files = " ".join(["'self'", *services.FILE_ORIGINS])
CONTENT_SECURITY_POLICY = (
    "default-src 'none'; script-src 'self'; style-src 'self'; font-src 'self'; "
    f"img-src {_files} data:; connect-src {_files}; "
    "form-action 'self'; base-uri 'none'; frame-ancestors 'none'"
)

MIDDLEWARE = [
    "workbench.operations.middleware.observe",
    "workbench.guards.client_address",
    "workbench.guards.content_policy",
    "django.middleware.security.SecurityMiddleware",
    "whitenoise.middleware.WhiteNoiseMiddleware",
    "django.contrib.sessions.middleware.SessionMiddleware",
    "django.middleware.common.CommonMiddleware",
    "django.middleware.csrf.CsrfViewMiddleware",
    "django.contrib.auth.middleware.AuthenticationMiddleware",
    "django.contrib.auth.middleware.LoginRequiredMiddleware",
    "django.middleware.clickjacking.XFrameOptionsMiddleware",
]
