"""`up --public-url`, with a local name and Caddy's own authority."""

import re
import ssl
from contextlib import suppress
from pathlib import Path
from types import SimpleNamespace
from urllib.request import urlopen

import pytest
from playwright.sync_api import expect

from benchmarks.installation import Installation, wait_until
from benchmarks.servers import free_port
from tests.browser.people import PASSWORD, Canvas, choose_password, look, press
from tests.provider import CLIENT, SECRET, provider_serving
from tests.scenes import photo, write
from tests.serving import mail_server, mailed_link, serving


@pytest.fixture
def services():
    """A mail server and an OpenID Connect provider."""
    with mail_server() as (port, inbox), provider_serving() as provider:
        provider.claims = {"sub": "7", "email": "bob@acme.test"}
        variables = {
            "TEXTOCR_EMAIL_URL": f"smtp://127.0.0.1:{port}",
            "TEXTOCR_EMAIL_FROM": "workbench@example.org",
            "TEXTOCR_OIDC_ISSUER": provider.issuer,
            "TEXTOCR_OIDC_CLIENT_ID": CLIENT,
            "TEXTOCR_OIDC_CLIENT_SECRET": SECRET,
            "TEXTOCR_OIDC_NAME": "Acme",
        }
        yield SimpleNamespace(inbox=inbox, variables=variables)


def check_that_a_planted_script_is_stopped(page, errors):
    page.evaluate("""document.body.insertAdjacentHTML(
        "beforeend", `<img alt="" src="/static/logo.svg" onload="window.ran = true">`)""")
    wait_until(lambda: page.evaluate("window.ran") or errors)
    assert "script-src-attr forbids inline" in errors.pop().message


def look_after_people(admin, bob, inbox, url):
    admin.goto(f"{url}/people/")
    admin.get_by_label("Username").fill("bob")
    press(admin, "Create account")
    admin.get_by_label("E-mail address of bob").fill("bob@example.org")
    press(admin, "Mail link")
    bob.goto(mailed_link(inbox, "bob@example.org"))
    look(bob, "invitation")
    press(bob, "continue with Acme")
    expect(bob.get_by_text("You are not in a project yet")).to_be_visible()

    admin.goto(f"{url}/account/")
    admin.get_by_label("New address").fill("lead@example.org")
    admin.get_by_label("Your password", exact=True).fill(PASSWORD)
    press(admin, "Mail a confirmation")
    expect(admin.get_by_role("status")).to_contain_text("mailed")
    admin.goto(mailed_link(inbox, "lead@example.org"))
    press(admin, "Confirm address")
    expect(admin.get_by_role("button", name="Remove")).to_be_visible()
    look(admin, "account")

    admin.goto(f"{url}/people/")
    look(admin, "people")
    admin.get_by_role("link", name="bob").click()
    admin.get_by_label("Active.").uncheck()
    look(admin, "person")
    press(admin, "Save")
    expect(admin.get_by_text("Deactivated")).to_be_visible()
    bob.reload()
    look(bob, "sign-in")
    press(bob, "Continue with Acme")
    expect(bob.get_by_text("has been deactivated")).to_be_visible()


def test_an_annotator_is_invited_and_works_over_tls(new_page, services, tmp_path, monkeypatch):
    def caddies():
        return [p for p in installation.processes() if p.name() == "caddy"]

    def is_trusted():
        with suppress(OSError), urlopen(url, context=trusting, timeout=30) as response:
            return response.status == 200

    monkeypatch.setenv("HOME", str(tmp_path / "user"))
    installation, port = Installation(tmp_path / "data folder", services.variables), free_port()
    url = f"https://localhost:{port}"
    with serving(installation, "up", "--public-url", url) as said:
        root = Path(re.search(r"root certificate: (.+)", said)[1])
        trusting = ssl.create_default_context(cafile=root)
        assert is_trusted()
        installation.json("import", "signs", write(tmp_path / "photos", {"a.jpg": photo(1)}))

        # The chain was verified above; Chromium would take a root only from the machine's store.
        admin = new_page(ignore_https_errors=True)
        admin.goto(re.search(r"\S+/setup/\S+", said)[0])
        admin.get_by_label("Username").fill("lead")
        for field in admin.locator("input[type=password]").all():
            field.fill(PASSWORD)
        press(admin, "Create account")
        admin.get_by_role("link", name="signs").click()
        admin.get_by_role("link", name="Members").click()
        admin.get_by_label("Username").fill("ann")
        press(admin, "Add member")
        invitation = admin.get_by_label("Invitation for ann").input_value()
        assert invitation.startswith(url)
        look(admin, "members-with-mail")
        check_that_a_planted_script_is_stopped(admin, new_page.errors)
        look_after_people(admin, new_page(ignore_https_errors=True), services.inbox, url)

        page = new_page(ignore_https_errors=True)
        choose_password(page, invitation)
        assert all(cookie["secure"] for cookie in page.context.cookies())
        page.get_by_role("link", name="signs").click()
        press(page, "Next image")
        editor = Canvas(page)

        (first,) = caddies()
        sockets = [c for c in first.net_connections("all") if c.status != "ESTABLISHED"]
        assert {tuple(c.laddr) for c in sockets} == {("127.0.0.1", port)}  # and no admin endpoint
        first.kill()
        editor.write(20, 280, 120, 295, "Remote")
        wait_until(is_trusted)
        assert "Remote" in editor.saved_texts()
        expect(editor.rows.filter(has_text="Remote")).to_be_visible()
    assert installation.processes() == []
    assert root.is_relative_to(installation.home)
    assert not [path for path in (tmp_path / "user").rglob("*") if "caddy" in path.name]
