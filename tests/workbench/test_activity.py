from core import activity
from core.models import Project, User
from tests.helpers import bring, decide, edit, signed_in, submit_one, take
from tests.scenes import photo


def deeds(client, url):
    return [(deed["by"], deed["text"]) for deed in client.get(url).json()["items"]]


def test_work_is_listed_newest_first_and_by_person(cast, project):
    bring(project, {"a.jpg": photo(1)})
    submit_one(cast.annotator, project, edit())
    decide(cast.auditor, take(cast.auditor, project), "accepted")
    url = f"/api/projects/{project.pk}/activity/?show=work"
    assert deeds(cast.admin, url) == [
        ("auditor", "Accepted a.jpg"),
        ("annotator", "Submitted a.jpg"),
        ("annotator", "Took a.jpg"),
    ]
    assert deeds(cast.admin, f"{url}&by=auditor") == [("auditor", "Accepted a.jpg")]
    assert deeds(cast.admin, f"{url}&by=nobody") == []
    second_page = cast.admin.get(f"{url}&limit=2").json()["next"]
    assert deeds(cast.admin, second_page) == [("annotator", "Took a.jpg")]


def test_a_projects_admin_sees_its_changes_and_a_site_admin_sees_all(cast, project):
    activity.record(cast.admin.user, "<b>Ours</b>", project_id=project.pk)
    activity.record(None, "Theirs", project_id=Project.objects.get(name="Other").pk)
    activity.record(None, "The site's")
    assert deeds(cast.admin, f"/api/projects/{project.pk}/activity/") == [("admin", "<b>Ours</b>")]
    assert "&lt;b&gt;Ours" in cast.admin.get(f"/projects/{project.pk}/activity/").text
    operator = signed_in(User.objects.create_superuser("operator"))
    texts = {text for _, text in deeds(operator, "/api/activity/")}
    assert texts >= {"The site's", "Theirs", "<b>Ours</b>"}
