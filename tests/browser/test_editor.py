"""Drawing and correcting words."""

import pytest
from playwright.sync_api import expect

from tests.browser.people import Canvas, look, press
from tests.scenes import box, icdar, photo
from textocr import geometry
from textocr.word import Word


def points(editor):
    return pytest.approx(editor.saved()[0]["points"], abs=1)


def test_a_word_lands_on_the_same_pixels_however_the_view_moves(editor):
    before = editor.screen(100, 100), editor.screen(200, 100)
    editor.page.mouse.move(*before[0])
    editor.page.mouse.wheel(0, -200)
    editor.page.wait_for_timeout(100)
    assert editor.screen(100, 100) == pytest.approx(before[0], abs=1)
    assert editor.screen(200, 100)[0] > before[1][0] + 50
    editor.drag(100, 100, 130, 120, button="right")
    editor.page.wait_for_timeout(100)
    assert editor.screen(100, 100)[0] > before[0][0] + 50
    editor.write(160, 130, 80, 100, "backwards")
    assert box(80, 100, 160, 130) == points(editor)


def test_every_correction_can_be_undone_and_redone(editor):
    editor.write(50, 50, 150, 90, "word")
    editor.click(100, 70)
    editor.drag(100, 70, 120, 100)
    assert box(70, 80, 170, 120) == points(editor)
    editor.drag(170, 80, 190, 70)
    editor.drag(120, 120, 120, 140)
    editor.keys("v", "n")
    final = editor.saved()
    assert points(editor) == (70, 80, 190, 70, 170, 120, 120, 140, 70, 120)
    assert (final[0]["legibility"], final[0]["vertical"]) == ("non_latin", True)
    editor.keys(*["Control+z"] * 5)
    assert (editor.saved_texts(), box(50, 50, 150, 90)) == (["word"], points(editor))
    editor.keys(*["Control+Shift+z"] * 5)
    assert editor.saved() == final


def test_one_key_turns_the_reading_direction(editor):
    editor.drag(50, 50, 150, 90)
    editor.keys("Enter", "r")
    assert points(editor) == (150, 50, 150, 90, 50, 90, 50, 50)


def test_a_crossed_outline_is_refused_and_an_untyped_word_blocks_submission(editor):
    for corner in [(20, 50), (120, 90), (120, 50), (20, 90)]:
        editor.click(*corner)
    expect(editor.page.locator("#notice")).to_contain_text("must not cross")
    editor.keys("Escape", "Control+z")
    editor.drag(50, 150, 150, 190)
    editor.keys("Control+Enter")
    expect(editor.page.locator("#notice")).to_contain_text("no text yet")
    assert editor.saved_texts() == [""]


def test_typing_and_composing_fire_no_shortcut(editor):
    editor.write(50, 50, 150, 90, "invr?f")
    editor.keys("Backspace", "ArrowLeft", "ArrowRight")
    devtools = editor.page.context.new_cdp_session(editor.page)
    devtools.send("Input.imeSetComposition", {"text": "e", "selectionStart": 1, "selectionEnd": 1})
    devtools.send(
        "Input.dispatchKeyEvent",
        {"type": "rawKeyDown", "key": "Enter", "windowsVirtualKeyCode": 229},
    )
    assert editor.saved_texts() == ["invr?"]
    devtools.send("Input.insertText", {"text": "é"})
    assert (editor.saved_texts(), box(50, 50, 150, 90)) == (["invr?é"], points(editor))


def test_the_next_word_may_start_right_beside_the_last(editor):
    editor.write(50, 50, 100, 70, "one")
    editor.write(101, 50, 150, 70, "two")
    editor.write(101, 71, 150, 90, "three")
    assert (editor.saved_texts(), box(50, 50, 100, 70)) == (["one", "two", "three"], points(editor))


def test_typing_goes_on_after_adjusting_or_panning(editor):
    editor.drag(50, 50, 150, 90)
    editor.click(100, 70)
    editor.drag(150, 90, 160, 100)
    editor.page.keyboard.type("Drive")
    before = editor.screen(0, 0)
    editor.page.keyboard.down("Space")
    editor.drag(200, 200, 250, 250)
    editor.page.keyboard.up("Space")
    assert editor.saved_texts() == ["Drive"]
    assert editor.screen(0, 0)[0] > before[0] + 50


