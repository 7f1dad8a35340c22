"""Half precision, against NumPy's own."""

import numpy as np
import pytest

import pixelproof as pp

EVERY_HALF = np.arange(1 << 16, dtype=np.uint16).view(np.float16).reshape(256, 256)
FINITE = EVERY_HALF[np.isfinite(EVERY_HALF)]


def bits(array):
    return array.view(f"u{array.itemsize}")


@pytest.mark.parametrize("variant", ["reference", "scalar", "vectorised", "fused-flat"])
def test_every_half_widens_exactly(pixelproof, variant):
    got = pixelproof.run("convert", EVERY_HALF, to="f32", variant=variant)
    with np.errstate(invalid="ignore"):
        right = np.where(
            np.isnan(EVERY_HALF), np.float32(np.nan), EVERY_HALF.astype(np.float32) + np.float32(0)
        )
    assert np.array_equal(bits(got), bits(right))


@pytest.mark.parametrize("variant", ["reference", "scalar", "vectorised", "fused-flat"])
def test_every_tie_and_its_neighbours_round_as_numpy_rounds(pixelproof, variant):
    steps = np.append(np.unique(FINITE[FINITE >= 0]).astype(np.float32), np.float32(65536))
    ties = (steps[1:] + steps[:-1]) / 2
    values = np.stack(
        [np.nextafter(ties, np.float32(0)), ties, np.nextafter(ties, np.float32(np.inf)), -ties]
    )
    with np.errstate(over="ignore"):
        right = values.astype(np.float16)
    assert np.array_equal(bits(pixelproof.run("convert", values, to="f16", variant=variant)), bits(right))


def test_it_is_rounded_once_and_not_by_way_of_f32(pixelproof):
    just_over_a_tie = 2049 * 16384 + 1
    assert pp.convert(np.array([[just_over_a_tie]], np.int32), np.float16, divisor=16384) == 2050
    assert pixelproof.run("convert", np.array([[2049 + 2.0**-40]]), to="f16") == 2050


def test_a_sum_may_pass_the_type_and_a_nan_has_one_pattern():
    row = np.array([[60000, 60000, 60000, 1, 1, 1, np.inf, -np.inf]], np.float16)
    got = pp.blur(row, (3, 1), border="replicate")
    assert got[0, :6].tolist() == [60000, 60000, 40000, 20000, 1, np.inf]
    assert bits(got)[0, 6:].tolist() == [0x7E00] * 2


@pytest.mark.parametrize("channels", [1, 2, 3, 4])
def test_the_tallest_sums_of_the_fast_blur_are_exact(rng, channels):
    image = rng.choice(np.array([65504, 65504, 65504, 2.0**-24], np.float16), (34, 272, channels))
    size = (81 // channels, 16)
    got = pp.blur(image, size, border="wrap", variant="warp-running-double")
    assert np.array_equal(bits(got), bits(pp.reference("blur", image, size=size, border="wrap")))


def test_a_tiff_holds_it(pixelproof):
    pixelproof("run", "border", pixelproof.save("in.npy", EVERY_HALF), "-o", "half.tif")
    pixelproof("run", "border", "half.tif", "-o", "out.npy")
    assert np.array_equal(bits(np.load(pixelproof.folder / "out.npy")), bits(EVERY_HALF))


def test_check_counts_errors_in_its_own_ulp(pixelproof):
    image = np.ones((4, 4), np.float16)
    got = pixelproof.save("got.npy", np.nextafter(image, np.float16(2)))
    assert (
        "by at most 1 ULP"
        in pixelproof("check", "convert", pixelproof.save("in.npy", image), "--got", got, status=1).stdout
    )


def test_a_variant_or_a_function_gets_it_only_by_asking():
    with pytest.raises(ValueError, match="but no f16"):
        pp.convert(FINITE[None, :8], variant="through-float")
    seen = set()

    def convert(image, to):
        seen.update([image.dtype.name, to.name])
        return pp.convert(image, to)

    pp.verify("convert", convert, cases=40).require()
    assert "float16" not in seen
    pp.verify("convert", convert, cases=10, types="f16").require()
    assert "float16" in seen
