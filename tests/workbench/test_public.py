"""Public URLs. No test lets Caddy near a public authority: that configuration is only validated."""

import json
import os
import re
import ssl
import subprocess
import sys
from http.client import HTTPConnection
from pathlib import Path
from urllib.request import urlopen

import pytest
from typer.testing import CliRunner

from benchmarks.servers import free_port
from tests.serving import serving
from textocr.errors import InputError
from workbench.cli import app
from workbench.embedded import caddy
from workbench.public import PublicUrl

URL = "https://labels.example.org"


@pytest.mark.parametrize(
    ("given", "plain", "private"),
    [
        (" https://Labels.Example.org:443/ ", URL, False),
        ("https://bücher.example.org:8443", "https://xn--bcher-kva.example.org:8443", False),
        ("https://[fd00::5]:8443", "https://[fd00::5]:8443", True),
        ("https://10.0.0.5", "https://10.0.0.5", True),
        ("https://lab", "https://lab", True),
        ("https://lab.home.arpa", "https://lab.home.arpa", True),
        ("http://localhost:8000", "http://localhost:8000", True),
    ],
)
def test_a_public_url_is_made_plain(given, plain, private):
    url = PublicUrl.parse(given)
    assert (str(url), url.is_private) == (plain, private)


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        *(
            (["up", "--public-url", url], "must look like")
            for url in ("lab", f"{URL}/a", f"{URL}:0", "https://*", "https://a@lab", "https://[")
        ),
        (["up", "--public-url", "http://lab"], "must start with https"),
        (["up", "--tls", "local"], "need an https"),
        (["up", "--public-url", "https://localhost", "--key", __file__], "together"),
        (
            [
                "up",
                "--public-url",
                "https://localhost",
                "--key",
                __file__,
                "--certificate",
                __file__,
            ],
            "PEM certificate",
        ),
        (["web", "--host", "0.0.0.0"], "TEXTOCR_PUBLIC_URL"),
    ],
)
def test_unsafe_or_senseless_options_are_refused(arguments, cause, monkeypatch):
    monkeypatch.setenv("TEXTOCR_PUBLIC_URL", "")
    error = CliRunner().invoke(app, arguments).exception
    assert isinstance(error, InputError)
    assert cause in str(error)


def django_admin(*arguments, **variables):
    environment = os.environ | {"DJANGO_SETTINGS_MODULE": "workbench.settings"} | variables
    return subprocess.run(
        [sys.executable, "-m", "django", *arguments],
        env=environment,
        capture_output=True,
        text=True,
        check=False,
    )


def test_the_deployment_checks_are_clean():
    done = django_admin("check", "--deploy", "--fail-level=WARNING", TEXTOCR_PUBLIC_URL=URL)
    assert "no issues (0 silenced)" in done.stdout, done.stderr


def test_a_weak_secret_key_is_refused():
    assert "50 random characters" in django_admin("check", TEXTOCR_SECRET_KEY="secret").stderr


def test_behind_a_proxy_only_probes_are_served_without_tls_and_the_public_name(installation):
    def get(path, host, **headers):
        connection = HTTPConnection(plain)
        connection.request("GET", path, headers={"Host": host, **headers})
        response = connection.getresponse()
        connection.close()
        return response

    with serving(installation, "web", "--public-url", URL) as said:
        assert f"{URL}/setup/" in said
        plain = re.search(r"forward to http://(\S+)/", said)[1]
        tls = {"X-Forwarded-Proto": "https"}
        page = get("/sign-in/", "labels.example.org", **tls)
        assert (page.status, "Secure" in page.headers["Set-Cookie"]) == (200, True)
        assert "max-age" in page.headers["Strict-Transport-Security"]
        assert get("/sign-in/", "other.example.org", **tls).status == 400
        assert get("/sign-in/", "other.example.org").headers["Location"] == f"{URL}/sign-in/"
        assert get("/health/ready", "10.1.2.3:8000").status == 200
        assert not [p for p in installation.processes() if "worker" in p.cmdline()]


def test_a_certificate_of_ones_own_is_served_at_an_address(installation, tmp_path):
    certificate, key = tmp_path / "my certificate.pem", tmp_path / "key.pem"
    request = "req -x509 -newkey rsa:2048 -nodes -subj /CN=lab -addext subjectAltName=IP:127.0.0.1"
    openssl = Path(sys.executable).with_name("openssl")
    subprocess.run([openssl, *request.split(), "-out", certificate, "-keyout", key], check=True)
    url = f"https://127.0.0.1:{free_port()}"
    options = "--public-url", url, "--certificate", certificate, "--key", key
    with serving(installation, "up", *options):
        trusting = ssl.create_default_context(cafile=certificate)
        with urlopen(url, context=trusting, timeout=30) as response:
            assert response.url.startswith(f"{url}/sign-in/")


def test_caddy_accepts_the_configuration_for_a_public_name(tmp_path):
    configuration = caddy.configuration(caddy.Front(PublicUrl.parse(URL)), 8000)
    (tmp_path / "caddy.json").write_text(json.dumps(configuration))
    own = dict.fromkeys(("XDG_DATA_HOME", "XDG_CONFIG_HOME"), str(tmp_path))
    command = [caddy.program(), "validate", "--config", tmp_path / "caddy.json"]
    subprocess.run(command, env=os.environ | own, check=True)
