"""How far a diagnosis goes: parts, near misses, fitted weights, and no cause without evidence."""

import re
from collections import Counter
from dataclasses import replace

import numpy as np
import pytest
from PIL import Image

import pixelproof as pp
from conftest import ROOT
from faulty_kernels import (
    LOPSIDED,
    SKEWED,
    Filter,
    explain,
    explain_filter,
    half_up,
)
from planted_faults import outcome_of, trials


def test_three_channels_with_three_faults(tmp_path, colour):
    faults = [{"weights": LOPSIDED.T}, {"shift": (1, 1)}, {"weights": LOPSIDED[::-1]}]
    got = np.dstack([replace(SKEWED, **each)(colour[..., index]) for index, each in enumerate(faults)])
    assert explain_filter(tmp_path, SKEWED, colour, got).fits == [
        {"transposed-window", "shifted-anchor", "flipped-weights"}
    ]


@pytest.mark.parametrize(
    ("part", "inside", "outside"),
    [
        (np.s_[:, 32:], "in the tail of each row, from x 32", "outside the tail"),
        (np.s_[..., 1], "in channel 1", "outside channel 1"),
        (np.s_[1:-1, 1:-1], "in the interior", "in the frame"),
    ],
)
def test_each_part_is_explained_on_its_own(tmp_path, colour, part, inside, outside):
    got = replace(SKEWED, rounding=np.trunc)(colour)
    got[part] = replace(SKEWED, weights=LOPSIDED.T)(colour)[part]
    report = explain_filter(tmp_path, SKEWED, colour, got)
    assert report.fits == [{"truncation", "transposed-window"}]
    assert f"rows and columns, {inside}" in report.finding["cause"]
    assert f"it truncates, {outside}" in report.finding["cause"]


def test_products_shifted_in_the_vectors_and_a_right_scalar_tail(tmp_path, grey):
    asked = Filter(np.array([[4899.0, 9617, 1868]]), 16384)
    got = asked(grey)
    got[:, :32] = replace(asked, total=lambda terms, _: (terms // 4096).sum((0, 1)) // 4)(grey)[:, :32]
    report = explain_filter(tmp_path, asked, grey, got)
    assert "rounding-per-term" in report.fits[0]
    assert report.finding["box"] | {"text": ""} == {
        "left": 0,
        "top": 0,
        "width": 32,
        "height": 24,
        "text": "",
    }


def test_a_near_miss_has_its_share_and_says_what_is_left(tmp_path, rng):
    image = rng.integers(0, 256, (256, 256), np.uint8)
    right, truncated = SKEWED(image), replace(SKEWED, rounding=np.trunc)(image)
    hit = np.zeros(image.shape, bool)
    hit[100:140, 50:90] = rng.random((40, 40)) < 0.4
    got = np.where(hit, truncated ^ 64, truncated)
    report = explain_filter(tmp_path, SKEWED, image, got)
    assert not report.fits
    assert report.near == {"truncation": pytest.approx(1 - hit.sum() / (got != right).sum())}
    assert f"that leaves {hit.sum()} of 65536 samples, in x 50 to 89, y 100 to 139" in report.text
    assert "to mend truncation: round before" in report.text


def test_weights_that_nobody_listed_are_recovered(tmp_path, colour):
    theirs = Filter(np.array([[2.0, 0, 1, 3], [1, 4, 0, 0], [0, 1, 2, 1]]), 15, delta=-3)
    report = explain_filter(tmp_path, SKEWED, colour, theirs(colour))
    assert report.fits == [{"other-weights", "other-offset"}]
    asked, fitted = (report.finding["implied"][side] for side in ("asked", "fitted"))
    assert np.allclose(asked["weights"], LOPSIDED / 15)
    assert np.allclose(fitted["weights"], theirs.weights / 15, atol=1e-3)
    assert (fitted["anchor"], round(fitted["offset"])) == ([2, 1], -3)
    assert "fitted: 4 x 3, anchor 2,1" in report.text


def test_f32_in_an_order_that_no_model_has_is_only_near(tmp_path, rng):
    image, weights = rng.random((30, 40), np.float32), rng.random((5, 5), np.float32)
    terms = Filter(weights).terms(image).astype(np.float32).reshape(25, 30, 40)
    report = explain_filter(tmp_path, Filter(weights), image, sum(rng.permutation(terms)))
    assert (report.fits, set(report.near)) == ([], {"f32-arithmetic"})


def test_a_convention_excuses_only_its_usual_form(tmp_path, grey):
    box = Filter(np.ones((2, 2)), 4, sides=("reflect101",) * 4)
    got = np.where(np.arange(37) < 32, replace(box, rounding=half_up)(grey), box(grey))
    assert explain(tmp_path, "blur", [grey], got, size=2, as_="opencv").fits == [{"other-tie-rule"}]


def test_planted_faults_are_named_and_damage_is_not():
    tally = Counter((planted.kind, outcome_of(planted, report)) for _, planted, report in trials(80))
    listed = sum(count for (kind, _), count in tally.items() if kind not in ("damage", "unlisted"))
    assert sum(count for (_, outcome), count in tally.items() if outcome == "named") >= 0.9 * listed > 0
    assert sum(count for (_, outcome), count in tally.items() if outcome == "wrong") <= 1
    assert [outcome for kind, outcome in tally if kind == "damage"] == ["none"]


def test_the_picture_shows_four_panels_around_the_first_fault(tmp_path, rng):
    image = rng.integers(0, 100, (100, 200, 3), np.uint8)
    got = 2 * image
    got[60, 150] += 40
    report = explain(tmp_path, "convert", [image], got, scale=2, picture="fault.png")
    assert "fault.png shows the pixels in x 134 to 165, y 44 to 75" in report.text
    sheet = np.array(Image.open(tmp_path / "fault.png"))
    *shown, errors = (sheet[-264:-8:8, left : left + 256 : 8] for left in range(8, sheet.shape[1], 264))
    assert np.array_equal(shown, np.array([image, 2 * image, got])[:, 44:76, 134:166])
    assert np.argwhere(errors.any(axis=2)).tolist() == [[16, 16]]


def test_every_cause_has_a_remedy_and_a_row_in_the_manual():
    remedies = set(
        re.findall(r'^ +\{"([a-z0-9-]+)",', (ROOT / "proptests/diagnose/remedies.cpp").read_text(), re.M)
    )
    rows = re.findall(
        r"^\| (`.*?) \|",
        (ROOT / "docs/causes.md").read_text().split("\n## The causes")[1].split("\n## ")[0],
        re.M,
    )
    assert set(re.findall(r"`([a-z0-9-]+)`", "".join(rows))) == remedies


def test_verify_names_no_cause_that_only_a_small_case_shows():
    def truncates_when_small(image):
        return (np.trunc if image.size < 200 else np.rint)(image / 4).astype(np.uint8)

    def truncates(image):
        return image // 4

    keywords = {"types": "u8", "to": "u8", "divisor": 4}
    [finding] = pp.verify("convert", truncates_when_small, **keywords).findings
    assert (finding.diagnosis, finding.near) == ([], {})
    assert "no fresh, larger case failed" in finding.text
    [finding] = pp.verify("convert", truncates, **keywords).findings
    assert finding.diagnosis == ["truncation"]
    assert "confirmed on two fresh cases" in finding.text
