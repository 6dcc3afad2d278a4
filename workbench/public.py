"""The public URL, at which people on other machines reach the workbench."""

import re
from dataclasses import dataclass
from ipaddress import ip_address
from urllib.parse import urlsplit

from textocr.errors import InputError

_PORTS = {"http": 80, "https": 443}
_PRIVATE_ENDINGS = (".localhost", ".local", ".internal", ".lan", ".home.arpa", ".test")


def _is_address(host: str) -> bool:
    try:
        ip_address(host)
    except ValueError:
        return False
    return True


def is_loopback(host: str) -> bool:
    if _is_address(host):
        return ip_address(host).is_loopback
    return host == "localhost" or host.endswith(".localhost")


def bracketed(host: str) -> str:
    """As a URL or a Host header has it."""
    return f"[{host}]" if ":" in host else host


@dataclass(frozen=True)
class PublicUrl:
    scheme: str
    host: str
    port: int

    @classmethod
    def parse(cls, text: str) -> "PublicUrl":
        malformed = InputError(
            f"The public URL must look like https://labels.example.org or https://10.0.0.5:8443, "
            f"with no path, and is {text!r}."
        )
        try:
            parts = urlsplit(text.strip())
            host, port = (parts.hostname or "").encode("idna").decode(), parts.port
        except ValueError:
            raise malformed from None
        named = _is_address(host) or re.fullmatch(r"[a-z0-9-]+(\.[a-z0-9-]+)*", host)
        extra = parts.path.strip("/") or parts.query or parts.fragment or "@" in parts.netloc
        if parts.scheme not in _PORTS or not named or extra or port == 0:
            raise malformed
        if parts.scheme == "http" and not is_loopback(host):
            raise InputError(
                f"The public URL {text} must start with https://: passwords would be sent in the "
                "clear, and browsers would not let the editor save."
            )
        return cls(parts.scheme, host, port or _PORTS[parts.scheme])

    @property
    def is_secure(self) -> bool:
        return self.scheme == "https"

    @property
    def is_private(self) -> bool:
        """No public authority would certify this host."""
        host = self.host
        return _is_address(host) or "." not in host or host.endswith(_PRIVATE_ENDINGS)

    @property
    def authority(self) -> str:
        port = "" if self.port == _PORTS[self.scheme] else f":{self.port}"
        return bracketed(self.host) + port

    def __str__(self) -> str:
        return f"{self.scheme}://{self.authority}"
