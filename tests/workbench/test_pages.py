"""What the overview and the list of versions tell people to do next."""

from audit.models import Exam
from ml.runs.services import runs_queue
from tests.helpers import bring, freeze
from tests.scenes import labelled


def test_a_failed_exam_is_explained_to_the_annotator_and_the_admin(cast, project):
    bring(project, labelled(range(2)), "accepted")
    cast.admin.post(f"/api/projects/{project.pk}/audit-bulk/", {"action": "exam"})
    cast.annotator.user.exams.create(project=project, state=Exam.State.FAILED, score=0.5)
    url = project.get_absolute_url()
    assert "You scored 50.0% in the exam, and 80.0% is needed" in cast.annotator.get(url).text
    assert "1 annotator failed the exam" in cast.admin.get(url).text
    cast.annotator.user.exams.create(project=project, state=Exam.State.WAIVED)
    assert "failed the exam" not in cast.admin.get(url).text


def test_versions_show_each_models_newest_score(cast, project):
    bring(project, labelled(range(3)), "accepted")
    export = freeze(project)
    for f in (0.25, 0.5):
        (run,) = runs_queue(export=export, models=["spotter"], preset="smoke", by=None)
        export.runs.filter(pk=run.pk).update(state="succeeded", metrics={"end_to_end": {"f": f}})
    page = cast.admin.get(f"/projects/{project.pk}/exports/").text
    assert ("end-to-end F 50.0%" in page, "25.0%" in page) == (True, False)
