"""Install Label Studio, and serve it on loopback with nothing calling out.

Its source was read for what does. Analytics, Sentry and the version check are turned off here.
Feature flags come from a file. Its tips are fetched from GitHub only when a page asks for them,
which `editing` blocks. The rest needs a user to give an address: imports, storages, models, hooks.
"""

import os
import socket
import subprocess
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

VERSION = "1.23.2"
_ENVIRONMENT = Path(__file__).parents[2] / ".runtime" / f"label-studio-{VERSION}"
_PYTHON = _ENVIRONMENT / "bin" / "python"
# As in its own Docker image on two cores, less the limits at which a worker is replaced.
_UWSGI = """--module core.wsgi:application --master --processes 4 --lazy-apps --single-interpreter
    --enable-threads --thunder-lock --need-app --die-on-term --no-orphans --disable-logging
    --buffer-size 65535 --post-buffering 4096 --socket-timeout 300 --worker-reload-mercy 2
    --ignore-sigpipe --ignore-write-errors --disable-write-exception"""


def install() -> None:
    if (done := _ENVIRONMENT / "installed").exists():
        return
    print(f"Installing Label Studio {VERSION} into {_ENVIRONMENT}", file=sys.stderr)
    uv = Path(sys.executable).with_name("uv")
    package = "--compile-bytecode", "--python", _PYTHON, f"label-studio[uwsgi]=={VERSION}"
    for arguments in (
        ("venv", "--clear", "--python", sys.executable, _ENVIRONMENT),
        ("pip", "install", *package),
    ):
        # Away from this project, whose settings uv would apply.
        subprocess.run([uv, "--quiet", *arguments], cwd="/", stdout=sys.stderr, check=True)
    done.touch()


class Server:
    def __init__(self, folder: Path, sockets: str) -> None:
        install()
        (self._source,) = _ENVIRONMENT.glob("lib/*/site-packages/label_studio")
        self.log = folder / "label-studio.log"
        self._variables = {
            "PATH": os.defpath,
            "HOME": str(folder),
            "LANG": "C.UTF-8",
            "DJANGO_SETTINGS_MODULE": "core.settings.label_studio",
            "APP_WEBSERVER": "uwsgi",
            "BASE_DATA_DIR": str(folder / "label-studio"),
            "DJANGO_DB": "default",
            "POSTGRE_HOST": sockets,
            "POSTGRE_USER": "textocr",
            "COLLECT_ANALYTICS": "false",
            "LATEST_VERSION_CHECK": "false",
            "FEATURE_FLAGS_OFFLINE": "true",
            "SENTRY_DSN": "",
            "FRONTEND_SENTRY_DSN": "",
        }
        if self._start(_PYTHON, "manage.py", "migrate").wait():
            raise RuntimeError(f"Label Studio's migrations failed:\n{self.log.read_text()[-3000:]}")

    def _start(
        self, *command: str | Path, inherit: tuple[int, ...] = ()
    ) -> subprocess.Popen[bytes]:
        with self.log.open("ab") as log:
            return subprocess.Popen(
                command,
                cwd=self._source,
                env=self._variables,
                stdin=subprocess.DEVNULL,
                stdout=log,
                stderr=log,
                pass_fds=inherit,
            )

    @contextmanager
    def running(self) -> Iterator[None]:
        """`url` takes connections at once, and answers them when a worker is ready."""
        with socket.create_server(("127.0.0.1", 0), backlog=128) as listener:
            self.url = f"http://127.0.0.1:{listener.getsockname()[1]}"
            self.process = self._start(
                _PYTHON.with_name("uwsgi"),
                *_UWSGI.split(),
                *("--http-socket", f"fd://{listener.fileno()}"),
                *("--add-header", "Connection: close"),  # which it does, without saying so
                inherit=(listener.fileno(),),
            )
        with self.process:
            try:
                yield
            finally:
                self.process.terminate()
