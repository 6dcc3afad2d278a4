from dataclasses import replace

import numpy as np
import pytest
import torch
import torch.nn.functional as F
from PIL import Image

from ml import loop
from ml.data import Watcher
from ml.presets import PRESETS, Schedule
from ml.recognisers import crops, ctc, training
from ml.recognisers.model import STAGES, Batch, Recogniser
from ml.recognisers.rectifier import Rectifier
from tests.scenes import box
from textocr.crops import straighten
from textocr.word import Word

SMOKE, PAPER = (PRESETS[name].recognisers.fresh for name in ("smoke", "paper"))


@pytest.mark.parametrize(
    ("name", "count"),
    [("crnn", 8_451_621), ("rosetta", 44_282_885), ("starnet", 48_858_093), ("attn", 49_555_182)],
)
def test_the_paper_preset_has_the_published_parameters(name, count):
    assert sum(p.numel() for p in Recogniser(name, PAPER.size).parameters()) == count


@pytest.mark.parametrize("name", STAGES)
def test_the_published_layers_take_a_step_and_read(scenes, name):
    size = replace(SMOKE.size, quick_start=False)
    preset = replace(PAPER, size=size, schedule=replace(PAPER.schedule, steps=1, batch=2))
    model, facts = training.fit(name, scenes[:1], [], preset, seed=0, watcher=Watcher())
    (marked,) = training.mark(Recogniser.parse(model.dump(), name), scenes[1:2], Watcher(), "")
    assert (facts["Steps"], marked.counts["accuracy"][1]) == ("1", 3)


@pytest.mark.parametrize("name", ["crnn", "attn"])
def test_it_learns_to_read(scenes, name):
    torch.manual_seed(0)
    real = crops.cut(scenes[:1], Watcher(), "")
    model, batch = Recogniser(name, SMOKE.size), Batch(torch.tensor(real.pixels), real.texts)
    schedule = Schedule(steps=110, batch=1, rate=8e-3, max_gradient_norm=5, drops=(110,))
    loop.train(
        model,
        [0],
        lambda *_: batch,
        schedule,
        seed=0,
        watcher=Watcher(),
        rate_factors={"rectifier.": 0.01},
    )
    assert model.read(batch.crops) == [text.lower() for text in real.texts]


def test_it_trains_on_the_crops_that_the_editor_shows(scenes):
    upside_down = Word((200, 80, 20, 80, 20, 20, 200, 20), "x")
    (crop,) = crops.cut([replace(scenes[0], words=[upside_down])], Watcher(), "").pixels
    shown = straighten(Image.open(scenes[0].open_picture()), upside_down.points)
    assert np.abs(np.array(shown.convert("L").resize((100, 32)), int) - crop).max() <= 2


def test_the_spline_at_rest_samples_each_pixel_s_centre():
    pictures = torch.rand(2, 1, 32, 100)
    level = F.affine_grid(torch.eye(2, 3).expand(2, 2, 3), pictures.shape, align_corners=False)
    expected = F.grid_sample(pictures, level, padding_mode="border", align_corners=True)
    assert torch.allclose(Rectifier(16, level_start=True)(pictures), expected, atol=1e-3)


def test_ctc_merges_repeats_and_keeps_the_surest_column():
    logits = (
        F.one_hot(torch.tensor([[0, 2, 2, 0, 2, 1, 1], [0] * 7]), 3) * torch.arange(1.0, 8)[:, None]
    )
    classes, probabilities = ctc.read(logits)
    assert classes.tolist() == [[2, 2, 1, 0, 0, 0, 0], [0] * 7]
    assert torch.allclose(probabilities[0, :3], logits[0, [2, 4, 6]].softmax(1))


def test_unspellable_words_are_counted_and_harm_nothing(scenes):
    texts = ["a" * 40, "café€", "&", "fine"]
    scene = replace(scenes[0], words=[Word(box(0, 0, 90, 30), text) for text in texts])
    preset = replace(SMOKE, synthetic=0, schedule=replace(SMOKE.schedule, steps=2, batch=3))
    _, facts = training.fit("attn", [scene], [], preset, seed=0, watcher=Watcher())
    assert (facts["Steps"], facts["Training words cut short or partly unknown"][:2]) == ("2", "3 ")
    assert [word.text for word in scene.words] == texts
