"""`report` and `compare`."""

import json

import pytest

from conftest import ROOT
from invented_results import HOSTILE, WRONG_VALUE, sweep, timings, verdicts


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


def test_a_sweep_has_its_own_section_and_plot(pixelproof):
    pixelproof(
        "report", edited(pixelproof, "sweep.json", sweep), edited(pixelproof, "rest.json"), "-o", "report"
    )
    summary = (pixelproof.folder / "report/summary.md").read_text()
    assert "a median of 20% of a copy, and quartiles of 15% and 50%" in summary
    assert "| wide | tiled | 10% | 40% | arithmetic | 961 | 1.5e+13 |" in summary
    assert "| slow | tiled | 500.0 | peer their-box (not judged) | 100% |" in summary
    assert "| slow | tiled | 500.0 | running-sum (exact) | 50% |" in summary
    assert "blur-k5" in summary
    assert "blur-k7" not in summary
    assert "(not judged), a library 1.0" in (pixelproof.folder / "report/index.html").read_text()
    assert "blur (20%)" in (pixelproof.folder / "report/plots/sweep-1.svg").read_text()


def test_a_sweep_in_which_nothing_was_timed_shows_its_errors_as_text(pixelproof):
    def fail(document):
        entry = {"workload": "slow", "errors": [{"variant": "auto", "message": HOSTILE}]}
        document["sweep"] = {"workloads": [entry], "operators": {}}

    pixelproof("report", edited(pixelproof, "sweep.json", sweep, fail), "-o", "report")
    page = (pixelproof.folder / "report/index.html").read_text()
    assert "Error in slow/auto: =1+1 &lt;img" in page
    assert "median" not in page


def test_a_variant_that_a_sweep_dropped_has_no_output_to_compare(pixelproof):
    def drop(document):
        row_of(document, "naive").update(check="not run", output_hash="", rounds=[])

    files = edited(pixelproof, "old.json", sweep), edited(pixelproof, "new.json", sweep, drop)
    assert "1 not run" in pixelproof("compare", *files).stdout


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
