"""A real PostgreSQL on a private socket, shared by every command on one data folder.

Three file locks keep order. The kernel frees a lock however its holder ends, so none goes stale:

- `control` is held while the server is being started or stopped.
- `users` is shared by the commands that need the server. The last to leave stops it.
- `alive` is inherited by every PostgreSQL process, so it is held exactly while one of them lives.
"""

import fcntl
import os
import pwd
import shutil
import signal
import subprocess
import sys
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import IO

import psycopg

from textocr.errors import InputError
from workbench import home

IN_USE = not os.environ.get("DATABASE_URL")

_AS_ROOT = os.geteuid() == 0
_PID_FILE = home.DATABASE / "postmaster.pid"
_START_SECONDS = 300  # recovery after a crash can be long
_CAP_DAC_READ_SEARCH = 1 << 2
_SETTINGS = {
    "listen_addresses": "",
    "unix_socket_directories": home.SOCKETS,
    "port": 5432,
    "shared_buffers": "256MB",
    "work_mem": "32MB",
    "random_page_cost": 1.1,
    "jit": "off",
    "log_checkpoints": "off",
}
_started: list[subprocess.Popen[bytes]] = []


def _lock_file(name: str) -> IO[str]:
    return (home.HOME / f"postgres.{name}.lock").open("a")


def _try_lock(file: IO[str]) -> bool:
    try:
        fcntl.flock(file, fcntl.LOCK_EX | fcntl.LOCK_NB)
    except BlockingIOError:
        return False
    return True


@contextmanager
def _control() -> Iterator[None]:
    with _lock_file("control") as control:
        fcntl.flock(control, fcntl.LOCK_EX)
        yield


@contextmanager
def running() -> Iterator[None]:
    home.create()
    with _lock_file("users") as users:
        fcntl.flock(users, fcntl.LOCK_SH)
        try:
            ensure_started()
            yield
        finally:
            with _control():
                fcntl.flock(users, fcntl.LOCK_UN)
                if _try_lock(users):
                    _stop()


def is_alive() -> bool:
    _started[:] = [process for process in _started if process.poll() is None]
    with _lock_file("alive") as alive:
        return not _try_lock(alive)


def ensure_started() -> None:
    with _control():
        deadline, tried = time.monotonic() + _START_SECONDS, False
        _make_socket_folder()
        while not _answers():
            if not is_alive():
                if tried:
                    raise _failure("did not start")
                _start()
                tried = True
            if time.monotonic() > deadline:
                raise _failure(f"did not answer within {_START_SECONDS} s")
            time.sleep(0.02)


def keep() -> None:
    """Start the server again if it has died. Never waits or fails: its disk may be full."""
    if not is_alive():
        with suppress(OSError), _control():
            if not is_alive():
                _make_socket_folder()
                _start()


def _answers() -> bool:
    try:
        psycopg.connect(
            host=str(home.SOCKETS), port=5432, user="textocr", dbname="postgres"
        ).close()
    except psycopg.OperationalError:
        return False
    return True


def _failure(what: str) -> InputError:
    if not shutil.disk_usage(home.HOME).free:  # and so its log could not say why
        return InputError(f"{home.HOME}: PostgreSQL {what}, as the disk is full. Make room.")
    lines = home.DATABASE_LOG.read_text(errors="replace").splitlines()[-20:]
    if any("database files are incompatible" in line for line in lines[-2:]):
        major = (home.DATABASE / "PG_VERSION").read_text().strip()
        return InputError(
            f"{home.DATABASE}: belongs to PostgreSQL {major}, which this is not. Run `textocr "
            "backup` with the release that made it, and `textocr restore` with this one."
        )
    causes = [line for line in lines if "FATAL" in line or "error" in line] or lines or [""]
    return InputError(f"{home.DATABASE_LOG}: PostgreSQL {what}: {causes[-1]}")


def _make_socket_folder() -> None:
    """The server trusts whoever reaches its socket, so only this user may."""
    private = home.SOCKETS.parent
    private.mkdir(mode=0o700, exist_ok=True)
    found = private.lstat()
    if found.st_uid != os.geteuid() or found.st_mode & 0o077:
        raise InputError(f"{private}: is not private to this user; remove it")
    _make_folder(home.SOCKETS)


def _make_folder(path: Path) -> None:
    path.mkdir(mode=0o700, exist_ok=True)
    if _AS_ROOT:
        shutil.chown(path, "nobody")


def _command(program: str) -> list[str]:
    search = os.pathsep.join([str(Path(sys.prefix, "bin")), *os.get_exec_path()])
    if not (path := shutil.which(program, path=search)):
        raise InputError(
            f"PostgreSQL's {program} is not on the PATH; install it or set DATABASE_URL"
        )
    if not _AS_ROOT:
        return [path]
    # PostgreSQL refuses to be root. As `nobody` it keeps one capability, without which it could
    # not reach programs or data below a folder such as /root. Containers lack the narrower one.
    allowed = int(Path("/proc/self/status").read_text().split("CapBnd:")[1].split()[0], 16)
    capability = "+dac_read_search" if allowed & _CAP_DAC_READ_SEARCH else "+dac_override"
    nobody = pwd.getpwnam("nobody")
    return [
        "setpriv",
        *(f"--reuid={nobody.pw_uid}", f"--regid={nobody.pw_gid}", "--clear-groups"),
        *(f"--inh-caps={capability}", f"--ambient-caps={capability}"),
        "--securebits=+no_setuid_fixup",  # or access(2) would ignore the capability
        path,
    ]


def _start() -> None:
    with _lock_file("alive") as alive, home.DATABASE_LOG.open("ab") as log:
        fcntl.flock(alive, fcntl.LOCK_EX)

        def launch(program: str, *arguments: str | Path) -> subprocess.Popen[bytes]:
            return subprocess.Popen(
                [*_command(program), *arguments],
                stdin=subprocess.DEVNULL,
                stdout=log,
                stderr=log,
                cwd="/",
                pass_fds=[alive.fileno()],
                start_new_session=True,  # Ctrl-C must stop its clients first
            )

        if not home.DATABASE.exists():
            fresh = home.DATABASE.with_suffix(".new")
            shutil.rmtree(fresh, ignore_errors=True)
            _make_folder(fresh)
            # The same order as C.UTF-8's, with no call to the C library for each comparison.
            text = "--encoding=UTF8", "--locale=C.UTF-8", "--lc-collate=C"
            if launch("initdb", "--username=textocr", "--auth=trust", *text, fresh).wait():
                raise _failure("could not create its folder")
            fresh.rename(home.DATABASE)
        # No server process lives, so these are left from a crash, whatever process id they name.
        for stale in (_PID_FILE, *home.SOCKETS.iterdir()):
            stale.unlink(missing_ok=True)
        settings = [f"--{name}={value}" for name, value in _SETTINGS.items()]
        _started.append(launch("postgres", "-D", home.DATABASE, *settings))


def _stop() -> None:
    told = False
    while is_alive():
        # A server that has only just been launched has yet to write its process id.
        with suppress(FileNotFoundError, IndexError, ProcessLookupError):
            if not told:
                server, told = int(_PID_FILE.read_text().split()[0]), True
                os.kill(server, signal.SIGINT)
        time.sleep(0.01)
    shutil.rmtree(home.SOCKETS.parent, ignore_errors=True)
