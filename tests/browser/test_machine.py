"""The machine's help, with the real pre-labeller and its worker."""

from playwright.sync_api import expect

from tests.browser.people import Canvas, look, press
from tests.scenes import photo, scene
from textocr import geometry

WORDS = scene(1)[1]
TEXTS = [word.text for word in WORDS]


def begin(new_project, **help_on):
    press(page := new_project({"a.jpg": photo(1)}, **help_on).visit("annotator"), "Next image")
    return Canvas(page)


def test_suggestions_are_accepted_mended_or_rejected_with_a_key(new_project):
    editor = begin(new_project, suggest=True)
    expect(editor.rows).to_have_count(3, timeout=60_000)
    editor.keys("Enter")
    look(editor.page, "suggestions")
    assert editor.saved() == []
    editor.keys("Enter", "Delete", *"Mended", "Enter")
    editor.keys("Enter", *"inn")
    assert editor.saved_texts() == [TEXTS[0], "inn"]
    editor.page.reload()
    expect(Canvas(editor.page).rows).to_have_text([TEXTS[0], "inn"])


def test_a_click_outlines_and_a_drawn_outline_is_read_and_snapped(new_project):
    editor = begin(new_project, click=True, read=True, snap=True)
    left, top, right, bottom = geometry.bounds(WORDS[0].points)
    editor.click((left + right) / 2, (top + bottom) / 2)
    expect(editor.field).to_have_value(TEXTS[0])
    left, top, right, bottom = geometry.bounds(WORDS[1].points)
    editor.drag(left - 12, top - 12, right + 12, bottom + 12)
    expect(editor.field).to_have_value(TEXTS[1])
    with editor.page.expect_response("**/snap/"):
        editor.keys("F9")
    expect(editor.page.locator("body")).not_to_have_attribute("data-asking", "")
    look(editor.page, "read")
    outlines = [word["points"] for word in editor.saved()]
    overlaps = geometry.overlaps(outlines, [word.points for word in WORDS])
    assert [overlap.of_union > 0.7 for overlap in overlaps] == [True, True]


def test_an_engine_that_never_answers_holds_nothing_up(new_project):
    editor = begin(new_project, read=True)
    editor.page.route("**/read/", lambda route: None)
    for n in range(8):
        editor.write(50, 20 + 30 * n, 150, 45 + 30 * n, str(n))
    assert editor.saved_texts() == list("01234567")
