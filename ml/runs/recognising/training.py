from collections.abc import Sequence
from functools import partial

from PIL import Image

from ml.data import Outcome, Scene, Watcher
from ml.prelabel.engine import Engine
from ml.presets import PRESETS
from ml.recognisers import training
from ml.recognisers.model import Recogniser
from ml.runs.experiments import course
from ml.runs.experiments.rivals import Marker
from ml.runs.models import Run
from ml.runs.recognising.options import Options
from textocr.metrics import marks, words


def train(run: Run, options: Options, watcher: Watcher) -> Outcome:
    preset = course.settings(PRESETS[run.preset].recognisers, options)

    def fit(
        train: Sequence[Scene], val: Sequence[Scene], start: bytes | None
    ) -> tuple[bytes, dict[str, str]]:
        recogniser, facts = training.fit(
            run.model, train, val, preset, start=start, seed=run.seed, watcher=watcher
        )
        return recogniser.dump(), facts

    marker = Marker(
        lambda data: partial(training.mark, Recogniser.parse(data, run.model)),
        _prelabelled,
        lambda scene: len(scene.words) / 4,
    )
    outcome = course.follow(run, fit, marker, watcher, origin="random weights")
    outcome.examples = []  # its gallery says more than outlines that it was given
    return outcome


def _prelabelled(engine: Engine, picture: Image.Image, scene: Scene) -> marks.Marks:
    truths = words.scorable(scene.words)
    return marks.of_crops(truths, [engine.read(picture, word.points).text for word in truths])
