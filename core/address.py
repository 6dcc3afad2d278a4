"""Links that leave the site: in mail, on a terminal, or copied from a page."""

from django.conf import settings


def link(path: str) -> str:
    """Never from a request's Host header, which its sender chooses."""
    if settings.PUBLIC_URL:
        return settings.PUBLIC_URL + path
    served = settings.SERVED_ADDRESS_FILE
    return (served.read_text() if served.exists() else settings.DEFAULT_ADDRESS) + path
