"""The filters that walk down strips, on pictures of several tiles, with doubts in lines and in areas."""

import numpy as np
import pytest

import pixelproof as pp
from test_dense_doubts import BORDERS, cancelling, every_binade, few_doubts, with_non_finite


def bell(width, height):
    y, x = np.indices((height, width))
    table = np.exp(-((x - width // 2) ** 2) / width - (y - height // 2) ** 2 / height)
    return (table / table.sum()).astype(np.float32)


def mirrored(rng, width, height):
    table = rng.uniform(-1, 1, (height, width)).astype(np.float32)
    return {"weights": table + table[:, ::-1]}


def whole(rng, width, height):
    return {"weights": rng.integers(-4, 5, (height, width)).astype(np.float32), "divisor": 8}


def lines(rng, width, height):
    across, down = (rng.uniform(-1, 1, length).astype(np.float32) for length in (width, height))
    return {"weights_x": across, "weights_y": down, "divisor": 3}


def assert_exact(image, variant, **keywords):
    assert (
        pp.filter(image, variant=variant, **keywords).tobytes()
        == pp.reference("filter", image, **keywords).tobytes()
    )


@pytest.mark.parametrize("weights", [mirrored, whole, lines])
@pytest.mark.parametrize("picture", [every_binade, cancelling, few_doubts])
@pytest.mark.parametrize(
    ("size", "channels", "dtype"),
    [((4, 3), 1, np.float32), ((17, 10), 4, np.float32), ((5, 9), 3, np.float16)],
)
def test_floats(rng, weights, picture, size, channels, dtype):
    image = with_non_finite(rng, picture(rng, (35, 280 // channels, channels), dtype), 2)
    assert_exact(image, "rolling-double", border=str(rng.choice(BORDERS)), **weights(rng, *size))


@pytest.mark.parametrize("weights", [mirrored, whole, lines])
@pytest.mark.parametrize(
    ("dtype", "to"), [(np.uint8, "s16"), (np.uint16, "u16"), (np.int16, "f32"), (np.int32, "s32")]
)
@pytest.mark.parametrize("rounding", ["nearest-even", "nearest-away", "toward-zero"])
def test_integers_with_flat_areas(rng, weights, dtype, to, rounding):
    image = rng.integers(np.iinfo(dtype).min, np.iinfo(dtype).max, (40, 300), dtype)
    image[5:30, 20:90], image[10:, 200:] = 0, 12
    assert_exact(
        image,
        "rolling-double",
        to=to,
        rounding=rounding,
        border=str(rng.choice(BORDERS)),
        **weights(rng, 5, 4),
    )


@pytest.mark.parametrize("level", [1, -1])
def test_a_flat_area_just_past_a_tie(level):
    """In doubles the last weight is lost, and the tie would go to 1."""
    image = np.full((3, 40), level, np.float32)
    got = pp.filter(
        image, weights_x=[1, 2**-24, 2**-70], weights_y=[1], border="wrap", variant="rolling-double"
    )
    assert (got == level * (1 + 2**-23)).all()


@pytest.mark.parametrize("border", [*BORDERS, "reflect"])
@pytest.mark.parametrize(
    ("size", "shape"), [((5, 5), (700, 9, 1)), ((9, 21), (70, 91, 3)), ((31, 31), (50, 144, 1))]
)
def test_a_nearly_separable_table_with_ties(rng, border, size, shape):
    image = rng.integers(0, 256, shape, np.uint8)
    y, x, _ = np.indices(shape)
    image[-35:, :35] = (100 + (x + y) % 2)[-35:, :35]
    assert_exact(image, "tensor-separable", weights=bell(*size), border=border)


def test_a_ragged_batch_with_more_tiles_than_blocks(rng):
    images = [rng.integers(0, 256, (1, width), np.uint8) for width in (3, 128 * 1030, 5)]
    got = pp.filter(images, bell(3, 1), variant="tensor-separable")
    for image, result in zip(images, got, strict=True):
        assert np.array_equal(result, pp.filter(image, bell(3, 1), variant="rolling-double"))


@pytest.mark.parametrize(("size", "channels"), [((3, 3), 3), ((5, 5), 3), ((9, 15), 1), ((17, 8), 1)])
@pytest.mark.parametrize("rounding", ["nearest-even", "nearest-away", "toward-zero"])
@pytest.mark.parametrize("table", [bell, lambda width, height: np.full((height, width), 1 / 64, np.float32)])
def test_six_planes_leave_no_doubt(rng, size, channels, rounding, table):
    image = rng.integers(0, 256, (20, 600 // channels, channels), np.uint8)
    y, x, _ = np.indices(image.shape)
    image[:, :130], image[:, 150:] = (100 + (x + y) % 2)[:, :130], 77
    assert_exact(image, "tensor-cells", weights=table(*size), rounding=rounding, border="replicate", delta=-3)
