"""What admins change through the API is on record."""

from django.core.files.uploadedfile import SimpleUploadedFile

from annotator.downloads import download_perform
from core.models import Activity
from tests.scenes import photo


def test_each_change_is_recorded_once_and_a_refusal_never(cast, project, ids):
    admin, api = cast.admin, f"/api/projects/{project.pk}/"
    member, task = f"/api/members/{ids['member_id']}/", f"/api/imports/{ids['import_id']}/"
    policy = admin.get(f"{api}policy/").json() | {"gold_rate": 0.1}
    assistance = admin.get(f"{api}assistance/").json() | {"snap": False}
    admin.post(f"{task}files/", {"file": SimpleUploadedFile("a.jpg", photo(1))}, "multipart")
    download_perform(ids["download_id"])
    start = Activity.objects.latest("pk").pk
    for _ in range(2):  # the second time, each is refused or changes nothing
        admin.post(f"{api}members/", {"username": "new", "role": "auditor"})
        admin.put(f"{api}policy/", policy)
        admin.put(f"{api}assistance/", assistance)
        admin.post(f"{api}guidelines/", {"text": "Be exact", "base": 4})
        admin.post(f"{api}bulk/", {"action": "tag", "to": "{0}", "state": "accepted"})
        admin.post(f"{api}audit-bulk/", {"action": "exam", "ids": [ids["job_id"]]})
        admin.post(f"{task}start/")
        admin.post(f"/api/runs/{ids['run_id']}/cancel/")
        admin.post(f"{member}exam/", {"state": "waived"})
        admin.delete(member)
    admin.post(f"{api}exports/")
    admin.get(f"/api/downloads/{ids['download_id']}/file/")
    queued = admin.post(f"{api}exports/2/runs/", {"models": ["crnn"], "preset": "smoke"})
    (run,) = queued.json()["runs"]
    recorded = Activity.objects.filter(pk__gt=start, project=project, by=admin.user)
    assert list(recorded.order_by("pk").values_list("text", flat=True)) == [
        "Made new an auditor",
        "Changed quality control: gold rate from 0.05 to 0.1",
        "Changed the machine's help: snap from true to false",
        "Published version 5 of the guidelines",
        "Tagged 6 images {0}",
        "Made 1 image gold for the exam",
        "Started an import of 1 file, with labels as draft",
        f"Cancelled run {ids['run_id']}",
        "Waived the exam for colleague",
        "Removed colleague",
        "Froze version 4",
        "Downloaded version 2 as cvat",
        f"Queued run {run['id']}: crnn, smoke, on version 2",
    ]
