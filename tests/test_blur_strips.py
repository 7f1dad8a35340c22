"""Integer blurs of rows that take several strips, which `verify` seldom draws."""

import numpy as np
import pytest

import pixelproof as pp

BORDERS = ["replicate", "constant", "reflect", "reflect101", "wrap"]
ROUNDINGS = ["nearest-even", "nearest-away", "toward-zero"]


def noise_and_extremes(rng, shape, dtype):
    limits = np.iinfo(dtype)
    image = rng.integers(limits.min, limits.max, shape, dtype, endpoint=True)
    third = shape[1] // 3
    image[:, third : 2 * third] = rng.choice([limits.min, limits.max - 1]) + (image[:, third : 2 * third] & 1)
    return image


def check(rng, variant, image, size):
    keywords = {
        "size": size,
        "anchor": tuple(int(rng.integers(side)) for side in size),
        "border": str(rng.choice(BORDERS)),
        "rounding": str(rng.choice(ROUNDINGS)),
    }
    if keywords["border"] == "constant":
        keywords["value"] = rng.integers(0, 256, image.shape[2]).tolist()
    got = pp.blur(image, variant=variant, **keywords)
    assert np.array_equal(got, pp.reference("blur", image, **keywords)), (image.shape, keywords)


@pytest.mark.parametrize("dtype", [np.uint8, np.uint16, np.int16])
@pytest.mark.parametrize("channels", [1, 2, 3, 4])
def test_strips_meet_at_any_alignment(rng, dtype, channels):
    pixel_bytes = channels * np.dtype(dtype).itemsize
    for row_bytes in [768, *rng.integers(470, 520, 6), *rng.integers(700, 780, 5)]:
        image = noise_and_extremes(rng, (19, row_bytes // pixel_bytes, channels), dtype)
        size = (int(rng.integers(88 // pixel_bytes + 1)) + 1, int(rng.integers(1, 7)))
        check(rng, "tensor-running-sum", image, size)


@pytest.mark.parametrize("dtype", [np.uint8, np.uint16, np.int16])
@pytest.mark.parametrize("size", [(7, 73), (32, 16), (27, 19), (44, 127)])
@pytest.mark.parametrize("rounding", ROUNDINGS)
def test_the_largest_sums_of_each_divider_are_exact(rng, dtype, size, rounding):
    limits = np.iinfo(dtype)
    image = rng.integers(limits.max - 1, limits.max, (4, 300), dtype, endpoint=True)
    image[:, 100:200] = limits.max
    image[:, 200:] -= dtype(limits.max - 1)
    image[:, 200:] += dtype(limits.min)
    keywords = {"size": size, "border": "wrap", "rounding": rounding}
    got = pp.blur(image, variant="tensor-running-sum", **keywords)
    assert np.array_equal(got, pp.reference("blur", image, **keywords))


@pytest.mark.parametrize("dtype", [np.uint8, np.uint16, np.int16, np.int32])
@pytest.mark.parametrize(
    ("size", "channels"),
    [((4, 2), 3), ((6, 20), 1), ((130, 3), 3), ((70, 5), 4), ((255, 2), 2), ((201, 3), 3), ((255, 2), 4)],
)
def test_prefix_sums_are_joined_across_sections(rng, dtype, size, channels):
    check(rng, "running-sum", noise_and_extremes(rng, (37, 1100 // channels, channels), dtype), size)


@pytest.mark.parametrize("dtype", [np.uint8, np.uint16, np.int16])
@pytest.mark.parametrize(("size", "channels"), [((2, 3), 1), ((15, 15), 4), ((6, 9), 3)])
def test_the_kernel_for_small_images_takes_several_strips(rng, dtype, size, channels):
    check(rng, "single-step", noise_and_extremes(rng, (18, 600 // channels, channels), dtype), size)
