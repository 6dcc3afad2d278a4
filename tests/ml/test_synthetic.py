import numpy as np
import pytest
import shapely

from ml.synthetic import crops, fonts, lettering, scenes
from textocr import geometry


def test_there_are_many_faces_and_a_missing_glyph_is_left_out_of_the_label():
    faces, _ = fonts.typefaces()
    assert len(faces) > 50
    for face in faces:
        assert lettering.write("a中b", face, np.random.default_rng(0)).text == "ab"


@pytest.mark.parametrize("turn", [0, -2.5, 0.01, 2])
def test_each_character_s_outline_holds_its_ink(turn):
    rng = np.random.default_rng(0)
    word = lettering.write("Harbour", fonts.Typeface("arimo", 700, "normal"), rng)
    word = lettering.bend(word, turn) if turn else word
    y, x = np.nonzero(word.ink > 128)
    for shape in (
        shapely.Polygon(word.outline),
        shapely.union_all(shapely.polygons(word.characters)),
    ):
        assert shapely.contains_xy(shape.buffer(1.5), x + 0.5, y + 0.5).mean() > 0.99
    assert not geometry.is_counter_clockwise(tuple(word.outline.ravel().tolist()))


def test_scenes_have_sound_separate_words_with_their_characters():
    made = [scenes.scene(np.random.default_rng(seed)) for seed in range(25)]
    assert {len(word.points) for scene in made for word in scene.words} == {8, 24}
    for scene in made:
        outlines = [word.points for word in scene.words]
        assert all(geometry.are_sound(outlines))
        shapes = geometry.shapes(outlines)
        assert shapely.union_all(shapes).area > 0.98 * shapely.area(shapes).sum() - 1
        assert [len(c) for c in scene.characters] == [len(word.text) for word in scene.words]


def test_a_seed_gives_the_same_crop():
    one, again, other = (crops.crop((100, 32), np.random.default_rng(n)) for n in (1, 1, 2))
    assert (one[0].shape, one[1]) == ((32, 100), again[1])
    assert np.array_equal(one[0], again[0])
    assert not np.array_equal(one[0], other[0])
