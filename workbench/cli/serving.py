"""`up` and `web`."""

import errno
import socket
import time
from collections.abc import Sequence
from contextlib import suppress
from http.client import HTTPConnection

from django.conf import settings

from core import accounts
from textocr.errors import InputError
from workbench import home
from workbench.embedded import caddy, postgres
from workbench.embedded.children import Children, children
from workbench.public import bracketed
from workbench.upkeep import upkeep

_LOOPBACK = "127.0.0.1"
_PORT_SECONDS = 5  # the web server of a killed `up` takes a moment to let go
_START_SECONDS = 60


def serve(
    *,
    host: str = _LOOPBACK,
    port: int,
    processes: int,
    queues: Sequence[str] = (),
    front: caddy.Front | None = None,
) -> None:
    """Until Ctrl-C, restarting whatever dies."""
    if front:
        _listen(front.interface, front.url.port, "--public-url https://NAME:N").close()
        port = 0 if port == front.url.port else port
    with (
        suppress(KeyboardInterrupt),
        _listen(host, port) as listener,
        children() as started,
        upkeep(),
    ):
        started.keep_web(listener.fileno(), processes)
        if front:
            caddy.configure(front, listener.getsockname()[1])
            _start_front(front, started)
        _announce(listener, front)
        while True:
            if postgres.IN_USE:
                postgres.keep()
            started.keep_web(listener.fileno(), processes)
            if front:
                started.keep_caddy()
            for queue in queues:
                started.keep_worker(queue)
            time.sleep(1)


def _listen(host: str, port: int, option: str = "--port N") -> socket.socket:
    deadline = time.monotonic() + _PORT_SECONDS
    family = socket.AF_INET6 if ":" in host else socket.AF_INET
    while True:
        try:
            return socket.create_server((host, port), family=family)
        except PermissionError:
            raise InputError(
                f"Only root may use port {port}; choose another with `{option}`, or allow it with "
                "`sudo sysctl net.ipv4.ip_unprivileged_port_start=80`."
            ) from None
        except OSError as error:
            if error.errno != errno.EADDRINUSE:
                raise
            if time.monotonic() > deadline:
                raise InputError(
                    f"Port {port} is in use; choose another with `{option}`."
                ) from None
            time.sleep(0.1)


def _start_front(front: caddy.Front, started: Children) -> None:
    process, deadline = started.keep_caddy(), time.monotonic() + _START_SECONDS
    while not front.answers():
        if process.poll() is not None or time.monotonic() > deadline:
            raise InputError(f"Caddy does not serve {front.url}; any error of its own is above.")
        time.sleep(0.1)


def _announce(listener: socket.socket, front: caddy.Front | None) -> None:
    host, port = listener.getsockname()[:2]
    _await_answer({"0.0.0.0": _LOOPBACK, "::": "::1"}.get(host, host), port)
    plain = f"http://{bracketed(host)}:{port}"
    address = settings.PUBLIC_URL or plain
    with suppress(OSError):  # a full disk must not keep the site down
        home.ADDRESS.write_text(address)
    lines = [f"TextOCR Workbench is running at {address}/", f"Its data is in {home.HOME}"]
    if setup := accounts.setup_path():
        lines.append(f"Create the first admin (this link works once): {address}{setup}")
    if not front and address != plain:
        lines.append(f"Its proxy should forward to {plain}/")
    elif front and front.own_authority:
        lines.append(f"Browsers must trust this root certificate: {caddy.ROOT_CERTIFICATE}")
    elif front and front.public_authority:
        lines.append("Let's Encrypt must reach this machine at port 80 or 443 to certify it.")
    print(*lines, "Press Ctrl-C to stop.", sep="\n", flush=True)


def _await_answer(host: str, port: int) -> None:
    connection = HTTPConnection(host, port, timeout=_START_SECONDS)
    try:
        connection.request("HEAD", "/", headers={"Host": "localhost"})
        connection.getresponse()
    except TimeoutError:
        raise InputError("The web server did not start; its error is above.") from None
    finally:
        connection.close()
