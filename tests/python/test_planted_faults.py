"""The benchmark of planted faults: its patches must follow the code, and its score must count misses."""

import sys
from dataclasses import replace
from pathlib import Path

import pytest

sys.path.append(str(Path(__file__).parents[2] / "bench" / "faults"))

from catalog import ROOT, BenchmarkError, load_faults, selected
from hunt import Hunt
from score import FaultScore, totals

FAULTS = load_faults()


def test_every_patch_applies_once_and_changes_its_file():
    assert len(selected(FAULTS, ["main"])) >= 40
    for fault in FAULTS:
        assert fault.patched_source().split() != (ROOT / fault.file).read_text().split(), fault.name


@pytest.mark.parametrize(("find", "message"), [("no such text", "0 times"), ("const", r"\d+ times")])
def test_a_patch_that_has_lost_its_place_is_an_error(find, message):
    with pytest.raises(BenchmarkError, match=message):
        replace(FAULTS[0], find=find).patched_source()


def test_a_miss_counts_against_the_share_and_the_median():
    hunts = [Hunt(1, True, 0.5, 100), Hunt(1, True, 2.0, 400), Hunt(1, False, 0.1, 10)]
    total = totals([FaultScore(fault, [hunt]) for fault, hunt in zip(FAULTS, hunts, strict=False)])
    assert total["found"] == 2
    assert total["medians"]["cpu_seconds"] == 2.0
    assert total["missed"] == [FAULTS[2].name]
