"""The client, against a real server and its workers."""

import os
import re
import subprocess
import sys
import threading
import zipfile
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path
from types import SimpleNamespace

import httpx
import pytest

from benchmarks.installation import Installation
from tests.scenes import box, labelled, photo, write
from textocr import client
from textocr.client import Client
from textocr.word import make_word

MANUAL = (Path(__file__).parents[2] / "docs/api.md").read_text()


@pytest.fixture(scope="module")
def served(tmp_path_factory):
    installation = Installation(tmp_path_factory.mktemp("client") / "home")
    with installation.up() as server:
        command = re.search(r"\$\(textocr (.*)\)", MANUAL)[1].split()
        token = installation.run(*command).stdout.strip()
        yield SimpleNamespace(installation=installation, url=server.url, token=token)


@pytest.fixture
def relay(served):
    """A proxy. `cuts` gives, by how a path ends, the bytes at which to cut its next answers."""
    cuts, seen = {}, []

    class Handler(BaseHTTPRequestHandler):
        def forward(self):
            sent = self.rfile.read(int(self.headers.get("Content-Length", 0)))
            got = upstream.request(
                self.command, self.path, headers=dict(self.headers), content=sent
            )
            seen.append((self.path, self.headers["Range"]))
            end = next((end for end in cuts if self.path.endswith(end) and cuts[end]), None)
            if (kept := cuts[end].pop() if end else None) != 0:
                self.send_response(got.status_code)
                for header in (dict(got.headers) | {"connection": "close"}).items():
                    self.send_header(*header)
                self.end_headers()
                self.wfile.write(got.content[:kept])

        do_GET = do_POST = do_PUT = do_DELETE = forward

    with (
        httpx.Client(base_url=served.url, trust_env=False, timeout=60) as upstream,
        ThreadingHTTPServer(("127.0.0.1", 0), Handler) as server,
    ):
        threading.Thread(target=server.serve_forever, args=[0.01]).start()
        yield SimpleNamespace(url=f"http://127.0.0.1:{server.server_port}", cuts=cuts, seen=seen)
        server.shutdown()


def test_the_tutorial_runs_from_upload_to_report(served, tmp_path):
    write(tmp_path / "photos", labelled(range(6)))
    write(tmp_path / "new", {"a.jpg": photo(11), "b.jpg": photo(12)})
    code = "".join(re.findall(r"```python\n(.*?)```", MANUAL, re.S))
    code += "import sys; assert not {'django', 'torch'} & set(sys.modules)"
    given = os.environ | {"TEXTOCR_URL": served.url, "TEXTOCR_TOKEN": served.token}
    done = subprocess.run(
        [sys.executable, "-c", code], cwd=tmp_path, env=given, capture_output=True, text=True
    )
    assert done.returncode == 0, done.stderr
    assert done.stdout.startswith("6 images, 18 words\n2 still to be accepted\n")
    assert "Word accuracy" in done.stdout
    assert zipfile.ZipFile(tmp_path / "signs.zip").testzip() is None

    with Client(served.url, served.token) as workbench:
        project = workbench.project("Signs")
        (run,) = project.runs(version=1)
        weights = project.upload_weights(run.download_weights(tmp_path / "crnn.safetensors"))
        assert weights["model"] == "crnn"
        assert "gpu" in [queue["name"] for queue in workbench.workers()["queues"]]
        assert next(project.activity())["text"] == "Uploaded the weights crnn.safetensors"


