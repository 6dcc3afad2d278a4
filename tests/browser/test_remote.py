"""`up --public-url`, with a local name and Caddy's own authority."""

import re
import ssl
from contextlib import suppress
from pathlib import Path
from urllib.request import urlopen

from playwright.sync_api import expect

from benchmarks.installation import Installation, wait_until
from tests.browser.people import PASSWORD, Canvas, choose_password, press
from tests.scenes import photo, write
from tests.serving import free_port, serving


def test_an_annotator_is_invited_and_works_over_tls(new_page, tmp_path, monkeypatch):
    def caddies():
        return [p for p in installation.processes() if p.name() == "caddy"]

    def is_trusted():
        with suppress(OSError), urlopen(url, context=trusting, timeout=30) as response:
            return response.status == 200

    monkeypatch.setenv("HOME", str(tmp_path / "user"))
    installation, port = Installation(tmp_path / "data folder"), free_port()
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
        admin.get_by_label("User name").fill("ann")
        press(admin, "Add member")
        invitation = admin.get_by_label("Invitation for ann").input_value()
        assert invitation.startswith(url)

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
