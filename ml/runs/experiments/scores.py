"""From marked images to the report's figures. Each comes with its interval."""

import base64
import io
from collections import defaultdict
from collections.abc import Sequence
from itertools import islice
from typing import Any

from PIL import Image

from ml.runs.experiments.data import TestImage
from textocr.crops import straighten
from textocr.metrics import bootstrap
from textocr.metrics.marks import KINDS, Marks, Verdict, kinds_of

_GALLERY = 18  # of misses, and of misreads
_CROP = 240, 48


def estimates(marks: Sequence[Marks]) -> dict[str, bootstrap.Estimate]:
    return {name: bootstrap.interval([m.counts[name] for m in marks]) for name in marks[0].counts}


def metrics(scores: dict[str, bootstrap.Estimate]) -> dict[str, Any]:
    """The bare values, with `detection.f` nested as `detection` and `f`."""
    nested: dict[str, Any] = {}
    for name, score in scores.items():
        task, _, measure = name.rpartition(".")
        (nested.setdefault(task, {}) if task else nested)[measure] = score["value"]
    return nested


def changes(theirs: Sequence[Marks], ours: Sequence[Marks]) -> dict[str, dict[str, Any]]:
    """For each score that both have, on the same images: theirs, and how far ours is ahead."""
    return {
        name: {
            "theirs": score,
            "change": bootstrap.change(
                *([m.counts[name] for m in side] for side in (theirs, ours))
            ),
        }
        for name, score in estimates(theirs).items()
        if name in ours[0].counts
    }


def breakdown(images: Sequence[TestImage], marks: Sequence[Marks]) -> list[dict[str, Any]]:
    """The share of the labelled words of each kind, and of each annotator, found and read."""
    groups: dict[str, list[list[str]]] = defaultdict(list, {"All": []})
    groups.update({title: [] for title in KINDS.values()})
    annotated = any(image.annotator for image in images)
    for image, marked in zip(images, marks, strict=True):
        labels = [verdict for verdict in marked.verdicts if verdict.kind != "extra"]
        whose = f"By {image.annotator}" if image.annotator else "Imported"
        here = defaultdict(list)
        for verdict, kinds in zip(labels, kinds_of([v.word for v in labels]), strict=True):
            for title in ("All", *map(KINDS.__getitem__, kinds), *[whose] * annotated):
                here[title].append(str(verdict.kind))
        for title, verdicts in here.items():
            groups[title].append(verdicts)
    return [
        {
            "name": title,
            "words": sum(map(len, each)),
            "found": bootstrap.interval([(len(v) - v.count("missed"), len(v)) for v in each]),
            "read": bootstrap.interval([(v.count("right"), len(v)) for v in each]),
        }
        for title, each in groups.items()
        if each
    ]


def gallery(images: Sequence[TestImage], marks: Sequence[Marks], kind: str) -> list[dict[str, str]]:
    """Words with this verdict, from as many different images as there are."""
    ranked = [
        (rank, image, verdict)
        for image, marked in zip(images, marks, strict=True)
        for rank, verdict in enumerate(
            islice((v for v in marked.verdicts if v.kind == kind), _GALLERY)
        )
    ]
    return [
        {
            "crop": _crop(image, v),
            "text": v.word.text,
            "said": v.said,
            "name": image.name,
            "url": image.url,
        }
        for _, image, v in sorted(ranked, key=lambda entry: entry[0])[:_GALLERY]
    ]


def _crop(image: TestImage, verdict: Verdict) -> str:
    with image.scene.open_picture() as file, Image.open(file) as picture:
        crop = straighten(picture, verdict.word.points, _CROP[1])
    crop.thumbnail(_CROP)
    crop.save(jpeg := io.BytesIO(), "JPEG", quality=85)
    return "data:image/jpeg;base64," + base64.b64encode(jpeg.getvalue()).decode()


def example(image: TestImage, marked: Marks) -> dict[str, Any]:
    words = [
        {"points": v.word.points, "text": v.said or v.word.text, "verdict": v.kind}
        for v in marked.verdicts
    ]
    return {"image": image.scene.key, "words": words}
