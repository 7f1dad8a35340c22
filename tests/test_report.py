"""`report` and `compare`."""

import csv
import json
import shutil
import subprocess

import pytest
from PIL import Image

from conftest import ROOT
from invented_results import WRONG_VALUE, timings, verdicts

HOSTILE = '=1+1 <img src=x onerror="document.title=1+1"> $x^2$ | *a*'


def edited(program, name, source=timings, change=lambda document: None):
    document = source()
    change(document)
    (program.folder / name).write_text(json.dumps(document))
    return name


def row_of(document, variant):
    return next(
        row for row in document.get("benchmarks") or document["verdicts"] if row["variant"] == variant
    )


def scaled(factor):
    def change(document):
        row = row_of(document, "auto")
        row["rounds"] = [time * factor for time in row["rounds"]]

    return change


def test_the_page_opens_in_a_browser_and_names_stay_text(pixelproof):
    chromium = shutil.which("chromium")
    if not chromium:
        pytest.skip("no Chromium")
    renamed = edited(
        pixelproof, "timings.json", change=lambda document: row_of(document, "tiled").update(variant=HOSTILE)
    )
    pixelproof("report", renamed, edited(pixelproof, "verdicts.json", verdicts), "-o", "report")
    report = pixelproof.folder / "report"
    alone = shutil.copy(report / "index.html", pixelproof.folder / "alone.html")
    browser = [
        chromium,
        "--headless",
        "--no-sandbox",
        "--disable-gpu",
        "--disable-background-networking",
        f"--user-data-dir={pixelproof.folder}/profile",
    ]
    shot = pixelproof.folder / "shot.png"
    page = subprocess.run(
        [*browser, "--dump-dom", f"--screenshot={shot}", "--window-size=1200,4000", alone.as_uri()],
        capture_output=True,
        text=True,
        check=True,
        timeout=120,
    ).stdout
    assert "<title>pixelproof report</title>" in page
    assert "&lt;img src=x" in page
    assert page.count("<img src=") == page.count('<img src="data:image/svg+xml') > 2
    colours = {colour for _, colour in Image.open(shot).convert("RGB").getcolors(1 << 24)}
    assert (0x00, 0x72, 0xB2) in colours  # The plots were drawn.
    assert "'" + HOSTILE in [
        row["variant"] for row in csv.DictReader((report / "timings.csv").read_text().splitlines())
    ]
    assert "\\<img" in (report / "summary.md").read_text()
    assert {path.suffix for path in report.glob("plots/overview.*")} == {".svg", ".png", ".pdf"}


def test_a_wrong_or_bounded_result_never_wins(pixelproof):
    def cheat(document):
        row_of(document, "naive").update(real_time=1.0, check="wrong")

    pixelproof("report", edited(pixelproof, "timings.json", change=cheat), "-o", "report")
    summary = (pixelproof.folder / "report/summary.md").read_text()
    assert (
        "| blur-k5 | running-sum | 200.0 | 50% | 1.50\N{MULTIPLICATION SIGN} their-box (wrong) |" in summary
    )


def test_an_output_that_changed_while_it_was_timed_is_not_called_repeatable(pixelproof):
    def vary(document):
        row_of(document, "their-box").update(repeated=False)

    files = edited(pixelproof, "timings.json", change=vary), edited(pixelproof, "verdicts.json", verdicts)
    pixelproof("report", *files, "-o", "report")
    summary = (pixelproof.folder / "report/summary.md").read_text()
    assert "| their-box a library 1.0 | no | no | yes |" in summary
    assert "| naive | yes | yes | yes |" in summary


@pytest.mark.parametrize(
    ("timed", "line"),
    [
        ({}, "| naive | yes | yes | yes | 9 | pass |"),
        ({"check": "wrong"}, "| naive | no | yes | yes | 9 | wrong when timed |"),
        ({"repeated": False}, "| naive | yes | no | yes | 9 | varied when timed |"),
    ],
)
def test_a_pass_on_small_cases_stands_only_if_the_timed_runs_agree(pixelproof, timed, line):
    times = edited(
        pixelproof, "timings.json", change=lambda document: row_of(document, "naive").update(timed)
    )
    pixelproof("report", times, edited(pixelproof, "verdicts.json", verdicts), "-o", "report")
    assert line in (pixelproof.folder / "report/summary.md").read_text()


def test_the_published_summary_is_drawn_from_the_published_results(pixelproof):
    pixelproof("report", *sorted((ROOT / "reports/results").glob("*.json")), "-o", "report")
    assert (pixelproof.folder / "report/summary.md").read_text() == (ROOT / "reports/summary.md").read_text()


def test_shards_add_up_and_a_repeated_seed_counts_once(pixelproof):
    for name, seed in (("a.json", 1), ("b.json", 2), ("c.json", 2)):
        pixelproof("verify", "convert", "--variant=scalar", "--cases=3", "--seed", seed, "--json", name)
    pixelproof("report", "a.json", "b.json", "c.json", "-o", "report")
    assert "| yes | yes | yes | 6 | pass |" in (pixelproof.folder / "report/summary.md").read_text()


@pytest.mark.parametrize(
    ("source", "change", "status", "words"),
    [
        (timings, scaled(1.01), 0, "regressions: 0"),
        (timings, scaled(1.1), 1, "slower"),
        (timings, scaled(0.8), 0, "faster"),
        (timings, lambda new: row_of(new, "auto").update(rounds=[10, 100, 1000]), 0, "unclear"),
        (timings, lambda new: row_of(new, "auto").update(output_hash="0"), 1, "output changed"),
        (timings, lambda new: new["benchmarks"].pop(), 1, "missing"),
        (verdicts, lambda new: None, 0, "regressions: 0"),
        (verdicts, lambda new: new["context"].update(backend="sim"), 1, "gpu -> sim"),
        (
            verdicts,
            lambda new: row_of(new, "naive").update(findings=[WRONG_VALUE]),
            1,
            "new finding",
        ),
    ],
)
def test_compare(pixelproof, source, change, status, words):
    old, new = edited(pixelproof, "old.json", source), edited(pixelproof, "new.json", source, change)
    assert words in pixelproof("compare", old, new, status=status).stdout


def test_compare_warns_of_another_gpu_and_takes_a_threshold(pixelproof):
    def elsewhere(document):
        scaled(1.1)(document)
        document["context"]["device"] = "another"

    old, new = edited(pixelproof, "old.json"), edited(pixelproof, "new.json", change=elsewhere)
    assert "devices differ" in pixelproof("compare", old, new, "--threshold=20").stderr


@pytest.mark.parametrize(
    ("words", "contents"),
    [
        ("damaged", ""),
        ("damaged", '{"schema": "pixelproof-res'),
        ("damaged", "[" * 100000),
        ("not a pixelproof-results", "[]"),
        ("version 99", '{"schema": "pixelproof-results", "version": 99}'),
    ],
    ids=["empty", "cut", "deep", "other", "newer"],
)
def test_a_bad_results_file_is_refused(pixelproof, words, contents):
    (pixelproof.folder / "bad.json").write_text(contents)
    pixelproof.refuses(words, "report", "bad.json", "-o", "report")
