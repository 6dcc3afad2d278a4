"""Two web servers and two workers, each with a data folder of its own.

They share only PostgreSQL, Valkey and MinIO.
"""

import hashlib
import io
import json
import secrets
import zipfile
from contextlib import ExitStack
from types import SimpleNamespace

import httpx
import psycopg
import pytest
from playwright.sync_api import expect, sync_playwright
from prometheus_client.parser import text_string_to_metric_families

from benchmarks import servers
from benchmarks.chromium import launch
from benchmarks.installation import Installation, wait_until
from benchmarks.installs import first_admin, some_job
from tests.browser.people import look, press
from tests.scenes import labelled, photo
from workbench import home
from workbench.embedded import postgres

TOKEN = secrets.token_hex(16)
PROJECT = "/api/projects/1/"


@pytest.fixture(scope="module")
def team(tmp_path_factory):
    """With six images accepted, from the bucket, and no worker yet for the gpu queue."""
    folder = tmp_path_factory.mktemp("team")
    with ExitStack() as stack:
        stack.enter_context(postgres.running())
        database = f"host={home.SOCKETS} user=textocr dbname=postgres"
        with psycopg.connect(database, autocommit=True) as connection:
            connection.execute("CREATE DATABASE team")
        variables, s3 = stack.enter_context(servers.minio(folder))
        variables |= {
            "DATABASE_URL": f"postgres://textocr@/{home.SOCKETS}/team",
            "CELERY_BROKER_URL": stack.enter_context(servers.valkey(folder)),
            "TEXTOCR_STORAGE_URL": "s3://shared/workbench",
            "TEXTOCR_IMPORT_FROM": "s3://shared",
            "TEXTOCR_SECRET_KEY": secrets.token_hex(32),
            "TEXTOCR_METRICS_TOKEN": TOKEN,
            "TEXTOCR_LOG_FORMAT": "json",
        }
        s3.create_bucket(Bucket="shared")
        for name, content in labelled(range(6)).items():
            s3.put_object(Bucket="shared", Key=f"in/signs/{name}", Body=content)
        s3.put_object(Bucket="shared", Key="in/signs-later/other.jpg", Body=photo(7))

        def machine(name, **own):
            return Installation(folder / name, variables | own)

        def log(name):
            return stack.enter_context((folder / f"{name}.log").open("w"))

        def start_worker(queue):
            worker = machine(queue).start("worker", "--queue", queue, stderr=log(queue))
            stack.enter_context(worker)
            stack.callback(worker.terminate)
            return worker

        start_worker("default")
        webs = [stack.enter_context(machine(n).up(command="web", stderr=log(n))) for n in "ab"]
        a = stack.enter_context(first_admin(webs[0]))
        b = httpx.Client(
            base_url=webs[1].url, cookies=a.cookies, headers=a.headers, trust_env=False
        )
        stack.enter_context(b)
        a.post("/api/projects/", json={"name": "Signs"}).raise_for_status()
        wanted = {"source": "s3://shared/in/signs/", "as": "accepted"}
        task = b.post(f"{PROJECT}bucket-imports/", json=wanted).raise_for_status().json()
        result = finished(a, f"/api/imports/{task['id']}/")["result"]
        assert (result["images"], result["words"], result["skipped"]) == (6, 18, [])
        a.post(f"{PROJECT}exports/", json={}).raise_for_status()
        finished(b, f"{PROJECT}exports/1/")
        yield SimpleNamespace(
            a=a,
            b=b,
            job=some_job(a),
            folder=folder,
            machine=machine,
            start_worker=start_worker,
            store=variables["AWS_ENDPOINT_URL"],
            setup_link=webs[0].setup_link,
        )


def finished(client, path):
    wait_until(lambda: client.get(path).json()["state"] not in ("queued", "running"), 300)
    task = client.get(path).json()
    assert task["state"] == "succeeded", task
    return task


def followed(team, response):
    """What a signed link gives to someone with no cookie."""
    assert response.status_code == 302
    link = response.headers["Location"]
    assert link.startswith(f"{team.store}/shared/workbench/")
    assert httpx.get(link.partition("?")[0], trust_env=False).status_code == 403
    return httpx.get(link, trust_env=False).raise_for_status()


def test_photos_and_zips_come_by_signed_links_and_no_machine_keeps_a_file(team):
    picture = followed(team, team.a.get(f"/api/jobs/{team.job}/photo/"))
    assert picture.headers["Content-Type"] == "image/jpeg"
    assert picture.content == team.b.get(f"/api/jobs/{team.job}/photo/?relay=true").content

    task = team.a.post(f"{PROJECT}exports/1/downloads/", json={}).json()
    download = finished(team.b, f"/api/downloads/{task['id']}/")
    file = followed(team, team.b.get(download["file"]))
    assert hashlib.sha256(file.content).hexdigest() == download["sha256"]
    assert 'filename="signs-v1-textocr.zip"' in file.headers["Content-Disposition"]
    names = zipfile.ZipFile(io.BytesIO(file.content)).namelist()
    assert sum(name.endswith(".jpg") for name in names) == 6
    assert list(team.folder.glob("*/files/*")) == list(team.folder.glob("*/postgres")) == []


