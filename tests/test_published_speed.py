"""The published `full` suite keeps the promises of docs/performance.md."""

import json
from collections import defaultdict

import pytest

from conftest import ROOT


def workloads_in(pattern):
    workloads = defaultdict(dict)
    for path in (ROOT / "reports").glob(pattern):
        for row in json.loads(path.read_text())["benchmarks"]:
            workloads[row["workload"]][row["variant"]] = row
    return workloads


FULL = workloads_in("full/*.json")
FRAMES = workloads_in("results/frame.json")
SHAPES = ("w3839", "odd-start", "ragged")
NEIGHBOURS = {
    "blur-u8x1-k5": (*SHAPES, "constant", "wrap", "toward-zero"),
    "border-u8x1": (*SHAPES, "constant"),
    "composite-premultiplied": (*SHAPES, "planar"),
    "convert-f32-u8": SHAPES,
    "filter-sharpen5": (*SHAPES, "other-modes"),
    "label-c4-g4-d50": ("w4095",),
}
PAIRS = [(usual, f"{usual}-{change}") for usual, changes in NEIGHBOURS.items() for change in changes]
PAIRS += [("blur-u8x1-k5", "blur-u8x1-k4"), ("blur-u8x1-k5", "blur-u8x1-k7x3")]


def share(workload):
    return FULL[workload]["copy"]["real_time"] / FULL[workload]["auto"]["real_time"]


@pytest.mark.parametrize(("usual", "changed"), PAIRS)
def test_a_neighbour_keeps_three_fifths_of_the_headline_speed(usual, changed):
    assert share(changed) >= 0.6 * share(usual)


@pytest.mark.parametrize("workload", ["blur-u16x1-k5", "blur-s16x1-k5"])
def test_a_blur_of_16_bits_reaches_two_fifths_of_a_copy(workload):
    assert share(workload) >= 0.4


@pytest.mark.parametrize("workload", sorted(FULL))
def test_auto_chooses_within_a_tenth_of_the_best_exact_variant(workload):
    rows = FULL[workload]
    exact = [row for row in rows.values() if row["role"] == "own" and row.get("accuracy") == "exact"]
    assert {row["check"] for row in exact} == {"exact"}
    assert rows[rows["auto"]["chosen"]]["real_time"] <= 1.1 * min(row["real_time"] for row in exact)


@pytest.mark.parametrize("usual", NEIGHBOURS)
def test_one_frame_is_no_slower_than_npp(usual):
    rows = FRAMES[f"{usual}-1080p"]
    npp = [row["real_time"] for row in rows.values() if row.get("library", "").startswith("NPP")]
    assert rows["auto"]["real_time"] <= min(npp)
