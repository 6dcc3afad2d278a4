"""ST-VQA's average normalised Levenshtein similarity."""

from collections.abc import Sequence

from rapidfuzz.distance import Levenshtein


def anls(prediction: str, answers: Sequence[str]) -> float:
    """The similarity to the closest answer, or 0 if that is under a half."""
    said = prediction.lower().strip()
    best = max(Levenshtein.normalized_similarity(said, a.lower().strip()) for a in answers)
    return best if best >= 0.5 else 0.0
