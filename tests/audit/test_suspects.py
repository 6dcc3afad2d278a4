from dataclasses import replace

import pytest

from annotator import words
from annotator.models import Job, Transition, WordRow
from audit import suspects
from audit.models import Suspect
from tests.helpers import bring, claim, decide, edit, edits_of, freeze, submit_one, take
from tests.scenes import box, photo, scene
from textocr.differences import Suspicion
from textocr.word import Word

WORDS = scene(1)[1]
LOST = Word(box(300, 250, 380, 280), "Lost")


def doubt(index, score, text="Right"):
    word = LOST if index is None else replace(WORDS[index], text=text)
    reason = "missing" if index is None else "text"
    return Suspicion(index, word.points, word.text, reason, "Because.", word, score)


def record(job, *found, source=Suspect.Source.PRELABELLER):
    suspects.suspects_record(job, Job.objects.get(pk=job).revision, source, found)


def scores(project):
    return [suspect.score for suspect in suspects.suspects_open(project.pk)]


@pytest.fixture
def job(cast, project):
    bring(project, {"a.jpg": photo(1), "b.jpg": photo(2)})
    return submit_one(cast.annotator, project, *edits_of(WORDS))


def test_a_word_is_listed_once_by_whatever_doubts_it_most(project, job):
    record(job, doubt(0, 0.3), doubt(1, 0.8), doubt(2, 0), doubt(None, 0.5))
    record(job, doubt(0, 0.9), doubt(1, 0.4), doubt(None, 0.6), source=Suspect.Source.SPOTTER)
    listed = [(one["text"], one["score"]) for one in suspects.suspects_listed(project.pk)]
    assert listed == [(WORDS[0].text, 0.9), (WORDS[1].text, 0.8), ("Lost", 0.6), (WORDS[2].text, 0)]


def test_a_dismissed_suspect_stays_dismissed_until_its_word_changes(cast, project, job):
    found = doubt(0, 0.9), doubt(None, 0.8)
    record(job, *found)
    row = Suspect.objects.get(score=0.9).row
    for suspect in Suspect.objects.all():
        assert cast.auditor.post(f"/api/suspects/{suspect.pk}/dismiss/").status_code == 204
    for source in Suspect.Source:
        record(job, *found, source=source)
    assert scores(project) == []
    cast.auditor.post(f"/api/words/{row.pk}/", {"word": {"points": row.points, "text": "New"}})
    record(job, *found)
    assert scores(project) == [0.9]


def test_the_most_doubtful_submission_is_audited_first_and_shows_its_suspects(cast, project, job):
    later = submit_one(cast.annotator, project, edit())
    record(later, doubt(0, 0.6))
    review = take(cast.auditor, project)
    (shown,) = review["suspects"]
    assert (review["job"]["id"], shown["word_id"]) == (later, review["job"]["words"][0]["id"])
    decide(cast.auditor, review, "accepted", dismiss=[shown["id"]])
    assert scores(project) == []


def test_the_grid_corrects_accepted_work_on_record_and_leaves_versions_alone(cast, project, job):
    decide(cast.auditor, take(cast.auditor, project), "accepted")
    before = freeze(project)
    record(job, doubt(0, 0.9), doubt(None, 0.8))
    page = cast.auditor.get(f"/projects/{project.pk}/words/")
    first, second = (card["suspect"].pk for card in page.context["cards"])
    for suspect in (first, second):
        assert cast.auditor.post(f"/api/suspects/{suspect}/apply/").status_code == 200
    assert cast.auditor.post(f"/api/suspects/{first}/apply/").status_code == 404
    now = words.words_of(Job.objects.get(pk=job, state="accepted", passed_audit=True))
    assert [word.text for word in now.values()] == ["Right", WORDS[1].text, WORDS[2].text, "Lost"]
    assert (before.totals["words"], freeze(project).totals["words"], scores(project)) == (3, 4, [])
    assert Transition.objects.filter(note="Reopened to correct a word").count() == 2
    assert claim(cast.annotator, project)["corrected"] == f"/jobs/{job}/"


def test_nobody_corrects_or_dismisses_their_own_words(cast, project, job):
    own = submit_one(cast.auditor, project, edit())
    record(own, doubt(0, 0.9))
    for action in ("apply", "dismiss"):
        url = f"/api/suspects/{Suspect.objects.get().pk}/{action}/"
        assert cast.auditor.post(url).json()["code"] == "own_work"


@pytest.mark.parametrize("query", [{}, {"show": "all"}, {"text": "w"}])
def test_the_grid_pages_neither_repeat_nor_skip_and_filter_by_annotator(cast, project, job, query):
    many = [Word(box(0, n, 50, n + 1), "word") for n in range(130)]
    other = submit_one(cast.colleague, project, *edits_of(many))
    record(other, *(replace(doubt(0, 0.2 + n % 3 / 10), index=n) for n in range(130)))
    record(job, doubt(0, 0.9))
    seen, more = [], {}
    while more is not None:
        given = {key: value for key, value in more.items() if value is not None}
        url = f"/projects/{project.pk}/words/"
        page = cast.auditor.get(url, {**query, **given, "annotator": "colleague"}).context
        seen, more = seen + [card["row"].pk for card in page["cards"]], page["more"]
    assert len(seen) == len(set(seen)) == 130


def test_a_correction_from_the_grid_must_be_whole_and_outlives_the_audit(cast, project, job):
    row = WordRow.objects.first()
    url = f"/api/words/{row.pk}/"
    for word in ({"points": row.points}, {"points": [0, 0, 9, 4, 9, 0, 0, 4], "text": "a"}):
        assert cast.auditor.post(url, {"word": word}).status_code == 400
    cast.auditor.post(url, {"word": {"points": row.points, "text": row.text, "vertical": True}})
    decide(cast.auditor, take(cast.auditor, project), "accepted")
    assert [i["kind"] for i in cast.annotator.get(f"/api/jobs/{job}/").json()["issues"]] == [
        "direction"
    ]
