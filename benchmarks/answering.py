"""Whether the `small` PixelM4C and captioner learn, from annotations, on images they never saw."""

import json
import tempfile
import time
from contextlib import ExitStack
from pathlib import Path
from typing import Any

from benchmarks.console import Console
from benchmarks.installation import Installation
from benchmarks.samples import SAMPLES, TEXTOCR_VAL
from ml.m4c.answers import caption_words
from ml.m4c.presets import PRESETS, Setup
from ml.m4c.sights import Parts, Subject
from ml.m4c.training import train_pixelm4c
from textocr.formats import names, reading, sources
from textocr.formats.record import Findings

TEXTVQA_VAL = SAMPLES / "textvqa" / "TextVQA_0.5.1_val.json"


def split_of(place: int) -> str:
    """Of an image, by its place among the sorted ids. A tenth of the 80% chooses the checkpoint."""
    return "test" if place % 5 == 0 else "val" if place % 50 in (1, 13, 26, 38) else "train"


def labelled() -> list[Subject]:
    """TextOCR's validation labels, in the order of their ids."""
    with ExitStack() as stack:
        files = sources.unpack(sources.on_disk([TEXTOCR_VAL]), stack, Findings())
        records = reading.read_labels(files, Findings())
    return sorted((Subject(names.stem(r.name), r.words) for r in records), key=lambda s: s.key)


def _trained(textocr: Installation, project: str, *options: str) -> dict[str, Any]:
    textocr.json("export", project, "--out", textocr.home.with_name(f"{project} export"))
    started, chosen = time.monotonic(), (f"--option={option}" for option in options)
    (result,) = textocr.json("train", project, "--model", "pixelm4c", *chosen)["runs"]
    return {**result["metrics"], **result["facts"], "seconds": time.monotonic() - started}


def textvqa(textocr: Installation) -> dict[str, Any]:
    """The real questions on those labels, split by image, 80 to 20. The aim is 0.28."""
    splits = {subject.key: split_of(place) for place, subject in enumerate(labelled())}
    document = json.loads(TEXTVQA_VAL.read_text())
    document["data"] = [
        entry | {"set_name": splits[entry["image_id"]]}
        for entry in document["data"]
        if entry["image_id"] in splits
    ]
    questions = textocr.home.with_name("questions.json")
    questions.write_text(json.dumps(document))
    textocr.json("import", "textvqa", TEXTOCR_VAL, questions, "--as", "accepted")
    biggest = textocr.json("bounds", "textvqa", "--split", "test")["vqa"]["biggest"]
    return {**_trained(textocr, "textvqa"), "biggest word": biggest}


def probe(textocr: Installation) -> dict[str, Any]:
    """The reading probe on Total-Text's test photos, with objects but no spotter. Aim: 0.8."""
    data = SAMPLES / "total-text"
    # With the test split over its share, the training photos divide into train and val.
    for part, split in (("test", "test"), ("train", "")):
        folders = data / f"{part}_images", data / f"{part}_gts"
        textocr.json("import", "probe", *folders, "--as", "accepted", "--split", split)
    return _trained(textocr, "probe", "tokens=annotations", "features=none")


def captioner() -> dict[str, Any]:
    """Generated captions. A word is new if no training image has it, in a caption or not."""
    subjects = labelled()
    train, val, test = (
        [subject for place, subject in enumerate(subjects) if split_of(place) == split]
        for split in ("train", "val", "test")
    )
    setup, started = Setup("annotations", "none", captioning=True), time.monotonic()
    outcome = train_pixelm4c(Parts(train, val, test), setup, PRESETS["small"], watcher=Console())
    met = {part for s in (*train, *val) for w in s.words or () for part in caption_words(w.text)}
    truths = json.loads(outcome.files["truth-test.json"])["data"]
    said = json.loads(outcome.files["predictions-test.json"])
    copied = [
        word in prediction["caption"].split()
        for truth, prediction in zip(truths, said, strict=True)
        for word in set(caption_words(truth["reference_strs"][0])) - met
    ]
    new = {"new words wanted": len(copied), "new words copied": sum(copied)}
    return {**outcome.metrics, **new, **outcome.facts, "seconds": time.monotonic() - started}


def run() -> dict[str, Any]:
    with tempfile.TemporaryDirectory() as scratch:
        textocr = Installation(Path(scratch, "home"))
        return {"textvqa": textvqa(textocr), "probe": probe(textocr), "captioner": captioner()}
