"""The resize kernels on pictures of several tiles, whose doubts are dense or whose samples are not finite."""

import numpy as np
import pytest

import pixelproof as pp

ROUNDINGS = ["nearest-even", "nearest-away", "toward-zero"]
ANTIALIASED_CUBIC = {"filter": "cubic", "antialias": True}


def assert_exact(image, variant, size, **keywords):
    right = pp.reference("resize", image, size=size, **keywords)
    assert pp.resize(image, size, variant=variant, **keywords).tobytes() == right.tobytes()
    if image.shape[2] > 1 and variant.endswith("double"):
        planes = pp.resize(image, size, variant=variant, layout_out="chw", **keywords)
        assert planes.tobytes() == right.transpose(2, 0, 1).tobytes()


def patchwork(rng, shape, dtype):
    """Black, a level, neighbouring values in a checkerboard, and noise, side by side."""
    bits = np.dtype(f"u{np.dtype(dtype).itemsize}")
    is_float = np.issubdtype(dtype, np.floating)
    image = rng.random(shape).astype(dtype) if is_float else rng.integers(0, 1 << 32, shape).astype(dtype)
    y, x, _ = np.indices(shape)
    patch = (5 * x // shape[1] + y // 29) % 5
    board = image.view(bits)[0, 0] ^ ((x + y) % 2).astype(bits)
    return np.choose(patch, [0 * image, 0 * image + image[1, 1], board.view(dtype), board.view(dtype), image])


@pytest.mark.parametrize(
    ("variant", "dtype", "shape", "size", "keywords"),
    [
        ("rolling-dot", np.uint8, (47, 97, 3), (139, 71), {}),
        ("rolling-dot", np.uint8, (47, 96, 4), (192, 94), {"filter": "cubic"}),
        ("rolling-dot", np.uint8, (47, 300, 1), (450, 20), {"filter": "cubic", "cubic": -0.75}),
        ("rolling-dot", np.uint8, (47, 211, 2), (134, 38), {"antialias": True, "edge": "drop"}),
        ("direct-double", np.uint8, (147, 211, 3), (34, 62), {"filter": "cubic"}),
        ("direct-double", np.uint16, (47, 211, 1), (82, 134), {}),
        ("rolling-float", np.uint8, (47, 97, 3), (139, 71), {}),
        ("rolling-float", np.uint8, (47, 211, 1), (274, 37), {"filter": "cubic"}),
        ("rolling-double", np.uint16, (47, 97, 3), (62, 71), {"filter": "cubic"}),
        ("rolling-double", np.int16, (47, 97, 2), (82, 38), {"filter": "cubic", "cubic": -0.6}),
        ("direct-double", np.int32, (40, 150, 1), (225, 20), {}),
        ("streaming-dot", np.uint8, (135, 340, 3), (41, 28), ANTIALIASED_CUBIC),
        ("streaming-dot", np.uint8, (90, 641, 1), (299, 42), {**ANTIALIASED_CUBIC, "edge": "drop"}),
        ("streaming-dot", np.uint8, (67, 301, 2), (70, 22), {"filter": "area", "to": "s16", "mean": 99}),
        ("streaming-dot", np.uint8, (67, 301, 4), (34, 22), {"antialias": True, "to": "f32", "std": 255}),
        ("streaming-float", np.uint8, (135, 240, 3), (28, 28), ANTIALIASED_CUBIC),
        ("streaming-float", np.uint8, (67, 701, 1), (302, 22), {"antialias": True, "edge": "drop"}),
        ("streaming-double", np.uint16, (135, 240, 1), (28, 28), ANTIALIASED_CUBIC),
        ("streaming-double", np.int16, (67, 301, 2), (70, 22), {"filter": "area"}),
    ],
)
@pytest.mark.parametrize("rounding", ROUNDINGS)
def test_flat_areas_and_ties_of_whole_numbers(rng, variant, dtype, shape, size, keywords, rounding):
    assert_exact(patchwork(rng, shape, dtype), variant, size, rounding=rounding, **keywords)


@pytest.mark.parametrize(
    ("variant", "size", "keywords"),
    [
        ("direct-double", (60, 20), {}),
        ("direct-double", (40, 61), {"filter": "cubic", "to": "f16"}),
        ("rolling-double", (60, 20), {}),
        ("rolling-double", (240, 80), {"filter": "cubic"}),
        ("rolling-double", (40, 61), {"filter": "cubic"}),
        ("rolling-double", (51, 30), {"fit": True, "value": (1, 2, 3), "mean": 0.25, "std": -3, "to": "f16"}),
        ("streaming-double", (60, 20), {"antialias": True}),
        ("streaming-double", (14, 7), ANTIALIASED_CUBIC),
        ("streaming-double", (40, 8), {"filter": "cubic", "std": 0.004, "to": "u8"}),
        ("word-gather", (173, 35), {"filter": "nearest", "fit": True}),
    ],
)
@pytest.mark.parametrize("dtype", [np.float32, np.float16])
def test_floats_with_ties_and_holes(rng, variant, size, keywords, dtype):
    image = patchwork(rng, (40, 120, 3), dtype)
    odd_ones = [np.nan, np.inf, -np.inf, -0.0, np.finfo(dtype).max, np.finfo(dtype).smallest_subnormal]
    image.flat[rng.integers(0, image.size, 30)] = odd_ones * 5
    assert_exact(image, variant, size, **keywords)


@pytest.mark.parametrize(("dtype", "channels"), [(np.uint8, 1), (np.uint8, 3), (np.uint16, 3), (np.int32, 2)])
@pytest.mark.parametrize("size", [(301, 37), (512, 9)])
def test_nearest_fills_words_at_any_alignment(rng, dtype, channels, size):
    assert_exact(patchwork(rng, (23, 411, channels), dtype), "word-gather", size, filter="nearest")


@pytest.mark.parametrize("variant", ["rolling-dot", "rolling-double", "direct-double", "word-gather"])
def test_a_long_side_in_a_simple_ratio(rng, variant):
    name = "nearest" if variant == "word-gather" else "linear"
    assert_exact(patchwork(rng, (2, 22_000, 1), np.uint8), variant, (33_000, 2), filter=name)


@pytest.mark.parametrize(
    ("variant", "outputs", "keywords"),
    [
        ("word-gather", 27_307, {"filter": "nearest"}),
        ("direct-double", 41_001, {"filter": "cubic", "edge": "drop"}),
        ("rolling-float", 27_307, {"mapping": "ends"}),
        ("rolling-double", 27_307, {"mapping": "corner", "filter": "cubic"}),
        ("rolling-integer", 27_307, {"to": "f32"}),
        ("streaming-dot", 14_001, {"filter": "area"}),
        ("streaming-float", 14_001, ANTIALIASED_CUBIC),
        ("streaming-double", 14_001, {"antialias": True, "edge": "drop"}),
    ],
)
@pytest.mark.parametrize("is_tall", [False, True])
def test_a_long_side_in_an_awkward_ratio_is_cut_into_parts(rng, variant, outputs, keywords, is_tall):
    shape, size = ((40_960, 4, 1), (4, outputs)) if is_tall else ((4, 40_960, 1), (outputs, 4))
    assert_exact(rng.integers(0, 256, shape, np.uint8), variant, size, **keywords)


def test_each_image_of_a_tall_batch_is_cut_alike(rng):
    batch = rng.integers(0, 256, (2, 40_960, 3, 3), np.uint8)
    got = pp.resize(batch, (2, 27_307), variant="rolling-dot")
    assert np.array_equal(got, [pp.reference("resize", image, size=(2, 27_307)) for image in batch])
