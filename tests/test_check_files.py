"""`check` reads everything before it computes, and never says "right" without looking."""

import os
import pty
import re
import subprocess

import numpy as np
import pytest
from PIL import Image
from scipy import ndimage

from conftest import PROGRAM
from test_verifier import check

BLOBS = np.uint8([[1, 1, 0, 1], [0, 0, 0, 0], [1, 1, 1, 0]])
LABELS = np.int32([[1, 1, 0, 2], [0, 0, 0, 0], [3, 3, 3, 0]])


@pytest.mark.parametrize(
    ("flags", "words"),
    [
        (["--got=missing.npy"], "missing.npy: cannot read"),
        (["--got=small.npy"], "small.npy: it holds 1 of 2 x 2"),
        (["--got=signed.npy"], "s16x1, but the output is"),
        (["--got=stats.csv"], "stats.csv: its extension"),
        (["--json=nowhere/a.json"], "nowhere/a.json"),
        (["--picture=nowhere/a.png"], "nowhere/a.png"),
        (["--error-map=nowhere/a.png"], "nowhere/a.png"),
        (["--picture=a.png", "--error-map=a.png"], "would be overwritten"),
        (["--picture=a.jpg"], "only read"),
        (["--picture=in.npy"], "would be overwritten"),
        (["--json=./weights.npy"], "would be overwritten"),
    ],
)
def test_a_mistake_is_refused_before_any_work(pixelproof, rng, flags, words):
    image = rng.random((1000, 1000), np.float32)
    pixelproof.save("small.npy", image[:2, :2])
    pixelproof.save("signed.npy", image.astype(np.int16))
    weights = pixelproof.save("weights.npy", rng.random((63, 63)))
    command = [
        "check",
        "filter",
        pixelproof.save("in.npy", image),
        "--weights",
        weights,
        "--got=in.npy",
        *flags,
    ]
    pixelproof.refuses(words, *command)
    assert pixelproof(*command, status=2, timeout=10).stdout == ""


def test_a_convention_in_one_image_does_not_excuse_the_next(pixelproof):
    masks = np.stack([BLOBS, BLOBS])[..., None]
    got = np.stack([LABELS * 7, LABELS * 5])[..., None]
    check(pixelproof, "label", [masks], got, "--as=opencv", status=0)
    got[1][got[1] == 10] = 5
    diagnosis, text = check(pixelproof, "label", [masks], got, "--as=opencv")
    assert diagnosis == ["merged"]
    assert "image 1" in text

    images = np.full((2, 2, 2, 1), 200, np.uint8)
    wrapped = images * np.uint8(2)
    wrapped[1, 0, 0] = 7
    assert "image 1" in check(pixelproof, "convert", [images], wrapped, "--scale=2", "--as=scipy")[1]


def test_a_component_may_not_share_the_backgrounds_label(pixelproof):
    dot = np.uint8([[0, 1, 0]])
    check(pixelproof, "label", [dot], np.uint32([[0, 2**32 - 1, 2]]), "--as=npp", status=0)
    check(pixelproof, "label", [dot], np.int32([[0, -1, 2]]), "--as=npp", status=0)
    assert "is background" in check(pixelproof, "label", [dot], np.uint32([[0, 0, 0]]), "--as=npp")[1]


@pytest.mark.parametrize("dtype", ["i1", "u2", "i8", "u8", "f8"])
def test_labels_of_any_type(pixelproof, dtype):
    check(pixelproof, "label", [BLOBS], LABELS.astype(dtype), status=0)


def test_labels_never_wrap_around(pixelproof):
    labels = LABELS.astype(np.int64)
    for got in (
        np.where(labels != 0, labels + 2**32, 0),
        labels << 32,
        np.where(labels != 0, labels + 2**62, 0),
    ):
        assert check(pixelproof, "label", [BLOBS], got)[0] == ["renumbered"]
    assert check(pixelproof, "label", [BLOBS], np.choose(labels, [0, -1, 2**40, -2]))[0] == ["renumbered"]
    assert "is background" in check(pixelproof, "label", [BLOBS], np.where(labels != 0, labels, 2**32))[1]
    again = ["--got", pixelproof.save("again.npy", labels << 33), "--as=opencv"]
    assert "the runs differ" in check(pixelproof, "label", [BLOBS], labels << 32, *again)[1]


@pytest.mark.parametrize("dtype", ["i8", "f8"])
def test_a_wide_output_is_judged_by_its_values(pixelproof, dtype):
    got = BLOBS.astype(dtype)
    check(pixelproof, "convert", [BLOBS], got, status=0)
    assert "is 2 but should be 1" in check(pixelproof, "convert", [BLOBS], got * 2)[1]
    for value in [257, -255, 2**32 + 1] + ([1.25, np.nan] if dtype == "f8" else []):
        got[0, 1] = value
        pixelproof.save("got.npy", got)
        pixelproof.refuses(f"x 1, y 0, channel 0 is {value}", "check", "convert", "in0.npy", "--got=got.npy")


