import pytest

from benchmarks.coverage import TEAMS, coverage
from textocr.estimates import Audited, fault_rate


@pytest.mark.parametrize("team", TEAMS)
def test_the_interval_holds_the_truth_19_times_in_20(team):
    found = coverage(team, images=1000, least_rate=0.2, trials=200)
    assert found["coverage"] >= 0.93
    assert found["median width"] < 0.04


def test_an_image_drawn_against_long_odds_stands_for_more():
    rate, low, high = fault_rate([Audited(0.1, 100, 0), Audited(0.5, 100, 10)])
    assert low < rate == pytest.approx(0.01)
    assert rate < high
