"""What the pages show, read through the API. `CheckedClient` holds each answer to its shape."""

from django.db import connection
from django.test.utils import CaptureQueriesContext

from annotator.models import Job
from tests.helpers import bring, claim, edit, freeze, submit_one
from tests.scenes import labelled, photo

API = "/api/projects/{project_id}/"
LISTS = [
    *(API + rest for rest in ["members/", "images/", "imports/", "exports/", "runs/", "weights/"]),
    *(API + rest for rest in ["words/", "words/?text=e", "suspects/", "scorecards/", "consensus/"]),
    *(
        API + rest
        for rest in ["guidelines/versions/", "exports/2/changes/", "exports/2/downloads/"]
    ),
    *["/api/jobs/{job_id}/history/", "/api/runs/{run_id}/asks/", "/api/tokens/"],
]


def test_pages_add_up_to_the_whole_list_and_cost_the_same_at_any_size(cast, ids):
    def get(url):
        with CaptureQueriesContext(connection) as queries:
            page = cast.admin.get(url).json()
        return page, len(queries)

    for url in LISTS:
        url = url.format(**ids) + ("&" if "?" in url else "?")
        whole, cost = get(f"{url}limit=1000")
        assert len(whole["items"]) >= 3, url
        assert whole["next"] is None
        page, least = get(f"{url}limit=1")
        assert cost == least, url
        items = page["items"]
        while page["next"]:
            page, _ = get(page["next"])
            assert len(page["items"]) == 1
            items += page["items"]
        assert items == whole["items"], url


def test_the_figures_are_those_of_the_work(cast, ids):
    def get(rest):
        return cast.admin.get((API + rest).format(**ids)).json()

    counts = get("")["counts"]
    assert (counts["accepted"], counts["submitted"], counts["claimed"]) == (6, 1, 1)
    assert (get("progress/")["left"], get("progress/")["auditable"]) == (3, 1)
    assert get("exports/2/changes/")["counts"] == {"added": 3, "removed": 0, "edited": 0}
    assert get("exports/2/changes/?from=3")["items"] == []
    assert get("exports/2/statistics/")["all"] == get("statistics/")
    assert sum(get("statistics/")["histogram"].values()) == 6
    assert get("runs/?export=1")["items"] == []
    assert get("guidelines/?version=2")["text"] == "textocr"
    assert get("check/")["unchecked"] == 7
    assert get("consensus/")["agreement"]["f"] == 0
    assert {c["username"]: c["images"] for c in get("scorecards/")["items"]}["colleague"] == 3
    assert cast.admin.get(f"/api/runs/{ids['run_id']}/report/").json()["summary"] == []


def test_images_and_words_are_filtered(cast, project):
    api = f"/api/projects/{project.pk}/"
    bring(project, {"a.jpg": photo(1), "b.jpg": photo(2), "c.jpg": photo(3)})
    first = submit_one(cast.annotator, project, edit("Bakery"), edit("Open"))
    submit_one(cast.colleague, project, edit("BAKER"))
    cast.annotator.post(
        f"/api/jobs/{claim(cast.annotator, project)['id']}/skip/", {"reason": "Blur"}
    )
    cast.admin.post(f"{api}bulk/", {"action": "tag", "to": "shop", "ids": [first]})

    def listed(rest, key):
        return [item[key] for item in cast.auditor.get(api + rest).json()["items"]]

    assert listed("images/?tag=shop", "job") == [first]
    assert listed(f"images/?ids={first}&ids=1", "job") == [first]
    assert listed("images/?state=skipped", "reason") == ["Blur"]
    assert cast.auditor.get(f"{api}images/?limit=1").json()["total"] == 3
    assert cast.auditor.get(f"{api}images/filters/").json()["tags"] == ["shop"]
    assert [word["text"] for word in listed("words/?text=bake", "word")] == ["BAKER", "Bakery"]
    assert listed("words/?annotator=annotator", "job") == [first, first]
    assert "stat" in cast.auditor.get(f"{api}images/?stat=open").json()["message"]


def test_an_annotator_reads_only_their_own_figures(cast, project):
    bring(project, labelled(range(2)))
    submit_one(cast.colleague, project)
    cards = cast.annotator.get(f"/api/projects/{project.pk}/scorecards/").json()["items"]
    assert [card["username"] for card in cards] == ["annotator"]
    assert cast.annotator.get(f"/api/projects/{project.pk}/").json()["counts"] is None


def test_a_change_between_versions_gives_both_words(cast, project):
    bring(project, labelled(range(1)), "accepted")
    freeze(project)
    found = cast.auditor.get(f"/api/projects/{project.pk}/words/").json()["items"][0]
    right = found["word"] | {"text": "Mended"}
    cast.auditor.post(f"/api/words/{found['row']}/", {"word": right})
    freeze(project)
    (change,) = cast.admin.get(f"/api/projects/{project.pk}/exports/2/changes/").json()["items"]
    assert change["job"] == Job.objects.get().pk
    assert change["words"] == [{"before": found["word"], "after": right}]
