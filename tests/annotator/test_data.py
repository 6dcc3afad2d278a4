"""Statistics, search, filters and bulk actions."""

import io
from functools import partial

import pytest
from PIL import Image

from annotator import search, tallies
from annotator.models import Job
from annotator.search import words_search
from audit.models import Review
from core.models import Project
from tests.helpers import bring, claim, decide, edit, freeze, save, submit_one, take
from tests.scenes import box, icdar, labelled, photo
from textocr.word import Word


def says(*texts):
    return icdar([Word(box(10, 10, 90, 40), text) for text in texts])


def bulk(client, project, action, **body):
    path = "audit-bulk" if action == "reopen" else "bulk"
    return client.post(f"/api/projects/{project.pk}/{path}/", {"action": action, **body}).json()


def job(name):
    return Job.objects.get(image__name=name).pk


def test_statistics_follow_every_way_in_and_out_of_accepted(cast, project):
    def counted():
        table = cast.auditor.get(f"/api/projects/{project.pk}/statistics/").json()
        return table["images"], table["instances"]

    bring(project, labelled([1, 2]) | {"new.jpg": photo(3)}, "accepted")
    assert counted() == (2, 6)
    submit_one(cast.annotator, project, edit())
    assert counted() == (2, 6)
    decide(cast.auditor, take(cast.auditor, project), "accepted")
    assert counted() == (3, 7)
    bring(project, {"gt_img_1.txt": labelled([1])["gt_img_1.txt"] + says("more")}, "accepted")
    assert counted() == (3, 8)
    bulk(cast.admin, project, "remove", ids=[job("img_1.jpg")])
    bulk(cast.admin, project, "reopen", ids=[job("new.jpg")], to="Again")
    assert counted() == (1, 3)
    bulk(cast.admin, project, "restore")
    assert counted() == (2, 7) == tuple(freeze(project).totals[key] for key in ("images", "words"))


def found(project, text, after=("", 0), most=99):
    return words_search(project.pk, text, after, most)


def test_search_finds_current_words_in_any_case_shortest_first(cast, project):
    bring(Project.objects.get(name="Other"), {"gt_x.txt": says("open")})
    bring(project, {"a.jpg": photo(1), "gt_a.txt": says("Reopened", "OPEN", "100%", "1000", "a_b")})
    mine, word = claim(cast.annotator, project), edit("opens")
    save(cast.annotator, mine["id"], 1, word)
    assert [row.text for row in found(project, "oPe")] == ["OPEN", "opens", "Reopened"]
    save(cast.annotator, mine["id"], 2, edit("shut", word["id"]))
    assert [row.text for row in found(project, "ope")] == ["OPEN", "Reopened"]
    assert [[row.text for row in found(project, text)] for text in "%_\\"] == [
        ["100%"],
        ["a_b"],
        [],
    ]
    bulk(cast.admin, project, "remove")
    assert found(project, "ope") == []


def test_search_pages_neither_repeat_nor_skip(project):
    bring(project, {"gt_a.txt": says(*["ab", "b", "AB", "abc", "bb"] * 3)})
    seen = found(project, "b", most=4)
    while page := found(project, "b", (seen[-1].spelling, seen[-1].pk), 4):
        seen += page
    assert seen == found(project, "b")
    assert len(seen) == 15


def test_a_match_is_shown_as_its_crop(cast, project):
    bring(project, {"a.jpg": photo(1), "gt_a.txt": says("word")})
    url = f"/api/words/{found(project, 'word')[0].pk}/crop/"
    assert url.encode() in cast.auditor.get(f"/projects/{project.pk}/words/?text=or").content
    assert Image.open(io.BytesIO(cast.auditor.get(url).content)).size == (256, 96)


def test_filters_combine(cast, project):
    bring(project, labelled([1, 2]), "accepted", split="test")
    bring(project, {"a.jpg": photo(3), "b.jpg": photo(4)})
    claim(cast.annotator, project)
    bulk(cast.admin, project, "tag", to="night", ids=[job("img_1.jpg"), job("b.jpg")])

    def shown(**query):
        page = cast.auditor.get(f"/projects/{project.pk}/images/", query).context["page"]
        return [listed.image.name for listed in page]

    assert shown(tag="night") == ["img_1.jpg", "b.jpg"]
    assert shown(tag="night", split="none", state="") == ["b.jpg"]
    assert shown(annotator="annotator") == shown(state="claimed") == ["a.jpg"]
    assert (
        shown(batch=project.batches.first().name)
        == shown(split="test")
        == ["img_1.jpg", "img_2.jpg"]
    )
    assert bulk(cast.admin, project, "untag", to="night", split="test") == {"changed": 1}
    assert shown(tag="night") == ["b.jpg"]


