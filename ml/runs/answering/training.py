from ml.data import Outcome, Watcher
from ml.m4c.presets import PRESETS
from ml.m4c.training import train_pixelm4c
from ml.runs.answering.options import Options
from ml.runs.files import read
from ml.runs.models import Run
from ml.runs.scenes import export_splits, splits_facts


def train(run: Run, options: Options, watcher: Watcher) -> Outcome:
    assert run.spotter
    weights = read(run.spotter.weights_file)
    splits = export_splits(run)
    outcome = train_pixelm4c(splits, weights, PRESETS[run.preset], run.seed, watcher)
    outcome.facts = splits_facts(splits) | outcome.facts
    return outcome
