import pytest

from annotator.jobs import job_counts
from annotator.models import Export
from audit.models import Exam, Issue
from core.models import Project, User
from ml.runs import services
from workbench.cli.demo import add_demo


# Exports renew their lease from a second connection, which must see them.
@pytest.mark.django_db(transaction=True)
def test_the_demo_has_work_at_every_stage_even_where_nothing_can_train(monkeypatch, capsys):
    monkeypatch.setattr(services, "training_lacks", lambda: "Install torch.")
    add_demo(as_json=False)
    assert "no reports. Install torch." in capsys.readouterr().err
    project = Project.objects.get(name="Demo")
    assert all(job_counts(project.jobs.filter(kind="main")).values())
    first, second = (export.totals for export in Export.objects.order_by("number"))
    assert (first["images"], second["images"], second["leaked"]) == (24, 32, 0)
    assert (first["words"], first["questions"], first["captions"]) == (240, 72, 24)
    assert [exam.state for exam in Exam.objects.all()] == ["passed", "passed"]
    assert {issue.kind for issue in Issue.objects.all()} == {"text", "missing"}
    assert not any(user.has_usable_password() for user in User.objects.all())