@pytest.mark.parametrize("query", ["images/?state=done", "images/?after=x", "words/?text=%00"])
def test_a_bad_address_is_refused(cast, project, query):
    assert cast.admin.get(f"/projects/{project.pk}/{query}").status_code == 400


def test_assigned_work_waits_for_its_person_and_priority_jumps_the_queue(cast, project):
    bring(project, {f"{n}.jpg": photo(n) for n in range(4)})
    bulk(cast.admin, project, "assign", to="annotator", ids=[job("0.jpg")])
    bulk(cast.admin, project, "prioritise", ids=[job("2.jpg")])
    bulk(cast.admin, project, "prioritise", ids=[job("3.jpg")])
    taken = [
        claim(client, project)["id"] for client in (cast.colleague, cast.auditor, cast.annotator)
    ]
    assert taken == [job("3.jpg"), job("2.jpg"), job("0.jpg")]
    assert Job.objects.get(pk=job("0.jpg")).lease_until is None
    assert "not a member" in bulk(cast.admin, project, "assign", to="outsider")["message"]


def test_reopening_is_on_record_and_tells_the_annotator_why(cast, project):
    bring(project, {"a.jpg": photo(1)})
    mine = submit_one(cast.annotator, project)
    assert bulk(cast.admin, project, "reopen", to=" ")["code"] == "invalid"
    assert bulk(cast.admin, project, "reopen", to="Too loose") == {"changed": 1}
    assert claim(cast.annotator, project)["state"] == "returned"
    assert cast.annotator.get(f"/api/jobs/{mine}/").json()["issues"][0]["text"] == "Too loose"
    assert Review.objects.get().auditor == cast.admin.user


def test_a_removed_image_is_out_of_the_queue_and_an_import_leaves_it_out(cast, project):
    bring(project, labelled([1]))
    mine = claim(cast.annotator, project)
    bulk(cast.admin, project, "remove")
    bring(project, labelled([1]), "accepted")
    assert save(cast.annotator, mine["id"], 1, edit()).json()["code"] == "read_only"
    assert claim(cast.colleague, project)["code"] == "all_done"


def test_restored_images_count_as_they_now_are(cast, project):
    def counted():
        return tallies.tally_of(project.pk)

    files = labelled([1, 2])
    late = {"img_2.jpg": files.pop("img_2.jpg")}  # its size places its words on the heat map
    bring(whole := Project.objects.create(name="Whole"), files | late, "accepted")
    bring(project, files, "accepted")
    before = counted()
    bulk(cast.admin, project, "remove")
    assert counted() == {}
    bulk(cast.admin, project, "restore")
    assert counted() == before
    bulk(cast.admin, project, "remove")
    bring(project, late)
    assert counted() == {}
    bulk(cast.admin, project, "restore")
    assert before != counted() == tallies.tally_of(whole.pk)


def test_a_misspelt_key_is_refused_and_never_means_everything(cast, project):
    bring(project, labelled([1]))
    assert bulk(cast.admin, project, "remove", id=[0])["code"] == "invalid"
    assert Job.objects.get().state == "open"


@pytest.mark.parametrize("most_scanned", [0, 100])
def test_one_persons_words_are_found_alike_by_either_way(cast, project, monkeypatch, most_scanned):
    monkeypatch.setattr(search, "_MOST_SCANNED", most_scanned)
    bring(project, {"a.jpg": photo(1), "b.jpg": photo(2)})
    submit_one(cast.annotator, project, *map(edit, ["Opens", "open", "shut", "OPEN", "%"]))
    submit_one(cast.colleague, project, edit("Open"))
    find = partial(search.words_search, project.pk, annotator=cast.annotator.user.pk)
    first, *rest = find("PEN", ("", 0), 9)
    assert [row.text for row in (first, *rest)] == ["open", "OPEN", "Opens"]
    assert find("PEN", (first.spelling, first.pk), 9) == rest
    assert [row.text for row in find("%", ("", 0), 9)] == ["%"]
