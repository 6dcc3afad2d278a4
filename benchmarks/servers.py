"""Servers that a team would bring, on loopback: an S3 store and a broker."""

import os
import secrets
import socket
import subprocess
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import boto3
import httpx
import redis

from benchmarks.installation import wait_until

PROGRAMS = Path(__file__).parents[1] / ".runtime" / "test-programs" / "bin"


def free_port() -> int:
    with socket.create_server(("127.0.0.1", 0)) as listener:
        return int(listener.getsockname()[1])


@contextmanager
def _running(program: str, *arguments: object, **environment: str) -> Iterator[None]:
    command = [str(PROGRAMS / program), *map(str, arguments)]
    with subprocess.Popen(command, env=environment, stdout=subprocess.DEVNULL) as process:
        try:
            yield
        finally:
            process.kill()


@contextmanager
def valkey(folder: Path) -> Iterator[str]:
    """Gives its URL."""
    port, password = free_port(), secrets.token_hex(8)
    url = f"redis://:{password}@127.0.0.1:{port}/0"
    options = "--bind", "127.0.0.1", "--port", port, "--requirepass", password, "--dir", folder

    def answers() -> bool:
        try:
            return bool(redis.Redis.from_url(url).ping())
        except redis.ConnectionError:
            return False

    with _running("valkey-server", *options, "--save", ""):
        wait_until(answers)
        yield url


@contextmanager
def minio(folder: Path) -> Iterator[tuple[dict[str, str], Any]]:
    """Gives the variables that reach it, and a client. Only pages at 127.0.0.1 may read from it."""
    address, key, secret = f"127.0.0.1:{free_port()}", "workbench", secrets.token_hex(8)
    variables = {
        "AWS_ENDPOINT_URL": (endpoint := f"http://{address}"),
        "AWS_ACCESS_KEY_ID": key,
        "AWS_SECRET_ACCESS_KEY": secret,
        "AWS_REGION": "us-east-1",
        "AWS_EC2_METADATA_DISABLED": "true",
        "AWS_CONFIG_FILE": os.devnull,
        "AWS_SHARED_CREDENTIALS_FILE": os.devnull,
    }
    own = {
        "HOME": str(folder),
        "MINIO_ROOT_USER": key,
        "MINIO_ROOT_PASSWORD": secret,
        "MINIO_API_CORS_ALLOW_ORIGIN": "http://127.0.0.1:*",
        **dict.fromkeys(("MINIO_UPDATE", "MINIO_BROWSER", "MINIO_CALLHOME_ENABLE"), "off"),
    }

    def answers() -> bool:
        try:
            return httpx.get(f"{endpoint}/minio/health/cluster", trust_env=False).is_success
        except httpx.TransportError:
            return False

    with _running("minio", "server", "--quiet", "--address", address, folder / "data", **own):
        wait_until(answers)
        session = boto3.Session(key, secret, region_name="us-east-1")
        yield variables, session.client("s3", endpoint_url=endpoint)
