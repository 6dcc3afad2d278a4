"""Read photos with a run's spotter. This loads torch."""

from collections.abc import Callable
from threading import Lock

from PIL import Image

from ml.prelabel.found import Found
from ml.runs import files
from ml.runs.models import Run
from ml.spotter.model import Spotter
from ml.spotter.spotting import final, spot_picture
from textocr.errors import InputError


def run_reader(run_id: int) -> Callable[[Image.Image], list[Found]]:
    """Gives an upright picture's final words, best first. Any thread may call it."""
    run = Run.objects.filter(pk=run_id).first()
    if run is None:
        raise InputError(f"There is no run {run_id}.")
    if run.model != Run.Model.SPOTTER:
        raise InputError(f"Run {run_id} is of {run.get_model_display()}, not of a spotter.")
    if run.state != Run.State.SUCCEEDED:
        raise InputError(f"Run {run_id} has no weights to read with: it is {run.state}.")
    spotter, busy = Spotter.parse(files.read(run.weights_file)), Lock()

    def read(picture: Image.Image) -> list[Found]:
        with busy:  # one photo already takes every core
            spotted = final(spot_picture(spotter, picture), spotter.thresholds)
        found = (Found(s.word, s.box_score * s.text_score) for s in spotted if s.word.text)
        return sorted(found, key=lambda one: -one.score)

    return read
