"""What a run is taught and tested on: people's questions or captions, or else generated ones."""

from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace

from ml.m4c.answers import SPECIAL, Scored, Vocabulary, caption_words
from ml.m4c.batches import Prompt
from ml.m4c.sights import Parts, Sight, Subject
from textocr.errors import InputError
from textocr.formats.record import Question
from textocr.metrics import vqa
from textocr.metrics.bounds import VOCABULARY_WORDS, commonest_words
from textocr.probe import caption_probe, reading_probe

_OFTEN_IN_CAPTIONS = 10
_OFTEN_NEEDED = 3  # images


@dataclass(frozen=True)
class Syllabus:
    """An image's captions appear as the answers to one empty question."""

    captioning: bool
    generated: bool
    train: list[Subject]
    val: list[Subject]
    exam: list[Subject]
    split: str  # that `exam` is: val, where the test split's answers are withheld
    withheld: list[Subject]  # test images with only their unanswered questions


def syllabus(parts: Parts, *, captioning: bool) -> Syllabus:
    def having(part: Sequence[Subject], *, answers: bool, generated: bool = False) -> list[Subject]:
        """The images that have such questions, with only those."""
        asked = (_questions(subject, captioning, generated) for subject in part)
        kept = ([q for q in questions if bool(q.answers) == answers] for questions in asked)
        return [replace(s, questions=some) for s, some in zip(part, kept, strict=True) if some]

    splits = parts.train, parts.val, parts.test
    train, val, test = (having(part, answers=True) for part in splits)
    withheld, split = having(parts.test, answers=False), "test"
    if train and val and not test:
        # Checkpoints must not be chosen on what is reported, so a tenth of train chooses them.
        kept = [subject for n, subject in enumerate(train) if n % 10 != 9]
        train, val, test, split = kept, train[9::10], val, "val"
    if generated := not (train and test):
        train, val, test = (having(part, answers=True, generated=True) for part in splits)
        withheld = []
    if not (train and test):
        what = (
            "captions, and no word to describe"
            if captioning
            else "questions, and no word to ask about"
        )
        raise InputError(f"The {'test' if train else 'training'} images have no {what}.")
    train += having(parts.extra, answers=True)
    return Syllabus(captioning, generated, train, val, test, split, withheld)


def _questions(subject: Subject, captioning: bool, generated: bool) -> Sequence[Question]:
    words = subject.words or ()
    if not captioning:
        return reading_probe(words) if generated else subject.questions
    return [Question("", tuple(caption_probe(words) if generated else subject.captions))]


def posed(sights: Sequence[Sight]) -> Iterator[tuple[Prompt, Question]]:
    return ((Prompt(s, q.text), q) for s in sights for q in s.subject.questions)


def vocabulary(sights: Sequence[Sight], course: Syllabus, *, few_examples: bool) -> Vocabulary:
    """The paper's; or only words that are often wanted where they cannot be copied.

    With few examples the rest would be learnt by heart. With generated ones, that would not
    measure reading.
    """
    answers = (answer for _, question in posed(sights) for answer in question.answers)
    if few_examples or course.generated:
        counts = Counter(word for s in sights for word in _lacking(s, course.captioning))
        words = [word for word, n in counts.most_common(VOCABULARY_WORDS) if n >= _OFTEN_NEEDED]
    elif course.captioning:
        counts = Counter(word for caption in answers for word in caption_words(caption))
        words = [word for word, n in counts.most_common() if n >= _OFTEN_IN_CAPTIONS]
    else:
        words = commonest_words(answers)
    return Vocabulary([*SPECIAL, *words])


def _lacking(sight: Sight, captioning: bool) -> list[str]:
    """The words that its captions, or answers that two people gave, need beyond its tokens."""
    needed: set[str] = set()
    for question in sight.subject.questions:
        if captioning:
            needed.update(*map(caption_words, question.answers))
        else:
            given = Counter(map(vqa.clean, vqa.as_ten(question.answers)))
            needed.update(*(answer.split() for answer, n in given.items() if n > 1))
    return sorted(needed.difference(sight.tokens))


def lessons(
    sights: Sequence[Sight], words: Vocabulary, *, captioning: bool, few_examples: bool
) -> list[tuple[Prompt, Scored]]:
    """One for each question, or for each caption."""
    made = []
    for prompt, question in posed(sights):
        tokens = prompt.sight.tokens
        centres = prompt.sight.frames[:, 4:6] if few_examples else None
        if captioning:
            made += [
                (prompt, words.caption_spellings(c, tokens, centres)) for c in question.answers
            ]
        else:
            made.append((prompt, words.spellings(question.answers, tokens, centres)))
    return made
