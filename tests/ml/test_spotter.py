from dataclasses import replace

import numpy as np
import pytest
import shapely
import timm
import torch
from PIL import Image

from ml.data import Watcher
from ml.presets import PRESETS
from ml.spotter import trunk
from ml.spotter.alphabet import Alphabet
from ml.spotter.batches import training_batch
from ml.spotter.model import Spotter
from ml.spotter.proposals import propose
from ml.spotter.regions import Regions
from ml.spotter.segmentation import TEXT
from ml.spotter.spotting import describe, mark, spot_picture
from ml.spotter.training import fit
from tests.scenes import box
from textocr import geometry
from textocr.metrics import spotting
from textocr.word import Word

SMOKE = PRESETS["smoke"].spotter
PLAIN = replace(SMOKE, crop=None, max_rotation=0, recolour=False, train_sides=(300,))
PUBLISHED = replace(PLAIN, size=replace(SMOKE.size, strip_channels=0), strips=0)
ALPHABET = Alphabet("abcefo", fold_case=True)


@pytest.mark.parametrize("depth", [18, 50])
def test_the_trunk_computes_what_its_imagenet_source_does(depth):
    ours, images = trunk.build(depth, 32), torch.randn(1, 3, 64, 64)
    trunk.load_imagenet(ours, depth)
    source = timm.create_model(trunk.IMAGENET[depth].removeprefix("timm/"), pretrained=True).eval()
    assert torch.allclose(
        ours.bottom_up(images)["res5"], source.forward_features(images), atol=1e-3
    )


def test_hard_masks_are_the_cells_inside_each_polygon():
    outlines = [
        np.array([(0, 21), (50, 0), (101, 20), (95, 43), (50, 22), (5, 40)], np.float32),
        np.array([(7, 3), (30, 9), (11, 29)], np.float32),
    ]
    regions = Regions.of([0, 0], outlines)
    for mask, outline, (left, top, right, bottom) in zip(
        regions.masks(16), outlines, regions.boxes.tolist(), strict=True
    ):
        centres = (np.arange(16) + 0.5) / 16
        x, y = np.meshgrid(left + centres * (right - left), top + centres * (bottom - top))
        assert (mask[0].cpu().numpy() == shapely.contains_xy(shapely.Polygon(outline), x, y)).all()


def test_a_perfect_text_map_proposes_the_words(scenes):
    batch = training_batch(PLAIN, ALPHABET, scenes[:1], np.random.default_rng(0))
    regions = propose((batch.text_map == TEXT).float(), batch.pictures.sizes, 2, strict=True)
    found = [Word(tuple(polygon.ravel().tolist())) for polygon in regions.polygons]
    assert spotting.score([spotting.match(scenes[0].words, found)])["detection"]["f"] == 1


@pytest.mark.parametrize("preset", [SMOKE, PRESETS["paper"].spotter])
@pytest.mark.parametrize("seed", range(4))
def test_outlines_follow_the_pixels_through_augmentation(scenes, preset, seed):
    batch = training_batch(
        replace(preset, recolour=False), ALPHABET, scenes[:1], np.random.default_rng(seed)
    )
    pixels = batch.pictures.pixels[0].numpy()
    # The ink is black and the paper light, but the corners of a turned canvas are black too.
    assert batch.legible.any()
    for shape in geometry.shapes(batch.words.polygons[batch.legible].flatten(1).tolist()):
        y, x = np.indices(pixels.shape[:2]) + 0.5
        ink = pixels.max(2) < 90
        assert ink[shapely.contains_xy(shape, x, y)].mean() > 0.12
        rim = shape.buffer(6).difference(shape.buffer(3))
        assert ink[shapely.contains_xy(rim, x, y) & (pixels.max(2) > 0)].mean() < 0.02


