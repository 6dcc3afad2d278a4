"""The calls that annotators wait on stay cheap, and their shortcuts agree with the ORM."""

import datetime
import time
from types import SimpleNamespace

import pytest
from django.conf import settings
from django.contrib.sessions.models import Session
from django.db import IntegrityError, connection, transaction
from django.db.models.sql import Query
from django.test.utils import CaptureQueriesContext
from django.utils import timezone

from annotator.models import Image, Job, Spelling
from core import compiled, rows
from core.models import User
from ml.assist.models import Assistance
from tests.helpers import bring, claim, edit, save, set_policy, submit_one
from tests.scenes import labelled, photo


@pytest.fixture
def photos(project):
    bring(project, {f"{n}.jpg": photo(n) for n in range(3)})


@pytest.mark.parametrize("count", [1, 50])
def test_each_hot_call_makes_few_queries_and_builds_no_sql(
    cast, project, photos, count, monkeypatch
):
    client = cast.annotator
    set_policy(project, gold_rate=0)
    Assistance.objects.create(project=project, blind_share=0)
    # Once through, as each statement is built at its first use.
    earlier = claim(client, project)["id"]
    save(client, earlier, 0, edit())
    client.get(f"/api/jobs/{earlier}/")
    submit_one(client, project)
    compiled.replan()
    built, counted = [], {}
    get_compiler = Query.get_compiler

    def watched(query, *args, **options):
        built.append(query.model)
        return get_compiler(query, *args, **options)

    monkeypatch.setattr(Query, "get_compiler", watched)

    def call(name, send):
        with CaptureQueriesContext(connection) as queries:
            answer = send()
        counted[name] = sum("SAVEPOINT" not in (query["sql"] or "") for query in queries)
        return answer

    job = call("next", lambda: claim(client, project))["id"]
    edits = [edit(f"word {n}") for n in range(count)]
    assert call("save", lambda: save(client, job, 0, *edits)).json() == {"revision": 1}
    assert len(call("open", lambda: client.get(f"/api/jobs/{job}/")).json()["words"]) == count
    assert call("change", lambda: save(client, job, 1, *edits)).json() == {"revision": 2}
    submitted = call("submit", lambda: client.post(f"/api/jobs/{job}/submit/", {"revision": 2}))
    assert submitted.status_code == 204
    assert counted == {"next": 10, "save": 9, "open": 7, "change": 10, "submit": 14}
    assert built == []


def test_a_compiled_query_gives_what_the_orm_gives(project, photos):
    def named(project_id, name):
        jobs = Job.objects.filter(project=project_id, image__name=name, image__name__contains=".")
        return jobs.select_related("image")

    first = compiled.first(named)
    for name in ("0.jpg", "2.jpg"):
        found, expected = first(project.pk, name), named(project.pk, name).get()
        for one, other in ((found, expected), (found.image, expected.image)):
            assert vars(one) | {"_state": 0} == vars(other) | {"_state": 0}
    assert first(project.pk, "%s' OR '1' = '1") is None
    assert first(project.pk + 1, "0.jpg") is None


def test_foreseen_answers_take_one_statement_and_serve_once(
    project, photos, django_assert_num_queries
):
    @compiled.first
    def named(name, project_id):
        return Job.objects.filter(project=project_id, image__name=name).select_related("image")

    @compiled.first
    def other(project_id):
        return Image.objects.exclude(project=project_id)

    @compiled.first
    def last_name(project_id):
        return project.images.order_by("-name").values_list("name", flat=True)

    compiled.replan()
    given = {"project_id": project.pk, "name": "1.jpg"}
    with django_assert_num_queries(1), compiled.foreseeing(other, named, last_name, **given):
        assert named("1.jpg", project.pk).image.name == "1.jpg"
        assert (other(project.pk), last_name(project.pk)) == (None, "2.jpg")
    with compiled.foreseeing(named, last_name, **given):
        assert named("0.jpg", project.pk).image.name == "0.jpg"
        project.images.update(name="new.jpg")
        assert [last_name(project.pk), last_name(project.pk)] == ["2.jpg", "new.jpg"]
    assert named("1.jpg", project.pk) is None


def test_plans_may_expire_between_two_pipelined_writes(project, photos, monkeypatch):
    monkeypatch.setattr(compiled, "_PLAN_SECONDS", -1)
    compiled.replan()
    with compiled.pipelined():
        for job in project.jobs.all():
            job.text = "changed"
            rows.update([job])
    assert set(project.jobs.values_list("text", flat=True)) == {"changed"}