def test_a_click_beside_a_selected_word_only_lets_it_go(editor):
    editor.write(50, 50, 150, 90, "word")
    for place in [(100, 70), (300, 200), (100, 70)]:
        editor.click(*place)
    expect(editor.field).to_have_value("word")


def test_a_held_key_acts_once(editor):
    editor.drag(50, 50, 150, 90)
    editor.keys("Enter")
    for _ in range(4):
        editor.page.keyboard.down("i")
    editor.page.keyboard.up("i")
    assert editor.saved()[0]["legibility"] == "illegible"


def test_three_clicks_slant_a_rectangle_and_a_fourth_frees_it(editor):
    for corner in [(60, 60), (140, 120), (128, 136)]:
        editor.click(*corner)
    expect(editor.field).to_be_focused()
    assert points(editor) == (60, 60, 140, 120, 128, 136, 48, 76)
    editor.click(44, 82)
    editor.page.keyboard.type("quad")
    assert (editor.saved_texts(), points(editor)) == (
        ["quad"],
        (60, 60, 140, 120, 128, 136, 44, 82),
    )
    editor.keys("Control+z", "Control+z")
    assert editor.saved() == []


def test_a_curve_takes_clicks_along_it_and_a_height_and_a_polygon_any(editor):
    for corner in [(60, 120), (150, 80), (240, 120), (224, 140)]:
        editor.click(*corner)
    editor.page.keyboard.type("arch")
    free = [(60, 200), (100, 240), (140, 200), (140, 240), (100, 280), (60, 240)]
    editor.page.keyboard.down("Control")
    editor.click(*free[0])
    editor.page.keyboard.up("Control")
    for corner in [*free[1:], free[0]]:
        editor.click(*corner)
    curved, polygon = editor.saved()
    assert (curved["text"], len(curved["points"])) == ("arch", 20)
    assert polygon["points"] == pytest.approx([value for corner in free for value in corner], abs=1)


def crop_rows(editor):
    """The live crop's size, and the brightness of its top and bottom rows."""
    editor.page.wait_for_function("() => document.querySelector('#crop').width")
    editor.screen(0, 0)
    return editor.page.eval_on_selector(
        "#crop",
        """(crop) => [crop.width, crop.height, ...[0, crop.height - 1].map((row) =>
            crop.getContext("2d").getImageData(0, row, crop.width, 1).data
                .reduce((a, b) => a + b))]""",
    )


def test_the_live_crop_follows_the_first_edge_not_the_shape(editor):
    editor.drag(100, 50, 112, 90)
    width, height, top, bottom = crop_rows(editor)
    assert (width, height) == pytest.approx((12, 40), abs=1)
    editor.keys("F8", "F8")
    assert top != bottom
    assert crop_rows(editor) == pytest.approx([width, height, bottom, top], rel=0.002)


def test_a_line_is_split_and_its_pieces_merged_marked_and_copied_together(editor):
    editor.write(50, 50, 250, 80, "aaaa aaaa")
    expect(editor.page.locator("#word-note")).to_contain_text("space")
    editor.keys("Shift+Enter")
    assert editor.saved_texts() == ["aaaa", "aaaa"]
    editor.keys("d", "i")
    assert [word["legibility"] for word in editor.saved()] == ["legible"] * 2 + ["illegible"] * 2
    editor.keys("Escape")
    editor.page.keyboard.down("Shift")
    editor.drag(30, 30, 280, 82)
    editor.page.keyboard.up("Shift")
    editor.keys("m")
    assert (editor.saved_texts()[0], box(50, 50, 250, 80)) == ("aaaaaaaa", points(editor))


def test_corners_are_added_nudged_and_removed_by_keyboard(editor):
    editor.write(50, 50, 150, 90, "word")
    editor.keys("Enter", "o", "a", "Shift+ArrowUp")
    assert points(editor) == (50, 50, 100, 40, 150, 50, 150, 90, 50, 90)
    editor.keys("Delete", "Shift+ArrowRight")
    assert box(60, 50, 160, 90) == points(editor)


def test_a_rectangle_is_level_in_a_rotated_view(editor):
    editor.keys("Shift+E")
    editor.drag(100, 200, 130, 100)
    assert points(editor) == (100, 200, 100, 100, 130, 100, 130, 200)


