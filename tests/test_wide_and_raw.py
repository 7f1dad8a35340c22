"""Arrays in types that no operator takes, and dumps of device memory."""

from fractions import Fraction

import numpy as np
import pytest
import tifffile
from scipy import ndimage

from test_files import loaded
from test_verifier import check


@pytest.mark.parametrize("dtype", ["i1", "i8", ">i8", "u8", "f8"])
def test_convert_takes_every_width(pixelproof, dtype):
    image = np.array([[0, 1, 100]], dtype)
    assert pixelproof.run("convert", image, to="u8", scale=3).tolist() == [[0, 3, 255]]
    assert "see --to" in pixelproof("run", "convert", "in0.npy", "-o", "out.npy").stderr
    assert np.load(pixelproof.folder / "out.npy").dtype == ("f4" if "f" in dtype else "i4")
    pixelproof.refuses("astype(np.", "run", "blur", "in0.npy", "-o", "out.npy", "--size=3")


@pytest.mark.parametrize(
    ("rounding", "rule"),
    [
        ("nearest-even", round),
        ("toward-zero", int),
        ("nearest-away", lambda value: int(value + Fraction(1 if value > 0 else -1, 2))),
    ],
)
def test_float64_is_rounded_once(pixelproof, rng, rounding, rule):
    edges = (np.arange(-40, 40) / 2 - 1) * 7 / 3
    image = np.stack([edges, np.nextafter(edges, 99), np.nextafter(edges, -99), rng.normal(0, 99, 80)])
    got = pixelproof.run("convert", image, to="s16", scale=3, divisor=7, offset=1, rounding=rounding)
    assert got.ravel().tolist() == [rule(Fraction(value) * 3 / 7 + 1) for value in image.ravel()]


def test_the_ends_of_float64_and_int64(pixelproof):
    image = np.array([[1 + 2**-24, 1 + 2**-24 + 2**-52, 1e300, -1e-300, 1e-40, -np.inf, np.nan, 0]])
    with np.errstate(over="ignore"):
        assert pixelproof.run("convert", image, to="f32").tobytes() == image.astype("f4").tobytes()
    assert pixelproof.run("convert", image, to="u8").tolist() == [[1, 1, 255, 0, 0, 0, 0, 0]]
    long = np.int64([[2**62 + 5, 2**62 - 3, -(2**63)]])
    assert pixelproof.run("convert", long, to="s32", offset=-(2**62)).tolist() == [[5, -3, -(2**31)]]
    pixelproof.refuses("is 4611686018427387909, which s32", "run", "convert", "in0.npy", "-o", "out.npy")
    assert pixelproof.run("convert", np.uint64([[2**63 + 2**39 + 1]]), to="f32").item() == 2**63 + 2**40


def test_no_kernel_is_given_a_narrowed_input(pixelproof):
    image = np.array([[0.5 + 2**-40, 7]])
    run = ["run", "convert", pixelproof.save("in.npy", image), "-o", "out.npy", "--to=u8"]
    assert "the reference, on the host" in pixelproof(*run).stdout
    pixelproof.refuses("x 0, y 0, channel 0 is 0.5000000000009095", *run, "--variant=scalar")
    pixelproof.refuses("no kernel can take it", "bench", "convert", "--input=in.npy", "--to=u8")
    check(pixelproof, "convert", [image], np.uint8([[1, 7]]), "--to=u8", status=0)
    assert check(pixelproof, "convert", [image], np.uint8([[0, 7]]), "--to=u8")[0] == ["narrow-accumulator"]


@pytest.mark.parametrize("dtype", ["i1", "f8", "i8"])
def test_a_wide_tiff(pixelproof, dtype):
    tifffile.imwrite(pixelproof.folder / "a.tif", np.array([[-5, 100]], dtype))
    assert loaded(pixelproof, "a.tif").tolist() == [[-5, 100]]


def test_wide_masks(pixelproof, rng):
    mask = rng.random((9, 11)) < 0.4
    for stored in (mask.astype(float), mask.astype(np.int64) << 32):
        assert np.array_equal(pixelproof.run("label", stored), ndimage.label(mask, np.ones((3, 3)))[0])
    near = np.uint64([[2**63, 2**63, 2**63 + 1, 1, 2**32 + 1]])
    assert pixelproof.run("label", near, join="equal").tolist() == [[1, 1, 2, 3, 4]]
    pixelproof.refuses(
        "is 0.25, but", "run", "label", pixelproof.save("in.npy", [[0, 0.25]]), "-o", "out.npy"
    )


