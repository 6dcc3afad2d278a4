"""A round of everything that people do in a project, through every page and API operation."""

from typing import Any
from uuid import uuid4

from benchmarks.visitor import PASSWORD, Visitor

_PROJECT = "/projects/{project_id}/"
_BOX = [200.0, 200, 400, 200, 400, 260, 200, 260]
# Besides the plain call. Each is tried on the page and, where there is one, on the operation.
_QUERIES = {
    (f"{_PROJECT}images/", "image_list"): [
        "state=open",
        "state=skipped",
        "split=test",
        "annotator=annotator",
        "tag=seen",
        "gold=exam",
    ],
    (f"{_PROJECT}words/", "word_list"): [
        *(f"text={text}" for text in ("e", "the", "street", "2019", "qzxw")),
        "text=e&annotator=annotator",
    ],
    (f"{_PROJECT}words/", "suspect_list"): ["annotator=annotator"],
    (f"{_PROJECT}words/", ""): ["show=all", "show=all&annotator=annotator", "show=missing"],
    (f"{_PROJECT}activity/", "activity_list"): ["show=work", "show=work&by=annotator"],
}
# They are timed in the flow that gives them something to act on.
_READ_IN_FLOW = ("job_help", "run_photo", "run_file", "delivery_list", "ask_list")


def prepare(admin: Visitor, photo: bytes) -> None:
    """What the rounds read, and is too slow to make in each: versions, a zip and runs."""
    ids = admin.ids
    for name in ("auditor", "annotator"):
        member = admin("member_set", {"username": name, "role": name})
    ids |= {"member_id": member["id"], "user_id": member["user"]}
    admin("exam_set", {"state": "waived"})
    admin("policy_set", admin("policy_detail") | {"gold_rate": 0})
    admin("assistance_set", admin("assistance_detail") | {"blind_share": 0})
    for _ in range(2):
        accepted = admin("image_list", params={"state": "accepted", "limit": 3})["items"]
        admin("images_change", {"action": "remove", "ids": [accepted[-1]["job"]]}, "of one")
        ids["number"] = admin("export_create", {})["number"]
        admin.wait("export_detail")
    ids["download_id"] = admin("download_request", {"photos": False})["id"]
    admin.wait("download_detail")
    for run in admin("runs_queue", {"models": ["spotter", "pixelm4c"], "preset": "smoke"})["runs"]:
        ids["run_id"] = ids[run["model"]] = run["id"]
        admin.wait("run_detail")
    ids["figure_id"] = admin("figure_add", files={"file": photo})["source"].partition(":")[2]


def annotate(annotator: Visitor) -> None:
    ids = annotator.ids
    job = annotator("job_next")
    ids["job_id"] = job["id"]
    annotator.page("/jobs/{job_id}/")
    annotator.page(_PROJECT)
    annotator("job_upcoming", {"after": job["id"]})
    annotator("job_help")
    annotator("word_at", {"x": 300, "y": 230})
    for operation in ("outline_read", "outline_snap"):
        annotator(operation, {"points": _BOX})
    gone = [{"id": word["id"], "word": None} for word in job["words"]]
    new = [{"id": str(uuid4()), "word": {"points": _BOX, "text": f"w{n}"}} for n in range(50)]
    saved = annotator("job_edit", _batch(job["revision"], gone + new))
    annotator("job_renew")
    annotator("job_submit", saved)


def _batch(revision: int, edits: list[Any]) -> dict[str, Any]:
    return {"id": str(uuid4()), "base_revision": revision, "edits": edits}


def audit(auditor: Visitor, annotator: Visitor) -> None:
    """The job that was just submitted, then the first in the queue, then single words."""
    ids = auditor.ids
    review = auditor("review_of_job")
    ids |= {"review_id": review["id"], "issue_id": uuid4()}
    auditor.page("/reviews/{review_id}/")
    auditor("review_renew")
    auditor("issue_set", {"kind": "other", "text": "Look again"})
    auditor("issue_remove")
    auditor("issue_set", {"kind": "other", "text": "Look again"})
    edit = {"id": review["job"]["words"][0]["id"], "word": {"points": _BOX, "text": "right"}}
    saved = auditor("review_edit", _batch(review["job"]["revision"], [edit]))
    auditor("review_decide", {"verdict": "accepted", **saved})
    annotator("reply_add", {"id": str(uuid4()), "text": "Seen"})
    annotator("feedback_read")
    ids["review_id"] = (review := auditor("review_next"))["id"]
    auditor("review_decide", {"verdict": "accepted", "revision": review["job"]["revision"]})

    ids["row_id"] = auditor("word_list", params={"text": "w49"})["items"][0]["row"]
    ids["row_id"] = auditor("word_correct", {"word": {"points": _BOX, "text": "mended"}})["row"]


