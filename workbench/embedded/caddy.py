"""Caddy, which serves the public URL over TLS and hands each request to the web server."""

import json
import shutil
import socket
import ssl
import sys
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from textocr.errors import InputError
from workbench import home
from workbench.public import PublicUrl, bracketed, is_loopback

FOLDER = home.HOME / "caddy"
CONFIGURATION = FOLDER / "caddy.json"
ROOT_CERTIFICATE = FOLDER / "pki" / "authorities" / "local" / "root.crt"
# A request's path, or that of the page that it came from, may be a one-time link.
_LOG_FORMAT = {
    "format": "filter",
    "fields": {name: {"filter": "delete"} for name in ("request>uri", "request>headers")},
}


@dataclass(frozen=True)
class Front:
    """The certificate is from `files`, or else Caddy's own authority, or else a public one."""

    url: PublicUrl
    own_authority: bool = False
    files: tuple[Path, Path] | None = None  # the certificate and its key

    @property
    def interface(self) -> str:
        """Empty for all of them."""
        if is_loopback(self.url.host):
            return "127.0.0.1" if self.url.host.endswith("localhost") else self.url.host
        return ""

    @property
    def public_authority(self) -> bool:
        return not (self.own_authority or self.files)

    def answers(self) -> bool:
        """A public authority may take minutes to certify, so then it is enough to be listening."""
        context = ssl.create_default_context()
        context.check_hostname, context.verify_mode = False, ssl.CERT_NONE
        try:
            with socket.create_connection((self.interface or "127.0.0.1", self.url.port), 5) as raw:
                if not self.public_authority:
                    context.wrap_socket(raw, server_hostname=self.url.host).close()
        except OSError:
            return False
        return True


def program() -> str:
    if found := shutil.which("caddy", path=Path(sys.executable).parent) or shutil.which("caddy"):
        return found
    raise InputError("A public URL needs Caddy: `conda install -c conda-forge caddy`.")


def check_files(certificate: Path, key: Path) -> None:
    try:
        ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER).load_cert_chain(certificate, key, password="")
    except ssl.SSLError:
        raise InputError(
            f"{certificate} and {key} must be a PEM certificate and its key, with no passphrase."
        ) from None


def configure(front: Front, web_port: int) -> None:
    FOLDER.mkdir(mode=0o700, exist_ok=True)
    CONFIGURATION.write_text(json.dumps(configuration(front, web_port), indent=2))


def configuration(front: Front, web_port: int) -> dict[str, Any]:
    host = front.url.host
    tls: dict[str, Any] = {"disable_ocsp_stapling": not front.public_authority}
    if front.files:
        certificate, key = (str(path.resolve()) for path in front.files)
        tls["certificates"] = {"load_files": [{"certificate": certificate, "key": key}]}
    else:
        issuer = {"module": "internal" if front.own_authority else "acme"}
        tls["automation"] = {"policies": [{"issuers": [issuer]}]}
    server = {
        "listen": [f"{bracketed(front.interface)}:{front.url.port}"],
        "protocols": ["h1", "h2"],
        "read_header_timeout": "20s",
        # A browser names no server when it asks for an address.
        "tls_connection_policies": [{"default_sni": host}],
        "automatic_https": {
            "disable_redirects": not front.public_authority,
            "disable_certificates": bool(front.files),
        },
        "routes": [{"match": [{"host": [host]}], "handle": [_routes(web_port)]}],
    }
    return {
        "admin": {"disabled": True, "config": {"persist": False}},
        "storage": {"module": "file_system", "root": str(FOLDER)},
        "logging": {"logs": {"default": {"level": "ERROR", "encoder": _LOG_FORMAT}}},
        "apps": {
            "pki": {
                "certificate_authorities": {
                    "local": {"name": "TextOCR Workbench", "install_trust": False}
                }
            },
            "tls": tls,
            "http": {"grace_period": "2s", "servers": {"workbench": server}},
        },
    }


def _routes(web_port: int) -> dict[str, Any]:
    proxy = {
        "handler": "reverse_proxy",
        "upstreams": [{"dial": f"127.0.0.1:{web_port}"}],
        # Less than the web server's, which would close a connection just as it was used again.
        "transport": {"protocol": "http", "keep_alive": {"idle_timeout": "60s"}},
        # A slow line must not hold one of the web server's few threads.
        "request_buffers": 1 << 20,
        "response_buffers": 4 << 20,
    }
    routes = [
        {
            "match": [{"not": [{"path": ["/api/*"]}]}],
            "handle": [{"handler": "request_body", "max_size": 1 << 16}],
        },
        {
            # Not pages: their compressed length could betray the links that they hold.
            "match": [{"path": ["/api/*", "/static/*"]}],
            "handle": [{"handler": "encode", "encodings": {"zstd": {}, "gzip": {}}}],
        },
        {"handle": [proxy]},
    ]
    return {"handler": "subroute", "routes": routes}
