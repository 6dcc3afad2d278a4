from dataclasses import replace
from functools import partial

import numpy as np
import pytest
import torch

from benchmarks.answering_speed import decode_from_scratch
from ml import loop
from ml.data import Watcher
from ml.m4c import answers, batches, layout, syllabus, training
from ml.m4c.batches import Prompt
from ml.m4c.cache import Cache, Seen
from ml.m4c.eyes import Eyes
from ml.m4c.language import Language
from ml.m4c.phoc import phoc
from ml.m4c.presets import PRESETS, Setup
from ml.m4c.reader import Reader
from ml.m4c.sights import Parts, Subject
from ml.presets import PRESETS as SPOTTERS
from ml.presets import Schedule
from ml.spotter.alphabet import Alphabet
from ml.spotter.model import Spotter
from tests.scenes import box, fixture
from textocr.errors import InputError
from textocr.formats.record import Question
from textocr.word import Word

SIZE = replace(PRESETS["smoke"].size, width=48, layers=1)
NO_PHOTOS = Setup("annotations", "none")


def subject(*texts, **more):
    words = [Word(box(100 * n, 0, 100 * n + 90 - n, 30), text) for n, text in enumerate(texts)]
    return Subject("key", words, **more)


def test_phoc_agrees_with_the_reference():
    for case in fixture("phoc")["cases"]:
        assert np.flatnonzero(phoc(case["token"])).tolist() == case["ones"], case["token"]


def check_targets(spellings, case, steps):
    expected = {tuple(s) for group in case["sequences"].values() for s in group}
    assert {spelling for spelling, _ in spellings} == expected
    if spellings:
        previous, targets = answers.targets(spellings, tuple(case["sampled"]), steps)
        assert previous == case["previous"][: case["loss_steps"]]
        assert targets == pytest.approx({(step, n): value for step, n, value in case["targets"]})


def test_targets_agree_with_the_reference():
    for case in fixture("m4c_targets")["cases"]:
        vocabulary = answers.Vocabulary(case["vocab"])
        check_targets(vocabulary.spellings(case["answers"], case["ocr_clean"]), case, 12)
    reference = fixture("m4c_caption_targets")
    vocabulary = answers.Vocabulary(reference["vocab"])
    for case in reference["cases"]:
        check_targets(vocabulary.caption_spellings(*case["answers"], case["ocr_clean"]), case, 30)


def test_with_few_examples_a_word_is_copied_from_beside_the_last():
    vocabulary = answers.Vocabulary([*answers.SPECIAL, "cola", "zero"])
    centres = np.array([[0, 0], [900, 0], [90, 0]])
    ways = vocabulary.spellings(["coca cola zero"], ["coca", "cola", "cola"], centres)
    assert {spelling for spelling, _ in ways} == {(6, 8, 5)}


def test_layout_is_finite_for_whole_numbers_and_for_outlines_without_area():
    words = [Word((0, 0, 0, 0, 0, 0), "dot"), Word((9, 90, 9, 0, 30, 0, 30, 90), "UP")]
    frames = layout.frames(words)
    assert frames[1, 6:].tolist() == [0, -1, 91, 22]
    assert np.isfinite(layout.traits(words, frames, (1, 1))).all()
    padded = torch.cat([torch.from_numpy(frames), torch.zeros(1, layout.FRAME)])
    assert layout.relation(padded[:, None], padded).isfinite().all()