def doubt(auditor: Visitor) -> None:
    doubts = [found["suspect"] for found in auditor("suspect_list")["items"]]
    auditor.ids["suspect_id"] = next(doubt["id"] for doubt in doubts if doubt["proposal"])
    for dismissed in (True, False):
        auditor("suspect_dismiss", {"dismissed": dismissed})
    auditor("suspect_crop")
    auditor("suspect_apply")
    auditor.ids["suspect_id"] = auditor("suspect_list")["items"][0]["suspect"]["id"]


def write(admin: Visitor, annotator: Visitor) -> None:
    """Skip the image that was reserved, and write a caption that is at the front of the queue."""
    ids, finished = admin.ids, admin.ids["job_id"]
    skipped = ids["job_id"] = annotator("job_next")["id"]
    annotator("job_skip", {"reason": "Blurred"})
    for action in ("restore", "prioritise", "caption", "assign"):
        chosen = {"ids": [skipped], "state": "skipped" if action == "restore" else None}
        admin("images_change", {"action": action, "to": "admin", **chosen}, "of one")
    ids["job_id"] = annotator("job_next")["id"]
    annotator.page("/jobs/{job_id}/", "?caption")
    annotator("job_submit", annotator("job_write", {"base_revision": 0, "text": "A sign."}))
    admin("images_change", {"action": "assign", "ids": [skipped]}, "of one")
    ids["job_id"] = finished


def manage(admin: Visitor, photo: bytes) -> None:
    ids, name = admin.ids, uuid4().hex
    page = [image["job"] for image in admin("image_list", params={"limit": 60})["items"]]
    for action in ("tag", "untag", "remove", "restore"):
        admin("images_change", {"action": action, "to": "seen", "ids": page}, f"{action} of 60")
    for action in ("hidden", "not-gold"):
        admin("images_control", {"action": action, "ids": page}, f"{action} of 60")
    admin("guidelines_publish", {"text": name, "base": admin("guidelines_detail")["version"]})
    admin("project_create", {"name": name})

    ids["import_id"] = admin("import_create", {})["id"]
    admin("import_add_files", files={"file": ("one.jpg", photo)})
    admin("import_start", {"preview": True})
    admin.wait("import_detail")
    admin("import_discard")

    kept = {key: ids[key] for key in ("member_id", "user_id")}
    ids["user_id"] = admin("person_add", {"username": name})["id"]
    ids["member_id"] = admin("member_set", {"username": name, "role": "annotator"})["id"]
    admin("person_link")
    admin("member_remove")
    admin("person_set", {"active": False, "site_admin": False})
    ids |= kept
    ids["token_id"] = admin("token_create", {"name": name})["id"]
    admin("token_revoke")
    admin("address_remove")

    # This installation allows loopback, and the address is its own sign-in page.
    ids["webhook_id"] = admin("webhook_add", {"target": ids["own"], "events": ["run.finished"]})[
        "id"
    ]
    for operation in ("webhook_test", "webhook_retry", "delivery_list", "webhook_remove"):
        admin(operation)

    ids["run_id"] = admin("runs_queue", {"models": ["crnn"], "preset": "smoke"})["runs"][0]["id"]
    admin("run_cancel")
    ids["run_id"] = ids["pixelm4c"]
    admin.page("/runs/{run_id}/", "?pixelm4c")
    key = admin("image_list", params={"state": "accepted"})["items"][0]["key"]
    ids["ask_id"] = admin("ask_create", {"image": key, "question": "what does it say?"})["id"]
    admin.wait("ask_detail")
    admin("run_photo", params={"image": key})
    admin("run_file", params={"name": admin("run_detail")["files"][0]})
    admin("ask_list")
    ids["run_id"] = ids["spotter"]


def read(admin: Visitor, pages: list[str]) -> None:
    """Every page and every operation that only reads, with the ids that the flows have left."""
    for operation, (method, _) in admin.operations.items():
        if method == "GET" and operation not in _READ_IN_FLOW:
            admin(operation)
    for route in pages:
        admin.page(route)
    for (route, operation), queries in _QUERIES.items():
        for query in queries:
            admin.page(route, f"?{query}")
            if operation:
                admin(operation, note=query, params=query)


def sign_in_again(visitor: Visitor, name: str) -> None:
    visitor.form("/sign-out/", {})
    visitor.page("/sign-in/")
    visitor.form("/sign-in/", {"username": name, "password": PASSWORD})


def act_on_all(admin: Visitor) -> None:
    """Last, as it leaves the project with no accepted work."""
    for action in ("tag", "untag", "prioritise", "remove", "restore"):
        admin("images_change", {"action": action, "to": "all"}, f"{action} of all")
    admin("images_control", {"action": "reopen", "to": "Once more"}, "reopen of all")
    admin("check_start")
