import pytest

from tests.scenes import fixture
from textocr.rules import breaches
from textocr.word import make_word


@pytest.mark.parametrize("case", fixture("rules"), ids=lambda case: case["name"])
def test_the_rules_are_as_in_the_editor(case):
    assert breaches([make_word(**word) for word in case["words"]]) == case["breaches"]
