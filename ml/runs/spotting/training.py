from collections.abc import Sequence
from dataclasses import replace
from functools import partial

from PIL import Image

from ml.data import Outcome, Scene, Watcher
from ml.prelabel.engine import Engine
from ml.prelabel.found import final
from ml.presets import PRESETS
from ml.runs.experiments import course
from ml.runs.experiments.rivals import Marker
from ml.runs.models import Run
from ml.runs.spotting.options import Options
from ml.spotter import spotting, training, trunk
from ml.spotter.model import Spotter
from textocr.metrics import marks


def train(run: Run, options: Options, watcher: Watcher) -> Outcome:
    preset = course.settings(PRESETS[run.preset].spotters, options)
    preset = replace(preset, alphabet=options.alphabet or preset.alphabet)

    def fit(
        train: Sequence[Scene], val: Sequence[Scene], start: bytes | None
    ) -> tuple[bytes, dict[str, str]]:
        spotter, facts = training.fit(
            train, val, preset, start=start, seed=run.seed, watcher=watcher
        )
        return spotter.dump(), facts

    marker = Marker(
        lambda data: partial(spotting.mark, Spotter.parse(data)), _prelabelled, lambda _: 1
    )
    return course.follow(run, fit, marker, watcher, origin=trunk.IMAGENET[preset.size.depth])


def _prelabelled(engine: Engine, picture: Image.Image, scene: Scene) -> marks.Marks:
    found = final(engine.detect(picture))
    return marks.of_spotting(scene.words, [one.word for one in found])
