from tests.scenes import box
from textocr.probe import caption_probe, reading_probe
from textocr.word import Word

BIG, LEFT, RIGHT = box(0, 0, 200, 60), box(0, 70, 90, 100), box(210, 70, 260, 100)


def asked(*words):
    return {question.text: question.answers[0] for question in reading_probe(words)}


def test_questions_follow_the_layout():
    assert asked(Word(BIG, "HOTEL"), Word(LEFT, "open"), Word(box(100, 70, 130, 100), "now")) == {
        "what is the largest word?": "HOTEL",
        "what is the smallest word?": "now",
        "what is the highest word?": "HOTEL",
        # Two words are under HOTEL, and two are lowest, so neither is asked.
        "which word is above open?": "HOTEL",
        "which word is to the right of open?": "now",
        "which word is above now?": "HOTEL",
        "which word is to the left of now?": "open",
    }


def test_unreadable_words_are_never_named_or_answers():
    assert asked(Word(BIG, "", "illegible"), Word(LEFT, "open")) == {
        "what is the smallest word?": "open",
        "what is the lowest word?": "open",
    }


def test_a_word_that_an_empty_answer_would_match_is_not_asked_for():
    assert asked(Word(BIG, "The")) == asked() == {}


def test_a_repeated_word_is_not_used_to_point():
    questions = asked(Word(BIG, "sale"), Word(LEFT, "open"), Word(RIGHT, "SALE"))
    assert "which word is above open?" in questions
    assert not any("sale" in question.lower() for question in questions)


def test_a_caption_quotes_the_largest_word_and_its_neighbours():
    words = [Word(BIG, "HOTEL"), Word(LEFT, "open"), Word(box(210, 10, 260, 50), "24")]
    assert caption_probe(words) == ["a sign that says HOTEL followed by 24 with open below it"]
    assert caption_probe([Word(BIG, "JOE'S"), Word(LEFT, "open")]) == caption_probe([]) == []
