"""Labels, their stats and measurements, on images of several tiles, which the verifier's cases seldom are."""

import numpy as np
import pytest

import pixelproof as pp


def cells(rng, shape, side, values):
    """Cubes of one value each, which do not line up with words or patches."""
    coarse = rng.choice(values, [length // side + 2 for length in shape])
    return coarse[np.ix_(*[(np.arange(length) + 1) // side for length in shape])]


def samples(rng, shape, dtype):
    if np.issubdtype(dtype, np.integer):
        limits = np.iinfo(dtype)
        return rng.integers(limits.min, limits.max, shape, dtype, endpoint=True)
    image = rng.standard_normal(shape).astype(dtype)
    limits = np.finfo(dtype)
    image.flat[rng.integers(0, image.size, 60)] = rng.choice([limits.max, -limits.smallest_subnormal], 60)
    return image


def assert_same(table, right):
    assert table.dtype.names == right.dtype.names
    for name in right.dtype.names:
        assert np.array_equal(table[name], right[name], equal_nan=True), name


@pytest.mark.parametrize(
    ("shape", "side", "values", "dtype", "keywords"),
    [
        ((40, 300), 1, [0, 1], "u1", {"connectivity": 4, "min_area": 9}),
        ((40, 288), 3, [0, 0, 1], "u2", {"connectivity": 8, "min_area": 60}),
        ((270, 45), 1, [0, 0, 1], "u1", {"connectivity": 8, "min_area": 4}),
        ((140, 33), 1, [0, 1, 1], "i4", {"connectivity": 4}),
        ((36, 288), 1, [1, 2, 129], "u1", {"connectivity": 8, "join": "equal"}),
        ((36, 275), 1, [0, 1, 256, 257], "u2", {"connectivity": 4, "join": "equal", "min_area": 3}),
        ((36, 261), 3, [0, 1, 1 << 24], "i4", {"connectivity": 8, "join": "equal", "min_area": 20}),
    ],
)
def test_labels_and_their_stats_cross_tiles(rng, on_backend, shape, side, values, dtype, keywords):
    image = cells(rng, shape, side, values).astype(dtype)
    variant = "class-runs" if "join" in keywords else "run-union-find"
    labels = on_backend.run("label", image, stats="stats.csv", variant=variant, **keywords)
    assert np.array_equal(labels, pp.reference("label", image, **keywords))
    stats = np.genfromtxt(on_backend.folder / "stats.csv", delimiter=",", names=True)
    assert stats.tolist() == pp.reference("label-stats", labels).tolist()


@pytest.mark.parametrize(("connectivity", "classes"), [(6, 3), (18, 7), (26, 9)])
def test_a_volume_of_classes_joins_only_equal_voxels(rng, connectivity, classes):
    volume = cells(rng, (4, 11, 70), 1, classes).astype("u1")
    keywords = {"connectivity": connectivity, "join": "equal", "min_area": 2}
    got = pp.label(volume, variant="class-runs", **keywords)
    assert np.array_equal(got, pp.reference("label", volume, **keywords))


@pytest.mark.parametrize("outlier", [5, 1500, 100_000, 2**31 - 1])
def test_a_label_that_a_sample_misses_still_gets_its_row(rng, outlier):
    labels = cells(rng, (60, 130), 5, 9).astype("i4")
    labels[0, 0] = outlier
    image = samples(rng, (*labels.shape, 2), "u1")
    assert_same(pp.label_stats(labels), pp.reference("label-stats", labels))
    assert_same(pp.measure(image, labels), pp.reference("measure", image, labels))


@pytest.mark.parametrize("variance", [False, True])
@pytest.mark.parametrize(
    ("dtype", "channels"), [("u1", 1), ("u1", 3), ("u2", 3), ("i2", 4), ("i4", 2), ("f2", 3), ("f4", 1)]
)
def test_channels_are_measured_together(rng, dtype, channels, variance):
    image = samples(rng, (37, 131, channels), dtype)
    for labels in [], [cells(rng, image.shape[:2], 3, 400).astype("i4")]:
        got = pp.measure(image, *labels, variance=variance)
        assert_same(got, pp.reference("measure", image, *labels, variance=variance))


def test_a_block_with_several_tall_tiles_starts_each_afresh(rng):
    """One tall image among many small ones gets few blocks, and long bands."""
    tall = cells(rng, (9000, 8), 7, 5).astype("i4")
    batch = [tall, *[np.ones((1, 1), "i4")] * 150]
    stats = pp.label_stats(batch)
    assert_same(stats[stats["image"] == 0], pp.reference("label-stats", tall))
    image = np.full(tall.shape, 65535, "u2")
    table = pp.measure([image, *[image[:1, :1]] * 150], batch, variance=True)
    assert_same(table[table["image"] == 0], pp.reference("measure", image, tall, variance=True))


def test_many_small_images_are_measured_by_small_blocks(rng):
    images = samples(rng, (1100, 4, 32, 3), "u2")
    table = pp.measure(images, layout="nhwc")
    for name, right in {"min": np.min, "max": np.max, "sum": np.sum}.items():
        assert np.array_equal(table[name], right(images, axis=(1, 2)).ravel())


@pytest.mark.parametrize("channels", [1, 2, 3, 4])
def test_neighbours_whose_sum_would_round_keep_their_channels(channels):
    """The default back end is the GPU, where there is one."""
    image = (2.0 ** (np.arange(8 * channels) * 61 % 200 - 100)).astype("f4").reshape(1, 8, channels)
    for variance in (False, True):
        assert_same(pp.measure(image, variance=variance), pp.reference("measure", image, variance=variance))
