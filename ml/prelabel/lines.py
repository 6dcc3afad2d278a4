"""From the detector's map to ribbons.

The map marks the cores of whole lines: each line's band, shrunk on all sides.
"""

from dataclasses import dataclass

import cv2
import numpy as np
from numpy.polynomial import Polynomial

from ml.prelabel.networks import Heat
from ml.prelabel.ribbon import Path, Ribbon

_FEWEST_PIXELS = 10
_GROWTH = 1.4  # the margin round a core, over its area per perimeter


@dataclass(frozen=True)
class Line:
    ribbon: Ribbon
    heat: float  # the mean over its core; 0 for a line that was found by other means


def lines_in(heat: Heat, threshold: float = 0.2) -> list[Line]:
    """In the map's pixels. Each runs rightwards, which may not be how it reads."""
    _, labels, boxes, _ = cv2.connectedComponentsWithStats((heat > threshold).astype(np.uint8))
    lines = []
    for label, (left, top, width, height, area) in enumerate(boxes.tolist()):
        if label and area >= _FEWEST_PIXELS:
            box = np.s_[top : top + height, left : left + width]
            inside = labels[box] == label
            rows, columns = np.nonzero(inside)
            ribbon = _ribbon(columns + left + 0.5 + 1j * (rows + top + 0.5))
            lines.append(Line(ribbon, float(heat[box][inside].mean())))
    return lines


def _ribbon(core: Path) -> Ribbon:
    middle = core.mean()
    core = core - middle
    axis = _axis(core)
    level = core / axis
    centre = _centre_of_arc(level)
    if centre is None:
        spine, thickness = _band(level)
    else:
        # Unrolled about the centre, from the middle of the arc.
        radius, outwards = np.abs(level - centre).mean(), -centre / abs(centre)
        polar = (level - centre) / outwards
        spine, thickness = _band(np.angle(polar) * radius + 1j * (np.abs(polar) - radius))
        spine = centre + outwards * (radius + spine.imag) * np.exp(1j * spine.real / radius)
    length = np.abs(np.diff(spine)).sum()
    margin = _GROWTH * length * thickness / (2 * (length + thickness))
    ribbon = Ribbon.around(spine * axis + middle, thickness + 2 * margin)
    return ribbon.grown(margin.mean() / ribbon.height, 0).rightwards


def _axis(core: Path) -> complex:
    """The direction of the long side; of the more level one, if there is little between them."""
    corners = np.stack([core.real, core.imag], axis=1).astype(np.float32)
    _, (width, height), degrees = cv2.minAreaRect(corners)
    axis = np.exp(1j * np.radians(degrees)) * (1 if width > height else 1j)
    aspect = (max(width, height) + 1) / (min(width, height) + 1)
    if aspect > 3:
        return complex(np.exp(0.5j * np.angle((core**2).sum())))
    return complex(axis * 1j if aspect < 1.8 and abs(axis.imag) > abs(axis.real) else axis)


def _centre_of_arc(core: Path) -> complex | None:
    """If a circle fits the core much better than its axis does."""
    terms = np.stack([2 * core.real, 2 * core.imag, np.ones(len(core))], axis=1)
    x, y, _ = np.linalg.lstsq(terms, np.abs(core) ** 2)[0]
    centre = complex(x, y)
    radii = np.abs(core - centre)
    return centre if centre and radii.std() < min(0.6 * core.imag.std(), radii.mean() / 6) else None


def _band(core: Path) -> tuple[Path, np.ndarray]:
    """The smooth centre line of a core that lies along the x axis, and its thickness there."""
    start, end = core.real.min() - 0.5, core.real.max() + 0.5
    along = np.linspace(start, end, 33)
    thickness = len(core) / (end - start)
    aspect = (end - start) / thickness
    if aspect < 3 or end - start < 12:
        return along + 1j * core.imag.mean(), np.full(len(along), thickness)
    spine = Polynomial.fit(core.real, core.imag, 1 if aspect < 5 else 2 if aspect < 14 else 4)
    # A band of thickness t lies t/4 from its middle on average.
    spread = Polynomial.fit(core.real, 4 * np.abs(core.imag - spine(core.real)), 1)
    return np.asarray(along + 1j * spine(along), dtype=complex), spread(along).clip(
        0.6 * thickness, 1.4 * thickness
    )
