import pytest
from playwright.sync_api import expect

from tests.browser.people import look, press
from tests.scenes import photo
from textocr.client import Client, Unauthorised


def test_a_token_is_shown_once_works_and_is_revoked(site, new_page):
    page = new_page(storage_state=site.cookies["auditor"])
    page.goto(f"{site.url}/tokens/")
    page.get_by_label("What it is for").fill("<b>Nightly</b> export")
    press(page, "Make token")
    expect(field := page.get_by_label("The new token")).to_be_focused()
    look(page, "token-made")
    with Client(site.url, secret := field.input_value()) as script:
        assert script.account()["username"] == "auditor"
        page.get_by_role("link", name="Done").click()
        expect(page.locator("tbody th")).to_have_text("<b>Nightly</b> export")
        assert secret not in page.content()
        look(page, "tokens")
        press(page, "Revoke")
        expect(page.locator("table")).to_be_hidden()
        with pytest.raises(Unauthorised):
            script.account()


def test_the_reference_leads_from_an_operation_to_its_shapes(site, new_page):
    page = new_page(storage_state=site.cookies["annotator"])
    page.goto(f"{site.url}/api-docs/")
    for operation in ("image_list", "job_edit"):
        page.locator(f"#{operation} summary").click()
    page.locator("#job_edit").get_by_role("link", name="Edit", exact=True).click()
    expect(page.locator("#Edit")).to_be_in_viewport()
    look(page, "api-docs")


def test_a_webhook_is_added_tried_and_removed_and_the_log_says_so(site, new_project):
    page = new_project({"a.jpg": photo(1)}).visit("admin", "settings/")
    page.get_by_role("link", name="Manage webhooks").click()
    page.get_by_label("Address").fill(f"{site.url}/health/live")
    press(page, "Add webhook")
    press(page, "Send a test")
    expect(page.locator("tbody tr")).to_contain_text("200")
    look(page, "webhooks")
    press(page, "Remove")
    expect(page.locator("table")).to_be_hidden()
    page.get_by_role("link", name="Activity", exact=True).click()
    expect(page.locator("tbody tr").first).to_contain_text("Removed")
    look(page, "activity")