def test_a_run_waits_for_a_worker_elsewhere_and_the_pages_say_so(team):
    wanted = {"models": ["crnn"], "preset": "smoke"}
    (run,) = team.a.post(f"{PROJECT}exports/1/runs/", json=wanted).json()["runs"]
    unserved = "No worker is serving the gpu queue"
    assert unserved in team.b.get(run["url"]).text
    assert f"{unserved}, where 1 task is waiting" in team.b.get("/workers/").text

    worker = team.start_worker("gpu")
    finished(team.b, f"/api/runs/{run['id']}/")
    listed = team.a.get("/api/workers/").json()["workers"]
    assert [one["queues"] for one in listed] == [["default"], ["gpu"]]
    assert (listed[1]["process"], listed[1]["device"] != "") == (worker.pid, True)
    assert unserved not in team.b.get("/workers/").text
    assert len(followed(team, team.a.get(f"/api/runs/{run['id']}/weights/")).content) > 10_000
    worker.terminate()
    assert worker.wait(30) == 0
    assert unserved in team.b.get("/workers/").text


def test_a_bucket_is_imported_without_the_workbench_s_own_files(team):
    found = team.machine("laptop").json("import", "All", "s3://shared", "--preview")
    assert (found["images"], found["skipped"]) == (7, [])
    for source, cause in [("s3://shared/in/sign", "no such file"), ("s3://absent/x", "not exist")]:
        done = team.machine("laptop").run("import", "All", source)
        assert done.stderr.startswith(f"{source}: ")
        assert cause in done.stderr


def test_a_worker_without_the_team_s_files_does_not_start(team):
    done = team.machine("stray", TEXTOCR_STORAGE_URL="").run("worker", "--queue", "default")
    assert (done.returncode, "same TEXTOCR_STORAGE_URL" in done.stderr) == (1, True)


def test_the_editor_reads_a_photo_s_pixels_whether_or_not_the_bucket_lets_it(team):
    with sync_playwright() as playwright:
        page = launch(playwright).new_page(viewport={"width": 1280, "height": 800})
        for host, relayed in (("localhost", True), ("127.0.0.1", False)):
            url = f"http://{host}:{team.a.base_url.port}"
            cookies = [{"name": k, "value": v, "url": url} for k, v in team.a.cookies.items()]
            page.context.add_cookies(cookies)
            page.goto(f"{url}/jobs/{team.job}/")
            page.locator("#words li").first.click()
            page.wait_for_function("() => document.querySelector('#crop').width > 0")
            assert page.locator(".photo img").evaluate("image => image.naturalWidth") == 400
            assert ("relay" in page.locator(".photo img").get_attribute("src")) == relayed

        page.goto(f"{url}/projects/1/import/")
        page.get_by_text("Import from a bucket").click()
        page.get_by_label("Address").fill("s3://shared/in/signs-later")
        look(page, "import-bucket")
        press(page, "Preview")
        press(page, "Import these")
        expect(page.locator(".state.succeeded")).to_have_count(2, timeout=20_000)
        page.goto(f"{url}/workers/")
        look(page, "workers")


def test_metrics_add_up_all_of_a_server_s_processes(team):
    def scrape():
        answer = httpx.get(team.a.base_url.join("/metrics"), headers=headers, trust_env=False)
        families = text_string_to_metric_families(answer.raise_for_status().text)
        return {(s.name, *sorted(s.labels.values())): s.value for f in families for s in f.samples}

    headers = {"Authorization": f"Bearer {TOKEN}", "Host": "10.1.2.3"}
    assert team.a.get("/metrics").status_code == 401
    for _ in range(40):  # a new connection each, for either process to take
        team.a.get(f"{PROJECT}statistics/", headers={"Connection": "close"})
    route = "/api/projects/<int:project_id>/statistics/"
    for _ in range(6):
        found = scrape()
        assert found["textocr_request_seconds_count", route, "200", "GET"] == 40
    assert found["textocr_jobs", "1", "accepted"] == 6
    assert (found["textocr_queue_workers", "default"], found["textocr_database_up",]) == (1, 1)


def test_every_line_is_json_with_ids_and_durations_and_no_secret(team):
    answer = team.a.get(
        f"/api/jobs/{team.job}/?secret=hush", headers={"X-Request-ID": "from-the-proxy"}
    )
    assert answer.headers["X-Request-ID"] == "from-the-proxy"
    text = "".join(path.read_text() for path in team.folder.glob("*.log"))
    for secret in ("hush", TOKEN, team.setup_link.split("/")[-2], *team.a.cookies.values()):
        assert secret not in text
    lines = list(map(json.loads, text.splitlines()))
    assert {line["level"] for line in lines} == {"INFO"}
    (request,) = (line for line in lines if line.get("request_id") == "from-the-proxy")
    assert request.items() >= {"ids": {"job_id": team.job}, "user_id": 1, "status": 200}.items()
    task = next(line for line in lines if line.get("task") == "import")
    assert (task["task_id"], task["state"]) == (1, "succeeded")
    assert task["duration_ms"] > 0 < request["duration_ms"]
