import time

import pytest
from django.test import Client
from django.utils import timezone

from core import accounts
from core.errors import Forbidden
from core.identity import links, people
from core.models import Activity, Member, User
from tests.core.accounts import PASSWORD, add, choose_password, with_token
from tests.helpers import bring, claim
from tests.scenes import photo


@pytest.mark.django_db
def test_the_setup_link_makes_one_admin_once(client):
    path = accounts.setup_path()
    form = {"username": "first", "password1": PASSWORD, "password2": PASSWORD}
    assert client.post("/setup/guess/", form).status_code == 404
    assert client.post(path, form | {"password2": "other"}).status_code == 200
    assert client.post(path, form).status_code == 302
    assert Client().post(path, form | {"username": "second"}).status_code == 404
    assert list(User.objects.values_list("username", "is_superuser")) == [("first", True)]
    assert accounts.setup_path() is None


def test_an_invitation_sets_the_first_password_once(cast, project):
    link = add(cast.admin, project, "newcomer").json()["invitation"]
    assert not User.objects.get(username="newcomer").has_usable_password()
    browser = choose_password(link)
    assert browser.get(project.get_absolute_url()).status_code == 200
    assert b"no longer works" in Client().get(link).content


def test_adding_someone_gives_no_way_into_their_account(cast, project):
    other = cast.outsider.user.memberships.get().project
    add(cast.outsider, other, "invited-elsewhere")
    User.objects.create_superuser("site-admin-to-be")
    for name in ("outsider", "invited-elsewhere", "site-admin-to-be"):
        assert add(cast.admin, project, name).json()["invitation"] is None


def test_a_name_in_another_case_is_the_same_person(cast, project):
    add(cast.admin, project, " Annotator ", "auditor")
    assert Member.objects.get(user=cast.annotator.user).role == "auditor"


@pytest.mark.parametrize("name", ["", "two words", "a\0b", "x" * 151])
def test_a_bad_name_is_refused(cast, project, name):
    assert add(cast.admin, project, name).status_code == 400


def test_an_admin_cannot_lock_themselves_out(cast, project):
    own = Member.objects.get(user=cast.admin.user)
    assert add(cast.admin, project, "admin").status_code == 409
    assert cast.admin.delete(f"/api/members/{own.pk}/").status_code == 409


def test_only_a_site_admin_creates_projects(cast):
    assert cast.admin.post("/api/projects/", {"name": "New"}).status_code == 403
    User.objects.filter(username="admin").update(is_superuser=True)
    assert cast.admin.post("/api/projects/", {"name": "New"}).status_code == 201
    assert cast.admin.post("/api/projects/", {"name": "New"}).json()["code"] == "name_taken"
    assert [p["name"] for p in cast.annotator.get("/api/projects/").json()["items"]] == ["Signs"]


def works(link):
    return b"no longer works" not in Client().get(link, follow=True).content


def test_a_link_dies_when_its_account_joins_another_project(cast, project):
    other = cast.outsider.user.memberships.get().project
    link = add(cast.outsider, other, "new").json()["invitation"]
    assert works(link)
    add(cast.admin, project, "new")
    assert not works(link)


@pytest.mark.parametrize("change", ["demoted", "deactivated", "overtaken", "late"])
def test_a_link_gives_its_maker_nothing_that_they_have_since_lost(
    cast, project, change, monkeypatch
):
    link = add(cast.admin, project, "new", "admin").json()["invitation"]
    assert works(link)
    match change:
        case "demoted":
            cast.admin.user.memberships.update(role="auditor")
        case "deactivated":
            User.objects.filter(username="admin").update(is_active=False)
        case "overtaken":
            User.objects.filter(username="new").update(is_superuser=True)
        case "late":
            later = time.time() + 3 * 24 * 3600 + 1
            monkeypatch.setattr(time, "time", lambda: later)
    assert not works(link)


def test_a_link_opens_only_its_own_account(cast, project):
    link = add(cast.admin, project, "new").json()["invitation"]
    own, other = link.split("/")[-3], links.path(cast.auditor.user, by=None).split("/")[2]
    assert not works(link.replace(f"/{own}/", f"/{other}/"))


