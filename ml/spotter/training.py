"""Train a spotter and score it."""

from collections.abc import Sequence
from functools import partial
from itertools import product
from typing import Any

import torch

from ml import device, loop
from ml.data import Outcome, Scene, Splits, Watcher
from ml.presets import SpotterPreset
from ml.spotter import trunk
from ml.spotter.alphabet import STEPS, Alphabet
from ml.spotter.batches import training_batch
from ml.spotter.model import LOWEST_BOX_SCORE, Spotter
from ml.spotter.spotting import Spotted, final, spot
from textocr.errors import InputError
from textocr.metrics import spotting

_BOX_THRESHOLDS = (LOWEST_BOX_SCORE, 0.3, 0.5, 0.7, 0.9)
_TEXT_THRESHOLDS = (0.0, 0.3, 0.5, 0.7, 0.8, 0.9)
_EXAMPLES = 12


def train_spotter(splits: Splits, preset: SpotterPreset, seed: int, watcher: Watcher) -> Outcome:
    texts = [word.text for scene in splits.train for word in scene.words if word.legible]
    if not texts:
        raise InputError("The training images hold no legible word to learn from.")
    torch.manual_seed(seed)
    alphabet = Alphabet.of(texts, preset.alphabet)
    spotter = Spotter(preset.size, alphabet, preset.mask_rois, preset.map_weights)
    trunk.load_imagenet(spotter.trunk, preset.size.depth)
    make_batch = partial(training_batch, preset, alphabet)
    tally = loop.train(
        spotter,
        splits.train,
        make_batch,
        preset.schedule,
        seed=seed,
        watcher=watcher,
        rate_factors=preset.rate_factors,
        likeness=None if preset.crop else lambda scene: scene.aspect,
    )

    spotter.thresholds = preset.thresholds or _best_thresholds(spotter, splits.val, watcher)
    found = [final(s, spotter.thresholds) for s in spot(spotter, splits.test, watcher, "Testing")]
    matchings = _match(splits.test, found)
    facts = {
        "Device": device.describe(),
        "Started from": trunk.IMAGENET[preset.size.depth],
        "Steps": tally.describe(),
        "Legible test words": f"{sum(matching.truths for matching in matchings):,}",
        "Thresholds": "box {}, text {}".format(*spotter.thresholds),
    }
    if unspelt := sum(not alphabet.can_spell(text) for text in texts):
        facts["Training words cut short or partly unknown"] = (
            f"{unspelt:,} (over {STEPS - 1} characters, or with one outside the alphabet)"
        )
    examples = list(map(_example, splits.test[:_EXAMPLES], found, matchings))
    return Outcome(spotter.dump(), spotting.score(matchings), facts, examples)


def _match(scenes: Sequence[Scene], found: list[list[Spotted]]) -> list[spotting.Matching]:
    pairs = zip(scenes, found, strict=True)
    return [spotting.match(scene.words, [s.word for s in spotted]) for scene, spotted in pairs]


def _best_thresholds(
    spotter: Spotter, scenes: Sequence[Scene], watcher: Watcher
) -> tuple[float, float]:
    """The pair with the best sum of detection and end-to-end F."""
    spotted = spot(spotter, scenes, watcher, "Choosing thresholds")

    def merit(thresholds: tuple[float, float]) -> float:
        scores = spotting.score(_match(scenes, [final(s, thresholds) for s in spotted]))
        return sum(score["f"] for score in scores.values())

    return max(product(_BOX_THRESHOLDS, _TEXT_THRESHOLDS), key=merit)


def _example(scene: Scene, found: list[Spotted], matching: spotting.Matching) -> dict[str, Any]:
    verdicts = {n: "right" if right else "misread" for _, n, right in matching.pairs}
    hit = {truth for truth, _, _ in matching.pairs}
    shown = [
        *((w, "missed") for n, w in enumerate(scene.words) if w.legible and n not in hit),
        *(
            (spotted.word, verdicts.get(n, "extra"))
            for n, spotted in enumerate(found)
            if n not in matching.ignored
        ),
    ]
    words = [{"points": w.points, "text": w.text, "verdict": verdict} for w, verdict in shown]
    return {"image": scene.key, "words": words}
