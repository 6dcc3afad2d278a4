import os
from enum import StrEnum
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

from typer import Option, Typer

from textocr.errors import InputError
from workbench.cli.commands import opened
from workbench.home import DEFAULT_PORT
from workbench.public import PublicUrl, is_loopback

if TYPE_CHECKING:
    from workbench.embedded.caddy import Front

app = Typer()

_VARIABLE = "TEXTOCR_PUBLIC_URL"
Port = Annotated[int, Option(min=0, max=65535, help="For plain HTTP. 0 takes any free port.")]
Public = Annotated[
    str, Option(envvar=_VARIABLE, metavar="URL", help="Where people on other machines reach it.")
]
Processes = Annotated[int, Option(min=1, help="Web processes, of four threads each.")]


class Tls(StrEnum):
    AUTO = "auto"
    LOCAL = "local"
    PROXY = "proxy"


@app.command()
def up(
    port: Port = DEFAULT_PORT,
    public_url: Public = "",
    tls: Annotated[
        Tls,
        Option(
            help="auto: a public name is certified by Let's Encrypt, any other by the workbench's "
            "own authority. local: always its own. proxy: your own proxy does the TLS."
        ),
    ] = Tls.AUTO,
    certificate: Annotated[
        Path | None, Option(exists=True, dir_okay=False, help="Your own, in PEM, with its chain.")
    ] = None,
    key: Annotated[
        Path | None, Option(exists=True, dir_okay=False, help="The certificate's key.")
    ] = None,
    processes: Processes = 2,
) -> None:
    """Run the database, the web server and the workers, until Ctrl-C.

    On loopback only, unless given a public URL, which is served over TLS.
    """
    front = _front(_adopt(public_url), tls, certificate, key)
    with opened():
        from workbench.cli.serving import serve
        from workbench.cli.working import QUEUES

        serve(port=port, processes=processes, queues=QUEUES, front=front)


@app.command()
def web(
    host: Annotated[str, Option(help="The address to listen at, such as 0.0.0.0.")] = "127.0.0.1",
    port: Port = DEFAULT_PORT,
    public_url: Public = "",
    processes: Processes = 2,
) -> None:
    """Run the web server alone, behind your own TLS proxy or ingress."""
    url = _adopt(public_url)
    if not (url or is_loopback(host)):
        raise InputError(f"To listen at {host}, set {_VARIABLE} to your TLS proxy's https:// URL.")
    with opened():
        from workbench.cli.serving import serve

        serve(host=host, port=port, processes=processes)


def _adopt(public_url: str) -> PublicUrl | None:
    """The settings of this process and its children take the URL from the environment."""
    os.environ[_VARIABLE] = public_url
    return PublicUrl.parse(public_url) if public_url else None


def _front(
    url: PublicUrl | None, tls: Tls, certificate: Path | None, key: Path | None
) -> "Front | None":
    from workbench.embedded import caddy

    if not (url and url.is_secure) and (certificate or key or tls != Tls.AUTO):
        raise InputError("--tls, --certificate and --key need an https:// --public-url.")
    if bool(certificate) != bool(key) or (certificate and tls != Tls.AUTO):
        raise InputError("Give --certificate and --key together, and without --tls.")
    if not (url and url.is_secure) or tls == Tls.PROXY:
        return None
    caddy.program()
    if certificate and key:
        caddy.check_files(certificate, key)
        return caddy.Front(url, files=(certificate, key))
    return caddy.Front(url, own_authority=tls == Tls.LOCAL or url.is_private)
