"""Servers on loopback, for the tests of public URLs."""

import signal
import socket
from contextlib import contextmanager


def free_port():
    with socket.create_server(("127.0.0.1", 0)) as listener:
        return listener.getsockname()[1]


@contextmanager
def serving(installation, *arguments):
    """Run `up` or `web`, and give what it said."""
    with installation.start(*arguments, "--port", 0) as process:
        try:
            said = ""
            while "Ctrl-C" not in said:
                line = process.stdout.readline()
                assert line, f"it ended after saying: {said}"
                said += line
            yield said
        finally:
            process.send_signal(signal.SIGINT)
    assert process.returncode == 0
