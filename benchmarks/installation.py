"""A workbench in a data folder of its own, driven through the `textocr` command as users do."""

import json
import os
import re
import signal
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import psutil

_COMMAND = Path(sys.executable).with_name("textocr")


def wait_until(condition: Callable[[], object], seconds: float = 60) -> None:
    deadline = time.monotonic() + seconds
    while not condition():
        assert time.monotonic() < deadline, f"still waiting after {seconds} s"
        time.sleep(0.1)


@dataclass
class Server:
    process: subprocess.Popen[str]
    url: str
    setup_link: str | None


class Installation:
    def __init__(
        self, home: Path, environment: Mapping[str, str] = {}, command: Path = _COMMAND
    ) -> None:
        self.home, self._command = home, command
        foreign = (
            *("DJANGO_SETTINGS_MODULE", "DATABASE_URL", "CELERY_BROKER_URL"),
            *("TEXTOCR_STORAGE_URL", "TEXTOCR_PUBLIC_URL", "TEXTOCR_SECRET_KEY"),
        )
        self.environment = {k: v for k, v in os.environ.items() if k not in foreign}
        self.environment |= {**environment, "TEXTOCR_HOME": str(home)}

    def start(self, *arguments: object, **options: Any) -> subprocess.Popen[str]:
        command = [str(self._command), *map(str, arguments)]
        options.setdefault("stdout", subprocess.PIPE)
        return subprocess.Popen(command, env=self.environment, text=True, **options)

    def run(self, *arguments: object) -> subprocess.CompletedProcess[str]:
        with self.start(*arguments, stderr=subprocess.PIPE) as process:
            out, errors = process.communicate()
        return subprocess.CompletedProcess(process.args, process.returncode, out, errors)

    def json(self, *arguments: object) -> Any:
        done = self.run(*arguments, "--json")
        assert done.returncode == 0, done.stderr
        return json.loads(done.stdout)

    def measured(self, *arguments: object) -> tuple[Any, float, float]:
        """A command's JSON, its seconds, and its peak memory in megabytes."""
        started, peak = time.perf_counter(), 0
        with tempfile.TemporaryFile("w+") as out:
            process = self.start(*arguments, "--json", stdout=out)
            while process.poll() is None:
                # Not from wait4, which also counts the process that this one was forked from.
                status = Path(f"/proc/{process.pid}/status").read_text()
                peak = int(found[1]) if (found := re.search(r"VmHWM:\s*(\d+)", status)) else peak
                time.sleep(0.02)
            assert process.returncode == 0
            out.seek(0)
            return json.load(out), time.perf_counter() - started, peak / 1000

    @contextmanager
    def up(self, port: int = 0, command: str = "up", **options: Any) -> Iterator[Server]:
        with self.start(command, "--port", port, **options) as process:
            try:
                said = ""
                while "Ctrl-C" not in said:
                    line = process.stdout.readline() if process.stdout else ""
                    assert line, f"`textocr up` ended after saying: {said}"
                    said += line
                url, *setup = re.findall(r"http://\S+", said)
                yield Server(process, url.rstrip("/"), setup[0] if setup else None)
            finally:
                process.send_signal(signal.SIGINT)

    def processes(self) -> list[psutil.Process]:
        """Those that were started for this data folder, and live."""
        found = []
        for process in psutil.process_iter():
            with suppress(psutil.Error):
                if str(self.home / "postgres") in process.cmdline():
                    found += [process, *process.children()]
                elif process.name() != "postgres" and (
                    process.environ().get("TEXTOCR_HOME") == str(self.home)
                ):
                    found.append(process)
        return found
