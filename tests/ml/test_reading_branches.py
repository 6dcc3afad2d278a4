"""The decoder, the character map, and the bands along which strips are cut."""

import numpy as np
import pytest
import shapely
import torch
import torch.nn.functional as F

from ml.spotter import characters, outlines
from ml.spotter.alphabet import STEPS, Alphabet, trimmed
from ml.spotter.decoder import AttentionDecoder, Reading
from ml.spotter.regions import Regions
from ml.synthetic import fonts, lettering

ALPHABET = Alphabet("abcefo", fold_case=True)


def test_the_alphabet_marks_what_it_cannot_spell():
    assert ALPHABET.decode(ALPHABET.encode("Cafe")) == "cafe"
    assert [ALPHABET.can_spell(t) for t in ("a" * 31, "a" * 32, "café")] == [True, False, False]
    assert len(ALPHABET.encode("a" * 40)) == STEPS


def test_the_two_alphabets():
    texts = ["Aé"] * 2 + [chr(0x100 + n) for n in range(300)]
    assert Alphabet.of(texts, 36).decode(Alphabet.of(texts, 36).encode("Z9")) == "z9"
    wide = Alphabet.of(texts, 240)
    assert (len(wide.characters), wide.can_spell("Aé"), wide.can_spell("a")) == (240, True, False)


def test_the_decoder_learns_to_read_its_cells():
    torch.manual_seed(0)
    texts, cells = ["cafe", "a", "beef"], torch.randn(3, 1, 8).expand(-1, 4, -1)
    targets, decoder = trimmed(ALPHABET.targets(texts)), AttentionDecoder(8, 32, ALPHABET.end + 1)
    optimiser = torch.optim.Adam(decoder.parameters(), 0.02)
    for _ in range(60):
        optimiser.zero_grad()
        decoder.loss(cells, targets).mean().backward()
        optimiser.step()
    for beams in (1, 6):
        reading = decoder.read(cells, beams)
        assert [ALPHABET.decode(row) for row in reading.classes.tolist()] == texts
        assert ((reading.scores > 0.9) & (reading.scores <= 1)).all()
        assert torch.allclose(reading.states, decoder.last_states(cells, targets), atol=1e-5)


def test_a_wider_beam_finds_likelier_texts():
    torch.manual_seed(0)
    decoder, cells = AttentionDecoder(8, 16, 4), torch.randn(40, 3, 8) * 3

    def likelihood(beams):
        reading = decoder.read(cells, beams)
        chosen = reading.probabilities.gather(2, reading.classes[:, :, None])[:, :, 0]
        ended = F.pad(reading.classes == 3, (1, 0))[:, :-1]
        return chosen.masked_fill(ended, 1).log().sum(1)

    gains = likelihood(6) - likelihood(1)
    assert gains.min() > -1e-4 < 1 < gains.max()


def test_a_perfect_character_map_reads_its_word():
    boxes = np.array([(2 + 25 * n, 2, 24 + 25 * n, 30) for n in range(4)])
    corners = torch.full((3, STEPS, 4, 2), torch.nan)
    corners[:2, :4] = torch.from_numpy(lettering.corners(boxes))
    regions = Regions.of([0] * 3, [lettering.corners(np.array([0, 0, 101, 32]))] * 3)
    wanted = characters.targets(regions, corners, ALPHABET.targets(["beef", "café", "cafe"]), 64)
    # The core of a 22 x 28 box is 11 x 17, of the region's 101 x 32.
    assert (wanted[0] > 0).float().mean() == pytest.approx(4 * 11 * 17 / 101 / 32, abs=0.02)
    assert (wanted[2] < 0).all()
    logits = 20.0 * F.one_hot(wanted.clamp(min=0), ALPHABET.end).permute(0, 3, 1, 2)
    assert characters.loss(logits, wanted) < 1e-3 < characters.loss(-logits, wanted)
    assert characters.loss(logits[2:], wanted[2:]) == 0

    classes, probabilities = characters.read(logits)
    decoders = Reading(
        ALPHABET.targets(["a"] * 3), torch.zeros(3, STEPS, 8), torch.tensor([0.5, 1, 0.5]), None
    )
    chosen = decoders.unless_bettered(classes, probabilities, torch.tensor([0.9, 0.9, 0]))
    assert [ALPHABET.decode(row) for row in chosen.classes.tolist()] == ["beef", "a", "a"]
    assert classes[1, :4].tolist() == [3, 1, 5, 0]


@pytest.mark.parametrize("turn", [0, 1, -2.8])
@pytest.mark.parametrize("quarters", [0, 1, 2])
def test_a_strip_is_its_word_straightened(turn, quarters):
    face = fonts.Typeface("arimo", 700, "normal")
    level = lettering.write("LIGHTHOUSE", face, np.random.default_rng(0))
    word = lettering.bend(level, turn) if turn else level
    ink, outline = word.ink, word.outline
    for _ in range(quarters):
        ink, outline = np.rot90(ink), np.column_stack([outline[:, 1], ink.shape[1] - outline[:, 0]])

    def strip(ink, bands):
        return bands.cut(np.dstack([ink] * 3))[0].ravel()

    straight = strip(level.ink, outlines.bands_of_labels([level.outline]))
    labelled, traced = outlines.bands_of_labels([outline]), outlines.bands_of_traces([outline])
    assert np.corrcoef(strip(ink, labelled), straight)[0, 1] > 0.7
    either = [strip(ink, traced.turned(np.array([way]))) for way in (False, True)]
    assert np.corrcoef([straight, *either])[0, 1:].max() > 0.7
    ours, true = shapely.Polygon(labelled.outlines()[0]), shapely.Polygon(outline)
    assert (ours & true).area > 0.8 * (ours | true).area
    assert np.abs(labelled.outlines()[0][0] - outline[0]).max() < 5
