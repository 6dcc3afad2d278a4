"""Web server, Caddy and worker processes that end when the command that started them does."""

import ctypes
import os
import signal
import subprocess
import sys
import time
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress

_GRACE_SECONDS = 8
_PR_SET_PDEATHSIG = 1


class Children:
    def __init__(self) -> None:
        self._processes: dict[tuple[str, str], subprocess.Popen[bytes]] = {}

    def __bool__(self) -> bool:
        return bool(self._processes)

    def keep_worker(self, queue: str) -> None:
        """Start a worker for this queue, unless the last one started still runs."""
        self._keep("worker", queue)

    def keep_web(self, listener: int, processes: int) -> None:
        self._keep("web", f"--bind=fd://{listener} --workers={processes}", [listener])

    def keep_caddy(self) -> subprocess.Popen[bytes]:
        return self._keep("caddy", "run")

    def _keep(
        self, kind: str, argument: str, inherit: Sequence[int] = ()
    ) -> subprocess.Popen[bytes]:
        process = self._processes.get((kind, argument))
        if process is None or process.poll() is not None:
            self._processes[kind, argument] = subprocess.Popen(
                # -P: a folder such as `core` where the command is run must not shadow our own.
                [sys.executable, "-P", "-m", __name__, kind, argument, str(os.getpid())],
                stdin=subprocess.DEVNULL,
                stdout=subprocess.DEVNULL,
                pass_fds=inherit,
                # Not a session of its own: Linux shares the CPU among sessions first, and `nice`
                # counts only within one.
                process_group=0,
            )
        return self._processes[kind, argument]

    def stop(self) -> None:
        for process in self._processes.values():
            process.terminate()
        deadline = time.monotonic() + _GRACE_SECONDS
        for process in self._processes.values():
            try:
                process.wait(max(deadline - time.monotonic(), 0))
            except subprocess.TimeoutExpired:
                with suppress(ProcessLookupError):
                    os.killpg(process.pid, signal.SIGKILL)
                process.wait()


@contextmanager
def children() -> Iterator[Children]:
    started = Children()
    try:
        yield started
    finally:
        started.stop()


def _become(kind: str, argument: str, parent: str) -> None:
    ctypes.CDLL(None).prctl(_PR_SET_PDEATHSIG, signal.SIGTERM)
    if os.getppid() != int(parent):
        return
    if kind == "web":
        # Connections are kept for longer than a proxy keeps them, which is a minute as a rule.
        options = f"{argument} --preload --threads=4 --keep-alive=75 --graceful-timeout=2"
        quiet = ["--log-level=warning", "--no-control-socket", "--config=python:workbench"]
        gunicorn = [sys.executable, "-P", "-m", "gunicorn", *options.split(), *quiet]
        os.execv(sys.executable, [*gunicorn, "workbench.wsgi"])
    if kind == "caddy":
        from workbench.embedded import caddy

        own = dict.fromkeys(("XDG_DATA_HOME", "XDG_CONFIG_HOME"), str(caddy.FOLDER))
        command = ["caddy", argument, "--config", str(caddy.CONFIGURATION)]
        os.execve(caddy.program(), command, os.environ | own)

    from workbench.startup import django_setup

    if argument != "default":
        os.nice(15)  # training and pre-labelling must not slow the people who are working
    django_setup()
    from workbench.celery import work

    work([argument])


if __name__ == "__main__":
    _become(*sys.argv[1:])
