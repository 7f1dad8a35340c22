"""The verifier finds a fault, shrinks it, names its cause and replays it."""

import json
import re
import shutil
import subprocess

import numpy as np
import pytest
from PIL import Image
from scipy import ndimage

from conftest import PROGRAM, ROOT


def results(program, name="results.json"):
    return json.loads((program.folder / name).read_text())


def finding_in(program, op, variant, kind="wrong-value"):
    program("verify", op, "--variant", variant, "--backend=sim", "--json=results.json", status=1)
    [verdict] = results(program)["verdicts"]
    return next(finding for finding in verdict["findings"] if finding["kind"] == kind)


@pytest.mark.parametrize(
    ("op", "variant", "cause"),
    [
        ("blur", "round-per-pass", "rounding-per-pass"),
        ("blur", "sum-in-16-bits", "narrow-accumulator"),
        ("blur", "truncating-divide", "truncation"),
        ("composite", "shift-by-8", "divide-by-256"),
        ("composite", "alpha-not-applied", "straight-for-premultiplied"),
        ("convert", "add-half", "other-tie-rule"),
        ("filter", "convolving", "flipped-weights"),
    ],
)
def test_a_fault_is_shrunk_named_and_replayed(pixelproof, op, variant, cause):
    finding = finding_in(pixelproof, op, variant)
    assert max(finding["width"], finding["height"]) <= 8
    assert cause in finding["diagnosis"]
    assert "(exactly " in finding["message"]
    assert "the same bytes" in pixelproof("replay", finding["case_file"], status=1).stdout
    assert "does not fail" in pixelproof("replay", finding["case_file"], "--variant=auto").stdout


@pytest.mark.parametrize(
    ("op", "variant", "kind", "source"),
    [
        ("blur", "missing-barrier", "unrepeatable", "missing_barrier.cu"),
        ("filter", "global-weights", "unrepeatable", "global_weights.cu"),
        ("label", "union-by-store", "wrong-partition", "union_by_store.cu"),
    ],
)
def test_a_race_replays_with_its_source_lines(pixelproof, op, variant, kind, source):
    case = finding_in(pixelproof, op, variant, kind)["case_file"]
    replays = {pixelproof("replay", case, status=1).stdout for _ in range(3)}
    [text] = replays
    assert "the same bytes" in text
    assert re.search(rf"now: race; schedules changed the output\n.* {source}:\d+", text)


@pytest.mark.parametrize("name", ["missing-barrier", "global-weights", "union-by-store"])
def test_a_race_that_was_saved_under_other_schedules_is_found_again(pixelproof, name):
    path = ROOT / f"tests/stored/race-{name}.json"
    assert f"now: {json.loads(path.read_text())['kind']}" in pixelproof("replay", path, status=1).stdout


def test_a_damaged_or_newer_case_file_is_refused(pixelproof):
    case = results(pixelproof, finding_in(pixelproof, "convert", "add-half")["case_file"])
    text = json.dumps(case)
    for words, contents in [
        ("version 2", json.dumps(case | {"version": 2})),
        ("not valid JSON", text[:-9]),
        ("not a pixelproof-case", "[]"),
        ("do not match", text.replace('"width": 1', '"width": 2000000000')),
        ("lacks", json.dumps(case | {"case": case["case"] | {"items": []}})),
    ]:
        (pixelproof.folder / "case.json").write_text(contents)
        pixelproof.refuses(words, "replay", "case.json")


def test_a_variant_that_aborts_or_hangs_is_a_finding_and_the_run_goes_on(tmp_path):
    build = PROGRAM.parent.parent
    if not (build / "tests/libprobes.so").exists():
        pytest.skip("not a build folder")
    subprocess.run(["cmake", "--install", build, "--prefix", tmp_path], check=True, capture_output=True)
    shutil.copy(build / "tests/libprobes.so", tmp_path / "lib/pixelproof/sim")
    variants = [f"--variant={name}" for name in ("aborts", "hangs", "vectorised")]
    command = [
        tmp_path / "bin/pixelproof",
        "verify",
        "convert",
        *variants,
        "--cases=3",
        "--timeout=1",
        "--backend=sim",
    ]
    done = subprocess.run(command, cwd=tmp_path, capture_output=True, text=True)
    assert done.returncode == 1
    for words in ("kills the process: Aborted", "does not finish within 1 s", "3 checked, 2 failed"):
        assert words in done.stdout
    assert len(list((tmp_path / "pixelproof-findings").iterdir())) == 2


def test_threads_share_the_cases_and_leave_out_what_may_crash(on_backend):
    def verify(*flags):
        on_backend("verify", "border", "--cases=20", "--json=out.json", *flags, *on_backend.backend)
        results = json.loads((on_backend.folder / "out.json").read_text())
        return {each["variant"]: each for each in results["verdicts"]}, results["classes"]

    verdicts, _ = verify("--threads=3")
    assert (verdicts["row-spans"]["status"], verdicts["row-spans"]["cases"]) == ("pass", 20)
    assert verdicts["folded-once"]["status"] == "not run"
    assert verify("--threads=3", "--variant=auto")[1] == verify("--variant=auto")[1]


def test_a_budget_ends_the_run(pixelproof):
    assert "1 checked" in pixelproof("verify", "border", "--variant=auto", "--budget=1s", timeout=30).stdout


def check(program, op, inputs, got, *flags, status=1):
    files = [program.save(f"in{index}.npy", array) for index, array in enumerate(inputs)]
    done = program(
        "check",
        op,
        *files,
        "--got",
        program.save("got.npy", got),
        "--json=results.json",
        *flags,
        status=status,
    )
    return results(program)["diagnosis"], done.stdout


