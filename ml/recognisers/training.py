"""Train a recogniser, and mark it."""

from collections.abc import Sequence
from dataclasses import replace
from functools import partial
from itertools import islice

import numpy as np
import torch

from ml import loop, weights
from ml.data import Scene, Watcher
from ml.presets import RecogniserPreset
from ml.recognisers.crops import Crops, cut, training_batch
from ml.recognisers.model import LONGEST, Recogniser
from textocr.errors import InputError
from textocr.metrics import marks, words

_AT_ONCE = 128
_MOST_VALIDATED = 3000
_SHOWINGS = 60  # of each real word, where generated ones make up the rest
_LEAST_GENERATED = 0.4


def fit(
    name: str,
    train: Sequence[Scene],
    val: Sequence[Scene],
    preset: RecogniserPreset,
    *,
    start: bytes | None = None,
    seed: int,
    watcher: Watcher,
) -> tuple[Recogniser, dict[str, str]]:
    """The trained model, and what a reader of its scores should know."""
    torch.manual_seed(seed)
    recogniser = Recogniser(name, preset.size)
    if start:
        weights.load_into(recogniser, start)
    real = cut(_sample(train, preset.max_words, seed), watcher, "Cutting training words")
    if not real.texts and preset.synthetic != 1:
        raise InputError("The training images hold no word with a letter or a digit to learn from.")
    held = cut(_sample(val, _MOST_VALIDATED, 0), watcher, "Cutting validation words")
    schedule, synthetic = preset.schedule, preset.synthetic
    if synthetic is None:
        shown = _SHOWINGS * len(real.texts) / (schedule.steps * schedule.batch)
        synthetic = max(1 - shown, _LEAST_GENERATED)

    def accuracy() -> float:
        return words.score(held.texts, _read(recogniser, held, Watcher(), ""))["accuracy"]

    tally = loop.train(
        recogniser,
        range(len(real.texts) or schedule.batch),
        partial(training_batch, real, synthetic, preset.augment),
        schedule,
        seed=seed,
        watcher=watcher,
        rate_factors={"rectifier.": 0.1} if preset.size.quick_start else {},
        validate=accuracy if held.texts else None,
    )
    facts = {
        "Steps": tally.describe(),
        "Parameters": f"{sum(p.numel() for p in recogniser.parameters()):,}",
        "Training words": f"{len(real.texts):,}; {synthetic:.0%} of the crops shown were generated",
    }
    texts = (word.text for scene in train for word in scene.words if word.legible)
    if changed := sum(words.fold(text)[:LONGEST] != text.lower() for text in texts):
        facts["Training words cut short or partly unknown"] = (
            f"{changed:,} (over {LONGEST} characters, or with one that is not a letter or a digit)"
        )
    return recogniser, facts


def mark(
    recogniser: Recogniser, scenes: Sequence[Scene], watcher: Watcher, stage: str
) -> list[marks.Marks]:
    wanted = [replace(scene, words=words.scorable(scene.words)) for scene in scenes]
    texts = iter(_read(recogniser, cut(wanted, watcher, "Cutting test words"), watcher, stage))
    return [marks.of_crops(s.words, list(islice(texts, len(s.words)))) for s in wanted]


def _sample(scenes: Sequence[Scene], most: int | None, seed: int) -> list[Scene]:
    """Scenes at random, with only their scorable words, until there are this many words."""
    chosen = []
    for number in np.random.default_rng(seed).permutation(len(scenes)):
        kept = list(islice(words.scorable(scenes[number].words), most))
        chosen.append(replace(scenes[number], words=kept))
        if most is not None and not (most := most - len(kept)):
            break
    return chosen


def _read(recogniser: Recogniser, crops: Crops, watcher: Watcher, stage: str) -> list[str]:
    texts: list[str] = []
    for start in range(0, len(crops.texts), _AT_ONCE):
        texts += recogniser.read(torch.from_numpy(crops.pixels[start : start + _AT_ONCE]))
        watcher.progress(stage, len(texts), len(crops.texts))
    return texts
