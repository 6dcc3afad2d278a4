"""Starting, stopping and crashing. Only processes that these tests started are signalled."""

import json
import signal
import socket
import subprocess
import urllib.request
from contextlib import suppress

import psutil

from benchmarks.installation import wait_until
from tests.scenes import labelled, write


def status(url):
    with urllib.request.urlopen(url, timeout=30) as response:
        return response.status


def workers(installation, queue):
    return [p for p in installation.processes() if p.cmdline()[-3:-1] == ["worker", queue]]


def test_it_listens_on_loopback_alone_and_ctrl_c_stops_everything(installation):
    with installation.up() as server:
        assert status(server.setup_link) == 200
        wait_until(lambda: workers(installation, "gpu") and workers(installation, "default"))
        ours = [p for p in installation.processes() if p.name() != "postgres"]
        listening = {c.laddr.ip for p in ours for c in p.net_connections() if c.status == "LISTEN"}
        assert listening == {"127.0.0.1"}
        assert (installation.home / "secret-key").stat().st_mode & 0o077 == 0
    assert server.process.returncode == 0
    assert installation.processes() == []


def test_the_next_start_recovers_from_a_kill(installation, tmp_path):
    photos = write(tmp_path / "photos", labelled([1]))
    with installation.up() as first:
        installation.json("import", "signs", photos, "--as", "accepted")
        first.process.kill()
    port = int(first.url.rpartition(":")[2])
    with installation.up(port) as second:
        assert status(second.setup_link) == 200
        for process in installation.processes():
            with suppress(psutil.NoSuchProcess):
                process.kill()
    with installation.up(port) as third:
        assert status(third.setup_link) == 200
        assert installation.json("export", "signs", "--out", tmp_path / "out")["words"] == 3
    assert installation.processes() == []


def test_a_busy_port_is_named(installation):
    with socket.create_server(("127.0.0.1", 0)) as taken:
        done = installation.run("up", "--port", taken.getsockname()[1])
    assert (done.returncode, "is in use" in done.stderr) == (1, True)
    assert installation.processes() == []


def test_a_run_whose_worker_is_killed_still_ends_with_one_result(installation, tmp_path):
    installation.json(
        "import", "signs", write(tmp_path / "photos", labelled(range(4))), "--as", "accepted"
    )
    installation.json("export", "signs", "--out", tmp_path / "out")
    arguments = "train", "signs", "--model", "crnn", "--preset", "smoke", "--json"
    with installation.start(*arguments, "--option", "steps=4", stderr=subprocess.PIPE) as training:
        assert any("Loading" in line or "Training" in line for line in training.stderr)
        (worker,) = workers(installation, "gpu")
        worker.send_signal(signal.SIGKILL)
        out, _ = training.communicate(timeout=180)
    assert [run["state"] for run in json.loads(out)["runs"]] == ["succeeded"]
    assert len(list((installation.home / "files" / "runs").rglob("*.safetensors"))) == 1
