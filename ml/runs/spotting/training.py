from dataclasses import replace

from ml.data import Outcome, Watcher
from ml.presets import PRESETS
from ml.runs.models import Run
from ml.runs.scenes import export_splits, splits_facts
from ml.runs.spotting.options import Options
from ml.spotter.training import train_spotter


def train(run: Run, options: Options, watcher: Watcher) -> Outcome:
    preset = PRESETS[run.preset].spotter
    preset = replace(preset, alphabet=options.alphabet or preset.alphabet)
    splits = export_splits(run)
    outcome = train_spotter(splits, preset, run.seed, watcher)
    outcome.facts = splits_facts(splits) | outcome.facts
    return outcome