def test_the_list_is_in_reading_order_and_can_be_searched(editor):
    for left, top, text in [
        (150, 120, "four"),
        (150, 50, "two"),
        (50, 120, "three"),
        (50, 52, "one"),
    ]:
        editor.write(left, top, left + 80, top + 30, text)
    expect(editor.rows).to_have_text(["one", "two", "three", "four"])
    editor.keys("Tab")
    expect(editor.field).to_have_value("two")
    editor.keys("Escape", "Escape", "/", "R", "Enter")
    expect(editor.rows).to_have_text(["three", "four"])
    expect(editor.field).to_have_value("three")


def test_doubts_are_pointed_out_before_submitting(editor):
    editor.write(50, 50, 150, 90, "Стоп")
    editor.page.keyboard.insert_text("я")
    editor.write(48, 48, 150, 91, "two words")
    asked = []
    editor.page.once("dialog", lambda dialog: asked.append(dialog.message))
    look(editor.page, "editor-doubts")
    editor.finish()
    assert [line[-1] for line in asked[0].splitlines()[:3]] == ["1", "2", "1"]


def test_skipping_and_no_text_go_on_to_the_next_photo_in_the_same_page(new_project):
    project = new_project({f"{n}.jpg": photo(n) for n in range(3)})
    press(page := project.visit("annotator"), "Next image")
    editor, seen = Canvas(page), set()
    page.evaluate("window.samePage = true")
    for key, name in (("?", "help"), ("g", "guidelines")):
        editor.keys(key)
        expect(page.locator(f"#{name}")).to_be_visible()
        look(page, name)
        editor.keys("Escape")
    seen.add(editor.job)
    editor.keys("k")
    page.keyboard.type("Too dark")
    editor.finish("Enter")
    seen.add(editor.job)
    editor.finish("Control+Shift+Enter")
    editor.write(50, 50, 150, 90, "third")
    assert (editor.saved_texts(), len(seen | {editor.job})) == (["third"], 3)
    assert page.evaluate("window.samePage")
    expect(project.visit("admin", "images/?state=skipped").get_by_text("Too dark")).to_be_visible()


def test_a_pen_draws_and_a_trackpad_pans(editor):
    devtools = editor.page.context.new_cdp_session(editor.page)
    before = editor.screen(0, 0)
    editor.page.mouse.move(400, 400)
    editor.page.mouse.wheel(-12, -9)
    for kind, at in (
        ("mousePressed", (50, 50)),
        ("mouseMoved", (150, 90)),
        ("mouseReleased", (150, 90)),
    ):
        x, y = editor.screen(*at)
        event = {"type": kind, "x": x, "y": y, "button": "left", "pointerType": "pen"}
        devtools.send("Input.dispatchMouseEvent", event)
    assert editor.screen(0, 0) == pytest.approx((before[0] + 12, before[1] + 9))
    assert geometry.bounds(editor.saved()[0]["points"]) == pytest.approx((50, 50, 150, 90), abs=1)


def test_a_click_on_a_word_just_clicked_out_is_not_its_next_corner(editor):
    for place in [(50, 50), (200, 50), (200, 90), (120, 66)]:
        editor.click(*place)
    assert box(50, 50, 200, 90) == points(editor)
    editor.keys("Escape", "Escape", "Escape")
    expect(editor.page.get_by_role("link", name="Signs")).to_be_focused()


def test_a_thousand_words_can_be_worked_on_with_only_those_in_view_in_the_page(new_project):
    places = [(10 * (n % 40), 10 * (n // 40)) for n in range(1000)]
    words = [Word(box(x, y, x + 8, y + 6), f"w{n}") for n, (x, y) in enumerate(places)]
    press(
        page := new_project({"a.jpg": photo(1), "gt_a.txt": icdar(words)}).visit("annotator"),
        "Next image",
    )
    editor = Canvas(page)
    editor.click(394, 243)
    expect(page.locator("#words [aria-selected=true]")).to_have_text("w999")
    editor.keys("Shift+Tab", "Enter", *"typed", "Enter", "f")
    editor.write(50, 270, 150, 290, "drawn")
    assert editor.saved_texts()[998:] == ["typed", "w999", "drawn"]
    assert editor.rows.count() < 50
