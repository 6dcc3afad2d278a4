"""Accounts, and the two services that they may use: mail and an OpenID Connect provider."""

import os
from urllib.parse import unquote, urlsplit

from textocr.errors import InputError
from workbench.public import is_loopback

AUTH_USER_MODEL = "core.User"
AUTHENTICATION_BACKENDS = ["core.sessions.Backend"]
SESSION_ENGINE = "core.sessions"
AUTH_PASSWORD_VALIDATORS = [
    {"NAME": f"django.contrib.auth.password_validation.{name}Validator"}
    for name in ("MinimumLength", "CommonPassword")
]
LOGIN_URL = LOGOUT_REDIRECT_URL = "sign-in"
LOGIN_REDIRECT_URL = "projects"

_MAIL_PORTS = {"smtp": 25, "smtp+tls": 587, "smtp+ssl": 465}
_mail = urlsplit(os.environ.get("TEXTOCR_EMAIL_URL", ""))
MAIL_IS_SET_UP = any(_mail)
if MAIL_IS_SET_UP:
    try:
        EMAIL_PORT = _mail.port or _MAIL_PORTS[_mail.scheme]
    except (KeyError, ValueError):
        EMAIL_PORT = 0
    if not (EMAIL_PORT and _mail.hostname and _mail.scheme in _MAIL_PORTS):
        raise InputError("TEXTOCR_EMAIL_URL must look like smtp+tls://user:password@host:587.")
    EMAIL_HOST, EMAIL_TIMEOUT = _mail.hostname, 10
    EMAIL_HOST_USER = unquote(_mail.username or "")
    EMAIL_HOST_PASSWORD = unquote(_mail.password or "")
    EMAIL_USE_TLS, EMAIL_USE_SSL = _mail.scheme == "smtp+tls", _mail.scheme == "smtp+ssl"
    if not (DEFAULT_FROM_EMAIL := os.environ.get("TEXTOCR_EMAIL_FROM")):
        raise InputError("TEXTOCR_EMAIL_URL needs TEXTOCR_EMAIL_FROM, the sender's address.")

OIDC_ISSUER = os.environ.get("TEXTOCR_OIDC_ISSUER", "")
OIDC_CLIENT_ID = os.environ.get("TEXTOCR_OIDC_CLIENT_ID", "")
OIDC_CLIENT_SECRET = os.environ.get("TEXTOCR_OIDC_CLIENT_SECRET", "")
OIDC_DOMAINS = set(os.environ.get("TEXTOCR_OIDC_DOMAINS", "").lower().replace(",", " ").split())
_issuer = urlsplit(OIDC_ISSUER)
OIDC_NAME = OIDC_ISSUER and (os.environ.get("TEXTOCR_OIDC_NAME") or _issuer.hostname or "")
if OIDC_ISSUER and not (_issuer.scheme == "https" or is_loopback(_issuer.hostname or "")):
    raise InputError("TEXTOCR_OIDC_ISSUER must start with https://.")
if len({bool(OIDC_ISSUER), bool(OIDC_CLIENT_ID), bool(OIDC_CLIENT_SECRET)}) > 1:
    raise InputError("Set all of TEXTOCR_OIDC_ISSUER, _CLIENT_ID and _CLIENT_SECRET, or none.")
