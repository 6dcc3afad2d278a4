"""Questions, answers and captions, through the queue and the audit."""

import pytest

from annotator.exports import export_records
from tests.helpers import bring, claim, decide, edit, freeze, save, send_back, set_policy, take
from tests.scenes import labelled


@pytest.fixture(autouse=True)
def image(project):
    bring(project, labelled([1]), "accepted", split="train")


def ask(cast, project, kind):
    assert cast.admin.post(f"/api/projects/{project.pk}/bulk/", {"action": kind}).json()["changed"]


def write(client, project, text):
    job = claim(client, project)
    saved = client.put(
        f"/api/jobs/{job['id']}/text/", {"text": text, "base_revision": job["revision"]}
    ).json()
    assert client.post(f"/api/jobs/{job['id']}/submit/", saved).status_code == 204
    return job


def accept_all(cast, project):
    while "id" in (review := take(cast.auditor, project)):
        decide(cast.auditor, review, "accepted")


def record(export):
    ((_, found),) = export_records(export, "train")
    return [(question.text, question.answers) for question in found.questions], found.captions


def test_others_answer_a_question_once_each_and_unaware_of_each_other(cast, project):
    set_policy(project, answers=2)
    ask(cast, project, "question")
    write(cast.annotator, project, " What is\n on top? ")
    assert claim(cast.colleague, project)["code"] == "all_done"
    accept_all(cast, project)
    assert claim(cast.annotator, project)["code"] == "all_done"
    first = write(cast.colleague, project, "Secret")
    assert (first["task"], first["prompt"], first["words"]) == ("answer", "What is on top?", [])
    assert claim(cast.colleague, project)["code"] == "all_done"
    assert record(freeze(project)) == ([], [])
    accept_all(cast, project)
    early = freeze(project)
    assert b"Secret" not in cast.admin.get(claim(cast.admin, project)["url"]).content
    write(cast.admin, project, "Park")
    accept_all(cast, project)
    assert record(early) == ([("What is on top?", ("Secret",))], [])
    assert record(late := freeze(project)) == ([("What is on top?", ("Secret", "Park"))], [])
    assert (late.totals["images"], late.totals["words"]) == (1, 3)


def test_a_reworded_question_needs_new_answers(cast, project):
    set_policy(project, answers=1)
    ask(cast, project, "question")
    question = write(cast.annotator, project, "Which?")
    accept_all(cast, project)
    write(cast.colleague, project, "That")
    accept_all(cast, project)
    send_back(cast.auditor, cast.auditor.post(f"/api/jobs/{question['id']}/review/").json())
    write(cast.annotator, project, "Which word is largest?")
    accept_all(cast, project)
    assert record(freeze(project)) == ([], [])
    assert claim(cast.colleague, project)["prompt"] == "Which word is largest?"


def test_a_caption_is_returned_mended_and_exported(cast, project):
    ask(cast, project, "caption")
    ask(cast, project, "caption")
    job = claim(cast.annotator, project)["id"]
    assert (
        cast.annotator.post(f"/api/jobs/{job}/submit/", {"revision": 0}).json()["code"]
        == "unwritten"
    )
    assert save(cast.annotator, job, 0, edit()).status_code == 409
    write(cast.annotator, project, "A sign")
    assert claim(cast.annotator, project)["code"] == "all_done"
    send_back(cast.auditor, take(cast.auditor, project))
    write(cast.annotator, project, "A sign that says Park")
    accept_all(cast, project)
    assert record(freeze(project)) == ([], ["A sign that says Park"])


def test_a_skipped_question_goes_to_someone_else_and_waits_while_its_image_is_removed(
    cast, project
):
    ask(cast, project, "question")
    cast.annotator.post(f"/api/jobs/{claim(cast.annotator, project)['id']}/skip/", {"reason": "No"})
    assert claim(cast.annotator, project)["code"] == "all_done"
    write(cast.colleague, project, "Which?")
    ask(cast, project, "remove")
    assert take(cast.auditor, project)["code"] == "all_done"
    ask(cast, project, "restore")
    assert take(cast.auditor, project)["job"]["text"] == "Which?"
