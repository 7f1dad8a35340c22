"""Pictures that send whole tiles down the kernels' rarer paths, which small cases seldom reach."""

import numpy as np
import pytest

import pixelproof as pp

BORDERS = ["replicate", "constant", "reflect101", "wrap"]


def every_binade(rng, shape, dtype):
    bits = np.dtype(f"u{np.dtype(dtype).itemsize}")
    image = rng.integers(0, np.iinfo(bits).max, shape, bits).view(dtype)
    return np.where(np.isfinite(image), image, dtype(0))


def with_non_finite(rng, image, count):
    image.flat[rng.integers(0, image.size, count)] = rng.choice([np.nan, np.inf, -np.inf], count)
    return image


def cancelling(rng, shape, dtype):
    """Pairs of opposite samples, so that only the smallest terms of a window are left."""
    image = every_binade(rng, shape, dtype)
    image[:, 1::2] = -image[:, : shape[1] // 2 * 2 : 2]
    image[::7, ::5] = np.finfo(dtype).smallest_subnormal
    return image


def few_doubts(rng, shape, dtype):
    image = (rng.standard_normal(shape) * 2.0 ** rng.integers(-3, 3, shape)).astype(dtype)
    image[::9, ::31] = np.finfo(dtype).smallest_subnormal
    image[10:30, 40:62] = 0
    return image


def doubts_from_halfway(rng, shape, dtype):
    image = few_doubts(rng, shape, dtype)
    image[shape[0] // 2 :] = every_binade(rng, image[shape[0] // 2 :].shape, dtype)
    return image


@pytest.mark.parametrize("picture", [every_binade, cancelling, few_doubts, doubts_from_halfway])
@pytest.mark.parametrize(("size", "channels"), [((4, 4), 1), ((3, 5), 3), ((20, 18), 1), ((130, 3), 2)])
@pytest.mark.parametrize(("dtype", "non_finite"), [(np.float32, 0), (np.float32, 9), (np.float16, 9)])
def test_a_blur_of_floats_is_exact(rng, picture, size, channels, dtype, non_finite):
    image = with_non_finite(rng, picture(rng, (70, 300 // channels, channels), dtype), non_finite)
    keywords = {"size": size, "border": str(rng.choice(BORDERS))}
    got = pp.blur(image, variant="running-double", **keywords)
    assert got.tobytes() == pp.reference("blur", image, **keywords).tobytes()


@pytest.mark.parametrize("picture", [every_binade, cancelling, few_doubts, doubts_from_halfway])
@pytest.mark.parametrize(
    ("size", "channels"), [((4, 4), 1), ((2, 1), 2), ((6, 3), 3), ((8, 9), 4), ((9, 9), 1)]
)
@pytest.mark.parametrize(("dtype", "non_finite"), [(np.float32, 0), (np.float32, 9), (np.float16, 9)])
def test_a_small_blur_of_floats_is_exact(rng, picture, size, channels, dtype, non_finite):
    image = with_non_finite(rng, picture(rng, (70, 440 // channels, channels), dtype), non_finite)
    keywords = {"size": size, "border": str(rng.choice(BORDERS))}
    got = pp.blur(image, variant="interval-sum", **keywords)
    assert got.tobytes() == pp.reference("blur", image, **keywords).tobytes()


@pytest.mark.parametrize("picture", [every_binade, few_doubts])
def test_a_strip_of_one_channel_is_mended(rng, picture):
    image = with_non_finite(rng, picture(rng, (20, 90, 4), np.float32), 3)
    got = pp.blur(image, (250, 2), variant="running-double")
    assert got.tobytes() == pp.reference("blur", image, size=(250, 2)).tobytes()


@pytest.mark.parametrize("variant", ["running-double", "interval-sum"])
def test_a_block_with_several_tiles_mends_each(rng, variant):
    """One tall image among many small ones gets fewer blocks than it has tiles."""
    tall = np.ones((200_000, 2), np.float32)
    tall[:500], tall[150_000:] = (every_binade(rng, (rows, 2), np.float32) for rows in (500, 50_000))
    images = [with_non_finite(rng, tall, 40), *[np.ones((1, 1), np.float32)] * 8]
    got = pp.blur(images, 2, variant=variant)[0]
    assert got.tobytes() == pp.reference("blur", tall, size=2).tobytes()


@pytest.mark.parametrize(
    ("variant", "side", "channels"),
    [("rolling-float", 3, 1), ("rolling-float", 3, 3), ("tensor-cells", 5, 1), ("tensor-planes", 9, 2)],
)
@pytest.mark.parametrize(("divisor", "delta", "tiny"), [(1, 0, 0), (3, -2, 0), (7, 1, 1e-18)])
@pytest.mark.parametrize("rounding", ["nearest-even", "toward-zero"])
def test_a_filter_of_a_checkerboard_is_exact(rng, variant, side, channels, divisor, delta, tiny, rounding):
    weights = rng.uniform(-1, 1, side * side) / side
    weights[-1] = tiny
    for colour in (0, 1):
        weights[colour] += 0.5 - weights[colour::2].sum()
    weights = (weights * divisor).astype(np.float32).reshape(side, side)
    y, x, channel = np.indices((37, 540 // channels, channels))
    image = (50 + 7 * channel + (x + y) % 2 * (2 if rounding == "toward-zero" else 1)).astype(np.uint8)
    keywords = {"weights": weights, "divisor": divisor, "delta": delta, "rounding": rounding}
    got = pp.filter(image, variant=variant, **keywords)
    assert np.array_equal(got, pp.reference("filter", image, **keywords))
