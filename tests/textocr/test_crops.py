import math

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from PIL import Image

from tests.scenes import box, fixture, scene
from textocr.crops import straighten

PICTURE = scene(1)[0]


def same(one, other):
    return one.size == other.size and np.abs(np.asarray(one, int) - np.asarray(other)).max() <= 1


@pytest.mark.parametrize("quarters", range(4))
def test_the_first_edge_decides_which_way_is_up(quarters):
    tall = box(50, 30, 62, 70)
    crop = straighten(PICTURE, tall[2 * quarters :] + tall[: 2 * quarters])
    assert same(crop, PICTURE.crop((50, 30, 62, 70)).rotate(90 * quarters, expand=True))


@pytest.mark.parametrize(
    "points",
    [
        (10, 10, 30, 10, 70, 10, 110, 10, 110, 50, 10, 50),
        (10, 10, 110, 10, 110, 50, 90, 50, 40, 50, 10, 50),
        (10, 10, 110, 10, 110, 10, 110, 50, 10, 50, 10, 10),
    ],
)
def test_top_and_bottom_may_have_any_number_of_points(points):
    assert same(straighten(PICTURE, points), PICTURE.crop((10, 10, 110, 50)))


def test_a_curved_word_comes_out_level():
    y, x = np.mgrid[-200:0, -200:200] + 0.5
    outer, right = np.hypot(x, y) > 130, x > 0
    picture = Image.fromarray(np.dstack([outer, right, outer]).astype(np.uint8) * 255)
    angles = [math.radians(-150 + 20 * n) for n in range(7)]
    arcs = [(150, a) for a in angles] + [(110, a) for a in angles[::-1]]
    points = [v for r, a in arcs for v in (200 + r * math.cos(a), 200 + r * math.sin(a))]
    crop = np.asarray(straighten(picture, points, 32))
    assert crop.shape == (32, pytest.approx(218, abs=4), 3)
    assert crop[:11, :, 0].min() > 240 > 15 > crop[-13:, :, 0].max()
    assert crop[:, :100, 1].max() < 15 < 240 < crop[:, -100:, 1].min()


def test_what_runs_off_the_picture_is_black():
    crop = straighten(PICTURE, box(-5, 10, 60, 40))
    assert same(crop, PICTURE.crop((-5, 10, 60, 40)))


@given(
    st.lists(
        st.tuples(*[st.sampled_from([-1e6, 0, 0.01, 40, 100])] * 2), min_size=3, max_size=7
    ).filter(lambda corners: sum(-1e6 in corner for corner in corners) < 2)
)
def test_any_outline_gives_a_crop(corners):
    crop = straighten(Image.new("L", (80, 60)), [v for corner in corners for v in corner], 32)
    assert crop.height == 32
    assert 1 <= crop.width <= 4096


@pytest.mark.parametrize("case", fixture("crops"), ids=lambda case: case["name"])
def test_a_crop_is_as_in_the_editor(case):
    y, x = np.mgrid[:40, :60]
    picture = Image.fromarray(np.dstack([x * 4 + y, x * y, y * 6]).astype(np.uint8))
    crop = straighten(picture, case["points"])
    assert (list(crop.size), crop.tobytes().hex()) == (case["size"], case["rgb"])
