import math
from concurrent.futures import ThreadPoolExecutor
from importlib.metadata import distribution

import pytest
from PIL import Image, ImageDraw, ImageFont

from ml.prelabel.engine import Engine
from ml.prelabel.found import Found, final
from ml.prelabel.reading import turned
from ml.prelabel.ribbon import Ribbon
from tests.scenes import box, scene
from textocr import geometry
from textocr.errors import InputError
from textocr.word import Legibility, Word

MODELS = distribution("rapidocr").locate_file("rapidocr/models")


@pytest.fixture(scope="module")
def engine():
    return Engine()


def lettered(letters, size=(320, 240), height=36):
    """Each of `letters` is a text, its middle, and its turn in degrees clockwise."""
    picture, font = Image.new("RGB", size, "ivory"), ImageFont.load_default(height)
    for text, middle, degrees in letters:
        layer = Image.new("L", size)
        ImageDraw.Draw(layer).text(middle, text, 255, font, "mm", stroke_width=height // 36)
        picture.paste("navy", mask=layer.rotate(-degrees, Image.Resampling.BICUBIC, center=middle))
    return picture


def arch(text):
    turns = [17 * (n - (len(text) - 1) / 2) for n in range(len(text))]
    spots = [(160 + 100 * math.sin(t), 160 - 100 * math.cos(t)) for t in map(math.radians, turns)]
    return lettered(zip(text, spots, turns, strict=True))


def overlap(one, other):
    return Ribbon.of(one).overlap(Ribbon.of(other))


def off_course(points, degrees):
    return abs((math.degrees(Ribbon.of(points).heading) - degrees + 180) % 360 - 180)


def test_level_words_get_upright_rectangles_and_their_case(engine):
    picture, words = scene(1)
    found = {one.word.text: one.word.points for one in final(engine.detect(picture))}
    assert found.keys() == {word.text for word in words}
    for word in words:
        assert found[word.text] == box(*geometry.bounds(found[word.text]))
        assert overlap(found[word.text], word.points) > 0.6


def test_a_line_is_parted_into_words(engine):
    found = final(engine.detect(lettered([("Fresh fish daily", (160, 60), 0)], (320, 120))))
    found.sort(key=lambda one: one.word.points[0])
    assert [one.word.text for one in found] == ["Fresh", "fish", "daily"]


@pytest.mark.parametrize("degrees", [30, 90, 180, 270])
def test_the_first_edge_is_the_reading_direction(engine, degrees):
    (one,) = final(engine.detect(lettered([("Market", (100, 100), degrees)], (200, 200))))
    assert (one.word.text, len(one.word.points), one.word.vertical) == ("Market", 8, False)
    assert off_course(one.word.points, degrees) < 8
    assert not geometry.is_counter_clockwise(one.word.points)


def test_stacked_letters_read_downwards_and_are_marked_vertical(engine):
    letters = [(letter, (60, 40 + 36 * n), 0) for n, letter in enumerate("HOTEL")]
    (one,) = final(engine.detect(lettered(letters, (120, 240))))
    assert (one.word.text, one.word.vertical) == ("HOTEL", True)
    assert off_course(one.word.points, 90) < 8


def test_another_script_is_found_but_not_transcribed(engine):
    picture = Image.new("RGB", (200, 100), "white")
    strokes = {  # of 中, 田 and 王
        40: [(0, 10, 36, 10, 36, 28, 0, 28, 0, 10), (18, 0, 18, 42)],
        86: [(2, 4, 34, 4, 34, 38, 2, 38, 2, 4), (18, 4, 18, 38), (2, 21, 34, 21)],
        132: [(2, 4, 34, 4), (5, 21, 31, 21), (0, 38, 36, 38), (18, 4, 18, 38)],
    }
    for left, lines in strokes.items():
        for line in lines:
            placed = [(left + x, 30 + y) for x, y in zip(line[::2], line[1::2], strict=True)]
            ImageDraw.Draw(picture).line(placed, "black", 4)
    (one,) = engine.detect(picture)
    assert (one.word.text, one.word.legibility) == ("", Legibility.NON_LATIN)
    assert engine.read(picture, one.word.points).legibility == Legibility.NON_LATIN


def test_a_curved_word_gets_a_curved_outline_of_few_points(engine):
    picture = arch("BREAKFAST")
    (one,) = final(engine.detect(picture))
    snapped = engine.snap(picture, box(35, 35, 285, 160))
    assert one.word.text == "BREAKFAST"
    for points in (one.word.points, snapped):
        assert 6 <= len(points) // 2 <= 16
        assert geometry.are_sound([points]) == [True]
        assert Ribbon.of(points).height < 45
        assert engine.read(picture, points).text == "BREAKFAST"


@pytest.mark.parametrize("size", [(1, 1), (3, 2), (5000, 1), (1, 5000), (200, 150)])
def test_blank_pictures_of_any_shape_hold_nothing(engine, size):
    picture, whole = Image.new("RGB", size, "grey"), box(0, 0, *size)
    assert engine.detect(picture) == []
    assert engine.word_at(picture, size[0] / 2, size[1] / 2) is None
    assert engine.snap(picture, whole) is None
    assert engine.read(picture, whole).legibility == Legibility.ILLEGIBLE


def test_a_huge_picture_gives_its_large_words_and_a_click_finds_its_fine_print(engine):
    picture = Image.new("RGB", (12000, 10000), "white")
    draw = ImageDraw.Draw(picture)
    draw.text((2000, 2000), "Harbour", "black", ImageFont.load_default(900))
    draw.text((9000, 8000), "tickets", "black", ImageFont.load_default(40), "mm")
    found = engine.detect(picture)
    assert final(found)[0].word.text == "Harbour"
    assert engine.word_at(picture, 9000, 8000, found).word.text == "tickets"


def test_a_click_gives_only_the_word_under_it(engine):
    picture = lettered([("North Station", (160, 60), 0)], (320, 240))
    assert engine.word_at(picture, 90, 60).word.text == "North"
    assert engine.word_at(picture, 220, 60).word.text == "Station"
    assert engine.word_at(picture, 160, 200) is None
    assert engine.word_at(picture, -500, math.nan) is None
    cached = Found(Word(box(40, 40, 140, 80), "cached"), 0.9)
    assert engine.word_at(picture, 90, 60, [cached]) is cached


@pytest.mark.parametrize("turns", range(4))
def test_reading_tells_how_to_turn_an_outline(engine, turns):
    picture, (word, *_) = scene(2)
    drawn = turned(word.points, -turns % 4)
    reading = engine.read(picture, drawn)
    assert (reading.text, reading.turns) == (word.text, turns)
    assert turned(drawn, reading.turns) == word.points
    assert 0 < len(set(reading.alternatives) - {word.text}) == len(reading.alternatives) <= 3


@pytest.mark.parametrize(
    "points",
    [
        (10, 10, 200, 80, 200, 10, 10, 80),
        (50, 50, 50, 50, 50, 50),
        (0, 9, 100, 9, 300, 9, 200, 9),
        box(-900, -900, -700, -850),
        box(-1e6, -1e6, 1e6, 1e6),
        box(0, 20, 1e6, 20.01),
    ],
)
def test_odd_outlines_are_answered(engine, points):
    picture, _ = scene(3)
    assert 0 <= engine.read(picture, points).score <= 1
    snapped = engine.snap(picture, points)
    assert snapped is None or geometry.are_sound([snapped]) == [True]


def test_a_rectangle_round_a_slanted_word_snaps_to_it(engine):
    snapped = engine.snap(lettered([("Library", (160, 120), -30)]), box(90, 60, 230, 180))
    assert off_course(snapped, -30) < 6
    assert 25 < Ribbon.of(snapped).height < 50


def test_threads_share_an_engine(engine):
    pictures = [lettered([(text, (80, 40), 0)], (160, 80)) for text in ("one", "two", "three")]
    with ThreadPoolExecutor(3) as threads:
        found = list(threads.map(engine.detect, pictures))
    assert [one.word.text for (one,) in found] == ["one", "two", "three"]


def test_thresholds_keep_legible_words_best_first():
    fair, good, poor = (Found(Word(box(0, 0, 9, 9), "a"), score) for score in (0.6, 0.9, 0.2))
    unread = Found(Word(box(0, 0, 9, 9), "", Legibility.ILLEGIBLE), 0.9)
    assert final([fair, poor, unread, good]) == [good, fair]


@pytest.mark.parametrize(
    ("setting", "file", "cause"),
    [
        ("TEXTOCR_DETECTOR", MODELS / "absent.onnx", "no such model"),
        ("TEXTOCR_DETECTOR", __file__, "not a usable ONNX model"),
        ("TEXTOCR_DETECTOR", MODELS / "PP-OCRv6_rec_small.onnx", "not a PP-OCR text detector"),
        ("TEXTOCR_RECOGNISER", MODELS / "PP-OCRv6_det_small.onnx", "not a PP-OCR text recogniser"),
    ],
)
def test_an_unusable_model_is_refused_by_name(monkeypatch, setting, file, cause):
    monkeypatch.setenv(setting, str(file))
    with pytest.raises(InputError, match=cause) as refusal:
        Engine.configured()
    assert str(file) in str(refusal.value)
