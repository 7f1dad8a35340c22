"""Histograms whose planes take several blocks, or whose bins take several passes."""

import numpy as np
import pytest

import pixelproof as pp


def assert_exact(images, variant, **flags):
    right = np.concatenate([pp.reference("histogram", image, **flags) for image in images])
    assert np.array_equal(pp.histogram(images, variant=variant, **flags), right)


@pytest.mark.parametrize("variant", ["byte-columns", "shared-copies"])
@pytest.mark.parametrize(("channels", "bins"), [(1, 256), (2, 10), (3, 100), (4, 1000)])
def test_bytes_in_rows_of_any_length(rng, variant, channels, bins):
    sizes = [(3, 70001 // channels), (300, 5)]
    images = [rng.integers(0, 256, (*size, channels), np.uint8) for size in sizes]
    images[0][1] = 77
    assert_exact(images, variant, bins=bins, range=(3, 250))


@pytest.mark.parametrize(("channels", "bins"), [(1, 65536), (3, 40000)])
def test_more_bins_than_a_block_holds(rng, channels, bins):
    image = rng.integers(0, 1 << 16, (20, 1001, channels), np.uint16)
    assert_exact([image], "shared-copies", bins=bins, range=(0, 65536))


@pytest.mark.parametrize("dtype", [np.float32, np.float16, np.int16, np.int32])
@pytest.mark.parametrize(
    ("low", "high", "bins"),
    [(0, 1024, 100), (0, 1000, 30), (-7, 993, 1000), (0.1, 900.9, 77), (-3e8, 1e9, 13)],
)
def test_samples_on_and_beside_the_edges(dtype, low, high, bins):
    low, high = float(np.float32(low)), float(np.float32(high))
    limits = np.finfo(dtype) if np.dtype(dtype).kind == "f" else np.iinfo(dtype)
    edges = np.linspace(low, high, bins + 1).clip(limits.min / 2, limits.max / 2).astype(dtype)
    bits = edges.view(f"i{edges.itemsize}")
    image = np.stack([bits - 1, bits, bits + 1]).view(dtype)
    assert_exact([image], "shared-copies", bins=bins, range=(low, high))
