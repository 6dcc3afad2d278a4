import itertools
from types import SimpleNamespace

import pytest
from playwright.sync_api import expect, sync_playwright

from benchmarks.chromium import launch
from benchmarks.installation import Installation
from benchmarks.timing import Api, Clock, signed_in
from tests.browser.people import NO_HELP, Canvas, press
from tests.scenes import photo

expect.set_options(timeout=20_000)
_BREACH_IS_ERROR = """addEventListener("securitypolicyviolation", (event) => {
    throw new Error(`${event.effectiveDirective} forbids ${event.blockedURI} in ${location}`);
})"""


# Not for the session: while Playwright runs, Django refuses to query from this thread.
@pytest.fixture(scope="package")
def browser():
    with sync_playwright() as playwright:
        yield launch(playwright)


@pytest.fixture
def new_page(browser):
    """Each call opens another person's browser. A script error, or a breach of the content security
    policy, in any of them fails the test."""
    contexts, errors = [], []

    def open_one(**options):
        contexts.append(browser.new_context(viewport={"width": 1280, "height": 800}, **options))
        contexts[-1].on("weberror", lambda event: errors.append(event.error))
        contexts[-1].add_init_script(_BREACH_IS_ERROR)
        contexts[-1].on("dialog", lambda dialog: dialog.accept())
        return contexts[-1].new_page()

    open_one.errors = errors
    yield open_one
    for context in contexts:
        context.close()
    assert errors == []


@pytest.fixture(scope="package")
def site(tmp_path_factory, browser):
    """A running server, an admin's client, and the cookies of three people who have signed in."""
    home = tmp_path_factory.mktemp("site") / "home"
    installation = Installation(home, {"TEXTOCR_WEBHOOK_NETWORKS": "127.0.0.1"})
    with installation.up() as server:
        pages = {
            name: signed_in(browser, installation, name, admin=name == "admin")
            for name in ("admin", "annotator", "auditor")
        }
        cookies = {name: page.context.storage_state() for name, page in pages.items()}
        api = Api(pages["admin"], Clock())
        for page in pages.values():
            page.close()
        yield SimpleNamespace(url=server.url, api=api, cookies=cookies, numbers=itertools.count())


@pytest.fixture
def new_project(site, new_page):
    """Makes a project of these files, by default with no machine help. `.visit(name)` opens it."""

    def make(files, labels_as="draft", **assistance):
        path = site.api("", "/api/projects/", {"name": f"Signs {next(site.numbers)}"})["url"]

        def call(rest, body=None, method=None):
            return site.api("", f"/api{path}{rest}", body, method)

        def visit(name, rest="", **options):
            page = new_page(storage_state=site.cookies[name], **options)
            page.goto(site.url + path + rest)
            return page

        for name in ("annotator", "auditor"):
            call("members/", {"username": name, "role": name})
        call("assistance/", NO_HELP | {"blind_share": 0, "run_id": None} | assistance, "PUT")
        site.api.upload(f"/api{path}imports/", files, {"as": labels_as})
        return SimpleNamespace(call=call, visit=visit)

    return make


@pytest.fixture
def editor(new_project):
    page = new_project({"a.jpg": photo(1)}).visit("annotator")
    press(page, "Next image")
    return Canvas(page)
