"""Train PixelM4C on a frozen spotter and score it."""

from collections.abc import Sequence
from dataclasses import asdict, replace
from functools import partial
from itertools import batched
from statistics import fmean

import torch

from ml import device, loop, weights
from ml.data import Outcome, Scene, Splits, Watcher
from ml.m4c import batches, sights
from ml.m4c.answers import Vocabulary
from ml.m4c.batches import Example
from ml.m4c.language import Language
from ml.m4c.model import PixelM4C
from ml.m4c.presets import M4CPreset
from ml.spotter.model import Spotter
from textocr.errors import InputError
from textocr.metrics import vqa
from textocr.probe import reading_probe

_AT_ONCE = 64
_EXAMPLES = 24


def train_pixelm4c(
    splits: Splits, spotter_weights: bytes, preset: M4CPreset, seed: int, watcher: Watcher
) -> Outcome:
    """Without people's questions to both train and test on, the reading probe is used."""
    parts = (splits.train, splits.val, splits.test)
    train, val, test = (_asked(part, generated=False) for part in parts)
    if generated := not (train and test):
        train, val, test = (_asked(part, generated=True) for part in parts)
    if not (train and test):
        part = "test" if train else "training"
        raise InputError(f"The {part} images have no questions, and no word to ask about.")

    torch.manual_seed(seed)
    spotter, language = Spotter.parse(spotter_weights), Language(preset.language_model)
    scenes = list({scene.key: scene for scene in (*train, *val, *test)}.values())
    seen = sights.see(scenes, spotter, language, preset, watcher)
    answers = [(a, seen[s.key].tokens) for s in train for q in s.questions for a in q.answers]
    # The probe measures reading: an answer that can be copied must not be there to recite.
    vocabulary = Vocabulary.of(
        answer for answer, tokens in answers if not (generated and vqa.clean(answer) in tokens)
    )
    learning, validation, exam = (
        _examples(part, seen, language, vocabulary) for part in (train, val, test)
    )

    model = PixelM4C(preset, language, spotter.size.state, len(vocabulary))
    tally = loop.train(
        model,
        # A question that cannot be answered adds nothing to the loss.
        [example for example in learning if example.spellings] or learning,
        partial(batches.training_batch, len(vocabulary)),
        preset.schedule,
        seed=seed,
        watcher=watcher,
        rate_factors={"question.": 0.1, "object_fc7.": 0.1},
        validate=(lambda: fmean(_sit(model, vocabulary, validation)[1])) if validation else None,
    )
    said, scores = _sit(model, vocabulary, exam)

    copied = fmean(vqa.clean(answer) in tokens for answer, tokens in answers)
    facts = {
        "Device": device.describe(),
        "Steps": tally.describe(),
        "Test questions": f"{len(exam):,}",
        "Training questions": f"{len(learning):,}",
        "Training answers that the spotter read": f"{copied:.0%}",
        "Question encoder": f"{preset.language_model}, first three layers",
        "Word vectors": "that model's word pieces, standing in for fastText",
        "Objects": f"{sights.DETECTOR}, standing in for the Visual Genome detector",
    }
    shown = list(zip(exam, said, scores, strict=True))[:: max(1, len(exam) // _EXAMPLES)]
    examples = [
        {"image": e.image, **asdict(e.question), "said": answer, "score": score}
        for e, answer, score in shown[:_EXAMPLES]
    ]
    about = {"preset": asdict(preset), "vocabulary": vocabulary.words}
    metrics = {"accuracy": fmean(scores), "questions": "generated" if generated else "people"}
    return Outcome(weights.dump(model.state_dict(), about), metrics, facts, examples)


def _asked(scenes: Sequence[Scene], *, generated: bool) -> list[Scene]:
    """The scenes that have answered questions, with only those."""
    asked = []
    for scene in scenes:
        questions = reading_probe(scene.words) if generated else scene.questions
        if answered := [question for question in questions if question.answers]:
            asked.append(replace(scene, questions=answered))
    return asked


def _examples(
    scenes: list[Scene], seen: dict[str, sights.Sight], language: Language, vocabulary: Vocabulary
) -> list[Example]:
    return [
        Example(
            scene.key,
            question,
            language.pieces(question.text),
            seen[scene.key],
            vocabulary.spellings(question.answers, seen[scene.key].tokens),
        )
        for scene in scenes
        for question in scene.questions
    ]


def _sit(
    model: PixelM4C, vocabulary: Vocabulary, examples: list[Example]
) -> tuple[list[str], list[float]]:
    """The model's answers, and the accuracy of each."""
    said: list[str] = []
    for group in batched(examples, _AT_ONCE):
        inputs = batches.inputs(group)
        with device.mixed_precision():
            outputs = model.answer(inputs).tolist()
        said += map(vocabulary.say, outputs, (example.sight.tokens for example in group))
    return said, list(map(vqa.accuracy, said, (e.question.answers for e in examples)))
