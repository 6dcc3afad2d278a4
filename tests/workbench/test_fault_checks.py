"""The fault benchmark's checks pass on sound work, and each of them can fail."""

import copy
import hashlib
import json

import pytest
from django.db import transaction
from django.db.models import F

from annotator import downloads, exports
from annotator.models import Download, Export, ExportItem, Job, WordRow
from audit.models import Review
from benchmarks.faults_checks import violations
from benchmarks.faults_people import Hold, Ledger, Person, zip_counts
from ml.runs import files
from ml.runs.models import Run
from tests.helpers import bring
from tests.scenes import labelled, photo


def person(client, project, ledger):
    """Every answer is lost once, and the worker does its part between any two requests."""

    def send(method, path, body):
        for export in Export.objects.all():
            exports.export_perform(export.pk)
        for download in Download.objects.all():
            downloads.download_perform(download.pk)
        response = client.generic(method, path, json.dumps(body), "application/json")
        sent.append(path)
        return (0, b"") if len(sent) % 2 else (response.status_code, response.getvalue())

    sent = []
    return Person(client.user.username, send, project.pk, ledger, think=0)


@pytest.mark.django_db
def test_each_check_finds_its_fault(cast, project):
    bring(project, labelled([1]), "accepted")
    bring(project, {"a.jpg": photo(2)})
    sound = Ledger()
    person(cast.annotator, project, sound).annotate()
    person(cast.auditor, project, sound).audit()
    (admin := person(cast.admin, project, sound)).export()
    export = Export.objects.first()
    run = export.runs.create(project=project, model="crnn", preset="smoke", state="succeeded")
    Run.objects.update(metrics={"accuracy": 1}, weights_file=files.store(run, "weights", b"1"))
    admin.note_result(run.pk)
    assert not any(violations(sound).values())
    assert set(sound.setbacks) == {"no answer"}

    ((job, holds),) = sound.holds.items()
    rows, jobs = WordRow.objects.filter(job=job), Job.objects.filter(pk=job)

    def double_a_word(_):
        row = rows.filter(closed=None).first()
        row.pk = None
        row.save()

    def finish_again(ledger):
        files.store(run, "weights", b"2")
        person(cast.admin, project, ledger).note_result(run.pk)

    rival = Hold("colleague", holds[0].start, holds[0].end)
    for check, fault in [
        ("edits lost or doubled", lambda _: rows.filter(added=1).delete()),
        ("edits lost or doubled", lambda _: rows.update(text="other")),
        ("edits lost or doubled", lambda _: jobs.update(revision=F("revision") + 1)),
        ("edits lost or doubled", lambda _: jobs.update(revision=F("revision") - 1)),
        ("edits lost or doubled", double_a_word),
        ("verdicts lost", lambda _: Review.objects.update(verdict="")),
        ("jobs with two holders", lambda ledger: ledger.holds[job].append(rival)),
        ("half exports", lambda _: ExportItem.objects.first().delete()),
        ("half exports", lambda _: Export.objects.update(state="running")),
        ("half exports", lambda ledger: ledger.offered.append((export.number, None))),
        ("runs without one result", lambda ledger: ledger.results.clear()),
        ("runs without one result", finish_again),
    ]:
        with transaction.atomic():
            fault(ledger := copy.deepcopy(sound))
            assert violations(ledger)[check], check
            transaction.set_rollback(True)

    download = Download.objects.get()
    whole = files.read(download.file)
    assert zip_counts(whole, download.sha256)["images"] == download.export.totals["images"]
    for broken in (whole[: len(whole) // 2], whole[:2000] + b"!" + whole[2001:]):
        assert zip_counts(broken, hashlib.sha256(broken).hexdigest()) is None
