"""The side-by-side benchmark's arithmetic. Its products are run by `./run bench peer`."""

from benchmarks.peer import ratios


def test_a_ratio_is_above_one_where_we_do_better():
    ours = {"next": {"median_ms": 5}, "cycles": {"per_second": 90}, "import": {"seconds": 8}}
    theirs = {"next": {"median_ms": 70}, "cycles": {"per_second": 6}, "import": {"seconds": 4}}
    assert ratios(ours, theirs) == {"import": 0.5, "next": 14, "cycles": 15}
    assert ratios(ours, {}) == {}
