"""Schemathesis on every operation of the API, over HTTP, as each role and with the demo's ids.

There must be no server error, no answer that breaks the schema, and none that takes 30 s.
"""

import json
import os
import re
import subprocess
import sys
import tempfile
import uuid
from collections.abc import Sequence
from contextlib import ExitStack
from functools import partial
from pathlib import Path
from typing import Any

from benchmarks.installation import Installation
from textocr.client import Client, Project

EXAMPLES = int(os.environ.get("EXAMPLES", 50))  # of each operation, besides the boundary cases
CHECKS = (
    "not_a_server_error",
    "status_code_conformance",
    "content_type_conformance",
    "response_schema_conformance",
)
# These would have the server look up, or call, whatever address was generated.
LEFT_OUT = ("webhook_add", "import_from_bucket")
# This may remove every image, after which the others would meet nothing but refusals.
_LAST = "images_change"


def run() -> dict[str, Any]:
    with tempfile.TemporaryDirectory() as scratch, ExitStack() as stack:
        installation = Installation(Path(scratch, "home"), {"TEXTOCR_EMAIL_URL": ""})
        assert installation.run("demo").returncode == 0
        tokens = {
            name: installation.json("user", name, "--token", "fuzz", *rank)["token"]
            for name, *rank in (["annotator"], ["auditor"], ["operator", "--admin"])
        }
        # With no worker, so that the runs that get queued are never trained.
        url = stack.enter_context(installation.up(command="web")).url
        clients = {name: stack.enter_context(Client(url, token)) for name, token in tokens.items()}
        (project,) = clients["operator"].projects()
        project.policy(exam_images=0)
        project.set_member("annotator", "annotator")
        project.set_member("auditor", "auditor")
        figures, fuzz = {}, partial(_fuzz, url, Path(scratch))
        others = "--exclude-operation-id-regex", "|".join([*LEFT_OUT, _LAST, "token_revoke"])
        for name, client in clients.items():
            ids = _ids(clients["operator"], project, client)
            figures[name] = fuzz(tokens[name], ids, others)
        figures["any_ids"] = fuzz(tokens["operator"], {}, others)
        figures[_LAST] = fuzz(tokens["operator"], ids, ("--include-operation-id", _LAST))
    return figures


def _ids(operator: Client, project: Project, client: Client) -> dict[str, Any]:
    """Real ones, with a job and a review that this client holds."""
    api, own = f"/api/projects/{project.id}/", client.project(project.name)
    export = next(project.exports())
    job = own.next_job()
    assert job
    accepted = next(project.images(state="accepted"))["job"]
    review = (operator if own.overview()["role"] == "annotator" else client).job(accepted).review()
    review.raise_issue("Look again")
    victim = project.set_member(f"victim-{uuid.uuid4().hex[:8]}", "annotator")
    suspect = next(project.suspects(), None)
    return {
        "project_id": project.id,
        "job_id": job.id,
        "review_id": review.id,
        "issue_id": review.refresh().info["issues"][0]["id"],
        "row_id": next(project.words("a"))["row"],
        "suspect_id": suspect["suspect"]["id"] if suspect and suspect["suspect"] else 1,
        "import_id": operator.call("POST", f"{api}imports/")["id"],
        "number": export.number,
        "download_id": operator.call("POST", f"{api}exports/{export.number}/downloads/")["id"],
        "run_id": export.train("pixelm4c", preset="smoke")[-1].id,
        "member_id": victim["id"],
        "user_id": victim["user"],
    }


def _fuzz(
    url: str, scratch: Path, token: str, ids: dict[str, Any], which: Sequence[str]
) -> dict[str, Any]:
    # Whatever else is generated, nobody whose token is in use may be deactivated.
    pinned = {"user_id": 2**31, **ids}
    lines = [f'"path.{name}" = {json.dumps(value)}' for name, value in pinned.items()]
    (scratch / "schemathesis.toml").write_text("\n".join(["[parameters]", *lines]))
    command = [
        *(str(Path(sys.executable).with_name("schemathesis")), "run", f"{url}/api/schema/"),
        *("--header", f"Authorization: Bearer {token}", "--checks", ",".join(CHECKS)),
        *which,
        *("--phases", "coverage,fuzzing", "--max-examples", str(EXAMPLES), "--seed", "1"),
        *("--request-timeout", "30", "--max-redirects", "0", "--generation-database", "none"),
        *("--suppress-health-check", "all", "--warnings", "off", "--no-color"),
    ]
    done = subprocess.run(command, cwd=scratch, capture_output=True, text=True)
    print(done.stdout, done.stderr, file=sys.stderr)

    def count(pattern: str) -> int:
        found = re.findall(pattern, done.stdout)
        return int(found[-1]) if found else 0

    return {
        "operations": count(r"Tested: (\d+)"),
        "requests": count(r"(\d+) generated"),
        "failures": count(r"(\d+) unique failure"),
        "passed": done.returncode == 0,
    }
