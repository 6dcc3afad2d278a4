"""The pages that take a password or go to the provider. Each way in ends in `_welcome`."""

from typing import Any

from django import forms
from django.conf import settings
from django.contrib import auth
from django.contrib.auth import forms as auth_forms
from django.contrib.auth import views
from django.contrib.auth.decorators import login_not_required
from django.contrib.sessions.backends.db import SessionStore
from django.db import transaction
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect, render
from django.utils.http import url_has_allowed_host_and_scheme
from django.views.decorators.cache import never_cache
from django.views.decorators.http import require_GET, require_POST

from core import access, accounts, activity
from core.errors import Conflict, Forbidden, NotFound
from core.identity import links, mail, oidc, throttle
from core.models import User
from textocr.errors import InputError

_PURPOSE = "provider purpose"


def offers() -> dict[str, object]:
    """For templates: what this server has been set up with."""
    return {"provider": settings.OIDC_NAME, "has_mail": settings.MAIL_IS_SET_UP}


def _welcome(request: HttpRequest, user: User, deed: str, to: str = "projects") -> HttpResponse:
    auth.login(request, user)
    activity.record(user, f"{deed}, from {throttle.client_of(request)}")
    SessionStore.clear_expired()
    throttle.attempts_clear()
    response = redirect(to)
    throttle.browser_remember(response, user)
    return response


def _link_used(request: HttpRequest, link: links.Link, deed: str) -> HttpResponse:
    if link.email:
        link.user.email = link.email
        link.user.save(update_fields=["email"])
    maker = link.by.username if link.by else "the command line"
    return _welcome(request, link.user, f"{deed} with a link made by {maker}")


class _AdminForm(auth_forms.UserCreationForm):
    class Meta:
        model = User
        fields = ["username"]


@login_not_required
def setup(request: HttpRequest, token: str) -> HttpResponse:
    accounts.setup_check(token)
    form = _AdminForm(request.POST or None)
    if form.is_valid():
        user = form.save(commit=False)
        accounts.first_admin_save(user=user, token=token)
        return _welcome(request, user, "Became the first site admin")
    return render(request, "core/setup.html", {"form": form})


class _SignInForm(auth_forms.AuthenticationForm):
    error_messages = {"invalid_login": "That name and password do not match."}

    def clean(self) -> dict[str, Any]:
        if self.errors:
            return self.cleaned_data
        assert self.request
        name = self.cleaned_data["username"]
        if user := accounts.user_named(name):
            self.cleaned_data["username"] = user.username
        try:
            with throttle.password_attempt(self.request, user or name):
                return super().clean()
        except Conflict as error:
            raise forms.ValidationError(str(error), error.code) from None
        except forms.ValidationError:
            if user:
                client = throttle.client_of(self.request)
                activity.record(None, f"Refused a sign-in as {user.username}, from {client}")
            raise


class SignIn(views.LoginView):
    template_name = "core/sign_in.html"
    form_class = _SignInForm

    def get_context_data(self, **context: Any) -> dict[str, Any]:
        return super().get_context_data(**context) | offers()

    def form_valid(self, form: Any) -> HttpResponse:
        return _welcome(self.request, form.get_user(), "Signed in", self.get_success_url())

    def form_invalid(self, form: Any) -> HttpResponse:
        response = super().form_invalid(form)
        response.status_code = 429 if form.has_error("__all__", "throttled") else 200
        return response


class _Tokens:
    def check_token(self, user: User, token: str | None) -> bool:
        return bool((link := links.opened(token)) and link.user == user)


class SetPassword(views.PasswordResetConfirmView):
    template_name = "core/password.html"
    token_generator: Any = _Tokens()

    def get_context_data(self, **context: Any) -> dict[str, Any]:
        return super().get_context_data(**context) | offers()

    @transaction.atomic
    def form_valid(self, form: Any) -> HttpResponse:
        link = _link_take(self.request)
        form.user = link.user
        form.save()
        return _link_used(self.request, link, "Set a password")


def _link_take(request: HttpRequest) -> links.Link:
    """The one that this browser opened."""
    if link := links.opened(request.session.pop(views.INTERNAL_RESET_SESSION_TOKEN, None)):
        return link
    raise Forbidden("This link no longer works. Ask an admin for a new one.")


class _OwnPasswordForm(auth_forms.SetPasswordForm):
    old_password = forms.CharField(
        strip=False, widget=forms.PasswordInput({"autocomplete": "current-password"})
    )
    field_order = ["old_password"]


def password_check(request: HttpRequest, password: str) -> None:
    """A session alone, which may have been left open, must not be enough to take an account."""
    user = access.signed_in(request)
    with throttle.password_attempt(request, user):
        if not user.check_password(password):
            raise InputError("That is not your password.")


def change_password(request: HttpRequest) -> HttpResponse:
    user = access.signed_in(request)
    form = _OwnPasswordForm(user, request.POST or None)
    if form.is_valid():
        try:
            password_check(request, form.cleaned_data["old_password"])
        except InputError as error:
            form.add_error("old_password", str(error))
        else:
            form.save()
            return _welcome(request, user, "Changed their password", "account")
    return render(request, "core/password.html", {"form": form})


class _ForgottenForm(forms.Form):
    name = forms.CharField(label="Username or e-mail address", max_length=254)


@login_not_required
def forgotten(request: HttpRequest) -> HttpResponse:
    if not settings.MAIL_IS_SET_UP:
        raise NotFound
    form = _ForgottenForm(request.POST or None)
    if form.is_valid():
        try:
            throttle.mail_attempt(request, form.cleaned_data["name"])
        except Conflict as error:
            form.add_error(None, str(error))
        else:
            mail.reminder_send(form.cleaned_data["name"])
            return render(request, "core/forgotten.html")
    return render(request, "core/forgotten.html", {"form": form})


@login_not_required
@require_POST
def provider(request: HttpRequest) -> HttpResponse:
    if not settings.OIDC_ISSUER:
        raise NotFound
    purpose, to = request.POST.get("purpose"), request.POST.get("next", "")
    if purpose == "link":
        if not isinstance(request.user, User):
            raise Forbidden("Sign in first.")
        try:
            password_check(request, request.POST.get("password", ""))
        except InputError as error:
            raise Forbidden(str(error)) from None
    is_ours = to.startswith("/") and url_has_allowed_host_and_scheme(to, None)
    request.session[_PURPOSE] = purpose, to if is_ours else "projects"
    url = oidc.begin(request)
    # Not a redirect, which the content security policy would count as a form sent to another site.
    response = render(request, "core/leaving.html", {"url": url, **offers()})
    response["Refresh"] = f"0; url={url}"
    return response


@login_not_required
@require_GET
@never_cache
def provider_back(request: HttpRequest) -> HttpResponse:
    if not settings.OIDC_ISSUER:
        raise NotFound
    purpose, to = request.session.pop(_PURPOSE, (None, "projects"))
    person, deed = oidc.finish(request), f"Signed in through {settings.OIDC_NAME}"
    with transaction.atomic():
        if purpose == "link" and isinstance(request.user, User):
            oidc.identity_link(user=request.user, person=person)
            return redirect("account")
        if purpose == "invitation":
            link = _link_take(request)
            oidc.identities_of(link.user).delete()
            oidc.identity_link(user=link.user, person=person)
            return _link_used(request, link, deed)
        return _welcome(request, oidc.account_of(person), deed, to)
