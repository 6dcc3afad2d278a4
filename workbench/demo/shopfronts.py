"""Drawn shopfronts, with their words, questions and captions."""

import cv2
import numpy as np

from ml.synthetic import lettering
from ml.synthetic.fonts import Typeface
from ml.synthetic.lettering import Lettering
from textocr.formats.record import Question, Record
from textocr.word import Legibility, Word, make_word

type Colour = tuple[float, ...]

_SIZE = 1024, 768
_NAMES = ("Corner", "Harbour", "Market", "Station", "Garden", "Bridge", "Village", "Riverside")
_TRADES = {
    "Bakery": "FRESH BREAD",
    "Books": "RARE MAPS",
    "Coffee": "DAILY ROAST",
    "Cycles": "QUICK REPAIRS",
    "Flowers": "SPRING BULBS",
    "Grocer": "LOCAL FRUIT",
    "Records": "USED VINYL",
}
_FONTS = ("abril-fatface", "arvo", "jost", "playfair-display", "oswald", "pt-serif", "lobster")
_NOTICES = ("OPEN", "SALE", "PUSH", "CLOSED")
_PAINTS = ((23, 66, 52), (96, 24, 36), (22, 44, 84), (38, 38, 44), (16, 84, 96), (84, 48, 96))
_WALLS = ((150, 78, 56), (196, 170, 128), (120, 120, 126), (214, 206, 190), (104, 62, 50))
_GLASS, _GOLD, _CREAM, _RED = (40, 54, 62), (238, 208, 130), (250, 243, 222), (184, 44, 44)


def shopfront(number: int) -> tuple[Record, bytes]:
    """The labels and the JPEG of one. The same number gives the same shop."""
    rng = np.random.default_rng(number)
    name, (trade, offer) = _NAMES[number % len(_NAMES)], [*_TRADES.items()][number % len(_TRADES)]
    notice, year = str(rng.choice(_NOTICES)), str(rng.integers(1890, 2020))
    paint = _PAINTS[rng.integers(len(_PAINTS))]
    window, door = (400, 800) if rng.random() < 0.5 else (624, 224)  # their middles

    front = _Front(rng, _WALLS[rng.integers(len(_WALLS))])
    front.panel(512, 70, 860, 640, paint)
    front.panel(window, 310, 540, 330, _GLASS)
    front.panel(door, 310, 190, 400, _GLASS)
    front.awning(paint)
    front.line(f"{name} {trade}", 512, 145, 1.9, _GOLD)
    front.face = Typeface("jost", 500, "normal")
    front.arch(offer, window, 345, _CREAM)
    front.line(f"since {year}", window, 585, 1, _CREAM)
    front.line(notice, door, 420, 0.95, _CREAM, tilt=rng.uniform(-0.35, 0.35), board=_RED)
    front.line(f"Daily {rng.integers(6, 11)}-{rng.integers(16, 23)}", door, 530, 0.62, _CREAM)
    front.line("welcome", door, 620, 0.5, _CREAM, legible=False)
    jpeg, words = front.photograph()
    asked = {
        "what is the name of the shop?": f"{name} {trade}",
        "what does the sign on the door say?": notice,
        "in what year was the shop founded?": year,
    }
    questions = [Question(text, (answer.lower(),) * 10) for text, answer in asked.items()]
    captions = [f"The front of {name} {trade}, with {offer.lower()} written on its window."]
    return Record(f"shop-{number:02}.jpg", words, questions, _SIZE, captions=captions), jpeg