def test_a_pipelined_write_that_fails_undoes_the_others(project, photos):
    job = project.jobs.first()
    job.text, twin = "changed", Job(project=project, image=job.image)

    def both():
        with transaction.atomic(), compiled.pipelined():
            rows.update([job])
            rows.append([twin])

    with pytest.raises(IntegrityError, match="one_main_job"):
        both()
    assert set(project.jobs.values_list("text", flat=True)) == {""}


@pytest.mark.parametrize(
    "statement",
    [
        "DELETE FROM annotator_job",
        "UPDATE annotator_job SET id = id + 1",
        "UPDATE annotator_wordrow SET job_id = job_id + 1",
        """INSERT INTO annotator_wordrow
               (project_id, job_id, position, added, points, text, legibility, vertical, source)
           SELECT project_id, job_id + n, 9, added, points, text, legibility, vertical, source
           FROM annotator_wordrow, generate_series(0, 1) AS n""",
    ],
)
def test_the_database_refuses_a_word_without_its_job(project, statement):
    bring(project, labelled([1]))
    with pytest.raises(IntegrityError, match="A word"), transaction.atomic():
        connection.cursor().execute(f"{statement}; SET CONSTRAINTS words_keep_jobs IMMEDIATE")


def test_a_connection_that_the_server_has_closed_is_not_usable(db):
    other = connection.copy()
    other.ensure_connection()
    assert other.is_usable()
    compiled.execute("SELECT pg_terminate_backend($1, 5000)", other.connection.info.backend_pid)
    assert not other.is_usable()
    other.close()


def test_a_plan_made_for_a_small_table_is_not_kept_for_good(db, monkeypatch):
    def scans():
        for _ in range(8):
            compiled.execute("SELECT 1 FROM growing WHERE id = $1", 1)
        return compiled.execute("SELECT pg_stat_get_xact_numscans('growing'::regclass)")[0][0]

    compiled.write("CREATE TABLE growing (id int PRIMARY KEY)")
    compiled.write("ANALYZE growing")
    compiled.replan()
    before = scans()
    compiled.write("INSERT INTO growing SELECT generate_series(1, 20000)")
    assert scans() == before + 8
    later = time.monotonic() + 61
    monkeypatch.setattr(compiled, "time", SimpleNamespace(monotonic=lambda: later))
    assert scans() == before + 8
    monkeypatch.undo()
    compiled.replan()


def test_new_spellings_are_not_compared_with_each_other(project):
    """As they were where the table had been analysed while it was empty."""

    def pages_read():
        return compiled.execute(
            "SELECT pg_stat_get_xact_blocks_fetched('annotator_spelling'::regclass)"
        )[0][0]

    compiled.write("TRUNCATE annotator_spelling")
    compiled.write("ANALYZE annotator_spelling")
    lines = "".join(f"0,0,9,0,9,9,0,9,w{n}\n" for n in range(3000))
    before = pages_read()
    bring(project, {"gt_a.txt": lines.encode()})
    assert Spelling.objects.count() == 3000
    assert pages_read() - before < 2 * 3000


def test_rows_are_written_as_they_are(project, photos):
    batch, names = project.batches.get(), ["it's", 'a "b" \\ %s', "日本語 😀", ""]
    images = [
        Image(project=project, batch=batch, key=f"new{n}", name=name, tags=[name, "{,}"])
        for n, name in enumerate(names)
    ]
    rows.insert(images)
    stored = Image.objects.in_bulk([image.pk for image in images])
    assert [(stored[i.pk].name, stored[i.pk].tags) for i in images] == [
        (name, [name, "{,}"]) for name in names
    ]

    job, *others = project.jobs.all()
    job.lease_until, job.active_seconds, job.text = timezone.now(), 0.1 + 0.2, "not saved"
    rows.update([job], "lease_until", "active_seconds")
    saved = Job.objects.values_list("lease_until", "active_seconds", "text")
    assert saved.get(pk=job.pk) == (job.lease_until, 0.1 + 0.2, "")
    assert list(saved.exclude(pk=job.pk)) == [(None, 0, "")] * len(others)


def test_a_session_ends_when_it_expires_or_its_user_is_disabled(cast):
    def status(client):
        return client.get("/api/projects/").status_code

    assert status(cast.annotator) == status(cast.colleague) == 200
    expired = timezone.now() - datetime.timedelta(seconds=1)
    Session.objects.filter(pk=cast.annotator.session.session_key).update(expire_date=expired)
    User.objects.filter(pk=cast.colleague.user.pk).update(is_active=False)
    cast.stranger.credentials(HTTP_COOKIE=rf'{settings.SESSION_COOKIE_NAME}="not\000a key"')
    assert status(cast.annotator) == status(cast.colleague) == status(cast.stranger) == 401
    assert status(cast.auditor) == 200
