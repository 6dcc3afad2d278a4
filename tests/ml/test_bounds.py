"""The paper's Table 5."""

import json

import pytest

from benchmarks.answering import TEXTVQA_VAL, labelled
from ml.runs.answering.bounds import project_bounds
from tests.helpers import bring
from tests.scenes import needs_samples
from textocr.errors import InputError
from textocr.formats import scored
from textocr.metrics.bounds import Tokens, table_5

LABELS = b"0,0,200,0,200,60,0,60,PIZZA\n0,70,40,70,40,90,0,90,hut\n50,70,90,70,90,90,50,90,Hut\n"


def asked(*entries):
    data = [{"image_id": key, "question": "what?", "answers": given} for key, given in entries]
    return json.dumps({"dataset_name": "textvqa", "data": data}).encode()


def test_each_row_on_each_scale(project, tmp_path):
    answers = ["the pizza hut"] * 4 + ["pizza hut"] * 3 + ["pizza"] * 2 + ["hut"]
    questions = asked(("shop", answers), ("unlabelled", ["pizza"] * 10), ("withheld", []))
    bring(project, {"gt_shop.txt": LABELS, "q.json": questions}, "accepted")
    image = project.images.get(jobs__state="accepted")
    image.questions.create(text="since answered again", answers=["hut"], withdrawn=True)
    image.jobs.create(project=project, kind="caption", state="accepted")
    (read := tmp_path / "read.json").write_text('{"photos/unlabelled.jpg": ["Pizza"]}')
    table = project_bounds(project, vocabulary=["the"], sources={"ocr": scored.tokens(read)})
    rows = "ocr", "vocab", "ocr_vocab", "biggest", "max", "human"
    assert [table["vqa"][row] for row in rows] == pytest.approx([0.45, 0, 0.5, 0.3, 0.15, 0.91])
    assert [table["leave_one_out"][row] for row in rows] == pytest.approx(
        [1 / 3, 0, 0.5, 1 / 6, 0, 5 / 6]
    )
    assert (table["questions"], table["without_tokens"]) == (2, 1)
    other = table["sources"]["ocr"]["vqa"]
    assert (other["ocr"], other["biggest"]) == (0.5, None)


def test_what_cannot_be_bounded_is_refused(project):
    with pytest.raises(InputError, match="no question with answers"):
        project_bounds(project, sources={})
    bring(project, {"q.json": asked(("shop", ["open"]))})
    with pytest.raises(InputError, match=r"read\.json: names none"):
        project_bounds(project, sources={"read.json": {"other": Tokens()}})


@needs_samples
def test_the_real_validation_set_gives_the_known_figures():
    tokens = {subject.key: Tokens.of(subject.words) for subject in labelled()}
    entries = json.loads(TEXTVQA_VAL.read_text())["data"]
    vocabulary = scored.vocabulary(TEXTVQA_VAL.with_name("fixed_answer_vocab_textvqa_5k.txt"))
    table = table_5(
        [(e["answers"], tokens.get(e["image_id"], Tokens())) for e in entries], vocabulary
    )
    rows = "vocab", "ocr", "ocr_vocab", "biggest", "max"
    assert {scale: [round(100 * table[scale][row], 2) for row in rows] for scale in table} == {
        "vqa": [64.67, 70.33, 90.11, 20.56, 15.26],
        "leave_one_out": [59.03, 66.24, 86.45, 18.73, 13.88],
    }
