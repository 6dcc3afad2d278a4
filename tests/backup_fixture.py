"""`python -m tests.backup_fixture` makes tests/fixtures/backups/RELEASE.zip from generated data.

Run it once for each release, and keep those of earlier ones: every later release must restore them.
"""

import os
import shutil
import tempfile
from importlib.metadata import version
from pathlib import Path

FOLDER = Path(__file__).parent / "fixtures" / "backups"


def fill():
    """Work at every stage, a frozen version, and a second one that is still queued."""
    from annotator import exports, guidelines
    from core.models import Member, Project, User
    from tests import helpers
    from tests.scenes import labelled, photo

    project, people = Project.objects.create(name="Signs"), {}
    for role in ("annotator", "auditor", "admin"):
        user = User.objects.create_user(role)
        Member.objects.create(project=project, user=user, role=role)
        people[role] = helpers.signed_in(user)
    helpers.bring(project, labelled(range(3)), "accepted")
    helpers.bring(project, {f"img_{seed}.jpg": photo(seed) for seed in (3, 4)})
    guidelines.figure_add(project=project, data=photo(5))
    texts = "Café", "back\\slash", '"€5"', "\\N"
    helpers.submit_one(people["annotator"], project, *map(helpers.edit, texts))
    review = helpers.take(people["auditor"], project)
    helpers.correct(
        people["auditor"], review, helpers.edit(points=[0.1, 1 / 3, 90, 2, 91, 40, 1, 41])
    )
    assert helpers.decide(people["auditor"], review, "accepted").status_code == 204
    helpers.submit_one(people["annotator"], project, helpers.edit("Wrong"))
    helpers.send_back(people["auditor"], helpers.take(people["auditor"], project))
    export = helpers.freeze(project)
    exports.export_create(project=project, by=None)
    return export, people


def _make(scratch):
    os.environ["TEXTOCR_HOME"] = str(scratch / "home")
    for name in ("DATABASE_URL", "CELERY_BROKER_URL", "TEXTOCR_STORAGE_URL", "TEXTOCR_SECRET_KEY"):
        os.environ.pop(name, None)
    from workbench.startup import workbench_open

    with workbench_open():
        from django.test.utils import setup_test_environment

        from annotator.packaging import Packing, folder_write
        from textocr.formats.sources import CHECKSUMS
        from workbench.backups.making import backup_make

        setup_test_environment()
        export, _ = fill()
        folder_write(export, Packing(), scratch / "out", lambda *_: None)
        backup_make(scratch / "backup.zip", lambda *_: None, with_files=True)
    FOLDER.mkdir(exist_ok=True)
    release = version("textocr-workbench")
    shutil.copyfile(scratch / "out" / CHECKSUMS, FOLDER / f"{release}.sha256")
    print(shutil.copyfile(scratch / "backup.zip", FOLDER / f"{release}.zip"))


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as folder:
        _make(Path(folder))
