"""Every way to install, in full and from nothing, each followed by the whole loop.

It downloads several gigabytes, and builds what is committed.
"""

import os
import re
import subprocess
import sys
import tempfile
import time
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import httpx
from PIL import Image, ImageDraw

from benchmarks.installation import Installation, Server

ROOT = Path(__file__).parents[1]
_SYSTEM = "/usr/bin:/bin"
_CONDA = ["python 3.12.*", "pip", "postgresql 18.*"]
_DETECTRON = ["detectron2 0.6.* cpu*"]


@contextmanager
def first_admin(server: Server) -> Iterator[httpx.Client]:
    """A client that has followed the one-time link."""
    assert server.setup_link
    with httpx.Client(base_url=server.url, trust_env=False, timeout=60) as client:
        client.get(server.setup_link)
        form = dict.fromkeys(("password1", "password2"), "correct horse") | {"username": "admin"}
        form["csrfmiddlewaretoken"] = client.cookies["csrftoken"]
        assert client.post(server.setup_link, data=form).status_code == 302
        client.headers["X-CSRFToken"] = client.cookies["csrftoken"]
        yield client


def some_job(admin: httpx.Client) -> int:
    return int(re.findall(r"/jobs/(\d+)/", admin.get("/projects/1/images/").text)[0])


def _photos(folder: Path) -> Path:
    folder.mkdir()
    for number in range(6):
        picture = Image.effect_noise((8, 6), 60).resize((320, 240)).convert("RGB")
        draw = ImageDraw.Draw(picture)
        draw.text((40, 80), "OPEN", "black", font_size=60)
        left, top, right, bottom = draw.textbbox((40, 80), "OPEN", font_size=60)
        picture.save(folder / f"img_{number}.jpg")
        corners = left, top, right, top, right, bottom, left, bottom
        (folder / f"gt_img_{number}.txt").write_text(f"{','.join(map(str, corners))},OPEN\n")
    return folder


def whole_loop(textocr: Installation, folder: Path) -> str:
    """Import, export, serve and train. Returns the run's state, or why there was none."""
    photos = _photos(folder / "photos")
    with textocr.up(cwd=folder) as server, first_admin(server) as admin:
        assert textocr.json("import", "signs", photos, "--as", "accepted")["words"] == 6
        assert textocr.json("export", "signs", "--out", folder / "out")["images"] == 6
        editor = f"/jobs/{some_job(admin)}/"
        for page in ("/", editor, "/projects/1/guidelines/", "/projects/1/exports/1/"):
            html = admin.get(page).raise_for_status().text
            assets = re.findall(r'"(/static/[^"]+)"', html)
            assert any(asset.endswith(".js") for asset in assets)
            for asset in assets:
                admin.get(asset).raise_for_status()
        done = textocr.run("train", "signs", "--model", "spotter", "--preset", "smoke")
        if not done.returncode:
            return done.stdout.splitlines()[0].rpartition(" ")[2]
        # The command, the API and the page must agree on why.
        asked = {"models": ["spotter"], "preset": "smoke"}
        refusal = admin.post("/api/projects/1/exports/1/runs/", json=asked)
        assert (refusal.status_code, refusal.json()["message"]) == (409, done.stderr.strip())
        assert "textocr-workbench[ml]" in html
        return done.stderr.strip()


def _call(*command: str | Path, cwd: Path, **environment: str) -> None:
    subprocess.run(command, cwd=cwd, env=os.environ | environment, stdout=sys.stderr, check=True)


def _by_pip(folder: Path, packages: list[str], requirement: str) -> Installation:
    """Into a new conda environment, with none of this checkout's programs or pins at hand."""
    (folder / "conda.txt").write_text("\n".join(packages))
    script, programs = ROOT / "deploy" / "create_environment.py", folder / "env" / "bin"
    rattler = "uv", "run", "--no-project", "--with=py-rattler"
    _call(*rattler, script, "conda.txt", programs.parent, cwd=folder)
    path = {"PATH": f"{programs}:{_SYSTEM}"}
    _call(programs / "python", "-m", "pip", "install", "--quiet", requirement, cwd=folder, **path)
    return Installation(folder / "home", path, programs / "textocr")


def _wheel(folder: Path) -> Path:
    _call("uv", "build", "--quiet", "--out-dir", folder / "dist", cwd=ROOT)
    return next((folder / "dist").glob("*.whl"))


def wheel(folder: Path) -> Installation:
    return _by_pip(folder, _CONDA + _DETECTRON, f"{_wheel(folder)}[ml]")


def wheel_without_ml(folder: Path) -> Installation:
    return _by_pip(folder, _CONDA, str(_wheel(folder)))


def git(folder: Path) -> Installation:
    commit = subprocess.check_output(["git", "rev-parse", "HEAD"], cwd=ROOT, text=True).strip()
    requirement = f"textocr-workbench[ml] @ git+{ROOT.as_uri()}@{commit}"
    return _by_pip(folder, [*_CONDA, *_DETECTRON, "nodejs"], requirement)


def _as_in_the_image(folder: Path, device: str) -> Installation:
    """The Dockerfile's install command and variables, on the files that it is given."""
    work = folder / "opt" / "textocr"
    work.mkdir(parents=True)
    rules = (ROOT / "deploy" / "Dockerfile.dockerignore").read_text().splitlines()
    given = [rule[1:] for rule in rules if rule.startswith("!")]
    _call("git", "archive", f"--output={folder}/context.tar", "HEAD", *given, cwd=ROOT)
    _call("tar", "xf", folder / "context.tar", cwd=work)
    dockerfile = (ROOT / "deploy" / "Dockerfile").read_text().replace("\\\n", "")
    (install,) = re.findall(r"^RUN (.*\./run .*)", dockerfile, re.M)
    _call("sh", "-c", install, cwd=work, DEVICE=device)
    (settings,) = re.findall(r"^ENV (.*)", dockerfile, re.M)
    moved = settings.replace("=/", f"={folder}/").replace("$PATH", _SYSTEM)
    environment = dict(pair.split("=") for pair in moved.split())
    programs = work / ".runtime" / "env" / "bin"
    has_cuda = "import torch; assert bool(torch.version.cuda) == " + str(device == "cuda")
    _call(programs / "python", "-c", has_cuda, cwd=folder, **environment)
    return Installation(folder / "data", environment, programs / "textocr")


def image_cpu(folder: Path) -> Installation:
    return _as_in_the_image(folder, "cpu")


def image_cuda(folder: Path) -> Installation:
    return _as_in_the_image(folder, "cuda")


def measure(install: Any) -> dict[str, object]:
    with tempfile.TemporaryDirectory() as scratch:
        started = time.perf_counter()
        textocr = install(Path(scratch))
        seconds = round(time.perf_counter() - started)
        return {"install_seconds": seconds, "training": whole_loop(textocr, Path(scratch))}


def run() -> dict[str, object]:
    ways = wheel, wheel_without_ml, git, image_cpu, image_cuda
    return {install.__name__: measure(install) for install in ways}
