"""The one training loop."""

from ml.loop.checkpoints import Tally
from ml.loop.fitting import train

__all__ = ["Tally", "train"]
