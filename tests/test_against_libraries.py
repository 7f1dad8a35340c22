"""The references and the kernels against OpenCV, SciPy and Pillow, where conventions agree."""

import cv2
import numpy as np
import pytest
from PIL import Image
from scipy import ndimage
from skimage import data, filters

SCIPY_MODES = {
    "constant": "constant",
    "replicate": "nearest",
    "reflect": "reflect",
    "wrap": "wrap",
    "reflect101": "mirror",
}
both = pytest.mark.parametrize("variant", ["reference", "auto"])


def exact_correlation(image, weights, border):
    """Doubles hold these sums exactly."""
    return ndimage.correlate(
        image.astype(float),
        weights.reshape(weights.shape + (1,) * (image.ndim - 2)),
        mode=SCIPY_MODES[border],
    )


@both
@pytest.mark.parametrize("border", SCIPY_MODES)
def test_blur_of_a_photograph_equals_scipy(on_backend, variant, border):
    photograph = np.ascontiguousarray(data.astronaut()[100:150, :400])
    right = np.rint(exact_correlation(photograph, np.ones((6, 9)), border) / 54)
    assert np.array_equal(
        on_backend.run("blur", photograph, size="9x6", border=border, variant=variant), right
    )


def test_the_tuned_blur_gives_the_references_bytes_on_a_whole_photograph(on_gpu):
    Image.fromarray(data.astronaut()).save(on_gpu.folder / "astronaut.png")
    command = ["run", "blur", "astronaut.png", "--size=15", "--border=reflect101", *on_gpu.backend]
    assert "tensor-running-sum on gpu" in on_gpu(*command, "-o", "fast.png").stdout
    on_gpu(*command, "-o", "right.png", "--variant=reference")
    assert (on_gpu.folder / "fast.png").read_bytes() == (on_gpu.folder / "right.png").read_bytes()


@pytest.mark.parametrize("dtype", ["uint8", "int16", "int32", "float32"])
@pytest.mark.parametrize(("width", "size"), [(1488, 3), (1101, 40)])
def test_blur_across_many_tiles(on_backend, rng, dtype, width, size):
    image = rng.integers(0, 256, (70, width)).astype(dtype)
    mean = exact_correlation(image, np.ones((size, size)), "reflect") / size**2
    right = mean.astype(dtype) if dtype == "float32" else np.rint(mean)
    assert np.array_equal(on_backend.run("blur", image, size=size, border="reflect"), right)


@pytest.mark.parametrize("variant", ["tensor-running-sum", "packed-running-sum"])
@pytest.mark.parametrize("width", [784, 795])
@pytest.mark.parametrize(("size", "border"), [(4, "constant"), (63, "wrap"), (85, "reflect101")])
def test_byte_blurs_in_every_band_and_alignment(on_backend, rng, variant, width, size, border):
    image = rng.integers(0, 256, (23, width), np.uint8)
    right = np.rint(exact_correlation(image, np.ones((6, size)), border) / (6 * size))
    assert np.array_equal(
        on_backend.run("blur", image, size=f"{size}x6", border=border, variant=variant), right
    )


@pytest.mark.parametrize("border", SCIPY_MODES)
@pytest.mark.parametrize(("shape", "size"), [((9, 528), 63), ((9, 176, 3), 21), ((9, 48), 15)])
def test_a_wide_blur_repeats_the_right_columns_at_each_edge(on_backend, rng, border, shape, size):
    image = rng.integers(0, 256, shape, np.uint8)
    right = np.rint(exact_correlation(image, np.ones((3, size)), border) / (3 * size))
    got = on_backend.run("blur", image, size=f"{size}x3", border=border, variant="tensor-running-sum")
    assert np.array_equal(got, right)


@both
@pytest.mark.parametrize("border", SCIPY_MODES)
def test_border_equals_opencv(on_backend, rng, variant, border):
    image = rng.integers(0, 256, (9, 900, 3), np.uint8)
    right = cv2.copyMakeBorder(
        image, 20, 3, 47, 1000, getattr(cv2, f"BORDER_{border.upper()}"), value=(1, 2, 3)
    )
    got = on_backend.run(
        "border", image, top=20, bottom=3, left=47, right=1000, border=border, value="1,2,3", variant=variant
    )
    assert np.array_equal(got, right)


@pytest.mark.parametrize(
    "variant", ["reference", "tensor-integer", "packed-integer", "tensor-planes", "checked-float"]
)
@pytest.mark.parametrize("width", [1040, 1043])
def test_filter_equals_scipy(on_backend, rng, variant, width):
    image = rng.integers(0, 256, (40, width), np.uint8)
    weights = rng.integers(-8, 13, (4, 5)) / 32
    right = np.rint(exact_correlation(image, weights, "reflect101")).clip(0, 255)
    assert np.array_equal(
        on_backend.run("filter", image, weights=weights, border="reflect101", variant=variant), right
    )


@pytest.mark.parametrize("shape", [(70, 1040), (70, 349, 3), (21, 256, 3), (3, 272)])
@pytest.mark.parametrize(("rounding", "rounded"), [("nearest-even", np.rint), ("toward-zero", np.trunc)])
def test_a_small_float_filter_equals_scipy_next_to_ties(on_backend, rng, shape, rounding, rounded):
    image = rng.integers(0, 256, shape, np.uint8)
    # Sixty-fourths, each off by a little: one sum in 64 is then too near a boundary for f32.
    weights = (rng.integers(-9, 22, (3, 3)) / 64 + rng.integers(-2, 3, (3, 3)) * 2.0**-25).astype(np.float32)
    right = rounded(exact_correlation(image, weights.astype(float), "wrap")).clip(0, 255)
    flags = {"weights": weights, "border": "wrap", "rounding": rounding, "variant": "rolling-float"}
    assert np.array_equal(on_backend.run("filter", image, **flags), right)


