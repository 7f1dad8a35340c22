"""TIFF, BMP, JPEG, PGM and PPM, as other programs write them."""

import io

import cv2
import numpy as np
import pytest
import tifffile
from PIL import Image

from test_files import loaded


@pytest.mark.parametrize(
    ("name", "dtype", "channels"),
    [
        *(("a.TIF", dtype, 1) for dtype in ("u1", "u2", "i2", "i4", "f4")),
        ("a.tiff", "u2", 4),
        ("a.bmp", "u1", 3),
        ("a.bmp", "u1", 4),
        ("a.pgm", "u1", 1),
        ("a.pgm", "u2", 1),
        ("a.ppm", "u2", 3),
    ],
)
def test_round_trip(pixelproof, rng, name, dtype, channels):
    image = (rng.random((5, 7, channels)) * (255 if dtype == "u1" else 30000)).astype(dtype).squeeze()
    pixelproof("run", "convert", pixelproof.save("in.npy", image), "-o", name)
    assert np.array_equal(loaded(pixelproof, name), image)
    path = pixelproof.folder / name
    if "tif" in name.lower():
        assert np.array_equal(tifffile.imread(path), image)
    else:
        theirs = cv2.imread(str(path), cv2.IMREAD_UNCHANGED)
        assert np.array_equal(theirs, image[..., [2, 1, 0, 3][:channels]] if channels > 1 else image)


@pytest.mark.parametrize(
    "options",
    [
        {"tile": (16, 16)},
        {"rowsperstrip": 3, "compression": "zlib", "predictor": True},
        {"byteorder": ">"},
        {"bigtiff": True},
        {"planarconfig": "separate"},
    ],
)
def test_tiff_however_it_is_stored(pixelproof, rng, options):
    image = rng.integers(0, 65536, (20, 35, 3), np.uint16)
    stored = image.transpose(2, 0, 1) if "planarconfig" in options else image
    tifffile.imwrite(pixelproof.folder / "a.tif", stored, photometric="rgb", **options)
    assert np.array_equal(loaded(pixelproof, "a.tif"), image)


@pytest.mark.parametrize(
    ("name", "mode", "loads_as"),
    [
        *((name, mode, "RGB" if mode == "P" else "L") for name in ("a.tif", "a.bmp") for mode in "1LP"),
        ("a.pbm", "1", "L"),
        ("a.jpg", "L", "L"),
        ("a.JPEG", "RGB", "RGB"),
    ],
)
def test_it_loads_what_pillow_does(pixelproof, rng, name, mode, loads_as):
    Image.fromarray(rng.integers(0, 256, (19, 21, 3), np.uint8)).convert(mode).save(pixelproof.folder / name)
    assert np.array_equal(loaded(pixelproof, name), Image.open(pixelproof.folder / name).convert(loads_as))


def test_a_plain_pgm_loads_as_stored(pixelproof):
    (pixelproof.folder / "a.pgm").write_bytes(b"P2\r\n# by hand\r\n2 1\r\n1023\r\n7 1000\r\n")
    assert loaded(pixelproof, "a.pgm").tolist() == [[7, 1000]]


@pytest.mark.parametrize(
    ("name", "kind"), [("a.tif", "tiff"), ("a.bmp", "bmp"), ("a.ppm", "ppm"), ("a.jpg", "jpeg")]
)
def test_a_cut_or_mislabelled_picture_is_refused(pixelproof, rng, name, kind):
    contents = io.BytesIO()
    Image.fromarray(rng.integers(0, 256, (40, 40, 3), np.uint8)).save(contents, kind)
    for broken in (contents.getvalue()[:-100], contents.getvalue()[:20], b"\x89PNG\r\n\x1a\n" * 20):
        (pixelproof.folder / name).write_bytes(broken)
        pixelproof.refuses(name, "run", "convert", name, "-o", "out.npy")


def test_what_a_format_cannot_hold_is_refused(pixelproof):
    dots = np.zeros((40, 40), np.uint8)
    dots[::2, ::2] = 1
    pixelproof.save("dots.npy", dots)
    pixelproof.refuses("cannot hold s32", "run", "label", "dots.npy", "-o", "labels.pgm")
    pixelproof.refuses("only read", "run", "convert", "dots.npy", "-o", "dots.jpg")
    tifffile.imwrite(pixelproof.folder / "stack.tif", np.stack([dots] * 5))
    pixelproof.refuses("several pages", "run", "convert", "stack.tif", "-o", "out.npy")
