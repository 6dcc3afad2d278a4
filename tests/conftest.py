from types import SimpleNamespace

import pytest
from hypothesis import settings

from benchmarks.installation import Installation
from core.models import Member, Project, User
from tests.helpers import signed_in
from workbench.embedded import postgres

settings.register_profile("seeded", derandomize=True, max_examples=60, deadline=None, database=None)
settings.load_profile("seeded")


@pytest.hookimpl(wrapper=True)
def pytest_collection_modifyitems(items):
    """A file's tests stay in one process, as do the browser's, which share a server."""
    for item in items:
        group = "site" if "site" in item.fixturenames else item.path.stem
        item.add_marker(pytest.mark.xdist_group(group))
    yield
    # The slow ones first, so that the processes end together. A package's tests stay together.
    slow = ["browser", "workbench", "ml"]
    items.sort(key=lambda item: [*slow, folder := item.path.parent.name].index(folder))


@pytest.fixture(scope="session")
def django_db_modify_db_settings():
    with postgres.running():
        yield


@pytest.fixture(scope="session")
def django_db_setup(django_db_setup, django_db_blocker):
    from workbench.celery import app, broker_install  # now that the settings name the test database

    with django_db_blocker.unblock():
        broker_install()
    yield
    app.producer_pool.force_close_all()
    app.pool.force_close_all()


@pytest.fixture
def project(db):
    return Project.objects.create(name="Signs")


@pytest.fixture
def cast(project):
    """A signed-in client for each part. The outsider is the admin of another project."""

    def member(name, role, of=project):
        user = User.objects.create_user(name, password="correct horse")
        Member.objects.create(project=of, user=user, role=role)
        return signed_in(user)

    return SimpleNamespace(
        annotator=member("annotator", "annotator"),
        colleague=member("colleague", "annotator"),
        auditor=member("auditor", "auditor"),
        admin=member("admin", "admin"),
        outsider=member("outsider", "admin", Project.objects.create(name="Other")),
        stranger=signed_in(None),
    )


@pytest.fixture
def installation(tmp_path):
    return Installation(tmp_path / "data folder")
