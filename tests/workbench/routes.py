"""Every route of the site, for the tests that must miss none."""

import re

from django.urls import get_resolver

from core.api import operations_of


def _routes(patterns, prefix=""):
    for pattern in patterns:
        route = prefix + re.sub(r"<\w+:", "<", str(pattern.pattern))
        if hasattr(pattern, "url_patterns"):
            yield from _routes(pattern.url_patterns, route)
        else:
            yield route, operations_of(pattern.callback)


# By method. A page has none.
OPERATIONS = dict(_routes(get_resolver().url_patterns))


def parameters(route):
    return re.findall(r"<(\w+)>", route)


def filled(route, values):
    return "/" + re.sub(r"<(\w+)>", lambda found: str(values[found[1]]), route)
