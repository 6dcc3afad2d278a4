"""What is in deploy/, by each file's own tool. None of it is started."""

import json
import os
import re
import shutil
import subprocess
import tomllib

import kubernetes_validate
import pytest
import yaml
from typer.main import get_command

from benchmarks.installs import ROOT
from benchmarks.servers import PROGRAMS
from workbench.cli import app

DEPLOY = ROOT / "deploy"
VALUES = (
    "image=ours:cpu,cudaImage=ours:cuda,host=ocr.example.org,storageUrl=s3://ocr,secretName=ocr"
)
SECRETS = {"DOMAIN": "ocr.example.org", "POSTGRES_PASSWORD": "p", "TEXTOCR_SECRET_KEY": "k" * 50}


@pytest.fixture
def tool(tmp_path):
    def run(program, *arguments, fails=False, **environment):
        path = f"{PROGRAMS}:{os.environ['PATH']}"
        environment |= {"PATH": path, "HOME": str(tmp_path)}
        done = subprocess.run(
            [program, *arguments], env=environment, capture_output=True, text=True
        )
        assert bool(done.returncode) == fails, done.stdout + done.stderr
        return done.stderr if fails else done.stdout

    return run


def check_command(name, *arguments):
    """It is one that `textocr` would take."""
    get_command(app).commands[name].make_context(name, list(arguments))


def test_the_dockerfile(tool, tmp_path):
    assert tool("dockerfile-utils", "lint", DEPLOY / "Dockerfile") == ""
    text = (DEPLOY / "Dockerfile").read_text()
    check_command(*json.loads(re.search(r"^CMD (.*)", text, re.M)[1]))
    (tmp_path / "broken").write_text(text.replace("EXPOSE", "EXPOS"))
    tool("dockerfile-utils", "lint", tmp_path / "broken", fails=True)


def test_the_compose_file(tool, tmp_path):
    copy = shutil.copy(DEPLOY / "compose.yaml", tmp_path)  # away from anyone's .env
    config = "docker-compose", "--file", copy, "--profile", "*", "config", "--format", "json"
    services = json.loads(tool(*config, **SECRETS))["services"]
    assert [name for name, service in services.items() if "ports" in service] == ["caddy"]
    assert services["web"]["environment"]["TEXTOCR_PUBLIC_URL"] == "https://ocr.example.org"
    gpu = services["gpu-worker"]
    assert gpu["build"]["args"] == {"DEVICE": "cuda"}
    assert gpu["deploy"]["resources"]["reservations"]["devices"][0]["capabilities"] == ["gpu"]
    commands = [one["command"] for one in services.values() if "build" in one and one["command"]]
    assert {command[-1] for command in commands} == {"default", "assist", "gpu"}
    for command in commands:
        check_command(*command)
    for name in SECRETS:
        assert name in tool(*config, fails=True, **SECRETS | {name: ""})


def test_the_caddyfile(tool):
    adapted = json.loads(tool("caddy", "adapt", "--config", DEPLOY / "Caddyfile", **SECRETS))
    (server,) = adapted["apps"]["http"]["servers"].values()
    assert server["listen"] == [":443"]
    assert server["routes"][0]["match"] == [{"host": ["ocr.example.org"]}]


def test_the_helm_chart(tool, tmp_path):
    (more := tmp_path / "more.yaml").write_text("env: {TEXTOCR_MAX_PHOTO_BYTES: 300000000, A: b}")
    given = DEPLOY / "helm", "--set", VALUES, "--values", more
    tool("helm", "lint", "--strict", *given)
    made = list(filter(None, yaml.safe_load_all(tool("helm", "template", "ocr", *given))))
    pods = {}
    for resource in made:
        kubernetes_validate.validate(resource, "1.34", strict=True)
        if resource["kind"] == "Deployment":
            (container,) = resource["spec"]["template"]["spec"]["containers"]
            pods[container["name"]] = container
            check_command(*container["args"])
    assert {resource["kind"] for resource in made} == {"Deployment", "Service", "Ingress"}
    images = {name: container["image"] for name, container in pods.items()}
    assert images == dict.fromkeys(("web", "default", "assist"), "ours:cpu") | {"gpu": "ours:cuda"}
    assert pods["gpu"]["resources"]["limits"] == {"nvidia.com/gpu": 1}
    assert {"name": "TEXTOCR_MAX_PHOTO_BYTES", "value": "300000000"} in pods["web"]["env"]
    assert "storageUrl" in tool("helm", "template", *given, "--set", "storageUrl=", fails=True)
    release = tomllib.loads((ROOT / "pyproject.toml").read_text())["project"]["version"]
    assert yaml.safe_load((DEPLOY / "helm" / "Chart.yaml").read_text())["appVersion"] == release


def test_every_variable_is_in_the_docs():
    sources = [ROOT / "run"]
    for package in ("textocr", "core", "annotator", "audit", "ml", "workbench"):
        sources += (ROOT / package).rglob("*.py")
    named = {name for file in sources for name in re.findall(r"TEXTOCR_\w+", file.read_text())}
    limits = re.findall(r'_limit\("(\w+)"', (ROOT / "textocr" / "limits.py").read_text())
    named |= {f"TEXTOCR_{limit}" for limit in limits}
    ours_alone = {"TEXTOCR_RENDEZVOUS"}
    docs = (ROOT / "docs" / "deployment.md").read_text()
    assert sorted(name for name in named - ours_alone if name not in docs) == []
