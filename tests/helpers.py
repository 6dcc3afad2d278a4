"""Shorthands for tests that use the database."""

import io
import threading
import uuid
from concurrent.futures import ThreadPoolExecutor
from functools import cache, partial

from django.db import connection
from pydantic import TypeAdapter
from rest_framework.test import APIClient

from annotator import exports, words
from annotator.importing.service import import_files
from annotator.importing.storing import Options
from audit.models import Policy
from core.api import operations_of
from tests.scenes import box
from textocr.api.common import Refusal
from textocr.formats.sources import Source

adapter = cache(TypeAdapter)


class CheckedClient(APIClient):
    """Fails on any answer of the API that is not as its endpoint declares."""

    def request(self, **request):
        response = super().request(**request)
        match = response.wsgi_request.resolver_match
        if match and (operation := operations_of(match.func).get(request["REQUEST_METHOD"])):
            refused = response.status_code >= 400 and response.status_code != 416
            if shape := Refusal if refused else operation.shape:
                adapter(shape).validate_json(response.content, strict=True, extra="forbid")
            elif operation.media and response.status_code == 200:
                assert response["Content-Type"].startswith(operation.media)
        return response


def signed_in(user):
    client = CheckedClient()
    client.default_format = "json"
    if user:
        client.force_login(user)
    client.user = user
    return client


def bring(project, files, labels_as="draft", preview=False, **options):
    given = [
        Source(name, name, len(data), partial(io.BytesIO, data)) for name, data in files.items()
    ]
    chosen = Options(labels_as=labels_as, **options)
    return import_files(
        project=project, given=given, options=chosen, progress=lambda *_: None, preview=preview
    )


def freeze(project):
    export = exports.export_create(project=project, by=None)
    exports.export_perform(export.pk)
    export.refresh_from_db()
    assert export.state == "succeeded", export.error
    return export


def words_by_name(project):
    return {job.image.name: list(words.words_of(job).values()) for job in project.jobs.all()}


def edit(text="Open", word_id=None, **word):
    word = {"points": box(10, 10, 90, 40), "text": text, **word}
    return {"id": word_id or str(uuid.uuid4()), "word": word}


def save(client, job, base, *edits, batch=None):
    body = {"id": batch or str(uuid.uuid4()), "base_revision": base, "edits": edits}
    return client.post(f"/api/jobs/{job}/edits/", body)


def claim(client, project):
    return client.post(f"/api/projects/{project.pk}/next-job/").json()


def submit_one(client, project, *edits):
    """Claim the next job, make these edits and submit. Returns the job's id."""
    job = claim(client, project)
    revision = job["revision"]
    if edits:
        revision = save(client, job["id"], revision, *edits).json()["revision"]
    answer = client.post(f"/api/jobs/{job['id']}/submit/", {"revision": revision})
    assert answer.status_code == 204, answer.content
    return job["id"]


def at_once(work, arguments):
    """Call `work` on each argument, each on its own connection, all starting together."""
    start = threading.Barrier(len(arguments))

    def run(argument):
        try:
            connection.ensure_connection()
            start.wait()
            return work(argument)
        finally:
            connection.close()

    with ThreadPoolExecutor(len(arguments)) as threads:
        return list(threads.map(run, arguments))


def take(client, project):
    return client.post(f"/api/projects/{project.pk}/next-review/").json()


def raise_issue(client, review, kind="other", **fields):
    url = f"/api/reviews/{review['id']}/issues/{fields.pop('id', uuid.uuid4())}/"
    return client.put(url, {"kind": kind, **fields})


def correct(client, review, *edits):
    body = {"id": str(uuid.uuid4()), "base_revision": review["job"]["revision"], "edits": edits}
    review["job"] |= client.post(f"/api/reviews/{review['id']}/edits/", body).json()


def decide(client, review, verdict, **more):
    body = {"verdict": verdict, "revision": review["job"]["revision"], **more}
    return client.post(f"/api/reviews/{review['id']}/decision/", body)


def send_back(client, review):
    raise_issue(client, review, text="Look again")
    assert decide(client, review, "returned").status_code == 204


def edits_of(words):
    return [edit(**word.fields()) for word in words]


def set_policy(project, **fields):
    Policy.objects.update_or_create(project=project, defaults=fields)