@pytest.mark.parametrize(
    "words",
    [
        [],
        [Word(box(20, 20, 120, 60), "", "illegible")],
        [Word((0, 0, 100, 40, 100, 0, 0, 40), "tie"), Word((0, 0, 5, 0, 9, 0), "flat")],
        [Word(box(-5, 10, 60, 40), "off"), Word(box(900, 900, 950, 950), "gone")],
        [Word(box(20, 20, 300, 60), "a" * 40), Word(box(20, 90, 120, 130), "café€")],
    ],
    ids=["wordless", "illegible", "unsound", "off the photo", "unspellable"],
)
@pytest.mark.parametrize("preset", [PLAIN, PUBLISHED], ids=["strips", "features"])
def test_awkward_images_give_finite_losses_and_gradients(scenes, words, preset):
    torch.manual_seed(0)
    spotter = Spotter(preset.size, ALPHABET, map_weights=SMOKE.map_weights)
    spotter.has_character_map = True
    trunk.load_imagenet(spotter.trunk, 18)
    batch = training_batch(
        replace(preset, train_sides=(128,)),
        ALPHABET,
        [replace(scenes[0], words=words)],
        np.random.default_rng(0),
    )
    total = sum(spotter(batch).values())
    total.backward()
    assert total.isfinite()
    assert all(p.grad.isfinite().all() for p in spotter.parameters() if p.grad is not None)


@pytest.mark.parametrize("preset", [PLAIN, PUBLISHED], ids=["strips", "features"])
def test_given_words_have_features_that_pass_gradients_back(scenes, preset):
    spotter = Spotter(preset.size, ALPHABET).eval()
    trunk.load_imagenet(spotter.trunk, 18)
    some, none = describe(spotter, [scenes[0], replace(scenes[1], words=[])])
    assert (some.fc7.shape, some.hidden.shape, len(none.fc7)) == ((3, 256), (3, 128), 0)
    (some.fc7.sum() + some.hidden.sum()).backward()
    for part in (spotter.trunk, spotter.reader):
        assert any(p.grad is not None and p.grad.any() for p in part.parameters())


def test_a_run_counts_the_words_that_it_cannot_spell(scenes):
    words = [Word(box(20, 20, 300, 60), text) for text in ("a" * 40, "café€", "Fine")]
    preset = replace(PLAIN, train_sides=(128,), schedule=replace(SMOKE.schedule, steps=1, batch=1))
    _, facts = fit([replace(scenes[0], words=words)], [], preset, seed=0, watcher=Watcher())
    assert facts["Training words cut short or partly unknown"].startswith("2 ")


def test_character_boxes_teach_the_character_map():
    preset = replace(PUBLISHED, synthetic=1, schedule=replace(SMOKE.schedule, steps=1, batch=1))
    losses = {}
    watcher = Watcher()
    watcher.losses = lambda step, means: losses.update(means)
    spotter, _ = fit([], [], preset, seed=0, watcher=watcher)
    assert set(losses) == {"text_map", "box_class", "box", "mask", "character_map", "text"}
    assert losses["character_map"] > 1
    assert Spotter.parse(spotter.dump()).has_character_map


@pytest.mark.parametrize("preset", [PLAIN, PUBLISHED], ids=["strips", "features"])
def test_there_is_no_cap_of_a_hundred_words(monkeypatch, preset):
    torch.manual_seed(0)
    spotter = Spotter(replace(preset.size, channels=8, state=8), ALPHABET).eval()
    spotter.has_character_map = True
    spotter.mask_head.instance.bias.data.fill_(30)
    rows, columns = torch.meshgrid(torch.arange(320), torch.arange(320), indexing="ij")
    text_map = torch.where((rows % 20 // 5 == 1) & (columns % 40 // 10 % 3 > 0), 9.0, -9)[None]
    monkeypatch.setattr(spotter, "_segment", lambda _: (torch.zeros(1, 8, 80, 80), text_map))
    spotted = spot_picture(spotter, Image.new("RGB", (640, 640)))
    assert len(spotted) == 16 * 8
    assert len({geometry.bounds(s.word.points) for s in spotted}) == 16 * 8
    assert not any(geometry.is_counter_clockwise(s.word.points) for s in spotted)


def test_a_short_training_finds_words_and_its_weights_read_alike(scenes):
    preset = replace(
        PLAIN,
        size=replace(SMOKE.size, short_side=192),
        train_sides=(192,),
        schedule=replace(SMOKE.schedule, steps=60, batch=1, max_epochs=None),
    )
    spotter, _ = fit(scenes[:2], scenes[:2], preset, seed=0, watcher=Watcher())
    marks = mark(spotter, scenes[:2], Watcher(), "")
    hits, total = np.sum([marked.counts["detection.f"] for marked in marks], axis=0)
    assert hits / total > 0.6
    assert mark(Spotter.parse(spotter.dump()), scenes[:2], Watcher(), "") == marks
