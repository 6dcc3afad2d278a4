"""Where webhooks may go, besides the public internet."""

from ipaddress import ip_network

import environ

from textocr.errors import InputError

try:
    WEBHOOK_NETWORKS = [
        ip_network(network.strip(), strict=False)
        for network in environ.Env().list("TEXTOCR_WEBHOOK_NETWORKS", default=[])
    ]
except ValueError as error:
    raise InputError(f"TEXTOCR_WEBHOOK_NETWORKS: {error}") from None
