"""Train a spotter, and choose its thresholds."""

import string
from collections.abc import Sequence
from functools import partial
from itertools import product

import numpy as np
import torch

from ml import device, loop, weights
from ml.data import Scene, Watcher
from ml.presets import SpotterPreset
from ml.spotter import trunk
from ml.spotter.alphabet import STEPS, Alphabet
from ml.spotter.batches import Batch, training_batch
from ml.spotter.model import LOWEST_BOX_SCORE, NAME, Spotter
from ml.spotter.spotting import Spotted, corrected, final, lexicon_of, spot
from ml.synthetic import scenes as generated
from textocr.errors import InputError
from textocr.metrics import spotting
from textocr.word import Word

_BOX_THRESHOLDS = (LOWEST_BOX_SCORE, 0.3, 0.5, 0.7, 0.9)
_TEXT_THRESHOLDS = (0.0, 0.4, 0.5, 0.6, 0.7, 0.8, 0.9)
_WITHOUT_VALIDATION = (0.3, 0.5)
_PUBLISHED_LEXICON_THRESHOLD = 0.8
_MOST_VALIDATED, _MOST_CHOSEN_ON = 200 if device.ON_GPU else 40, 200  # photos
# What a base may be asked to learn later: ASCII, Latin-1, then Latin Extended-A.
_LATIN = string.printable[:94] + "€" + "".join(map(chr, range(0xA1, 0x180)))


def fit(
    train: Sequence[Scene],
    val: Sequence[Scene],
    preset: SpotterPreset,
    *,
    start: bytes | None = None,
    seed: int,
    watcher: Watcher,
) -> tuple[Spotter, dict[str, str]]:
    """The trained model, and what a reader of its scores should know."""
    texts = [word.text for scene in train for word in scene.words if word.legible]
    if not texts and preset.synthetic < 1:
        raise InputError("The training images hold no legible word to learn from.")
    torch.manual_seed(seed)
    spotter = _begun(preset, texts, start)
    spotter.has_character_map = not preset.size.strip_channels and (
        preset.synthetic > 0 or any(scene.characters for scene in train)
    )
    few = _spread(val, _MOST_VALIDATED)

    def validate() -> float:
        spotted = spot(spotter, few, Watcher(), "")
        return _merit(few, spotted, preset.thresholds or _WITHOUT_VALIDATION)

    def make_batch(chosen: list[Scene | None], rng: np.random.Generator) -> Batch:
        scenes = [
            s if s and rng.random() >= preset.synthetic else generated.scene(rng) for s in chosen
        ]
        return training_batch(preset, spotter.alphabet, scenes, rng)

    examples: Sequence[Scene | None] = train or [None] * preset.schedule.batch
    tally = loop.train(
        spotter,
        examples,
        make_batch,
        preset.schedule,
        seed=seed,
        watcher=watcher,
        rate_factors=preset.rate_factors,
        likeness=None if preset.crop else lambda scene: scene.aspect if scene else 0,
        validate=validate if few else None,
    )
    source = _set_thresholds(spotter, preset, _spread(val, _MOST_CHOSEN_ON), watcher)
    facts = {
        "Steps": tally.describe(),
        "Alphabet": f"{len(spotter.alphabet.characters)} characters",
        "Thresholds": "box {}, text {} ({})".format(*spotter.thresholds, source),
    }
    if preset.strips:
        facts["Reads from"] = "straightened strips, generated ones among them"
    if unspelt := sum(not spotter.alphabet.can_spell(text) for text in texts):
        facts["Training words cut short or partly unknown"] = (
            f"{unspelt:,} (over {STEPS - 1} characters, or with one outside the alphabet)"
        )
    return spotter, facts


def scores(spotter: Spotter, scenes: Sequence[Scene]) -> dict[str, dict[str, float]]:
    """Detection and end-to-end, with no lexicon."""
    spotted = spot(spotter, scenes, Watcher(), "")
    return _scores(scenes, [[s.word for s in final(some, spotter.thresholds)] for some in spotted])


def _begun(preset: SpotterPreset, texts: list[str], start: bytes | None) -> Spotter:
    """Trained weights bring their alphabet with them."""
    if start:
        alphabet = Alphabet(**weights.about(start, NAME)["alphabet"])
    else:
        # Generated words have every letter and digit, whatever the labels lack.
        sure = [string.ascii_letters + string.digits] if preset.synthetic or preset.strips else []
        alphabet = Alphabet.of(texts + sure if texts else [_LATIN], preset.alphabet)
    spotter = Spotter(preset.size, alphabet, preset.mask_rois, preset.map_weights)
    if start:
        weights.load_into(spotter, start)
    else:
        trunk.load_imagenet(spotter.trunk, preset.size.depth)
    return spotter


def _spread(scenes: Sequence[Scene], most: int) -> Sequence[Scene]:
    return scenes[:: max(len(scenes) // most, 1)][:most]


def _scores(scenes: Sequence[Scene], found: list[list[Word]]) -> dict[str, dict[str, float]]:
    return spotting.score(spotting.match_all([scene.words for scene in scenes], found))


def _merit(
    scenes: Sequence[Scene], spotted: list[list[Spotted]], thresholds: tuple[float, float]
) -> float:
    """Detection F counts double: end-to-end F alone would gain by dropping every doubtful word."""
    found = [[s.word for s in final(candidates, thresholds)] for candidates in spotted]
    both = _scores(scenes, found)
    return (2 * both["detection"]["f"] + both["end_to_end"]["f"]) / 3


def _set_thresholds(
    spotter: Spotter, preset: SpotterPreset, val: Sequence[Scene], watcher: Watcher
) -> str:
    """Returns where they came from."""
    if preset.thresholds:
        spotter.thresholds = preset.thresholds
        spotter.lexicon_threshold = _PUBLISHED_LEXICON_THRESHOLD
        return "as published"
    if not val:
        spotter.thresholds = _WITHOUT_VALIDATION
        return "the usual ones, for want of a val split"
    spotted = spot(spotter, val, watcher, "Choosing thresholds")
    pairs = product(_BOX_THRESHOLDS, _TEXT_THRESHOLDS)
    spotter.thresholds = box, _ = max(pairs, key=partial(_merit, val, spotted))
    lexicon = lexicon_of(spotter, val)

    def with_lexicon(text: float) -> float:
        found = [corrected(final(candidates, (box, text)), lexicon) for candidates in spotted]
        return _scores(val, found)["end_to_end"]["f"]

    spotter.lexicon_threshold = max(_TEXT_THRESHOLDS, key=with_lexicon)
    return "chosen on val"
