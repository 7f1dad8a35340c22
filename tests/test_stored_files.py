"""tests/stored holds a file of each version of each format, as it was written. Never regenerate one."""

import pytest

from conftest import ROOT

STORED = ROOT / "tests/stored"


@pytest.mark.parametrize("version", [1])
def test_a_stored_case_replays(pixelproof, version):
    replay = pixelproof("replay", STORED / f"case-{version}.json", "--backend=sim", status=1)
    assert "the same bytes" in replay.stdout


@pytest.mark.parametrize("version", [1])
def test_stored_results_open_with_their_finding(pixelproof, version):
    pixelproof("report", STORED / f"results-{version}.json", "-o", "report")
    page = (pixelproof.folder / "report/index.html").read_text()
    assert "blur/truncating-divide: wrong-value" in page
    assert "<b>Cause:</b> truncation" in page
