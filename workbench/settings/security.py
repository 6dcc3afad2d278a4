"""Signing in, and what guards each request."""

import hashlib

from workbench import home

SECRET_KEY = home.secret_key()
DEBUG = False
ALLOWED_HOSTS = ["127.0.0.1", "localhost"]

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

AUTH_USER_MODEL = "core.User"
AUTH_PASSWORD_VALIDATORS = [
    {"NAME": f"django.contrib.auth.password_validation.{name}Validator"}
    for name in ("MinimumLength", "CommonPassword")
]
LOGIN_URL = LOGOUT_REDIRECT_URL = "sign-in"
LOGIN_REDIRECT_URL = "projects"
# Browsers share cookies among the ports of a host, so two workbenches need different names.
SESSION_COOKIE_NAME = f"textocr-{hashlib.sha256(SECRET_KEY.encode()).hexdigest()[:8]}"
