import json
import re
import zipfile

import pytest
from playwright.sync_api import expect

from tests.browser.people import PASSWORD, Canvas, choose_password, drop, look, press
from tests.scenes import labelled, photo, scene, write
from textocr import geometry


def invite(admin, page, name, role):
    admin.get_by_label("Username").fill(name)
    admin.locator("form.fields select").select_option(role)
    press(admin, "Add member")
    choose_password(page, admin.get_by_label(f"Invitation for {name}").input_value())
    page.get_by_role("link", name="Signs").click()
    return page


def test_three_people_take_photos_to_a_report(installation, new_page, tmp_path):
    write(tmp_path / "set", labelled(range(1, 5)))
    write(tmp_path, {"new.jpg": photo(0)})
    first, second, third = scene(0)[1]
    with installation.up() as server:
        # People.
        admin = new_page()
        admin.goto(server.setup_link)
        admin.get_by_label("Username").fill("admin")
        for field in admin.locator("input[type=password]").all():
            field.fill(PASSWORD)
        press(admin, "Create account")
        admin.get_by_label("Name").fill("Signs")
        press(admin, "Create project")
        admin.get_by_role("link", name="Add members").click()
        annotator = invite(admin, new_page(), "annotator", "annotator")
        auditor = invite(admin, new_page(), "auditor", "auditor")
        assert annotator.request.get(admin.url).status == 403

        look(admin, "members")
        admin.get_by_role("link", name="Settings").click()
        for box in admin.get_by_role("checkbox").all():
            box.uncheck()
        look(admin, "settings")
        press(admin, "Save the machine’s help")
        expect(admin.locator("#notice")).to_have_text("Saved.")

        # Import: a labelled folder, and a photo with no labels.
        admin.get_by_role("link", name="Import").click()
        admin.get_by_label("come in as").select_option("accepted")
        admin.wait_for_load_state()
        drop(admin, [tmp_path / "set", tmp_path / "new.jpg"])
        expect(admin.get_by_text("5 images and 12 words")).to_be_visible()
        look(admin, "import")
        press(admin, "Import these")
        expect(admin.get_by_text("Succeeded")).to_be_visible()

        # Annotate: a rectangle with a slip in its text, a polygon, and an illegible word.
        annotator.reload()
        press(annotator, "Next image")
        editor = Canvas(annotator)
        editor.write(*geometry.bounds(first.points), "slip")
        for corner in zip(second.points[::2], second.points[1::2], strict=True):
            editor.click(*corner)
        editor.keys(*second.text)
        editor.drag(*geometry.bounds(third.points))
        editor.keys("F2")
        look(annotator, "editor")
        editor.finish()
        expect(annotator.locator("#notice")).to_contain_text("No image is left")

        # Audit, return, mend, accept.
        auditor.reload()
        press(auditor, "Next submission")
        review = Canvas(auditor)
        review.click(first.points[0] + 20, first.points[1] + 15)
        review.keys("5", "0")
        auditor.keyboard.type("Check the spelling")
        look(auditor, "review")
        review.finish()
        press(annotator, "Next image")
        editor = Canvas(annotator)
        expect(editor.rows.first).to_have_text("slipWrong text: Check the spelling")
        editor.rows.first.click()
        annotator.get_by_label("Text of the word").fill(first.text)
        editor.finish()
        press(auditor, "Next submission")
        expect(Canvas(auditor).rows).to_contain_text([first.text])
        press(auditor, "Accept Ctrl")
        expect(auditor.locator("#notice")).to_contain_text("Accepted.")

        # Export.
        admin.get_by_role("link", name="Exports and reports").click()
        press(admin, "Freeze a new version")
        with admin.expect_download() as download:
            admin.get_by_role("link", name="Download textocr").click()
        archive = zipfile.ZipFile(download.value.path())
        documents = [json.loads(archive.read(n)) for n in archive.namelist() if n.endswith(".json")]
        ((image, document),) = [
            (i, d) for d in documents for i in d["imgs"].values() if i["original_name"] == "new.jpg"
        ]
        words = [document["anns"][key] for key in document["imgToAnns"][image["id"]]]
        assert [word["utf8_string"] for word in words] == [first.text, second.text, "."]
        for word, truth in zip(words, (first, second, third), strict=True):
            assert word["points"] == pytest.approx(truth.points, abs=1)
        assert archive.read(image["file_name"]) == photo(0)

        # Train and report.
        admin.get_by_role("radio", name="smoke").check()
        press(admin, "Train and evaluate")
        expect(admin.locator(".state.running")).to_be_visible(timeout=60_000)
        expect(admin.locator(".state.succeeded")).to_have_count(2, timeout=300_000)
        for name in ("Detection", "End-to-end"):
            expect(admin.get_by_role("row", name=name)).to_have_text(re.compile(r"(\d\.\d%.*){3}"))
        expect(admin.get_by_role("row", name="VQA accuracy")).to_have_text(re.compile(r"\d\.\d"))
        expect(admin.get_by_text("Generated questions")).to_be_visible()
        look(admin, "export")
        for name, heading in (
            ("PixelM4C", "Some of its answers"),
            ("Mask TextSpotter", "Some test images"),
        ):
            admin.get_by_role("link", name=name).click()
            expect(admin.get_by_role("heading", name=heading)).to_be_visible()
            look(admin, f"run-{name}")
            admin.go_back()

        # An annotator asks the trained model.
        annotator.reload()
        annotator.get_by_role("link", name="ask PixelM4C").click()
        annotator.get_by_role("textbox", name="Question").fill("What is the largest word?")
        press(annotator, "Ask")
        expect(annotator.get_by_text("It says")).to_be_visible(timeout=90_000)
        look(annotator, "asked")

        # Looking at the data.
        admin.get_by_role("link", name="Statistics").first.click()
        look(admin, "statistics")
        admin.get_by_role("link", name="Words", exact=True).click()
        admin.get_by_label("Text to find").fill(first.text.lower())
        press(admin, "Search")
        admin.get_by_role("link", name="new.jpg").click()
        expect(Canvas(admin).page.locator("#words [aria-selected=true]")).to_have_text(first.text)
        admin.go_back()
        admin.get_by_role("link", name="Images", exact=True).click()
        admin.get_by_label("Choose new.jpg").check()
        admin.get_by_label("Action").select_option("reopen")
        admin.get_by_label("What should change?").fill("Tighter, please")
        press(admin, "Apply")
        expect(admin.locator("#notice")).to_have_text("Images changed: 1.")
        admin.get_by_label("State").select_option("returned")
        expect(admin.locator(".photos .card")).to_have_count(1)
        look(admin, "images")
