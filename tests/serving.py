"""Servers on loopback, for the tests of public URLs and mail."""

import email.policy
import re
import signal
from contextlib import contextmanager
from queue import SimpleQueue

from aiosmtpd.controller import Controller

from benchmarks.servers import free_port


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


@contextmanager
def mail_server():
    """Gives its port, and a queue of what it receives."""
    inbox = SimpleQueue()

    class Handler:
        async def handle_DATA(self, server, session, envelope):
            inbox.put(email.message_from_bytes(envelope.content, policy=email.policy.default))
            return "250 OK"

    server = Controller(Handler(), "127.0.0.1", free_port(), server_hostname="localhost")
    server.start()
    try:
        yield server.port, inbox
    finally:
        server.stop()


def mailed_link(inbox, to):
    message = inbox.get(timeout=20)
    assert message["To"] == to
    return re.search(r"https?://\S+", message.get_content())[0]
