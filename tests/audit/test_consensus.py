from dataclasses import replace

from annotator.models import Job
from audit.models import Submission
from benchmarks.samples import SAMPLES
from tests.helpers import bring, claim, decide, edits_of, freeze, set_policy, submit_one, take
from tests.scenes import box, needs_samples, photo, scene
from textocr.differences import Agreement
from textocr.formats import reading, sources
from textocr.formats.record import Findings
from textocr.word import Word

WORDS = scene(1)[1]
EXTRA = Word(box(300, 250, 380, 280), "More")


def test_a_shared_image_waits_for_the_others_and_their_differences_are_its_suspects(cast, project):
    set_policy(project, consensus_share=1, consensus_people=3)
    bring(project, {"a.jpg": photo(1)})
    main = submit_one(cast.annotator, project, *edits_of(WORDS))
    assert claim(cast.annotator, project)["code"] == "all_done"
    assert take(cast.auditor, project)["code"] == "awaiting_opinions"
    assert claim(cast.colleague, project)["words"] == []
    submit_one(
        cast.colleague, project, *edits_of([replace(WORDS[0], text="Other"), *WORDS[1:], EXTRA])
    )
    assert claim(cast.colleague, project)["code"] == "all_done"
    submit_one(cast.admin, project, *edits_of([*WORDS[:2], EXTRA]))

    page = cast.auditor.get(f"/projects/{project.pk}/consensus/").context
    assert [(row[2], row[3]) for row in page["rows"]] == [((2, 2, 3, 3), 3), ((2, 3, 4, 3), 3)]
    review = take(cast.auditor, project)
    assert review["job"]["id"] == main
    assert [suspect["detail"] for suspect in review["suspects"]] == [
        "colleague also found “More”; admin also found “More”.",
        "colleague typed “Other”.",
        "admin found no word here.",
    ]
    decide(cast.auditor, review, "accepted")
    assert freeze(project).totals["words"] == 3


def test_accepting_an_image_withdraws_the_opinions_that_nobody_has_begun(cast, project):
    set_policy(project, consensus_share=1)
    bring(project, {"a.jpg": photo(1)})
    main = submit_one(cast.annotator, project)
    decide(cast.auditor, cast.auditor.post(f"/api/jobs/{main}/review/").json(), "accepted")
    assert claim(cast.colleague, project)["code"] == "all_done"


@needs_samples
def test_a_real_second_annotator_finds_the_words_of_total_text(cast, project):
    folder = SAMPLES / "total-text"
    second = reading.read_labels(sources.on_disk([folder / "second_annotator"]), Findings())
    theirs = {record.name.rpartition("/")[2].split(".")[0]: record.words for record in second}
    files = [p for name in theirs for p in folder.glob(f"test_*/{name}.*")]
    bring(project, {path.name: path.read_bytes() for path in files}, "accepted")
    cast.admin.post(f"/api/projects/{project.pk}/audit-bulk/", {"action": "opinion"})
    for _ in theirs:
        name = Job.objects.get(pk=claim(cast.annotator, project)["id"]).image.name
        submit_one(cast.annotator, project, *edits_of(theirs[name.split(".")[0]]))
    whole = Agreement.total(Agreement(*row.agreement) for row in Submission.objects.all())
    assert (len(theirs), whole) == (7, Agreement(agreed=20, found=30, given=48, right=32))
