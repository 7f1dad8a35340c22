"""The command line: what it prints, what it refuses, and its exit statuses."""

import json
from xml.etree import ElementTree

import numpy as np
import pytest

BLUR = ["run", "blur", "in.npy", "-o", "out.npy"]


@pytest.mark.parametrize(
    ("words", "arguments"),
    [
        ("a command", []),
        ("name an operator", ["run"]),
        ("'sharpen' is not one of", ["run", "sharpen", "in.npy"]),
        ("--size", BLUR),
        ("--size: 'big'", [*BLUR, "--size", "big"]),
        ("1 to 255", [*BLUR, "--size", "256"]),
        ("--border: 'mirror'", [*BLUR, "--size=3", "--border=mirror"]),
        ("2 numbers", [*BLUR, "--size=3", "--value=1,2"]),
        ("1.5", [*BLUR, "--size=3", "--value=1.5"]),
        ("--mode", [*BLUR, "--size=3", "--mode=over"]),
        ("--variant", [*BLUR, "--size=3", "--variant=nothing"]),
        ("takes f32", [*BLUR, "--size=3", "--variant=running-double"]),
        ("one variant", [*BLUR, "--size=3", "--variant=running-*"]),
        ("--layout", [*BLUR, "--size=3", "--layout=nchw"]),
        ("2 files", [*BLUR, "in.npy", "--size=3"]),
        ("missing.npy", ["run", "convert", "missing.npy", "-o", "out.npy"]),
        ("nowhere/out.npy", ["run", "convert", "in.npy", "-o", "nowhere/out.npy"]),
        ("cannot hold f32", ["run", "convert", "in.npy", "-o", "out.png", "--to=f32"]),
        ("divisor", ["run", "convert", "in.npy", "-o", "out.npy", "--divisor=0"]),
        ("finite", ["run", "convert", "in.npy", "-o", "out.npy", "--scale=1e39"]),
        ("no alpha", ["run", "composite", "in.npy", "in.npy", "-o", "out.npy"]),
        (
            "--mode cannot go",
            ["run", "composite", "in.npy", "in.npy", "-o", "out.npy", "--mask=in.npy", "--mode=in"],
        ),
        ("does not fit", ["run", "border", "in.npy", "-o", "out.npy", "--stack=2x2"]),
        ("nowhere/s.csv", ["run", "label", "in.npy", "-o", "out.npy", "--stats=nowhere/s.csv"]),
        ("--seed", ["verify", "--seed=x"]),
        ("--backend", ["verify", "--backend=cpu"]),
        ("--suite", ["bench", "--suite=everything"]),
        ("--seed needs --suite sweep", ["bench", "--seed=2"]),
        ("--count needs --suite sweep", ["bench", "--suite=full", "--count=2"]),
        ("--count", ["bench", "--suite=sweep", "--count=0"]),
        ("negative", ["bench", "--suite=sweep", "--seed=-1"]),
        ("--input cannot go", ["bench", "blur", "--suite=sweep", "--input=in.npy", "--size=3"]),
        ("nothing in the sweep suite", ["bench", "--suite=sweep", "--seed=2", "--workload=blur-s1n1-*"]),
    ],
)
def test_bad_usage(pixelproof, words, arguments):
    pixelproof.save("in.npy", np.zeros((3, 3, 1), np.uint8))
    pixelproof.save("out.npy", np.ones(1))
    pixelproof.refuses(words, *arguments)


def test_without_a_gpu_it_says_so_and_never_falls_back(pixelproof, has_gpu):
    if has_gpu:
        pytest.skip("this machine has a GPU")
    pixelproof.save("in.npy", np.zeros((3, 3), np.uint8))
    assert "on sim (no GPU back end" in pixelproof(*BLUR, "--size=3").stdout
    for arguments in ([*BLUR, "--size=3", "--backend=gpu"], ["verify", "--backend=gpu"], ["bench"]):
        pixelproof.refuses("no GPU back end", *arguments, status=3)
    for mode in ("--exhaustive", "--large"):
        pixelproof.refuses("needs a GPU", "verify", mode, status=3)


def test_list_shows_each_variants_claims(pixelproof):
    assert "running-sum" in pixelproof("list", "blur", "--json", "list.json").stdout
    listed = {
        entry["variant"]: entry
        for entry in json.loads((pixelproof.folder / "list.json").read_text())["variants"]
    }
    assert listed["float-sum"]["accuracy"] == "bounded"
    assert "sim" in listed["naive"]["runs_on"]


@pytest.mark.parametrize("op", ["blur", "border", "composite", "convert", "filter", "label", "label-stats"])
def test_verify(on_backend, op):
    on_backend("verify", op, "--json", "verify.json", "--junit", "verify.xml", *on_backend.backend)
    verdicts = json.loads((on_backend.folder / "verify.json").read_text())["verdicts"]
    own = [verdict for verdict in verdicts if verdict["role"] == "own"]
    assert len(own) >= 2
    assert {(verdict["status"], verdict["cases"]) for verdict in own} == {("pass", 100)}
    assert {verdict["status"] for verdict in verdicts if verdict["role"] == "flawed"} == {"caught"}
    assert len(ElementTree.parse(on_backend.folder / "verify.xml").findall("testcase")) == len(verdicts)


def test_a_seed_repeats_its_cases_and_another_does_not(pixelproof):
    def hashes(seed):
        pixelproof(
            "verify", "convert", "--variant=auto", "--cases=10", "--seed", seed, "--json", "verify.json"
        )
        return [
            verdict["output_hash"]
            for verdict in json.loads((pixelproof.folder / "verify.json").read_text())["verdicts"]
        ]

    assert hashes(5) == hashes(5) != hashes("random")


def test_exhaustive_sweeps(on_gpu):
    assert "17 checked, 0 failed" in on_gpu("verify", "--exhaustive").stdout


def test_bench_times_the_users_own_folder(on_gpu, rng):
    (on_gpu.folder / "images").mkdir()
    for side in (300, 500):
        on_gpu.save(f"images/{side}.npy", rng.integers(0, 256, (side, side), np.uint8))
    assert (
        "fastest exact variant"
        in on_gpu("bench", "blur", "--input", "images", "--size", "7", "--json", "bench.json").stdout
    )
    rows = json.loads((on_gpu.folder / "bench.json").read_text())["benchmarks"]
    assert [row["name"] for row in rows[:2]] == ["blur-input/copy", "blur-input/auto"]
