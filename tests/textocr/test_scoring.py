"""Files of predictions, scored as `textocr score` does."""

import json

import pytest

from tests.scenes import SAMPLES, box, fixture, needs_samples
from textocr.errors import InputError
from textocr.metrics import captions, files

ASKED = {"data": [{"question_id": n, "answers": [a] * 10} for n, a in enumerate(["open", "shut"])]}
WORD = {"image_id": "p", "points": box(0, 0, 90, 30), "utf8_string": "Open"}


@pytest.fixture
def saved(tmp_path):
    def save(truth, predictions):
        paths = tmp_path / "truth.json", tmp_path / "said.json"
        for path, document in zip(paths, (truth, predictions), strict=True):
            path.write_text(json.dumps(document, indent=1), encoding="utf-8-sig", newline="\r\n")
        return paths

    return save


def anns(*words):
    return {"anns": {f"w{-n}": word for n, word in enumerate(words)}}


def test_spotting_agrees_with_the_reference(saved):
    cases = fixture("spotting")["cases"]
    truth, predictions = (
        anns(
            *(
                {"image_id": case["id"], "points": w["points"], "utf8_string": w["text"]}
                for case in cases
                for w in case[side]
            )
        )
        for side in ("gt", "det")
    )
    scores = files.score_spotting(*saved(truth, predictions))
    for name in ("detection", "end_to_end"):
        hits, truths, kept = (
            sum(c[name][k] for c in cases) for k in ("hits", "gt_care", "det_care")
        )
        assert scores[name]["precision"] == pytest.approx(hits / kept)
        assert scores[name]["recall"] == pytest.approx(hits / truths)


def test_every_predicted_word_counts_in_file_order(saved):
    blank, stray = WORD | {"utf8_string": ""}, WORD | {"image_id": "q", "utf8_string": "."}
    scores = files.score_spotting(*saved(anns(WORD), anns(blank, WORD, WORD, stray)))
    assert (scores["detection"]["precision"], scores["end_to_end"]["f"]) == (0.25, 0)
    assert scores["unknown"] == 1


@pytest.mark.parametrize(
    ("name", "score", "key"),
    [("vqa_accuracy", files.score_vqa, "accuracy"), ("anls", files.score_anls, "anls")],
)
def test_answers_agree_with_the_reference(saved, name, score, key):
    cases = fixture(name)["cases"]
    truth = {"data": [{"question_id": n, "answers": c["answers"]} for n, c in enumerate(cases)]}
    said = [{"question_id": str(n), "answer": c["pred"]} for n, c in enumerate(cases)][::-1]
    expected = sum(case["score"] for case in cases) / len(cases)
    assert score(*saved(truth, said))[key] == pytest.approx(expected)


def test_a_repeated_answer_counts_again_and_a_missing_one_is_wrong(saved):
    said = [{"question_id": 0, "answer": answer} for answer in ("open", "", "OPEN")]
    assert files.score_vqa(*saved(ASKED, said)) == {"accuracy": 0.5, "predictions": 3, "missing": 1}


def test_word_crops_are_paired_by_name(tmp_path):
    truth, said = tmp_path / "truth.tsv", tmp_path / "said.tsv"
    truth.write_text('a.jpg\t"Open"\nb.jpg\tSHUT\nc.jpg\texit\nd.jpg\tsale\n')
    said.write_text("b.jpg\tshot\n\nc.jpg\t\n./a.jpg\topen", "utf-8-sig", newline="\r\n")
    assert files.score_words(truth, said) == pytest.approx(
        {"accuracy": 0.25, "one_minus_ned": 1.75 / 4, "predictions": 3, "missing": 1}
    )


def test_accents_and_ids_may_be_saved_either_way(saved):
    truth = {"data": [{"question_id": 7, "answers": ["caf\u00e9"]}]}
    said = [{"question_id": 7.0, "answer": "cafe\u0301"}]
    assert files.score_vqa(*saved(truth, said))["accuracy"] == 1


def test_captions_agree_with_the_reference_whatever_breaks_their_lines(saved):
    reference = fixture("captions")
    cases = list(enumerate(reference["cases"]))
    truth = {"data": [{"image_id": n, "caption_str": r} for n, c in cases for r in c["refs"]]}
    said = [{"image_id": n, "caption": c["pred"].replace(" ", "\r\u2028", 1)} for n, c in cases]
    scores = files.score_captions(*saved(truth, said))
    assert {key: scores[key] for key in reference["totals"]} == pytest.approx(reference["totals"])
    assert scores["spice"] is None


def test_caption_scores_say_what_they_lack(monkeypatch, tmp_path):
    monkeypatch.setenv("PATH", str(tmp_path))
    with pytest.raises(InputError, match="need Java"):
        captions.score(["a sign"], [["a sign"]])


@pytest.mark.parametrize(
    ("score", "truth", "said", "message"),
    [
        (files.score_vqa, [], ASKED, "truth.json: not a TextVQA .* the truth comes first"),
        (files.score_vqa, ASKED, ASKED, "said.json: predictions must be a list"),
        (files.score_vqa, ASKED, [{"question_id": 0}], "said.json: prediction 1: answer"),
        (files.score_vqa, ASKED, [{"question_id": 7, "answer": ""}], "said.json: .* no question 7"),
        (files.score_anls, {"data": [{"question_id": 3}]}, [], "truth.json: question 3 has no"),
        (files.score_captions, {"data": [{"image_id": "p"}]}, [], "truth.json: image p has no"),
        (files.score_spotting, {"imgs": {}}, anns(), "truth.json: not a TextOCR file with words"),
        (files.score_spotting, anns(WORD), anns(WORD | {"points": [1] * 7}), "said.json: word w0"),
        (files.score_spotting, anns(WORD), anns(WORD | {"image_id": "q"}), "said.json: none of"),
    ],
)
def test_a_refusal_names_the_file_and_the_cause(saved, score, truth, said, message):
    with pytest.raises(InputError, match=message):
        score(*saved(truth, said))


@needs_samples
@pytest.mark.parametrize(("model", "published"), [("m4c", 0.39234), ("tap", 0.49846)])
def test_real_predictions_get_their_published_scores(model, published):
    folder = SAMPLES / "textvqa"
    paths = folder / "TextVQA_0.5.1_val.json", folder / "predictions" / f"{model}.json"
    assert files.score_vqa(*paths)["accuracy"] == pytest.approx(published)


def test_the_command_needs_no_database(installation, saved):
    paths = saved(ASKED, [{"question_id": 0, "answer": "open"}])
    done = installation.run("score", "vqa", *paths, "--json")
    assert json.loads(done.stdout)["accuracy"] == 0.5
    assert "nothing for 1 of the questions" in done.stderr
    assert not installation.home.exists()
