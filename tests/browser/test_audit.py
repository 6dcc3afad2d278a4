"""The exam, and an audit by keyboard alone."""

from dataclasses import replace

from playwright.sync_api import expect

from tests.browser.people import Canvas, look, press
from tests.scenes import icdar, labelled, photo, scene
from textocr import geometry

WORDS = scene(1)[1]
TEXTS = [word.text for word in WORDS]


def annotate(editor, words):
    for word in words:
        editor.write(*geometry.bounds(word.points), word.text)
    editor.finish()


def test_the_exam_draws_the_right_words_and_gates_real_work(new_project):
    project = new_project(labelled([1]) | {"real.jpg": photo(2)}, "accepted", suggest=True)
    project.call("audit-bulk/", {"action": "exam", "state": "accepted"})
    page = project.visit("annotator")
    look(page, "before-exam")
    press(page, "Sit the exam")
    annotate(Canvas(page), [WORDS[0], replace(WORDS[1], text="Wrong")])
    expect(page.locator("#exam")).to_contain_text("You scored 40%")
    expect(page.locator("#feedback li")).to_contain_text(
        [f"Right: {text}" for text in TEXTS[1:]][:1]
    )
    look(page, "exam")
    press(page, "Next image")
    expect(page.locator("#notice")).to_contain_text("another try")

    admin = project.visit("admin", "scorecards/")
    look(admin, "scorecards")
    with admin.expect_navigation():
        press(admin, "Sit again")
    with page.expect_navigation():
        press(page, "Next image")
    annotate(Canvas(page), WORDS)
    expect(page.locator("#exam")).to_contain_text("passed")
    Canvas(page).finish()
    expect(Canvas(page).page.locator("#exam")).to_be_empty()


def test_work_is_corrected_returned_with_issues_and_resubmitted(new_project):
    project = new_project({"a.jpg": photo(1)})
    press(annotator := project.visit("annotator"), "Next image")
    annotate(Canvas(annotator), [WORDS[0], replace(WORDS[1], text="Wrong")])

    press(auditor := project.visit("auditor"), "Next submission")
    review = Canvas(auditor)
    expect(review.rows).to_have_count(3, timeout=60_000)
    review.keys("c", "Escape", "Escape")
    review.rows.filter(has_text="Wrong text").click()
    look(auditor, "review-grid")
    review.keys("p", "c")
    review.rows.filter(has_text="Missing").click()
    review.keys("1")
    review.rows.filter(has_text=TEXTS[0]).click()
    review.keys("3", "0", *"Tighter", "Enter")
    look(auditor, "review-issues")
    review.finish()

    press(annotator, "Next image")
    editor = Canvas(annotator)
    issues = annotator.locator("#feedback li")
    expect(issues).to_have_count(3)
    expect(issues.filter(has_text="Wrong text")).to_contain_text(f"Given: WrongRight: {TEXTS[1]}")
    issues.filter(has_text="Tighter").get_by_label("Reply").fill("It is tight")
    editor.keys("Enter")
    expect(issues.filter(has_text="Tighter")).to_contain_text("You: It is tight")
    look(annotator, "returned")
    annotate(editor, [WORDS[2]])

    press(auditor, "Next submission")
    review = Canvas(auditor)
    expect(review.rows.filter(has_text="New")).to_contain_text([TEXTS[2]])
    expect(auditor.locator("#feedback")).to_contain_text("annotator: It is tight")
    expect(review.rows).to_have_count(2)
    look(auditor, "resubmission")
    review.keys("l")
    expect(review.rows).to_have_count(3)
    review.finish()
    look(auditor, "overview")
    for rest in ("scorecards/", "guidelines/"):
        look(project.visit("annotator", rest), f"own-{rest[:-1]}")


def test_suspects_across_images_are_settled_in_a_grid(new_project):
    files = {"a.jpg": photo(1), "gt_a.txt": icdar([replace(WORDS[0], text="Wrong"), *WORDS[1:]])}
    files |= {"b.jpg": photo(2), "gt_b.txt": icdar([replace(w, text="Bad") for w in scene(2)[1]])}
    project = new_project(files, "accepted")
    page = project.visit("auditor", "words/")
    press(page, "Score them")
    cards = page.locator("#word-grid li")
    while page.get_by_text("Not scored yet").count() or not cards.count():
        page.wait_for_timeout(500)
        page.reload()
    expect(cards.first).to_be_focused()
    for key in ("p", "x", "i", "Enter", *"Typed", "Enter"):
        page.keyboard.press(key)
    done = ["✓ Corrected", "✓ Dismissed", "✓ Corrected", "✓ Corrected"]
    expect(cards.locator("output")).to_have_text(done)
    look(page, "word-grid")
    page.get_by_label("Text to find").fill("typed")
    press(page, "Search")
    expect(cards).to_have_count(1)
    look(project.visit("admin", "guidelines/"), "guidelines-page")


def test_a_question_is_written_audited_and_answered(new_project):
    project = new_project(labelled([1]), "accepted")
    project.call("bulk/", {"action": "question"})
    press(writer := project.visit("annotator"), "Next image")
    page = Canvas(writer)
    writer.route("**/text/", lambda route: route.abort())
    writer.keyboard.type("What is <b>on</b> top?")
    writer.unroute("**/text/")
    writer.reload()
    expect(writer.locator("#written")).to_have_value("What is <b>on</b> top?")
    look(writer, "question")
    page.finish()
    press(auditor := project.visit("auditor"), "Next submission")
    review = Canvas(auditor)
    look(auditor, "question-review")
    review.finish()
    press(auditor, "Next image")
    expect(auditor.locator("#prompt")).to_have_text("What is <b>on</b> top?")
