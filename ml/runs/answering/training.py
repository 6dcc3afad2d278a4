from django.conf import settings

from ml.data import Outcome, Watcher
from ml.m4c.presets import PRESETS
from ml.m4c.training import train_pixelm4c
from ml.runs.answering.options import Options
from ml.runs.answering.subjects import run_parts
from ml.runs.files import read
from ml.runs.models import Run


def train(run: Run, options: Options, watcher: Watcher) -> Outcome:
    parts = run_parts(run, options)
    outcome = train_pixelm4c(
        parts,
        options.setup(run),
        PRESETS[run.preset],
        spotter=read(run.spotter.weights_file) if run.spotter else None,
        cache=settings.SIGHTS_CACHE,
        seed=run.seed,
        watcher=watcher,
    )
    if options.extra:
        count = sum(len(subject.questions) for subject in parts.extra)
        outcome.facts["Extra data"] = f"{count:,} of {options.extra}'s questions"
    return outcome
