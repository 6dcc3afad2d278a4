"""`up`."""

import errno
import socket
import time
from contextlib import suppress
from http.client import HTTPConnection

from core import accounts
from textocr.errors import InputError
from workbench import home
from workbench.cli.working import QUEUES
from workbench.embedded import postgres
from workbench.embedded.children import children

_HOST = "127.0.0.1"
_PORT_SECONDS = 5  # the web server of a killed `up` takes a moment to let go


def serve(port: int) -> None:
    with suppress(KeyboardInterrupt), _listen(port) as listener, children() as started:
        started.keep_web(listener.fileno())
        _await_answer(port := listener.getsockname()[1])
        home.ADDRESS.write_text(address := f"http://{_HOST}:{port}")
        lines = [f"TextOCR Workbench is running at {address}/", f"Its data is in {home.HOME}"]
        if setup := accounts.setup_path():
            lines.append(f"Create the first admin (this link works once): {address}{setup}")
        print(*lines, "Press Ctrl-C to stop.", sep="\n", flush=True)
        while True:
            if postgres.IN_USE and not postgres.is_alive():
                postgres.ensure_started()
            started.keep_web(listener.fileno())
            for queue in QUEUES:
                started.keep_worker(queue)
            time.sleep(1)


def _listen(port: int) -> socket.socket:
    deadline = time.monotonic() + _PORT_SECONDS
    while True:
        try:
            return socket.create_server((_HOST, port))
        except OSError as error:
            if error.errno != errno.EADDRINUSE:
                raise
            if time.monotonic() > deadline:
                raise InputError(
                    f"Port {port} is in use; choose another with `up --port N`."
                ) from None
            time.sleep(0.1)


def _await_answer(port: int) -> None:
    connection = HTTPConnection(_HOST, port, timeout=60)
    try:
        connection.request("HEAD", "/")
        connection.getresponse()
    except TimeoutError:
        raise InputError("The web server did not start; its error is above.") from None
    finally:
        connection.close()