@both
def test_convert_equals_opencv(on_backend, rng, variant):
    image = rng.integers(-40, 1200, (20, 30)).astype(np.float32) / 4
    assert np.array_equal(
        on_backend.run("convert", image, to="u8", variant=variant), cv2.add(image, 0, dtype=cv2.CV_8U)
    )


@pytest.mark.parametrize("shape", [(1, 3), (32, 128), (37, 41, 3)])
@pytest.mark.parametrize(("to", "dtype"), [("u8", np.uint8), ("u16", np.uint16)])
def test_a_flat_convert_reaches_the_last_sample(on_backend, rng, shape, to, dtype):
    largest = np.iinfo(dtype).max
    image = rng.integers(-40, 2 * largest + 40, shape).astype(np.float32)
    got = on_backend.run("convert", image, to=to, scale=0.5, variant="fused-flat")
    assert np.array_equal(got, np.rint(image / 2).clip(0, largest))


@both
def test_composite_is_pillows_within_its_rounding(on_backend, rng, variant):
    top, bottom = rng.integers(1, 256, (2, 40, 50, 4), np.uint8)
    mask = rng.integers(0, 256, (40, 50), np.uint8)
    over = np.array(Image.alpha_composite(Image.fromarray(bottom), Image.fromarray(top)))
    assert np.abs(on_backend.run("composite", top, bottom, variant=variant).astype(int) - over).max() <= 1
    blended = Image.composite(*map(Image.fromarray, (top, bottom, mask)))
    assert np.array_equal(on_backend.run("composite", top, bottom, mask=mask, variant=variant), blended)


def stats_of(program):
    return np.loadtxt(program.folder / "stats.csv", delimiter=",", skiprows=1, ndmin=2)


@both
@pytest.mark.parametrize("connectivity", [4, 8])
@pytest.mark.parametrize("picture", ["coins", "page", "camera"])
def test_labels_equal_scipys_and_stats_opencvs(on_backend, variant, connectivity, picture):
    grey = getattr(data, picture)()
    mask = grey > filters.threshold_otsu(grey)
    labels = on_backend.run("label", mask, connectivity=connectivity, stats="stats.csv", variant=variant)
    assert np.array_equal(
        labels, ndimage.label(mask, ndimage.generate_binary_structure(2, connectivity // 4))[0]
    )
    _, _, boxes, centroids = cv2.connectedComponentsWithStatsWithAlgorithm(
        mask.view(np.uint8), connectivity, cv2.CV_32S, cv2.CCL_SAUF
    )
    stats = stats_of(on_backend)
    assert np.array_equal(stats[:, [3, 4, 5, 6, 2]], boxes[1:])
    assert np.array_equal(stats[:, 10:], centroids[1:])


@pytest.mark.parametrize(("connectivity", "density"), [(4, 0.6), (8, 0.42)])
@pytest.mark.parametrize("width", [7, 33, 64, 65])
def test_tall_narrow_masks_equal_scipys(on_backend, rng, connectivity, density, width):
    mask = rng.random((400, width)) < density
    flags = {"connectivity": connectivity, "stats": "stats.csv", "variant": "run-union-find"}
    right, _ = ndimage.label(mask, ndimage.generate_binary_structure(2, connectivity // 4))
    assert np.array_equal(on_backend.run("label", mask, **flags), right)
    assert np.array_equal(stats_of(on_backend)[:, 9], np.bincount(right[mask], np.nonzero(mask)[0])[1:])


def test_coordinate_sums_pass_32_bits(on_backend):
    on_backend.run("label", np.ones((2, 70000), np.uint8), stats="stats.csv")
    assert stats_of(on_backend)[0, 8] == 70000 * 69999 > 2**32


@pytest.mark.parametrize("largest", [[], ["--largest=67600"]])
def test_more_than_65536_components(on_backend, largest):
    mask = np.zeros((520, 520), np.uint8)
    mask[::2, ::2] = 1
    assert np.array_equal(
        on_backend.run("label", mask, stats="stats.csv")[::2, ::2].ravel(), np.arange(1, 67601)
    )
    on_backend("run", "label-stats", "out.npy", "-o", "again.csv", *largest, *on_backend.backend)
    assert np.array_equal(stats_of(on_backend)[:, 7], np.flatnonzero(mask))
    assert (on_backend.folder / "again.csv").read_text() == (on_backend.folder / "stats.csv").read_text()


def test_70000_rows_and_70000_planes(on_backend, rng):
    column = rng.integers(0, 256, (70000, 1), np.uint8)
    assert np.array_equal(on_backend.run("convert", column, to="s16", scale=-1), -column.astype(int))
    assert np.array_equal(
        on_backend.run("blur", column, size="1x3"),
        np.rint(exact_correlation(column, np.ones((3, 1)), "constant") / 3),
    )
    planes = column.reshape(-1, 1, 1, 1)
    assert np.array_equal(on_backend.run("border", planes, left=1, border="wrap"), planes.repeat(2, axis=2))