def test_someone_who_signs_in_without_a_password_is_not_open_to_invitation(cast, project):
    User.objects.create_user("federated", last_login=timezone.now())
    assert add(cast.admin, project, "federated").json()["invitation"] is None
    assert b"/password/M" not in cast.admin.get(f"/projects/{project.pk}/members/").content


def test_a_site_admins_link_resets_a_password_and_ends_the_old_sessions(cast, boss):
    link = boss.post(f"/api/people/{cast.annotator.user.pk}/link/").json()["link"]
    choose_password(link, "another horse")
    assert User.objects.get(username="annotator").check_password("another horse")
    assert cast.annotator.get("/api/account/").status_code == 401
    assert "with a link made by boss" in Activity.objects.latest("pk").text


def stand(client, user, *, active=True, site_admin=False):
    return client.put(f"/api/people/{user.pk}/", {"active": active, "site_admin": site_admin})


def test_deactivating_signs_out_and_frees_work_and_no_old_way_in_returns(cast, boss, project):
    bring(project, {"a.jpg": photo(1)})
    held, person = claim(cast.annotator, project)["id"], cast.annotator.user
    link = boss.post(f"/api/people/{person.pk}/link/").json()["link"]
    script = with_token(person)
    assert stand(boss, person, active=False).json()["active"] is False
    assert claim(cast.colleague, project)["id"] == held
    assert boss.post(f"/api/people/{person.pk}/link/").status_code == 409
    for _ in ("while deactivated", "once active again"):
        assert cast.annotator.get("/api/account/").status_code == 401
        assert script.get("/api/account/").status_code == 401
        assert not Client().login(username="annotator", password=PASSWORD)
        assert not works(link)
        stand(boss, person)
    assert add(cast.admin, project, "annotator").json()["invitation"] is None
    deeds = Activity.objects.filter(by=boss.user).order_by("pk").values_list("text", flat=True)
    assert list(deeds)[1:] == ["Deactivated annotator", "Reactivated annotator"]


def test_a_token_can_invite_but_cannot_outlast_its_revoking(cast, boss):
    script, new = with_token(boss.user), accounts.user_ensure(username="new")
    assert script.post(f"/api/people/{new.pk}/link/").status_code == 200
    assert stand(script, new, site_admin=True).status_code == 403
    for person in (boss.user, cast.admin.user):
        assert script.post(f"/api/people/{person.pk}/link/").status_code == 403


def test_a_token_gets_no_invitation_to_a_site_admins_or_a_scripts_account(project, boss):
    script, waiting = with_token(boss.user), User.objects.create_superuser("waiting")
    assert add(script, project, waiting.username).json()["invitation"] is None
    with_token(robot := accounts.user_ensure(username="robot"))
    assert stand(script, robot, active=False).status_code == 200
    assert stand(script, robot).status_code == 403


def test_a_scripts_account_is_not_open_to_invitation(cast, project):
    with_token(accounts.user_ensure(username="robot"))
    assert add(cast.admin, project, "robot").json()["invitation"] is None


def test_a_site_admin_always_remains(cast, boss):
    assert stand(boss, boss.user).status_code == 409
    stand(boss, cast.admin.user, site_admin=True)
    assert stand(cast.admin, boss.user).status_code == 200
    with pytest.raises(Forbidden):  # as if both had asked at once
        people.person_set(user_id=cast.admin.user.pk, active=False, site_admin=False, by=boss.user)


def test_people_are_added_once_and_found(boss):
    assert boss.post("/api/people/", {"username": "Ann"}).status_code == 201
    assert boss.post("/api/people/", {"username": "ann"}).status_code == 409
    assert [p["username"] for p in boss.get("/api/people/?search=an").json()["items"]] == ["Ann"]


def test_names_that_fold_oddly_are_never_an_error(cast, project):
    assert {add(cast.admin, project, name).status_code for name in "İiIßẞ"} == {200}
