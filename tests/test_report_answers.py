"""The report's first screen never gives a false pass, and its findings can be acted on."""

import html
import json
import re
import shlex

import numpy as np
import pytest

from invented_results import WRONG_VALUE, claims, document, row
from test_simulated_kernels import verify, write

TIMES = "\N{MULTIPLICATION SIGN}"
YES, GAPS = "Yes, in all that was checked", "Nothing failed, but there are gaps"
RACE = {"kind": "race", "message": "two threads write", "places": [], "note": False, "meant": False}


def verdict(variant="naive", role="own", **fields):
    return claims(variant, role) | {"status": "pass", "not_run": "", "cases": 9, "findings": []} | fields


def run(*verdicts, rows=(), **context):
    results = document(verdicts=list(verdicts), benchmarks=list(rows))
    results["context"] |= {"commit": "abc"} | context
    return results


def drawn(program, *files):
    program("report", *files, "-o", "report")
    return (program.folder / "report/index.html").read_text()


def page_of(program, *runs):
    for number, results in enumerate(runs):
        (program.folder / f"{number}.json").write_text(json.dumps(results))
    return drawn(program, *(f"{number}.json" for number in range(len(runs))))


def words_in(markup):
    return " ".join(html.unescape(re.sub(r"<[^>]*>", "", markup)).split())


def first_screen(page):
    return words_in(page[page.index("<header") : page.index("<nav")])


def commands_in(page):
    findings = page[page.index('id="findings"') : page.index('id="runs"')]
    return [shlex.split(html.unescape(each)) for each in re.findall(r'"command">(.*?)</pre>', findings)]


PEERS = verdict("theirs", "peer", status="differs", findings=[WRONG_VALUE]), verdict("right", "peer")
CASES = {
    "pass": ([run(verdict(), *PEERS)], [YES, "1 of 1 variant passed, in 9 trials", "1 passed, 1 differed"]),
    "one shard fails": (
        [run(verdict()), run(verdict(status="fail", findings=[WRONG_VALUE]), seed=2)],
        ["No: blur/naive failed", WRONG_VALUE["message"]],
    ),
    "a flaw is missed": (
        [run(verdict(), verdict("bad", "flawed", status="missed"))],
        ["No: blur/bad failed"],
    ),
    "wrong when timed": (
        [run(verdict(), rows=[row(5, "naive", 9, check="wrong") | {"suite": "sweep"}])],
        ["No: blur/naive failed", "0 of 1 timed output passed"],
    ),
    "gaps": (
        [
            run(
                verdict(observations=[RACE]),
                verdict("skipped", status="not run", not_run="it needs a GPU", cases=0),
                verdict("few", status="inconclusive", cases=1),
                verdict("empty", "law", cases=0),
                verdict("narrow", contract="samples below 128"),
                rows=[row(5, "auto", 9, chosen="unseen") | {"suite": "sweep"}],
                not_loaded=["cvcuda: it is not installed"],
            )
        ],
        [
            GAPS,
            "raised race: blur/naive",
            "Not run: blur/skipped",
            "Too few cases: blur/few, blur/empty",
            "within a contract: blur/narrow",
            "not verified on an invented card: blur/unseen",
            "not run: cvcuda",
            "2 of 2 variants passed",
        ],
    ),
    "commits": ([run(verdict()), run(verdict(), commit="def")], [GAPS, "2 different commits"]),
    "cards": ([run(verdict()), run(verdict(), device="another")], [GAPS, "cards: an invented card, another"]),
    "nothing ran": ([run(verdict(status="not run", cases=0))], ["Nothing was verified", "Nothing was timed"]),
    "only peers": ([run(PEERS[1])], ["Only peers were verified"]),
}


@pytest.mark.parametrize("name", CASES)
def test_is_everything_right(pixelproof, name):
    runs, phrases = CASES[name]
    said = first_screen(page_of(pixelproof, *runs))
    assert [phrase for phrase in phrases if phrase not in said] == [], said
    assert (YES in said) == (name == "pass")