def test_two_people_take_an_image_through_audit(served, tmp_path):
    made = served.installation.json("user", "scribe", "--token", "CI")
    with Client(served.url, served.token) as boss, Client(served.url, made["token"]) as scribe:
        project = boss.project("Audited", create=True)
        assert not project.assistance(suggest=False, click=False, read=False, snap=False)["read"]
        assert project.policy(answers=3)["answers"] == project.policy()["answers"] == 3
        assert project.publish_guidelines("Be exact") == project.guidelines(2)
        folders = [write(tmp_path / name, {"a.jpg": photo(n)}) for n, name in enumerate("xy")]
        assert project.upload(*folders, preview=True)["images"] == 2
        assert list(project.images()) == []
        with pytest.raises(client.Refused, match="TEXTOCR_IMPORT_FROM"):
            project.import_from_bucket("s3://unlisted/photos")
        project.upload(*folders)
        first, second = project.images(limit=1)
        assert {first["name"], second["name"]} == {"x/a.jpg", "y/a.jpg"}
        assert list(project.images(ids=[])) == []
        assert list(project.images(ids=[*range(2**50, 2**50 + 300), first["job"]])) == [first]
        assert project.change_images("remove", ids=[second["job"]]) == 1

        with pytest.raises(client.NotFound, match="Yours: none"):
            scribe.project("Audited")
        project.set_member("scribe", "annotator")
        theirs = scribe.project("Audited")
        with pytest.raises(client.Forbidden, match="you are an annotator"):
            theirs.export()
        job = theirs.next_job()
        (word_id,) = job.add([make_word(box(10, 10, 90, 40), "Opne")])
        job.submit()
        review = project.next_review()
        review.raise_issue("Misspelt", word_id=word_id, kind="text")
        review.send_back()
        assert job.refresh().info["issues"][0]["text"] == "Misspelt"
        job.edit({word_id: make_word(job.words[word_id].points, "Open")})
        job.submit()
        project.next_review().accept()
        assert (theirs.next_job(), project.next_review()) == (None, None)
        assert [found["word_id"] for found in project.words("OPEN")] == [word_id]
        assert [step["state"] for step in boss.history(job.id)][-1] == "accepted"
        assert project.change_images("reopen", "Again") == 1
        with pytest.raises(client.Conflict) as refused:
            project.export()
        assert refused.value.code == "nothing_accepted"

        (listed,) = served.installation.json("user", "scribe", "--tokens")["tokens"]
        assert listed["used_at"]
        served.installation.json("user", "scribe", "--revoke", "CI")
        with pytest.raises(client.Unauthorised, match="revoked"):
            scribe.account()


def test_broken_transfers_are_mended_and_no_change_is_made_twice(served, relay, tmp_path):
    stages, zipped = set(), tmp_path / "out" / "signs.zip"
    with Client(relay.url, served.token, progress=lambda stage, *_: stages.add(stage)) as patient:
        project = patient.project("Broken", create=True)
        relay.cuts["files/"] = [0]
        photos = write(tmp_path / "photos", labelled(range(3)))
        imported = project.upload(photos, labels_as="accepted")
        assert (imported["words"], imported["skipped"], imported["warnings"]) == (9, [], [])
        relay.cuts["exports/"] = [0]
        with pytest.raises(client.Unavailable):
            project.export()
        (export,) = project.exports()

        relay.cuts["file/"] = [500, 0, 1000]
        whole = export.wait().download(zipped).read_bytes()
        ranges = [wanted for path, wanted in relay.seen if path.endswith("file/")]
        assert ranges == [None, "bytes=1000-", "bytes=1000-", "bytes=1500-"]
        assert {"Uploading", "Downloading, in MB"} <= stages

    zipped.unlink()
    with Client(relay.url, served.token, patience=0) as hasty:
        export = hasty.project("Broken").version(1)
        for spoilt in (True, False):
            relay.cuts["file/"] = [0, 1000]
            with pytest.raises(client.Unavailable):
                export.download(zipped)
            (part,) = zipped.parent.iterdir()
            if spoilt:
                part.write_bytes(b"x" * 1000)
                with pytest.raises(client.ClientError, match="checksum"):
                    export.download(zipped)
        assert export.download(zipped).read_bytes() == whole
        assert relay.seen[-1][1] == "bytes=1000-"
        assert list(zipped.parent.iterdir()) == [zipped]


def test_a_token_goes_only_to_its_workbench_and_never_in_the_open(monkeypatch):
    monkeypatch.delenv("TEXTOCR_TOKEN", raising=False)
    with pytest.raises(client.ClientError, match="TEXTOCR_TOKEN"):
        Client()
    with pytest.raises(client.ClientError, match="https://"):
        Client("http://workbench.invalid", "textocr_0")
    with Client(token="textocr_0") as workbench, pytest.raises(client.ClientError, match="/api/"):
        workbench.call("GET", "elsewhere")
