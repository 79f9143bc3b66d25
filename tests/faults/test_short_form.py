"""One fault of each kind. How long anything took is for `./run faults` to judge."""

from tests.faults.trial import SHORT, run


def test_no_fault_loses_repeats_or_stalls_anything(tmp_path):
    report = run(SHORT, tmp_path)
    assert report.problems == []
    assert set(report.faults) == set(SHORT.kinds)
    assert report.figures["Failovers"] >= 2
    assert report.figures["503s"]
    assert report.figures["Rounds that timed out"]
