"""A wheel, used from outside the checkout. `./run bench installs` does the full installs."""

import os
import runpy
import shutil
import subprocess
import sysconfig
import venv
import zipfile
from pathlib import Path

import pytest

from benchmarks.installation import Installation
from benchmarks.installs import ROOT, whole_loop

ML = ("detectron2", "huggingface_hub", "safetensors", "timm", "torch", "transformers")


def programs(folder, *names):
    """A PATH with nothing else on it."""
    folder.mkdir()
    for name in names:
        (folder / name).symlink_to(shutil.which(name))
    return str(folder)


def build(folder, **environment):
    command = [shutil.which("uv"), "build", "--wheel", "--out-dir", folder, ROOT]
    return subprocess.run(command, env=os.environ | environment, capture_output=True, text=True)


@pytest.fixture(scope="module")
def wheel(tmp_path_factory):
    done = build(folder := tmp_path_factory.mktemp("dist"))
    assert done.returncode == 0, done.stderr
    return next(folder.glob("*.whl"))


def installed(wheel, folder, without):
    """In a new environment that has this one's libraries, but neither the checkout nor node."""
    venv.create(environment := folder / "env", symlinks=True)
    (libraries,) = environment.glob("lib/python*/site-packages")
    for library in Path(sysconfig.get_path("purelib")).iterdir():
        if "textocr" not in library.name and not library.name.startswith(without):
            (libraries / library.name).symlink_to(library)
    install = ["uv", "pip", "install", "--quiet", "--no-deps", "--offline", wheel]
    subprocess.run([*install, "--python", environment / "bin" / "python"], check=True)
    path = programs(folder / "bin", "initdb", "postgres", *["setpriv"] * (os.geteuid() == 0))
    return Installation(folder / "home", {"PATH": path}, environment / "bin" / "textocr")


def test_the_wheel_holds_the_frontend_and_the_licences_and_no_tests(wheel):
    names = zipfile.ZipFile(wheel).namelist()
    for end in ("app/manifest.json", "app/third-party-notices.txt", "/LICENSE", "/NOTICE"):
        assert any(name.endswith(end) for name in names), end
    assert not [name for name in names if name.startswith(("tests/", "frontend/", "benchmarks/"))]


def test_without_the_extra_only_training_is_refused_and_it_says_what_to_install(wheel, tmp_path):
    textocr = installed(wheel, tmp_path, without=ML)
    refusal = whole_loop(textocr, tmp_path)
    assert "conda install -c conda-forge detectron2" in refusal
    assert 'pip install "textocr-workbench[ml]"' in refusal
    assert textocr.run("read", tmp_path / "photos", "--run", 1).stderr.strip() == refusal
    assert textocr.run("worker", "--queue", "gpu").stderr.strip() == refusal
    assert textocr.json("read", tmp_path / "photos" / "img_0.jpg")["images"]["img_0.jpg"]


def test_a_build_without_node_says_so(tmp_path):
    done = build(tmp_path, PATH=programs(tmp_path / "bin", "python3"))
    assert (done.returncode != 0, "from source needs Node.js" in done.stderr) == (True, True)


@pytest.mark.parametrize(
    ("card", "told", "from_pypi"),
    [(True, "", True), (False, "", False), (True, "cpu", False), (False, "cuda", True)],
)
def test_run_takes_torch_with_cuda_where_there_is_a_card(
    tmp_path, monkeypatch, card, told, from_pypi
):
    if card:
        (tmp_path / "nvidia-smi").touch(0o755)
    monkeypatch.setenv("PATH", str(tmp_path))
    monkeypatch.setenv("TEXTOCR_DEVICE", told)
    assert ("pytorch" in runpy.run_path(ROOT / "run")["FROM_PYPI"]) == from_pypi
