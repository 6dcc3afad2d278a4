"""Which models the pre-labeller uses. Pages import this, so it needs no network or OpenCV."""

import os


def model_paths() -> list[str]:
    """Of the detector and the recogniser, as they are set. Empty means the built-in one."""
    return [os.environ.get(f"TEXTOCR_{kind}", "") for kind in ("DETECTOR", "RECOGNISER")]


def models_name() -> str:
    """To store results under, so that those of different models are not mixed."""
    return " ".join(["pre-labeller", *model_paths()]).strip()
