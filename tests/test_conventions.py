"""`check --as`, against what the libraries really compute."""

import cv2
import numpy as np
import pytest
from PIL import Image, ImageFilter
from scipy import ndimage

LOPSIDED = np.float32([[1, 2, 0], [0, 5, -1], [3, 0, 6]])


@pytest.fixture
def picture(rng):
    return rng.integers(0, 256, (24, 31, 3), np.uint8)


def check(program, library, op, image, got, *flags, weights=None, status=0):
    if weights is not None:
        flags = (*flags, "--weights", program.save("weights.npy", weights))
    files = program.save("in.npy", image), "--got", program.save("got.npy", np.asarray(got))
    return program("check", op, *files, f"--as={library}", *flags, status=status).stdout


def pillow_filter(picture, weights, divisor):
    kernel = ImageFilter.Kernel(weights.shape, weights.ravel().tolist(), divisor)
    return np.array(Image.fromarray(picture).filter(kernel))


@pytest.mark.parametrize("side", [3, 5])
def test_pillow_turns_its_kernel_upside_down_and_leaves_the_frame(pixelproof, picture, rng, side):
    weights = rng.integers(-2, 6, (side, side)).astype(np.float32)
    got = pillow_filter(picture, weights, 32)
    check(pixelproof, "pillow", "filter", picture, got, "--divisor=32", weights=weights)
    check(pixelproof, "pixelproof", "filter", picture, got, "--divisor=32", weights=weights, status=1)
    got[10, 10, 0] ^= 2
    check(pixelproof, "pillow", "filter", picture, got, "--divisor=32", weights=weights, status=1)


def test_a_kernel_the_right_way_up_is_not_pillows(pixelproof, picture):
    got = pillow_filter(picture, LOPSIDED[::-1], 16)
    check(pixelproof, "pillow", "filter", picture, got, "--divisor=16", weights=LOPSIDED, status=1)


def test_pillows_blur_replicates(pixelproof, picture):
    got = Image.fromarray(picture).filter(ImageFilter.BoxBlur((2, 0)))
    check(pixelproof, "pillow", "blur", picture, got, "--size=5x1")


@pytest.mark.parametrize("dtype", [np.uint8, np.float32])
def test_opencvs_windows_reflect_by_default(pixelproof, picture, dtype):
    image, weights = picture.astype(dtype), LOPSIDED / 17
    check(pixelproof, "opencv", "blur", image, cv2.blur(image, (5, 5)), "--size=5")
    check(pixelproof, "opencv", "filter", image, cv2.filter2D(image, -1, weights), weights=weights)
    replicated = cv2.blur(image, (5, 5), borderType=cv2.BORDER_REPLICATE)
    check(pixelproof, "opencv", "blur", image, replicated, "--size=5", "--border=replicate")
    assert "replicate" in check(pixelproof, "opencv", "blur", image, replicated, "--size=5", status=1)


def test_opencvs_padding_has_no_default_border(pixelproof, picture):
    got = cv2.copyMakeBorder(picture, 2, 0, 0, 0, cv2.BORDER_CONSTANT)
    check(pixelproof, "opencv", "border", picture, got, "--top=2")


@pytest.mark.parametrize("dtype", [np.uint8, np.float32])
def test_scipys_windows_reflect_by_default(pixelproof, picture, dtype):
    grey, weights = picture[..., 0].astype(dtype), LOPSIDED / 16
    check(pixelproof, "scipy", "filter", grey, ndimage.correlate(grey, weights), weights=weights)
    check(pixelproof, "scipy", "blur", grey, ndimage.uniform_filter(grey, 4), "--size=4")


def test_scipys_labels_are_4_connected_by_default(pixelproof, picture):
    mask = picture[..., 0] > 128
    check(pixelproof, "scipy", "label", mask, ndimage.label(mask)[0])
    eight = ndimage.label(mask, np.ones((3, 3)))[0]
    check(pixelproof, "scipy", "label", mask, eight, "--connectivity=8")
    check(pixelproof, "scipy", "label", mask, eight, status=1)


def test_scipy_may_round_between_passes_only_where_there_are_two(pixelproof, picture):
    grey, line = picture[..., 0], np.float32([1, 2, 1]) / 4
    got = ndimage.correlate1d(ndimage.correlate1d(grey, line, 1), line, 0)
    lines = [f"--weights-{axis}={pixelproof.save('line.npy', line[None])}" for axis in "xy"]
    check(pixelproof, "scipy", "filter", grey, got, *lines)
    check(pixelproof, "scipy", "filter", grey, got, weights=np.outer(line, line), status=1)