def test_what_is_fastest_counts_losses_and_claims_nothing_for_a_wrong_row(pixelproof):
    rows = [row(side, "naive", 200) for side in (3, 5, 7, 9)]
    rows += [row(side, "theirs", time, "peer") for side, time in ((3, 100), (5, 204), (7, 600))]
    rows += [row(9, "theirs", 9000, "peer", held=False)]
    rows += [row(3, "mine", 50, "user"), row(5, "mine", 1, "user", check="wrong")]
    said = first_screen(page_of(pixelproof, run(verdict(status="fail"), rows=rows)))
    assert "Right when timed, but failed on other inputs: blur/naive." in said
    assert "a library 1.0: ahead on 1, within 5% on 1, behind on 1." in said
    assert f"Least: 0.50{TIMES}, naive on blur-k3" in said
    assert f"Most: 3.00{TIMES}" in said
    assert "No lead is claimed on 1 workload" in said
    assert (
        f"mine, on blur-k3: 50.0 µs. 4.00{TIMES} the speed of naive. 2.00{TIMES} the speed of theirs" in said
    )
    assert "mine (wrong), on blur-k5: 1.0 µs. No lead is claimed over naive." in said


def test_a_workload_with_no_copy_or_no_time_draws_and_has_no_winner(pixelproof):
    crashed = row(3, "naive", 1, error_message="it crashed")
    del crashed["real_time"], crashed["check"]
    said = first_screen(page_of(pixelproof, run(rows=[crashed, row(5, "theirs", 9, "peer")])))
    assert "No: blur/naive failed error when timed: blur-k3: it crashed" in said
    assert "No exact variant of ours was timed and right" in said


def test_a_near_miss_and_its_remedy_are_shown_and_a_replay_is_quoted(pixelproof):
    finding = WRONG_VALUE | {
        "near": [{"cause": "truncation", "share": 0.99996}],
        "remedies": [{"cause": "truncation", "change": "Add <half> first."}],
        "case_file": "it's; here.json",
    }
    page = page_of(pixelproof, run(verdict(status="fail", findings=[finding]), kernel_flags=["-DA=$(b)"]))
    assert "truncation explains 99.9% of the wrong samples" in words_in(page)
    assert "To mend truncation: Add <half> first." in words_in(page)
    assert commands_in(page) == [["pixelproof", "replay", "it's; here.json", "-DA=$(b)"]]


def test_a_kernel_s_fault_carries_its_source_and_replays(pixelproof):
    line = "to[x] = extra[1 << 20];"
    write(pixelproof, line)
    verify(pixelproof, status=1)
    source = (pixelproof.folder / "mine.cu").rename(pixelproof.folder / "elsewhere")
    page = drawn(pixelproof, "out.json")
    assert f"mine.cu:11 {line}" in words_in(page)
    source.rename(pixelproof.folder / "mine.cu")
    pixelproof(*commands_in(page)[0][1:], status=1)


def test_a_checked_file_has_its_picture_and_no_claims_of_a_kernel(pixelproof):
    image = np.arange(80, dtype=np.uint8).reshape(8, 10)
    files = pixelproof.save("in.npy", image), "--got", pixelproof.save("got.npy", image)
    pixelproof("check", "blur", "--size=3", *files, "--json", "check.json", status=1)
    page = drawn(pixelproof, "check.json")
    assert "No: blur/got.npy failed" in first_screen(page)
    assert 'alt="The error of each of 10 x 8 pixels"' in page
    assert commands_in(page)[0][1:] == ["check", "blur", "--size=3", *files]
    assert "| no | not run | not run | 1 | fail |" in (pixelproof.folder / "report/summary.md").read_text()


def test_a_case_that_variants_share_counts_once(pixelproof):
    first = run(verdict(), verdict("tiled", cases=5), verdict(op="border", cases=4))
    said = first_screen(page_of(pixelproof, first, run(verdict(), seed=2)))
    assert "3 of 3 variants passed, in 27 trials on at least 22 sampled cases" in said