def test_wide_labels_keep_their_values(pixelproof):
    command = ["run", "label-stats", "in.npy", "-o", "stats.csv"]
    for labels in (np.int64([[7, 0, 2**32 - 1]]), np.float64([[7, 0, 9]]), np.uint8([[7, 0, 9]])):
        pixelproof.save("in.npy", labels)
        pixelproof(*command)
        table = np.loadtxt(pixelproof.folder / "stats.csv", delimiter=",", skiprows=1)
        assert table[:, 1].tolist() == [7, labels[0, 2]]
    pixelproof.save("in.npy", np.int64([[1, 2**32 + 1]]))
    pixelproof.refuses("x 1, y 0, channel 0 is 4294967297", *command)


def test_a_blend_mask_of_another_type(pixelproof):
    top, bottom = np.float32([[8, 8]]) / 8, np.float32([[0, 0]])
    assert pixelproof.run("composite", top, bottom, mask=np.float64([[0.25, 1]])).tolist() == [[0.25, 1]]
    assert pixelproof.run("composite", top, bottom, mask=np.array([[False, True]])).tolist() == [[0, 1]]
    command = ["run", "composite", "in0.npy", "in1.npy", "-o", "out.npy", "--mask=mask.npy"]
    pixelproof.save("mask.npy", [[0.1, 1]])
    pixelproof.refuses("is 0.1, which f32 cannot hold", *command)
    top, bottom = np.uint8([[255, 255]]), np.uint8([[0, 0]])
    assert pixelproof.run("composite", top, bottom, mask=np.int64([[7, 255]])).tolist() == [[7, 255]]
    pixelproof.save("mask.npy", [[0.0, 1.0]])
    pixelproof.refuses("integers from 0 to 255", *command)


def dump(program, name, rows, padding=0, last_padding=True):
    filler = b"\xcd" * padding
    (program.folder / name).write_bytes(filler.join(row.tobytes() for row in rows) + filler * last_padding)
    return name


@pytest.mark.parametrize("last_padding", [True, False])
def test_a_dump_with_a_pitch(pixelproof, rng, last_padding):
    image = rng.integers(0, 65536, (4, 5, 3), np.uint16)
    name = dump(pixelproof, "frame", image, 34, last_padding)
    assert np.array_equal(loaded(pixelproof, name, "--raw=5x4x3:u16:64"), image)


def test_a_planar_batch_of_dumps(pixelproof, rng):
    batch = rng.random((2, 3, 4, 5), np.float32)
    name = dump(pixelproof, "a.bin", batch.reshape(-1, 5), 12)
    assert np.array_equal(loaded(pixelproof, name, "--raw=5x4x3x2:f32:32", "--layout=nchw"), batch)


def test_each_dump_may_have_its_own_format(pixelproof):
    mask = np.uint8([[1, 0, 1], [1, 0, 0]])
    dump(pixelproof, "in.raw", mask, 13)
    dump(pixelproof, "got.raw", np.int32([[1, 0, 2], [1, 0, 0]]), 4)
    labeling = ["check", "label", "in.raw", "--raw=3x2x1:u8:16", "--got=got.raw"]
    pixelproof(*labeling, "--raw=3x2x1:s32:16", "--got=got.raw")
    pixelproof("check", "label", pixelproof.save("in.npy", mask), "--got=got.raw", "--raw=3x2:s32:16")
    pixelproof("check", "convert", "in.raw", "--got=in.raw", "--raw=3x2:u8:16")
    dump(pixelproof, "padded.raw", np.pad(mask, ((0, 0), (1, 0))))
    pixelproof("check", "border", "in.raw", "--left=1", "--got=padded.raw", "--raw=3x2:u8:16", "--raw=4x2:u8")


@pytest.mark.parametrize(
    ("flags", "words"),
    [
        ([], "a.raw: a raw dump needs its format"),
        (["--raw=4x2x1"], "is not WxHxC:TYPE"),
        (["--raw=4x2x1:u9"], "'u9' is not one of"),
        (["--raw=4x2x5:u8"], "channels is 5"),
        (["--raw=3x2x1:u8"], "a.raw: it has 16 bytes, but --raw 3x2x1:u8 describes 6"),
        (["--raw=3x2x1:u8"], "the pitch may be 8"),
        (["--raw=3x2x1:f32"], "describes 24"),
        (["--raw=2147483647x2147483647x4x99999:f64"], "it has 16 bytes"),
        (["--raw=4x2x1:u16:7"], "a row has 8"),
        (["--raw=8x2x1:u8", "--raw=1x1:u8"], "no raw dump is left"),
    ],
)
def test_a_dump_that_its_format_does_not_fit(pixelproof, flags, words):
    (pixelproof.folder / "a.raw").write_bytes(bytes(16))
    pixelproof.refuses(words, "run", "convert", "a.raw", "-o", "out.npy", *flags)
    pixelproof.refuses(words, "bench", "convert", "--input=a.raw", *flags)
