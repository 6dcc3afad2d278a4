"""Settings, probes, logs, and who may read what in a bucket. Nothing here contacts a store."""

import logging
import os
import runpy
import uuid
from datetime import timedelta
from urllib.parse import urlsplit

import pytest
from django.db import connection
from django.db.models.functions import Now
from django.test import Client

from annotator import pictures
from annotator.models import Import
from core import s3, workers
from core.models.workers import Worker
from core.places import Place
from ml.runs import services
from tests.helpers import bring, freeze
from tests.scenes import labelled
from textocr.errors import InputError
from workbench.operations import logs
from workbench.operations.presence import device_describe


def settings_from(monkeypatch, part="services", **variables):
    for name, value in variables.items():
        monkeypatch.setenv(name, value)
    return runpy.run_path(f"{logs.__file__.rpartition('/operations')[0]}/settings/{part}.py")


@pytest.mark.parametrize(
    ("part", "name", "value"),
    [
        ("services", "DATABASE_URL", "mysql://me:hush@db/ocr"),
        ("services", "DATABASE_URL", "postgres://me:hush@db:port/ocr"),
        ("services", "DATABASE_URL", "postgres://me:hush@db"),
        ("services", "TEXTOCR_STORAGE_URL", "/mnt/files"),
        ("services", "TEXTOCR_IMPORT_FROM", "s3://one,s3://two/../x"),
        ("services", "AWS_ENDPOINT_URL", "store:9000"),
        ("logs", "TEXTOCR_LOG_FORMAT", "xml"),
    ],
)
def test_a_bad_setting_is_named_and_a_password_is_not(monkeypatch, part, name, value):
    with pytest.raises(InputError, match=f"^{name}: ") as refusal:
        settings_from(monkeypatch, part, **{name: value})
    assert "hush" not in str(refusal.value)


@pytest.mark.parametrize(
    "variables",
    [
        {},
        {"AWS_REGION": "eu-west-1"},
        {"AWS_REGION": "eu-west-1", "TEXTOCR_STORAGE_URL": "s3://with.dots"},
        {"AWS_ENDPOINT_URL": "http://127.0.0.1:9000"},
        {"AWS_ENDPOINT_URL": "http://127.0.0.1:9", "TEXTOCR_STORAGE_LINKS": "https://localhost"},
    ],
)
def test_links_lead_where_the_security_policy_allows(monkeypatch, settings, variables):
    """Signing is arithmetic: it sends nothing."""
    keys = {"AWS_ACCESS_KEY_ID": "a", "AWS_SECRET_ACCESS_KEY": "b", "AWS_CONFIG_FILE": os.devnull}
    made = settings_from(monkeypatch, **keys | {"TEXTOCR_STORAGE_URL": "s3://ocr/x"} | variables)
    for name in ("STORAGE_PLACE", "S3_REGION", "S3_ENDPOINT", "LINK_ENDPOINT"):
        setattr(settings, name, made[name])
    s3._client.cache_clear()
    link = urlsplit(s3.BucketStorage().url("photos/ab"))
    assert made["FILE_ORIGINS"] == [f"{link.scheme}://{link.netloc}"]


def test_an_annotator_gets_no_link_in_a_project_with_hidden_gold(cast, project, settings):
    settings.SIGNED_LINKS = True
    bring(project, labelled(range(2)))
    assert pictures.may_link(cast.annotator.user, project.pk)
    project.images.filter(name="img_0.jpg").update(gold="hidden")
    assert pictures.may_link(cast.auditor.user, project.pk)
    project.jobs.update(assignee=cast.annotator.user)
    for job in project.jobs.all():
        for kind in ("photo", "preview", "thumbnail"):
            answer = cast.annotator.get(f"/api/jobs/{job.pk}/{kind}/")
            assert (answer.status_code, "Last-Modified" in answer) == (200, False)


def test_an_admin_imports_only_from_where_the_operator_allows(cast, project, settings):
    def ask(source):
        return cast.admin.post(f"/api/projects/{project.pk}/bucket-imports/", {"source": source})

    assert "TEXTOCR_IMPORT_FROM" in ask("s3://inbox").json()["message"]
    settings.STORAGE_PLACE = Place("shared", "workbench")
    settings.IMPORT_PLACES = [Place("shared", ""), Place("inbox", "of/{project}")]
    own = f"s3://inbox/of/{project.pk}"
    for source in [
        *("s3://payroll", "s3://inbox", "s3://inbox/of", f"{own}0", f"{own}/../0", f"{own}//x"),
        *(f"{own}/..\\0", "s3://shared/workbench", "s3://shared/workbench/downloads/1.zip"),
        *("s3://shared/./workbench", "s3://shared//workbench", "s3://SHARED/workbench"),
        *("/etc", "http://127.0.0.1/shared", "s3://shared@127.0.0.1/x", "s3://shared/a\nb", ""),
    ]:
        assert ask(source).status_code == 400, source
    assert not Import.objects.exists()
    assert [ask(source).status_code for source in (own, f"{own}/a b/é.zip")] == [202, 202]


def test_a_machine_without_torch_queues_runs_while_a_worker_elsewhere_lives(project, monkeypatch):
    monkeypatch.setattr(services, "training_lacks", lambda: "Install it.")
    bring(project, labelled(range(3)), "accepted")
    wanted = {"export": freeze(project), "models": ["spotter"], "preset": "smoke", "by": None}
    workers.worker_beat(Worker(id=uuid.uuid4(), process=1, queues=["assist", "gpu"]))
    services.runs_queue(**wanted)
    Worker.objects.update(seen_at=Now() - timedelta(seconds=11))
    with pytest.raises(InputError, match="Install it"):
        services.runs_queue(**wanted)
    (gpu,) = (queue for queue in workers.queues_describe() if queue.name == "gpu")
    assert (gpu.workers, gpu.queued, gpu.running) == (0, 1, 0)


def test_a_card_that_torch_cannot_use_is_pointed_out(tmp_path, monkeypatch):
    (tmp_path / "nvidia-smi").touch(0o755)
    monkeypatch.setenv("PATH", str(tmp_path))
    monkeypatch.setenv("CUDA_VISIBLE_DEVICES", "")
    assert "cannot use the NVIDIA card" in device_describe(["gpu"])
    assert "NVIDIA" not in device_describe(["default"])


@pytest.mark.django_db(transaction=True)
def test_without_its_database_a_server_is_live_and_not_ready(monkeypatch, tmp_path):
    probe = Client(headers={"Host": "10.1.2.3:8000"})
    assert probe.get("/health/ready").json() == {"ready": True}
    connection.close()
    with monkeypatch.context() as away:
        away.setitem(connection.settings_dict, "HOST", str(tmp_path))
        assert probe.get("/health/live").status_code == 200
        assert probe.get("/health/ready").status_code == 503
    assert probe.get("/health/ready").status_code == 200


def test_there_are_no_metrics_without_a_token(cast):
    assert cast.admin.get("/metrics", headers={"Authorization": "Bearer "}).status_code == 404


def test_django_s_own_lines_lose_a_one_time_link(db, caplog):
    caplog.handler.addFilter(preparer := logs.Preparer())
    try:
        with caplog.at_level(logging.INFO, "workbench"):
            client = Client(enforce_csrf_checks=True, headers={"Referer": "https://a.test/hush/"})
            assert client.post("/setup/hush/", secure=True).status_code == 403
            assert client.get("/hush/?hush").status_code == 404
    finally:
        caplog.handler.removeFilter(preparer)
    assert "Referer checking failed" in caplog.text
    assert "/setup/<token>/" in caplog.text
    assert "hush" not in caplog.text
