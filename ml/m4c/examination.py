"""Score a trained PixelM4C with each source of tokens, and gather what its report shows."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from itertools import groupby
from statistics import fmean
from typing import Any

import orjson

from ml.data import Watcher
from ml.m4c.answers import caption_words
from ml.m4c.presets import Source
from ml.m4c.reader import Reader, Said
from ml.m4c.sights import Sight
from ml.m4c.syllabus import Syllabus, posed
from textocr.formats.record import Question
from textocr.formats.textvqa import question_id
from textocr.metrics import anls, bootstrap, bounds, captions, vqa

_EXAMPLES = 18


@dataclass(frozen=True)
class Reply:
    sight: Sight
    question: Question
    said: Said

    @property
    def accuracy(self) -> float:
        return vqa.accuracy(self.said.text, self.question.answers)


@dataclass
class Findings:
    metrics: dict[str, Any]
    examples: list[dict[str, Any]]
    report: dict[str, Any] = field(default_factory=dict)
    files: dict[str, bytes] = field(default_factory=dict)


def sit(reader: Reader, sights: Sequence[Sight], watcher: Watcher | None = None) -> list[Reply]:
    asked = list(posed(sights))
    said = reader.say([prompt for prompt, _ in asked], watcher)
    return [Reply(p.sight, question, one) for (p, question), one in zip(asked, said, strict=True)]


def mark(replies: Sequence[Reply], *, captioning: bool) -> float:
    """What chooses among checkpoints: accuracy, or BLEU-4 on the model's own tokens."""
    if not captioning:
        return fmean(reply.accuracy for reply in replies)
    said = [" ".join(caption_words(reply.said.text)) for reply in replies]
    wanted = [[" ".join(caption_words(c)) for c in reply.question.answers] for reply in replies]
    return captions.bleu4(said, wanted)


def _scores(replies: Sequence[Reply], *, captioning: bool) -> dict[str, float | None]:
    said, wanted = [r.said.text for r in replies], [r.question.answers for r in replies]
    if captioning:
        return captions.score(said, wanted)
    return {
        "accuracy": mark(replies, captioning=False),
        "anls": fmean(map(anls.anls, said, wanted)),
    }


def examine(reader: Reader, course: Syllabus, watcher: Watcher) -> Findings:
    """The one model is given each source's tokens in turn, on the same questions."""
    own, captioning = reader.setup.source, course.captioning
    sources: list[Source] = [own]
    if reader.eyes.spotter and all(subject.photo for subject in course.exam):
        sources.append("spotter")
    replies = {
        source: sit(reader, reader.eyes.see(course.exam, source, watcher), watcher)
        for source in dict.fromkeys([*sources, "annotations"])
    }
    watcher.progress("Scoring", 0, 0)
    scores = {source: _scores(each, captioning=captioning) for source, each in replies.items()}
    kind = "generated" if course.generated else "people"
    findings = Findings(
        {**scores[own], "questions": kind, "split": course.split, "by_tokens": scores},
        _examples(replies[own], replies["annotations"] if own != "annotations" else [], captioning),
    )
    if not captioning:
        given = (a for s in course.train for question in s.questions for a in question.answers)
        known = bounds.commonest_words(given)
        findings.report["bounds"] = {s: _table_5(each, known) for s, each in replies.items()}
        findings.report["accuracy"] = bootstrap.interval(_by_image(replies[own]))
        if read := [each for source, each in replies.items() if source != "annotations"]:
            findings.report["gap"] = bootstrap.change(
                *map(_by_image, (read[0], replies["annotations"]))
            )

    withheld = sit(reader, reader.eyes.see(course.withheld, own, watcher), watcher)
    truths, predictions = _for_evalai(replies[own], captioning)
    files = {f"truth-{course.split}.json": truths, f"predictions-{course.split}.json": predictions}
    if withheld:
        files["predictions-withheld.json"] = _for_evalai(withheld, captioning)[1]
    findings.files = {name: orjson.dumps(document) for name, document in files.items()}
    return findings


def _by_image(replies: Sequence[Reply]) -> bootstrap.Counts:
    groups = (list(group) for _, group in groupby(replies, lambda r: r.sight.subject.key))
    return [(sum(reply.accuracy for reply in group), len(group)) for group in groups]


def _table_5(replies: Sequence[Reply], known: list[str]) -> bounds.Table:
    asked = [(r.question.answers, bounds.Tokens.of(r.sight.every_word)) for r in replies]
    return bounds.table_5(asked, known)


def _for_evalai(replies: Sequence[Reply], captioning: bool) -> tuple[object, object]:
    """The truth and the predictions, as `textocr score` takes them."""
    truths: list[dict[str, Any]] = []
    predictions: list[dict[str, Any]] = []
    used: set[int] = set()
    for reply in replies:
        key, question = reply.sight.subject.key, reply.question
        if captioning:
            truths.append({"image_id": key, "reference_strs": question.answers})
            predictions.append({"image_id": key, "caption": reply.said.text})
        else:
            named = {"question_id": question_id(key, question, used)}
            asked = {"image_id": key, "question": question.text, "answers": question.answers}
            truths.append(named | asked)
            predictions.append(named | {"answer": reply.said.text})
    return {"data": truths}, predictions


def described(said: Said, sight: Sight) -> dict[str, Any]:
    """An answer as a page draws it. Where there is no photo, the other words stand in for it."""
    others = [] if sight.subject.photo else [w for w in sight.words[:60] if w not in said.copied]
    return {
        "said": said.text,
        "size": sight.subject.size,
        "copied": [
            {"points": word.points, "text": word.text} for word in dict.fromkeys(said.copied)
        ],
        "others": [{"points": word.points, "text": word.text} for word in others],
    }


def _examples(
    replies: Sequence[Reply], annotated: Sequence[Reply], captioning: bool
) -> list[dict[str, Any]]:
    """Evenly spaced, so neither the best nor the worst."""
    return [
        {
            "image": replies[n].sight.subject.key,
            "text": replies[n].question.text,
            "answers": replies[n].question.answers,
            "score": None if captioning else replies[n].accuracy,
            "with_annotations": annotated[n].said.text if annotated else None,
            **described(replies[n].said, replies[n].sight),
        }
        for n in range(0, len(replies), max(1, len(replies) // _EXAMPLES))[:_EXAMPLES]
    ]