def box(image, mode="constant", origin=0):
    return (
        ndimage.correlate(image.astype(float), np.ones((3, 3, 1)), mode=mode, origin=(origin, origin, 0)) / 9
    )


@pytest.fixture
def picture(rng):
    return rng.integers(0, 256, (20, 30, 3), np.uint8)


def test_check_names_up_to_three_causes_together(pixelproof, picture):
    framed = picture.copy()
    framed[1:-1, 1:-1] = np.rint(box(picture))[1:-1, 1:-1]
    for got, causes in [
        (box(picture), ["truncation"]),
        (np.rint(box(picture, origin=1)), ["shifted-anchor"]),
        (framed, ["frame-unfiltered"]),
        (np.zeros_like(picture), ["all-zero"]),
        (box(picture, "wrap")[..., ::-1], ["truncation", "other-border", "swapped-channels"]),
    ]:
        assert check(pixelproof, "blur", [picture], got.astype(np.uint8), "--size=3")[0] == causes
    assert (
        check(pixelproof, "blur", [picture], np.rint(box(picture)).astype(np.uint8), "--size=3", status=0)[0]
        == []
    )
    assert check(pixelproof, "convert", [picture], picture * np.uint8(2), "--scale=2")[0] == ["wrap-around"]


def test_check_never_guesses_and_shows_the_structure(pixelproof):
    flat = np.full((4, 16, 4), 200, np.uint8)
    got = flat.copy()
    got[:, 1::4, 2] = 190
    diagnosis, text = check(pixelproof, "convert", [flat], got, "--error-map=errors.png")
    assert diagnosis == []
    for words in (
        "no known explanation",
        "channel: 0% 0% 25% 0%",
        "modulo 4: 0% 25% 0% 0%",
        "equal inputs gave different",
    ):
        assert words in text
    assert np.array_equal(
        np.array(Image.open(pixelproof.folder / "errors.png")).any(axis=2), (got != flat).any(axis=2)
    )


def test_check_applies_a_librarys_conventions(pixelproof, picture):
    check(
        pixelproof,
        "blur",
        [picture],
        box(picture, "nearest").astype(np.uint8),
        "--size=3",
        "--as=npp",
        status=0,
    )
    weights = np.float32([[1, -2], [0.5, 3]])
    wrapped = (
        ndimage.correlate(picture.astype(float), weights[..., None], mode="mirror")
        .astype(int)
        .astype(np.uint8)
    )
    flags = ["--weights", pixelproof.save("weights.npy", weights), "--border=mirror", "--as=scipy"]
    assert "a convention" in check(pixelproof, "filter", [picture], wrapped, *flags, status=0)[1]


def test_check_explains_labels(pixelproof, rng):
    mask = rng.random((20, 20)) < 0.5
    labels, count = ndimage.label(mask)
    renumbered = np.where(mask, count + 1 - labels, 0)
    for got, causes in [
        (renumbered, ["renumbered"]),
        (ndimage.label(mask, np.ones((3, 3)))[0], ["other-connectivity"]),
        (-labels, ["renumbered"]),
        (np.where(labels == 2, 1, labels), ["merged"]),
        (np.where(labels == 2, 1, labels) << 20, ["merged"]),
        (np.where(mask, np.arange(1, 401).reshape(20, 20), 0), ["split"]),
    ]:
        assert check(pixelproof, "label", [mask], got.astype(np.int32), "--connectivity=4")[0] == causes
    check(pixelproof, "label", [mask], renumbered.astype(np.uint16), "--as=cvcuda", status=0)
    again = ["--got", pixelproof.save("again.npy", labels), "--as=cvcuda"]
    assert "the runs differ" in check(pixelproof, "label", [mask], renumbered.astype(np.int32), *again)[1]


@pytest.mark.parametrize(
    ("table", "flags", "words"),
    [
        ("\ufeffArea;centroid_x;Note\r\n5;1.00;plus\r\n\r\n", [], "right"),
        ("left,width,height\n0,2,2\n", ["--as=npp"], "right"),
        ("label,area\n0,4\n1,5\n", ["--as=opencv"], "right"),
        ("left,width\n1,2\n", [], "left is 1 but should be 0, width is 2 but should be 3"),
        ("area\n5\n5\n", [], "has 2 rows"),
    ],
)
def test_check_takes_a_table_with_some_columns(pixelproof, table, flags, words):
    (pixelproof.folder / "stats.csv").write_text(table)
    plus = pixelproof.save("plus.npy", np.uint8([[0, 1, 0], [1, 1, 1], [0, 1, 0]]))
    assert (
        words
        in pixelproof("check", "label", plus, "--got=stats.csv", *flags, status=int(words != "right")).stdout
    )


def test_check_refuses_an_output_of_another_shape(pixelproof, picture):
    files = [pixelproof.save("in.npy", picture), "--got", pixelproof.save("got.npy", picture[1:])]
    pixelproof.refuses("got.npy: it holds 1 of 30 x 19", "check", "convert", *files)


@pytest.mark.parametrize(
    ("story", "pattern"),
    [
        ("white-over-white", r"shift-by-8 .* is 254 but should be 255"),
        ("sharpen-cast", r"unclamped-cast on sim.*\n.*wrap-around"),
        ("label-boxes-change", r"auto on \w+: 5 runs gave 1 output; exact"),
        ("stats-atomics-slow", r"pixel-atomics: \d+"),
        ("resize-disagrees", r"resize-disagrees.png(.|\n)*other-mapping(.|\n)*no-antialias"),
        ("washed-out-video", r"washed-out-video.png(.|\n)*other-range(.|\n)*other-matrix"),
    ],
)
def test_repro(on_backend, story, pattern):
    assert story in on_backend("repro").stdout
    assert re.search(pattern, on_backend("repro", story, *on_backend.backend).stdout)