@pytest.mark.parametrize("few_examples", [True, False])
def test_it_learns_to_copy_and_to_recite_and_decodes_as_if_from_scratch(few_examples):
    torch.manual_seed(0)
    size, wanted = replace(SIZE, few_examples=few_examples), ["pizza hut", "exit", "no"]
    eyes = Eyes(size, NO_PHOTOS, None, "", None)
    reader = Reader(size, NO_PHOTOS, eyes, answers.Vocabulary([*answers.SPECIAL, "no"]))
    reader.language.encoder.requires_grad_(False)
    shown = [subject("hut", "sale", "Pizza"), subject("EXIT"), subject()]
    prompts = [Prompt(sight, "what?") for sight in eyes.see(shown, "annotations", Watcher())]
    ways = [
        reader.vocabulary.spellings([a], p.sight.tokens)
        for a, p in zip(wanted, prompts, strict=True)
    ]
    loop.train(
        reader.network,
        list(zip(prompts, ways, strict=True)),
        partial(training.make_batch, reader, 0),
        Schedule(steps=80, batch=3, rate=5e-3),
        seed=0,
        watcher=Watcher(),
        rate_factors={},
    )
    together = reader.say(prompts)
    assert [said.text for said in together] == wanted
    assert [word.text for word in together[0].copied] == ["Pizza", "hut"]
    assert [reader.say([prompt])[0] for prompt in prompts] == together
    given = reader.answerer.embed(batches.inputs(prompts, reader.language))
    assert reader.answerer.decode(given).equal(decode_from_scratch(reader.answerer, given))


@pytest.mark.parametrize("looks", ["lh", "fc7"])
def test_gradients_reach_a_tuned_spotter_and_its_weights_are_kept(scenes, looks):
    torch.manual_seed(0)
    spotter = Spotter(SPOTTERS["smoke"].spotter.size, Alphabet("ab", fold_case=True)).dump()
    setup = Setup("annotations", looks, tokens=2, tuned=True)
    eyes = Eyes(SIZE, setup, spotter, "", None)
    reader = Reader(SIZE, setup, eyes, answers.Vocabulary(answers.SPECIAL))
    shown = [Subject("a", scenes[0].words, photo=scenes[0]), subject("without", "photo")]
    sights = eyes.see(shown, "annotations", Watcher())
    lessons = [
        (Prompt(s, "what?"), reader.vocabulary.spellings(s.tokens[:1], s.tokens)) for s in sights
    ]
    batch = training.make_batch(reader, 0, lessons, np.random.default_rng(0))
    for sight in sights:
        assert np.array_equal(reader.tuned.seen_again(sight).appearance, sight.appearance)

    reader.network.train()(batch)["answer"].backward()
    assert any(p.grad is not None and p.grad.any() for p in reader.tuned.spotter.parameters())
    assert all(p.grad is None for p in eyes.spotter.parameters())
    assert "spotter" in {name.partition(".")[0] for name in reader.network.state_dict()}


def test_a_photo_is_looked_at_once_for_each_recipe_and_words(scenes, tmp_path):
    looked = []

    def look(given):
        looked.extend(scene.key for scene in given)
        return [Seen(scene.words, {"lh": torch.ones(3, 2).half()}) for scene in given]

    first = Cache(tmp_path).seen("one", scenes[:2], look)
    second = Cache(tmp_path).seen("one", scenes[:3], look)
    assert looked == ["0", "1", "2"]
    assert second[1].words == first[1].words
    assert second[1].features["lh"].equal(first[1].features["lh"])
    Cache(tmp_path).seen("two", scenes[:1], look)
    Cache(tmp_path).seen("one", [replace(scenes[1], words=())], look)
    for file in tmp_path.rglob("*.safetensors"):
        file.write_bytes(file.read_bytes()[:20])
    Cache(tmp_path).seen("one", scenes[2:3], look)
    assert looked[3:] == ["0", "1", "2"]


def test_people_are_preferred_and_withheld_answers_move_the_exam_to_val():
    answered = subject("open", questions=[Question("open?", ("yes",))])
    withheld = subject("open", questions=[Question("open?", ())])

    def course(*parts, captioning=False):
        return syllabus.syllabus(Parts(*parts), captioning=captioning)

    assert not course([answered], [], [answered]).generated
    assert course([answered], [], [withheld]).generated
    assert course([answered], [], [answered], captioning=True).generated
    moved = course([answered] * 10, [answered] * 2, [withheld])
    assert (moved.split, len(moved.train), len(moved.val), len(moved.exam)) == ("val", 9, 1, 2)
    assert moved.withheld == [withheld]
    with pytest.raises(InputError, match="test images have no questions"):
        course([answered], [], [subject()])


def test_missing_word_vectors_are_refused_by_name(tmp_path):
    with pytest.raises(InputError, match=r"wiki\.en\.bin: no such file"):
        Language(SIZE.language_model, str(tmp_path / "wiki.en.bin"))
