"""The manual's commands. `tests/api/test_client.py` runs the API's tutorial."""

import os
import re
import shlex
import subprocess
import sys
from pathlib import Path

import pytest
import typer.main

from benchmarks.main import NAMES
from tests.scenes import encode, labelled, scene, write
from workbench.cli import app

ROOT = Path(__file__).parents[2]
PAGES = [ROOT / "README.md", ROOT / "CHANGELOG.md", *sorted(ROOT.glob("docs/*.md"))]
COMMANDS = typer.main.get_command(app).commands
CALL = re.compile(r"(?:\./run|/path/to/run|textocr) ([a-z]+)\b(.*)")
# Their blocks name other machines, or serve until stopped. Each has a test or benchmark of its own.
ONLY_PARSED = {"deployment.md", "security.md", "api.md"}


def blocks(page):
    return re.findall(r"^```sh\n(.*?)^```", page.read_text(), re.M | re.S)


def calls(page):
    """In blocks, and in the text."""
    lines = [line for block in blocks(page) for line in block.splitlines()]
    spans = re.findall(r"`([^`\n]+)`", page.read_text())
    found = (CALL.search(text.partition(" #")[0]) for text in (*lines, *spans))
    return [call.groups() for call in found if call]


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_every_command_option_benchmark_and_link_exists(page):
    for name, rest in calls(page):
        if name == "bench":
            assert set(re.findall(r" ([a-z_]+)", rest)) <= set(NAMES), rest
        elif name != "test":
            known = {option for parameter in COMMANDS[name].params for option in parameter.opts}
            assert set(re.findall(r"--[a-z-]+", rest)) <= known, (name, rest)
    for path, anchor in re.findall(r"\]\((?!\w+:)([^)#]*)#?([^)]*)\)", page.read_text()):
        target = page.parent / (path or page.name)
        assert target.exists(), path
        if anchor:
            headings = re.findall(r"^#+ (.*)", target.read_text().lower(), re.M)
            assert anchor in [re.sub(r"[^\w -]", "", h).replace(" ", "-") for h in headings]


def test_every_command_and_option_is_in_the_table_of_commands():
    table = (ROOT / "docs/commands.md").read_text()
    for name, command in COMMANDS.items():
        (row,) = re.findall(rf"^\| `{name}\b[^`]*`", table, re.M)
        options = {option for one in command.params for option in one.opts if option[0] == "-"}
        assert set(re.findall(r"--[a-z-]+", row)) == options - {"--json"}, name


def test_the_blocks_run_as_one_story(installation, tmp_path):
    files = labelled(range(6))
    write(tmp_path, {f"{'labels' if 'gt_' in n else 'photos'}/{n}": f for n, f in files.items()})
    picture, words = scene(9)
    crop = picture.crop([words[0].points[n] for n in (0, 1, 4, 5)])
    write(tmp_path, {"iiit5k/1.jpg": encode(crop), "iiit5k/labels.tsv": b"1.jpg\tOPEN\n"})
    (tmp_path / "run").symlink_to(textocr := Path(sys.executable).with_name("textocr"))
    (tmp_path / "mounted").mkdir()

    script = "".join(
        block
        for page in PAGES
        for block in blocks(page)
        if page.name not in ONLY_PARSED and "./run test" not in block
    )
    home = shlex.quote(str(installation.home))
    for theirs, ours in {
        "--preset (small|smoke)": "--preset smoke --option steps=2",
        " --model pixelm4c": "",  # the browser's test of the whole loop trains it
        "/path/to/run": shlex.quote(str(textocr)),
        "~/.local/share/textocr": home,
        "/srv/textocr": "restored",
        r"/mnt/backups/\S+( \+%F\).zip)?|backups/daily-\S+": shlex.quote(
            f"{tmp_path}/mounted/b.zip"
        ),
    }.items():
        script, count = re.subn(theirs, ours, script)
        assert count, theirs
    environment = {
        **installation.environment,
        "PATH": f"{textocr.parent}{os.pathsep}{os.environ['PATH']}",
    }
    done = subprocess.run(
        ["bash", "-ec", script], cwd=tmp_path, env=environment, capture_output=True, text=True
    )
    assert done.returncode == 0, done.stderr[-2000:]
    assert installation.json("stats", "signs")["instances"] == 18
    read = installation.json("read", tmp_path / "photos", "--run", 1)["images"]
    assert sorted(read) == [f"img_{n}.jpg" for n in range(6)]
    assert installation.processes() == []
