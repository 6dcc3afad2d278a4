from dataclasses import replace

import numpy as np
import pytest
import torch

from ml import loop
from ml.data import Splits, Watcher
from ml.m4c import answers, batches, presets
from ml.m4c.language import Language
from ml.m4c.model import PixelM4C
from ml.m4c.phoc import phoc
from ml.m4c.sights import OBJECT_FEATURES, Sight
from ml.m4c.training import train_pixelm4c
from ml.presets import PRESETS, Schedule
from ml.spotter.alphabet import Alphabet
from ml.spotter.model import Spotter
from tests.scenes import fixture
from textocr.formats.record import Question

SMOKE, M4C = PRESETS["smoke"], presets.PRESETS["smoke"]


def test_phoc_agrees_with_the_reference():
    for case in fixture("phoc")["cases"]:
        assert np.flatnonzero(phoc(case["token"])).tolist() == case["ones"], case["token"]


@pytest.mark.parametrize("case", fixture("m4c_targets")["cases"])
def test_targets_agree_with_the_reference(case):
    spellings = answers.Vocabulary(case["vocab"]).spellings(case["answers"], case["ocr_clean"])
    assert {s for s, _ in spellings} == {
        tuple(s) for group in case["sequences"].values() for s in group
    }
    if spellings:
        previous, targets = answers.targets(spellings, tuple(case["sampled"]))
        assert previous == case["previous"][: case["loss_steps"]]
        assert targets == pytest.approx({(step, n): value for step, n, value in case["targets"]})


def test_it_learns_to_copy_and_to_recite_whatever_it_is_batched_with():
    torch.manual_seed(0)
    language, vocabulary = Language(M4C.language_model), answers.Vocabulary.of(["no"])

    def example(tokens, answer):
        seen = torch.randn(len(tokens), 8), torch.rand(len(tokens), 4)
        sight = Sight(
            tokens,
            language.word_vectors(tokens),
            *seen,
            torch.zeros(2, OBJECT_FEATURES),
            torch.zeros(2, 4),
        )
        spellings = vocabulary.spellings([answer], tokens)
        return batches.Example("", Question("", ()), language.pieces("what?"), sight, spellings)

    wanted = ["pizza hut", "exit", "no"]
    examples = list(map(example, [["hut", "sale", "pizza"], ["exit"], []], wanted))
    model = PixelM4C(replace(M4C, width=48, layers=1), language, 8, len(vocabulary))
    language.encoder.requires_grad_(False)
    loop.train(
        model,
        examples,
        lambda chosen, rng: batches.training_batch(len(vocabulary), chosen, rng),
        Schedule(steps=100, batch=3, rate=5e-3),
        seed=0,
        watcher=Watcher(),
        rate_factors={},
    )
    together = model.answer(batches.inputs(examples)).tolist()
    alone = [model.answer(batches.inputs([one]))[0].tolist() for one in examples]
    for outputs in (together, alone):
        assert [
            vocabulary.say(o, e.sight.tokens) for o, e in zip(outputs, examples, strict=True)
        ] == wanted


@pytest.mark.parametrize(
    ("asked", "kind"), [((), "generated"), ([Question("open?", ("yes",))], "people")]
)
def test_the_probe_stands_in_only_when_people_asked_nothing(scenes, asked, kind):
    train, test = ([replace(scene, questions=asked)] for scene in scenes[:2])
    spotter = Spotter(SMOKE.spotter.size, Alphabet("ab", fold_case=True)).dump()
    preset = replace(M4C, schedule=replace(M4C.schedule, steps=2))
    outcome = train_pixelm4c(Splits(train, [], test), spotter, preset, 0, Watcher())
    assert outcome.metrics["questions"] == kind
    assert {example["image"] for example in outcome.examples} == {test[0].key}
