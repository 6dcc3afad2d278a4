"""No edit is lost."""

from playwright.sync_api import expect

from tests.browser.people import PASSWORD, Canvas, drop, look, press
from tests.scenes import photo, scene


def reopen(editor):
    page = editor.page.context.new_page()
    page.goto(editor.page.url)
    return Canvas(page)


def test_edits_outlive_a_page_that_closes_before_they_are_sent(editor):
    editor.page.route("**/edits/", lambda route: route.abort())
    for n, text in enumerate(["one", "two", "half-ty"]):
        editor.write(50, 30 + 60 * n, 150, 60 + 60 * n, text)
    editor.page.close()
    assert reopen(editor).saved_texts() == ["one", "two", "half-ty"]


def test_a_save_whose_answer_is_lost_counts_once(editor):
    editor.page.route("**/edits/", lambda route: (route.fetch(), route.abort()), times=1)
    editor.write(50, 50, 150, 90, "once")
    expect(editor.page.locator("#saving")).to_have_text("Not saved")
    assert editor.saved_texts() == ["once"]


def test_edits_wait_out_an_expired_sign_in(editor):
    editor.page.context.clear_cookies()
    editor.write(50, 50, 150, 90, "held")
    with editor.page.context.expect_page() as opened:
        editor.page.get_by_role("link", name="Sign in again").click()
    opened.value.get_by_label("Username").fill("annotator")
    opened.value.get_by_label("Password").fill(PASSWORD)
    press(opened.value, "Sign in")
    assert editor.saved_texts() == ["held"]


def test_a_second_tab_is_told_and_loses_nothing(editor):
    other = reopen(editor)
    editor.write(50, 50, 150, 90, "first")
    assert editor.saved_texts() == ["first"]
    other.write(50, 150, 150, 190, "second")
    expect(other.page.locator("#notice")).to_contain_text("another tab")
    assert other.saved_texts() == ["first", "second"]


def test_work_goes_on_offline(editor):
    editor.page.context.set_offline(True)
    editor.write(50, 50, 150, 90, "away")
    expect(editor.page.locator("#saving")).to_have_text("Not saved")
    editor.write(50, 150, 150, 190, "still")
    editor.page.context.set_offline(False)
    assert editor.saved_texts() == ["away", "still"]


def test_edits_to_an_image_that_has_passed_on_can_be_handed_to_its_new_holder(
    new_project, tmp_path
):
    project = new_project({"a.jpg": photo(1)})
    press(page := project.visit("annotator"), "Next image")
    editor = Canvas(page)
    project.call("bulk/", {"action": "assign", "to": "auditor"})
    editor.write(50, 50, 150, 90, "late")
    expect(page.locator("#banner")).to_contain_text("no longer")
    page.get_by_role("link", name="Signs").click()
    with page.expect_download() as download:
        press(page, "Download")
    look(page, "stranded")
    download.value.save_as(tmp_path / "words.json")
    press(other := project.visit("auditor"), "Next image")
    holder = Canvas(other)
    drop(other, [tmp_path / "words.json"])
    press(other, "Accept all")
    assert holder.saved_texts() == ["late"]


def test_typing_goes_on_in_ones_own_version_of_a_word_that_another_tab_changed(editor):
    editor.write(50, 50, 150, 90, "old")
    assert editor.saved_texts() == ["old"]
    other = reopen(editor)
    editor.field.fill("alpha")
    assert editor.saved_texts() == ["alpha"]
    other.keys("Tab", "Enter", "b", "e")
    expect(other.page.locator("#notice")).to_contain_text("both places")
    other.keys("t", "a")
    assert other.saved_texts() == ["beta", "alpha"]


def test_nothing_of_one_image_reaches_the_next(new_project):
    press(
        page := new_project({f"{n}.jpg": photo(n) for n in range(3)}, click=True).visit(
            "annotator"
        ),
        "Next image",
    )
    editor, held = Canvas(page), []
    page.route("**/word-at/", lambda route: held.append(route))
    editor.click(100, 100)
    editor.click(200, 100)
    first = editor.job
    press(page, "Skip")
    page.keyboard.type("Dark")
    editor.finish("Enter")
    held[0].fulfill(json={"word": scene(1)[1][0].fields()})
    editor.write(50, 200, 150, 240, "new")
    assert (editor.job != first, editor.saved_texts(), len(editor.saved()[0]["points"])) == (
        True,
        ["new"],
        8,
    )
