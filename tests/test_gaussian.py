"""`gaussian` and separable filters, against sums in Python's integers and against other libraries."""

import cv2
import numpy as np
import pytest
from scipy import ndimage
from skimage import data

import pixelproof as pp


def whole_weights(sigma, size):
    """In units of 2^-24."""
    curve = np.exp(-((np.arange(size) - size // 2) ** 2) / (2 * float(np.float32(sigma)) ** 2))
    weights = np.rint(2**24 * curve / curve.sum()).astype(np.int64)
    weights[size // 2] += 2**24 - weights.sum()
    return weights


def whole_sums(image, across, down):
    """With the edges repeated. They fit 64 bits for bytes."""
    padded = np.pad(image.astype(np.int64), [(len(down) // 2,) * 2, (len(across) // 2,) * 2, (0, 0)], "edge")
    rows = sum(weight * padded[:, i : i + image.shape[1]] for i, weight in enumerate(across))
    return sum(weight * rows[j : j + image.shape[0]] for j, weight in enumerate(down))


@pytest.mark.parametrize("variant", ["tensor-separable", "two-pass-double"])
@pytest.mark.parametrize(("sigma", "size"), [((0.7, 0.7), (5, 5)), ((2.5, 9), (15, 47)), ((20, 1), (113, 3))])
@pytest.mark.parametrize("channels", [1, 3])
def test_a_photograph_with_a_flat_area_truncates_once(on_backend, variant, sigma, size, channels):
    image = data.astronaut()[100:190, :397, :channels].copy()
    image[10:80, 100:300] = 201
    right = whole_sums(image, *map(whole_weights, sigma, size)) >> 48
    flags = {"sigma": "{},{}".format(*sigma), "size": "{}x{}".format(*size), "rounding": "toward-zero"}
    got = on_backend.run("gaussian", image, border="replicate", variant=variant, **flags)
    assert np.array_equal(got.reshape(right.shape), right)


@pytest.mark.parametrize("dtype", [np.float32, np.float16, np.int16])
@pytest.mark.parametrize("size", [(5, 5), (17, 11)])
def test_signed_samples_across_many_tiles(rng, dtype, size):
    image = (rng.standard_normal((75, 201, 3)) * 1000).astype(dtype)
    image[:30], image[40:70, 50:90] = np.abs(image[:30]), 0
    keywords = {"sigma": 2, "size": size, "border": "reflect"}
    got = pp.gaussian(image, variant="rolling-double", **keywords)
    assert got.tobytes() == pp.reference("gaussian", image, **keywords).tobytes()


@pytest.mark.parametrize(("excess", "chosen"), [(0, "rolling-double"), (2**-24, "two-pass-double")])
def test_auto_avoids_redoing_flat_areas_that_tie(pixelproof, excess, chosen):
    across = (whole_weights(1, 5) / 2**24).astype(np.float32)
    down = across + np.float32([excess, 0, 0, 0, 0])
    flags = ["--weights-x", pixelproof.save("x.npy", across), "--weights-y", pixelproof.save("y.npy", down)]
    image = pixelproof.save("in.npy", np.ones((9, 9), np.float32))
    assert chosen in pixelproof("run", "filter", image, "-o", "out.npy", *flags).stdout


def test_it_is_the_separable_filter_of_its_weights(rng):
    image = rng.standard_normal((30, 70, 2)).astype(np.float32)
    across, down = whole_weights(1.5, 11) / 2**24, whole_weights(0.5, 5) / 2**24
    assert np.array_equal(pp.gaussian(image, (1.5, 0.5)), pp.filter(image, weights_x=across, weights_y=down))


def test_each_image_of_a_list_has_its_own_sigma(rng):
    images = [rng.integers(0, 256, shape, np.uint8) for shape in [(20, 31), (45, 9)]]
    for got, image, sigma in zip(pp.gaussian(images, [0.8, 3.0]), images, [0.8, 3.0], strict=True):
        assert np.array_equal(got, pp.reference("gaussian", image, sigma=sigma))


def test_floats_agree_with_scipy_and_opencv():
    image = data.camera()[:90, :300].astype(np.float32) / 255
    got = pp.gaussian(image, 2, border="reflect101")
    assert np.allclose(got, ndimage.gaussian_filter(image, 2, mode="mirror", radius=6), rtol=0, atol=1e-6)
    assert np.allclose(got, cv2.GaussianBlur(image, (13, 13), 2), rtol=0, atol=1e-6)


def test_a_nan_reaches_its_own_windows_alone():
    image = np.ones((40, 300), np.float32)
    image[20, 150] = np.nan
    right = np.ones_like(image)
    right[18:23, 148:153] = np.nan
    assert np.array_equal(pp.gaussian(image, 1, size=5, border="wrap"), right, equal_nan=True)


@pytest.mark.parametrize(
    ("words", "arguments"),
    [
        ("must be above 0", ["gaussian", "--sigma=0"]),
        ("must be odd", ["gaussian", "--sigma=1", "--size=4"]),
        ("one for each axis", ["gaussian", "--sigma=1,2,3"]),
        ("--weights-y", ["filter", "--weights-x=line.npy"]),
        ("or else", ["filter", "--weights=line.npy", "--weights-x=line.npy", "--weights-y=line.npy"]),
        ("one row or one column", ["filter", "--weights-x=table.npy", "--weights-y=line.npy"]),
    ],
)
def test_refusals(pixelproof, words, arguments):
    pixelproof.save("line.npy", np.ones(3, np.float32))
    image = pixelproof.save("table.npy", np.ones((3, 3), np.float32))
    pixelproof.refuses(words, "run", arguments[0], image, "-o", "out.npy", *arguments[1:])