class _Front:
    """Drawn square on, and then seen from an angle."""

    def __init__(self, rng: np.random.Generator, wall: Colour) -> None:
        self._rng, self.face = rng, Typeface(str(rng.choice(_FONTS)), 700, "normal")
        self._words: list[tuple[lettering.Points, str]] = []
        self._picture = np.full((*_SIZE[::-1], 3), np.multiply(wall, 0.7), np.uint8)
        for row in range(24):
            for column in range(14):
                shade = tuple(np.multiply(wall, rng.uniform(0.88, 1.1)))
                self.panel(80 * column + 40 * (row % 2), 30 * row, 76, 26, shade)
        self.panel(512, 710, 1024, 58, (122, 120, 116))

    def panel(self, middle: int, top: int, width: int, height: int, colour: Colour) -> None:
        ends = (middle - width // 2, top), (middle + width // 2, top + height)
        cv2.rectangle(self._picture, *ends, colour, cv2.FILLED)

    def awning(self, colour: Colour) -> None:
        for stripe in range(16):
            middle, shade = 107 + 54 * stripe, _CREAM if stripe % 2 else np.multiply(colour, 1.5)
            self.panel(middle, 220, 54, 55, tuple(shade))
            cv2.circle(self._picture, (middle, 272), 27, tuple(shade), cv2.FILLED, cv2.LINE_AA)

    def line(
        self,
        text: str,
        x: float,
        y: float,
        scale: float,
        colour: Colour,
        *,
        tilt: float = 0,
        board: Colour | None = None,
        legible: bool = True,
    ) -> None:
        """Centred on x, y. Words share the top of their tallest letters."""
        written = [self._write(word) for word in text.split()]
        width, height = sum(w.ink.shape[1] + 4 for w in written), len(written[0].ink)
        cos, sin = scale * np.cos(tilt), scale * np.sin(tilt)
        plane = np.array([[cos, -sin, x], [sin, cos, y], [0, 0, 1]]) @ _shift(
            -width / 2, -height / 2
        )
        if board:
            edge = lettering.corners(np.array([-8, -8, width + 4, height + 8]))
            corners = lettering.moved(edge, plane).astype(np.int32)
            cv2.fillConvexPoly(self._picture, corners, board, cv2.LINE_AA)
        for word in written:
            self._place(word, plane, colour, legible=legible)
            plane = plane @ _shift(word.ink.shape[1] + 4, 0)

    def arch(self, text: str, x: float, top: float, colour: Colour) -> None:
        for row, word in enumerate(text.split()):
            bent = lettering.bend(self._write(word), self._rng.uniform(0.7, 1.1))
            plane = _shift(x, top + 90 * row) @ np.diag([1.8, 1.8, 1])
            self._place(bent, plane @ _shift(-bent.ink.shape[1] / 2, 0), colour)

    def _write(self, word: str) -> Lettering:
        return lettering.write(word, self.face, self._rng, tracking=0.04)

    def _place(
        self, word: Lettering, plane: np.ndarray, colour: Colour, *, legible: bool = True
    ) -> None:
        ink = word.ink if legible else cv2.GaussianBlur(word.ink, (0, 0), 6)
        lettering.paint(self._picture, ink, plane, np.array(colour))
        self._words.append((lettering.moved(word.outline, plane), word.text if legible else ""))

    def photograph(self) -> tuple[bytes, list[Word]]:
        rng, frame = self._rng, lettering.corners(np.array([0, 0, *_SIZE]))
        inwards = np.sign(np.divide(_SIZE, 2) - frame)
        seen = frame + inwards * rng.uniform(0, (90, 60), (4, 2))
        view = cv2.getPerspectiveTransform(seen.astype(np.float32), frame)
        light = cv2.resize(rng.uniform(0.7, 1.35, (4, 5)), _SIZE, interpolation=cv2.INTER_CUBIC)
        picture = cv2.warpPerspective(self._picture, view, _SIZE) * light[..., None]
        picture += rng.normal(0, 4, (*_SIZE[::-1], 1))
        jpeg = cv2.imencode(".jpg", picture.clip(0, 255).astype(np.uint8)[..., ::-1])[1]
        return jpeg.tobytes(), [
            make_word(
                lettering.moved(outline, view).ravel(),
                text,
                Legibility.LEGIBLE if text else Legibility.ILLEGIBLE,
            )
            for outline, text in self._words
        ]


def _shift(x: float, y: float) -> np.ndarray:
    return np.array([[1, 0, x], [0, 1, y], [0, 0, 1]])