def test_a_float64_output_is_rounded_in_the_open(pixelproof, rng):
    image = rng.integers(0, 256, (9, 9)).astype(np.float32)
    got = ndimage.correlate(image.astype(float), np.ones((3, 3)), mode="constant") / 9
    command = ["check", "blur", pixelproof.save("in.npy", image), "--size=3", "--got=got.npy"]
    pixelproof.save("got.npy", got)
    done = pixelproof(*command)
    assert "right, once rounded to f32" in done.stdout
    assert "which f32 cannot hold" in done.stderr
    pixelproof.save("again.npy", got * (1 + 2**-50))
    assert "the runs differ" in pixelproof(*command, "--got=again.npy", status=1).stdout
    pixelproof.save("got.npy", got * (1 + 2**-22))
    pixelproof(*command, status=1)


def test_the_map_shows_the_run_that_is_wrong(pixelproof):
    wrong = ["--got", pixelproof.save("wrong.npy", BLOBS * 2), "--error-map=errors.png"]
    check(pixelproof, "convert", [BLOBS], BLOBS, *wrong)
    assert np.array_equal(np.array(Image.open(pixelproof.folder / "errors.png")).any(axis=2), BLOBS)


def check_table(program, table):
    (program.folder / "stats.csv").write_text(table)
    return ["check", "label", program.save("in.npy", BLOBS), "--got=stats.csv"]


@pytest.mark.parametrize(
    ("table", "words"),
    [
        ("label,pixels\n1,9\n2,9\n3,9\n", "nothing to judge"),
        ("image\n0\n0\n0\n", "nothing to judge"),
        ("area,area\n2,9\n1,9\n3,9\n", "two columns named area"),
        ("label,area\n1,\n", "line 2, area"),
    ],
)
def test_a_table_that_cannot_be_judged_is_refused(pixelproof, table, words):
    pixelproof.refuses(words, *check_table(pixelproof, table))


@pytest.mark.parametrize(
    "table",
    [
        "Results\n\nArea;Centroid X\n2;0,5\n1;3\n3;1\n",
        "# area,centroid_x\n2.000e+00,5.0e-01\n1.000e+00,3.0e+00\n3.000e+00,1.0e+00\n",
    ],
)
def test_tables_as_people_save_them(pixelproof, table):
    assert pixelproof(*check_table(pixelproof, table)).stderr == ""
    pixelproof(*check_table(pixelproof, table.replace("5", "7")), status=1)


def test_what_a_table_leaves_unjudged_is_said(pixelproof):
    assert "not judged: cx" in pixelproof(*check_table(pixelproof, "area,cx\n2,9\n1,9\n3,9\n")).stderr
    for library in ("pixelproof", "npp", "opencv"):
        pixelproof(*check_table(pixelproof, "label,area\n"), "--as", library, status=1)


def test_a_table_must_agree_with_its_image(pixelproof):
    command = [*check_table(pixelproof, "label,area\n3,2\n2,1\n1,3\n"), "--got=labels.npy", "--as=opencv"]
    pixelproof.save("labels.npy", (4 - LABELS) * BLOBS)
    pixelproof(*command)
    pixelproof.save("labels.npy", LABELS)
    assert "by the labels in labels.npy" in pixelproof(*command, status=1).stdout


def test_beside_its_components_npp_may_list_the_background_and_nothing_else(pixelproof):
    def judged(areas, status):
        table = "area\n" + "".join(f"{area}\n" for area in areas)
        return pixelproof(*check_table(pixelproof, table), "--as=npp", status=status).stdout

    judged([2, 1, 3], 0)
    judged([2, 6, 1, 3], 0)
    assert "no row is 3" in judged([2, 6, 1], 1)
    assert "the row 5 is that of no component" in judged([2, 5, 1, 3], 1)
    assert "the row 6 is that of no component" in judged([2, 6, 6, 1, 3], 1)
    assert "the row 1 is that of no component" in judged([2, 1, 1, 3], 1)


def test_a_long_check_shows_progress_on_a_terminal(pixelproof, rng):
    image = pixelproof.save("in.npy", rng.random((1500, 1500), np.float32))
    weights = pixelproof.save("weights.npy", rng.random((63, 63), np.float32))
    command = [PROGRAM, "check", "filter", image, "--weights", weights, "--got", image]
    screen, terminal = pty.openpty()
    with subprocess.Popen(command, cwd=pixelproof.folder, stderr=terminal) as running:
        os.close(terminal)
        drawn = os.read(screen, 200).decode()
        running.kill()
    os.close(screen)
    assert re.match(r"\r\[#* *\] +\d+% the exact result", drawn)
