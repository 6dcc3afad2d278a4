"""Mail, where it is set up. An account has only an address at which its holder has been reached."""

import logging
import threading
from datetime import timedelta
from urllib.parse import urlencode

from django.conf import settings
from django.core import signing
from django.core.exceptions import ValidationError
from django.core.mail import EmailMessage
from django.core.validators import validate_email
from django.db.models import Q
from django.template.loader import render_to_string
from django.urls import reverse

from core import accounts, activity, address
from core.errors import Conflict
from core.identity import links
from core.models import User
from textocr.errors import InputError

_CONFIRM_WITHIN = timedelta(days=3)


def _message(to: str, subject: str, template: str, **context: object) -> EmailMessage:
    if not settings.MAIL_IS_SET_UP:
        raise Conflict("no_mail", "This server sends no mail: TEXTOCR_EMAIL_URL is not set.")
    try:
        User._meta.get_field("email").run_validators(to)
        validate_email(to)
    except ValidationError:
        raise InputError(f"{to!r} is not an e-mail address.") from None
    text = render_to_string(f"core/mail/{template}.txt", context)
    return EmailMessage(f"{subject} TextOCR Workbench", text, to=[to])


def _send(message: EmailMessage) -> None:
    try:
        message.send()
    except (OSError, ValueError) as error:
        raise Conflict("mail_failed", f"The mail could not be sent: {error}") from None


def _link_message(user: User, by: User, to: str) -> EmailMessage:
    is_new = User.objects.filter(links.UNCLAIMED, pk=user.pk).exists()
    subject = "You are invited to" if is_new else "Choose a new password for"
    link = address.link(links.path(user, by=by, email=to))
    return _message(to, subject, "link", person=user, by=by, link=link, is_new=is_new)


def link_send(*, user: User, by: User, to: str, project_id: int | None = None) -> None:
    """The caller has checked that `by` may have a link to this account."""
    _send(_link_message(user, by, to))
    activity.record(by, f"Mailed a link for {user.username} to {to}", project_id=project_id)


def reminder_send(name: str) -> None:
    """To whoever has this name or address and a password. Nothing tells whether anyone does."""

    def send(message: EmailMessage) -> None:
        try:
            _send(message)
        except Conflict as error:
            logging.getLogger(__name__).error("%s", error)

    named = accounts.user_named(name)
    found = User.objects.filter(Q(pk=named and named.pk) | Q(email__iexact=name), is_active=True)
    for user in found.exclude(email=""):
        if user.has_usable_password():
            activity.record(None, f"Mailed a link for {user.username}, as the sign-in page asked")
            threading.Thread(target=send, args=[_link_message(user, user, user.email)]).start()


def _salt(user: User) -> str:
    return f"email {user.pk} {user.email} {user.get_session_auth_hash()}"


def address_propose(*, user: User, email: str) -> None:
    query = urlencode({"confirm": signing.dumps(email, salt=_salt(user))})
    link = address.link(f"{reverse('account')}?{query}")
    _send(_message(email, "Confirm your address for", "confirm", person=user, link=link))


def address_proposed(user: User, token: str) -> str:
    try:
        return str(signing.loads(token, salt=_salt(user), max_age=_CONFIRM_WITHIN))
    except signing.BadSignature:
        raise InputError(
            "That link is used, over three days old, or for another account."
        ) from None


def address_set(*, user: User, email: str) -> None:
    user.email = email
    user.save(update_fields=["email"])
    activity.record(user, f"Set their address to {email}" if email else "Removed their address")
