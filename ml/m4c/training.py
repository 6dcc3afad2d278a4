"""Train PixelM4C or its captioner, and score it."""

from collections.abc import Sequence
from functools import partial
from pathlib import Path

import numpy as np
import torch

from ml import device, loop
from ml.data import Outcome, Watcher
from ml.m4c import batches, examination, syllabus
from ml.m4c.answers import Scored
from ml.m4c.batches import Batch, Prompt
from ml.m4c.eyes import Eyes
from ml.m4c.language import fasttext_configured
from ml.m4c.objects import detector_configured
from ml.m4c.presets import LOOKS, SOURCES, M4CPreset, Setup
from ml.m4c.reader import Reader
from ml.m4c.sights import Parts, Sight
from textocr.metrics import captions

type Lesson = tuple[Prompt, Scored]

_PRETRAINED = {"question.": 0.1, "object_fc7.": 0.1}


def train_pixelm4c(
    parts: Parts,
    setup: Setup,
    preset: M4CPreset,
    *,
    spotter: bytes | None = None,
    cache: Path | None = None,
    seed: int = 0,
    watcher: Watcher,
) -> Outcome:
    if setup.captioning:
        captions.programs()  # refuses now, and not after the training
    course = syllabus.syllabus(parts, captioning=setup.captioning)
    reader, lessons = prepare(course, setup, preset, spotter, cache, seed, watcher)
    validation = reader.eyes.see(course.val, setup.source, watcher)

    def validate() -> float:
        return examination.mark(examination.sit(reader, validation), captioning=setup.captioning)

    factors = {f"answerer.{name}": f for name, f in _PRETRAINED.items()} | {"spotter.": 0.1}
    # A question that cannot be answered adds nothing to the loss.
    answerable = [lesson for lesson in lessons if lesson[1]]
    torch.manual_seed(seed)
    tally = loop.train(
        reader.network,
        answerable or lessons,
        partial(make_batch, reader, preset.text_dropout),
        preset.schedule(setup, len(answerable or lessons)),
        seed=seed,
        watcher=watcher,
        rate_factors=factors if setup.tuned else _PRETRAINED,
        likeness=lambda lesson: len(lesson[0].sight.words),
        validate=validate if validation else None,
    )
    found = examination.examine(reader, course, watcher)
    what = "captions" if setup.captioning else "questions"
    scored = sum(len(subject.questions) for subject in course.exam)
    facts = {
        "Images": f"{len(course.train):,} to train on, {len(course.val):,} to choose a checkpoint, "
        f"{len(course.exam):,} to score",
        f"Training {what}": f"{len(lessons):,}, of which {len(answerable):,} can be spelt",
        **({} if setup.captioning else {"Scored questions": f"{scored:,}"}),
        **_facts(reader),
        "Device": device.describe(),
        "Steps": tally.describe(),
    }
    return Outcome(reader.dump(), found.metrics, facts, found.examples, found.report, found.files)


def prepare(
    course: syllabus.Syllabus,
    setup: Setup,
    preset: M4CPreset,
    spotter: bytes | None,
    cache: Path | None,
    seed: int,
    watcher: Watcher,
) -> tuple[Reader, list[Lesson]]:
    """An untrained reader, and what it is to learn. Each photo is looked at here, once."""
    size, few = preset.size, preset.size.few_examples
    detector = detector_configured() if any(subject.photo for subject in course.train) else ""
    eyes = Eyes(size, setup, spotter, detector, cache)
    sights = eyes.see(course.train, setup.source, watcher)
    vocabulary = syllabus.vocabulary(sights, course, few_examples=few)
    torch.manual_seed(seed)
    reader = Reader(size, setup, eyes, vocabulary, fasttext_configured())
    return reader, syllabus.lessons(
        sights, vocabulary, captioning=setup.captioning, few_examples=few
    )


def make_batch(
    reader: Reader, text_dropout: float, lessons: Sequence[Lesson], rng: np.random.Generator
) -> Batch | tuple[Batch, list[Sight]]:
    prompts = [prompt for prompt, _ in lessons]
    inputs = batches.inputs(prompts, reader.language)
    inputs.texts.numpy()[rng.random(inputs.token_mask.shape) < text_dropout] = 0
    batch = batches.training_batch(inputs, [ways for _, ways in lessons], reader.setup.steps, rng)
    return (batch, [prompt.sight for prompt in prompts]) if reader.tuned else batch


def _facts(reader: Reader) -> dict[str, str]:
    setup, size, eyes = reader.setup, reader.size, reader.eyes
    name = "External OCR (the pre-labeller, standing in for Rosetta)"
    facts = {
        "Tokens": f"{name if setup.source == 'external' else SOURCES[setup.source]}, "
        f"at most {setup.tokens}",
        "Appearance": LOOKS[setup.looks],
        "Objects": f"{eyes.detector_name}, standing in for the Visual Genome detector"
        if eyes.detector_name
        else "none, as there are no photos",
        "Question encoder": f"{size.language_model}, first three layers"
        + (", frozen" if size.few_examples else ""),
        "Word vectors": f"fastText, {Path(reader.language.fasttext).name}"
        if reader.language.fasttext
        else "that model's word pieces, standing in for fastText",
        "Vocabulary": f"{len(reader.vocabulary):,} entries",
    }
    if size.few_examples:
        facts["Layout features"] = "yes, which the paper's model does not have"
    if eyes.spotter:
        state = "frozen"
        if reader.tuned:
            pairs = zip(eyes.spotter.parameters(), reader.tuned.spotter.parameters(), strict=True)
            changed = [not before.equal(after) for before, after in pairs]
            state = f"tuned; gradients changed {sum(changed)} of its {len(changed)} weight tensors"
        facts["Spotter"] = f"{36 if eyes.spotter.alphabet.fold_case else 240} characters, {state}"
    return facts
