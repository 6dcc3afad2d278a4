"""The two PP-OCR networks, run by ONNX Runtime. Their sessions may be shared between threads."""

import unicodedata
from importlib.metadata import distribution
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from ml.prelabel.ctc import FOREIGN, Alphabet, Frames
from ml.prelabel.ribbon import Pixels
from textocr import rules
from textocr.errors import InputError

type Heat = NDArray[np.float32]  # (H, W): the chance that a pixel is in the core of a line of text

_STRIDE = 32  # the detector's sides must be multiples of it
_TYPED_AS = dict(zip("‘’′`´“”„″–—―−‐。、・•", "'''''\"\"\"\"-----.,··", strict=True))  # noqa: RUF001


class _Network:
    def __init__(self, path: Path | None, bundled: str, threads: int) -> None:
        import onnxruntime  # slow to import, and web processes that never read need not

        # Located without importing rapidocr, which sets up logging and takes a second.
        self.path = path or Path(str(distribution("rapidocr").locate_file(bundled)))
        if not self.path.is_file():
            raise InputError(f"{self.path}: no such model file")
        options = onnxruntime.SessionOptions()
        options.intra_op_num_threads, options.log_severity_level = threads, 4
        # Every input has another shape, so a plan of its memory would never be used again.
        options.enable_mem_pattern = False
        try:
            self._session = onnxruntime.InferenceSession(
                self.path, options, providers=["CPUExecutionProvider"]
            )
        except Exception as error:  # ONNX Runtime's errors share no base class
            raise InputError(f"{self.path}: not a usable ONNX model ({error})") from error
        self.metadata: dict[str, str] = self._session.get_modelmeta().custom_metadata_map
        self.input: Any = self._session.get_inputs()[0]

    def __call__(self, pixels: Pixels) -> NDArray[np.float32]:
        planes = pixels.transpose(2, 0, 1)[None, ::-1].astype(np.float32, order="C")  # as BGR
        planes /= 127.5
        planes -= 1
        return np.asarray(self._session.run(None, {self.input.name: planes})[0][0])

    def check(self, size: tuple[int, int], kind: str) -> tuple[int, ...]:
        """The shape of the answer to a blank picture."""
        try:
            return self(np.zeros((*size, 3), np.uint8)).shape
        except Exception as error:
            raise self.refusal(kind) from error

    def refusal(self, kind: str) -> InputError:
        return InputError(f"{self.path}: not a PP-OCR text {kind}")


class Detector:
    def __init__(self, path: Path | None, threads: int) -> None:
        self._network = _Network(path, "rapidocr/models/PP-OCRv6_det_small.onnx", threads)
        size = _STRIDE, 2 * _STRIDE
        if self._network.check(size, "detector") != (1, *size):
            raise self._network.refusal("detector")

    def __call__(self, pixels: Pixels) -> Heat:
        height, width = pixels.shape[:2]
        padded = np.pad(pixels, ((0, -height % _STRIDE), (0, -width % _STRIDE), (0, 0)), "edge")
        return self._network(padded)[0, :height, :width]


class Recogniser:
    def __init__(self, path: Path | None, threads: int) -> None:
        self._network = _Network(path, "rapidocr/models/PP-OCRv6_rec_small.onnx", threads)
        fixed = [side for side in self._network.input.shape[2:3] if isinstance(side, int)]
        self.height = max(fixed[0], 32) if fixed and fixed[0] > 0 else 48
        shape = self._network.check((self.height, self.height), "recogniser")
        listed = self._network.metadata.get("character", "").splitlines()
        if shape[1:] != (len(listed) + 2,):
            raise self._network.refusal("recogniser with its characters in its metadata")
        self._alphabet = Alphabet(["", *map(_spelling, listed), " "])

    def __call__(self, strip: Pixels) -> Frames:
        return self._alphabet.frames(self._network(strip))


def _spelling(character: str) -> str:
    """As an annotator would type it."""
    if len(character) != 1:
        return FOREIGN
    if unicodedata.east_asian_width(character) == "F":
        character = unicodedata.normalize("NFKC", character)[0]
    if not rules.is_latin(character):
        return FOREIGN
    # Beyond the trade mark sign come arrows, stars and other ornaments, which part words.
    return _TYPED_AS.get(character, character if character <= "™" else " ")
