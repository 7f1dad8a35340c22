"""`check` names each operator's faults, alone and together."""

from dataclasses import replace

import cv2
import numpy as np
import pytest

import pixelproof as pp
from faulty_kernels import BINOMIAL, LOPSIDED, SKEWED, SMOOTH, Filter, Over, clamped, explain, explain_filter
from planted_faults import with_pitch


def per_pass(terms, divisor):
    column = BINOMIAL[:, :1, None, None]
    return (np.rint((terms / column).sum(1, keepdims=True) / 16) * column).sum((0, 1)) / 16


@pytest.mark.parametrize(
    ("asked", "faults", "causes"),
    [
        (SMOOTH, {"sides": ("replicate", "reflect", "replicate", "reflect")}, "other-border"),
        (SMOOTH, {"sides": ("wrap", "replicate", "constant", "reflect101")}, "other-border"),
        (SMOOTH, {"read": with_pitch(74)}, "wrong-pitch"),
        (SMOOTH, {"read": with_pitch(40), "divisor": 250}, "wrong-pitch other-scale"),
        (SMOOTH, {"read": lambda image: image.view(np.int8)}, "other-sign"),
        (SMOOTH, {"read": np.flipud}, "flipped-image"),
        (SMOOTH, {"total": per_pass}, "rounding-per-pass"),
        (SMOOTH, {"total": lambda terms, by: (terms // by).sum((0, 1))}, "rounding-per-term"),
        (
            SMOOTH,
            {"total": lambda terms, by: terms.sum((0, 1)).astype(int).astype(np.int16) / by},
            "narrow-accumulator",
        ),
        (SKEWED, {"weights": LOPSIDED[::-1]}, "flipped-weights"),
        (SKEWED, {"weights": LOPSIDED[:, ::-1], "rounding": np.trunc}, "flipped-weights truncation"),
        (SKEWED, {"weights": LOPSIDED.T, "sides": ("wrap",) * 4}, "transposed-window other-border"),
        (SKEWED, {"weights": np.trunc(LOPSIDED / 15 * 128), "divisor": 128}, "quantised-weights"),
        (SKEWED, {"total": lambda terms, by: terms.sum((0, 1)) * 273 / 4096}, "reciprocal"),
        (SKEWED, {"shift": (0, -3)}, "shifted-anchor"),
        (SKEWED, {"delta": 7}, "other-offset"),
        (Filter(LOPSIDED - 2), {"store": lambda whole, dtype: clamped(abs(whole), dtype)}, "absolute-value"),
    ],
)
def test_the_faults_of_a_filter(tmp_path, grey, asked, faults, causes):
    report = explain_filter(tmp_path, asked, grey, replace(asked, **faults)(grey))
    assert report.fits[0] == set(causes.split())
    assert len(report.exact) <= 4


def test_tiles_without_a_halo_and_a_filter_in_place(tmp_path, grey):
    tiled = np.hstack([SKEWED(grey[:, x : x + 16]) for x in range(0, 37, 16)])
    assert explain_filter(tmp_path, SKEWED, grey, tiled).fits == [{"missing-halo"}]
    wide = np.pad(grey, 1).astype(float)
    for y, x in np.ndindex(grey.shape):
        wide[y + 1, x + 1] = np.rint(wide[y : y + 3, x : x + 3].sum() / 9)
    assert explain(tmp_path, "blur", [grey], wide[1:-1, 1:-1].astype(np.uint8), size=3).fits == [{"in-place"}]


def test_the_window_of_a_blur(tmp_path, grey):
    for shape, cause in [((5, 3), "transposed-window"), ((7, 11), "other-size")]:
        got = Filter(np.ones(shape), np.prod(shape))(grey)
        assert explain(tmp_path, "blur", [grey], got, size="5x3", border="replicate").fits == [{cause}]


def test_a_reciprocal_in_doubles_loses_a_level_on_flat_areas(tmp_path, grey):
    grey[:, :20] = 200
    got = Filter(np.ones((7, 7)), total=lambda terms, _: terms.sum((0, 1)) * (1 / 49), rounding=np.trunc)(
        grey
    )
    assert (
        "reciprocal"
        in explain(tmp_path, "blur", [grey], got, size=7, border="replicate", rounding="toward-zero").exact
    )


def test_a_gaussian_is_held_to_the_exact_result_unless_a_library_is_named(tmp_path, rng):
    image = rng.random((24, 37), np.float32)
    got = cv2.GaussianBlur(image, (7, 7), 1)
    assert (
        "error bound"
        not in explain(tmp_path, "gaussian", [image], got, sigma=1, border="reflect101").finding["message"]
    )


def test_a_gaussian_with_another_sigma(tmp_path, grey):
    line = np.exp(-(np.arange(-6, 7) ** 2) / 4)
    got = Filter(np.outer(line, line) / line.sum() ** 2)(grey)
    assert explain(tmp_path, "gaussian", [grey], got, sigma=2, border="replicate").fits == [{"other-sigma"}]


@pytest.mark.parametrize("peak", [1 / (3 * np.sqrt(2 * np.pi)), 1 / (18 * np.pi)])
def test_a_gaussian_whose_weights_do_not_sum_to_one(tmp_path, colour, peak):
    line = peak * np.exp(-(np.arange(-6, 7) ** 2) / 18)
    got = Filter(line[:, None], rounding=np.trunc)(Filter(line[None], rounding=np.trunc)(colour))
    report = explain(tmp_path, "gaussian", [colour], got, sigma=3, size=13, border="replicate")
    assert report.fits[0] == {"unscaled", "rounding-per-pass", "truncation"}


@pytest.mark.parametrize(
    ("zeros", "spans", "words"),
    [
        ((16, 128), (219, 219), "chroma spans 219 levels, not 224"),
        ((16, 128), (219, 255), "chroma spans 255 levels, not 224"),
        ((0, 128), (219, 224), "luma starts at 0 and spans 219"),
        ((16, 128), (255, 224), "luma starts at 16 and spans 255"),
        ((16, 127.5), (219, 224), "chroma is centred on 127.5"),
    ],
)
def test_video_with_one_level_of_another_range(tmp_path, rng, zeros, spans, words):
    luma = np.array([0.2126, 0.7152, 0.0722])
    forward = np.array([luma, ([0, 0, 1] - luma) / 1.8556, ([1, 0, 0] - luma) / 1.5748])
    forward *= np.repeat(spans, [1, 2])[:, None] / 255
    zeros, video = np.repeat(zeros, [1, 2]), {"matrix": "bt709", "range": "limited"}

    frame = rng.integers(16, 236, (36, 34), np.uint8)
    yuv = np.dstack([frame[:24], frame[24:].reshape(12, 17, 2).repeat(2, 0).repeat(2, 1)])
    got = clamped(np.rint((yuv - zeros) @ np.linalg.inv(forward).T), np.uint8)
    read = explain(tmp_path, "color", [frame], got, from_="nv12", into="rgb", **video)

    picture = rng.integers(0, 256, (24, 34, 3), np.uint8)
    yuv = picture @ forward.T + zeros
    chroma = yuv[..., 1:].reshape(12, 2, 17, 2, 2).mean((1, 3)).reshape(12, 34)
    got = clamped(np.rint(np.vstack([yuv[..., 0], chroma])), np.uint8)
    written = explain(tmp_path, "color", [picture], got, from_="rgb", into="nv12", **video)
    for report in (read, written):
        assert len(report.fits[0] - {"other-tie-rule"}) == 1  # Doubles put a true tie on either side.
        assert words in report.finding["cause"]


WORDS = np.arange(0, 65536, 331, np.uint16).reshape(2, -1)
FLOATS = np.float32([[np.inf, -np.inf, np.nan, 3e9, 300, 17.25, -4, 1e20]])


@pytest.mark.parametrize(
    ("image", "got", "flags", "cause"),
    [
        (FLOATS, [[0, 0, 0, 0, 255, 17, 0, 0]], {}, "overflow-before-clamp"),
        (WORDS, np.minimum(WORDS, 255), {"divisor": 257}, "unscaled"),
        (WORDS, WORDS >> 8, {"divisor": 257}, "divide-by-256"),
        (WORDS, np.minimum((WORDS + 255.0) // 256, 255), {"divisor": 255}, "approximate-255"),
        (WORDS, WORDS.byteswap() / 257 + 0.5, {"divisor": 257}, "swapped-bytes"),
        (np.float32([[0.49999997, 1.25, 7, 2.75]]), [[1, 1, 7, 3]], {}, "f32-arithmetic"),
        (np.float32([[0.1, 0.9, 0.4, 1]]), [[0, 1, 0, 1]], {"scale": 255}, "unscaled"),
    ],
)
def test_the_faults_of_a_conversion_to_bytes(tmp_path, image, got, flags, cause):
    assert (
        cause in explain(tmp_path, "convert", [image], np.array(got).astype(np.uint8), to="u8", **flags).exact
    )


def test_the_sign_of_a_zero(tmp_path):
    image = np.float32([[0, 1, 2]])
    assert explain(tmp_path, "convert", [image], -image, scale=-1).fits == [{"special-bits"}]


def test_padding_with_another_border_on_two_sides(tmp_path, grey):
    got = np.pad(np.pad(grey, ((3, 0), (3, 0)), "reflect"), ((0, 3), (0, 3)), "symmetric")
    report = explain(tmp_path, "border", [grey], got, top=3, left=3, bottom=3, right=3, border="reflect101")
    assert "reflect at the right and bottom" in report.finding["cause"]
    assert report.fits == [{"other-border"}]


def by_256(product):
    return product // 256


@pytest.mark.parametrize(
    ("kernel", "cause"),
    [
        (Over(False, bottom_term=by_256), "divide-by-256"),
        (Over(True, whole=by_256, alpha=lambda top, bottom: bottom), "divide-by-256"),
        (Over(True, whole=lambda x: (x + x // 256 + 127) // 256), "approximate-255"),
        (
            Over(True, top_term=lambda x: np.rint(x / 255), bottom_term=lambda x: np.rint(x / 255)),
            "rounding-per-term",
        ),
        (
            Over(True, alpha=lambda top, bottom: (top * top + bottom * (255 - top)) / 255),
            "alpha-blended-as-colour",
        ),
        (Over(False, alpha=np.maximum), "other-alpha"),
    ],
)
def test_the_faults_of_a_blend(tmp_path, rng, kernel, cause):
    top, bottom = layers = rng.integers(0, 256, (2, 32, 32, 4), np.uint8)
    if kernel.straight:
        bottom[..., 3] = 255
    else:
        layers[..., :3] = layers[..., :3] * (layers[..., 3:] / 255)
    flags = {"alpha_in": "straight" if kernel.straight else "premultiplied", "alpha_out": "premultiplied"}
    assert cause in explain(tmp_path, "composite", layers, kernel(top, bottom), **flags).fits[0]


def test_a_blend_with_other_factors_or_units(tmp_path, rng):
    top, bottom = layers = rng.integers(0, 256, (2, 16, 20, 3), np.uint8)
    mask = rng.integers(0, 256, (16, 20, 1), np.uint8)
    upper, lower = top * mask.astype(int), bottom * (255 - mask.astype(int))
    for got, cause in [(upper / 255 + bottom, "other-mode"), ((upper + lower) / 510, "other-scale")]:
        report = explain(tmp_path, "composite", layers, clamped(np.rint(got), np.uint8), mask=mask[..., 0])
        assert report.fits[0] == {cause}


def test_grey_from_other_factors(tmp_path, colour):
    for factors, cause in [([0.114, 0.587, 0.299], "other-format"), ([0.25, 0.5, 0.25], "other-weights")]:
        report = explain(
            tmp_path, "color", [colour], np.rint(colour @ factors).astype(np.uint8), from_="rgb", into="gray"
        )
        assert {*report.exact, *report.near} - {"other-tie-rule"} == {cause}
    assert "about 0.250, 0.500, 0.250" in report.text


def test_a_frame_whose_chroma_is_looked_for_elsewhere(tmp_path, rng):
    frame = rng.integers(0, 256, (36, 34), np.uint8)
    flags = {"from_": "nv12", "into": "rgb", "matrix": "bt709", "range": "limited"}
    for chroma, cause in [
        (with_pitch(17)(frame[24:]), "wrong-pitch"),
        (np.pad(frame[24:28], ((8, 0), (0, 0))), "other-layout"),
    ]:
        got = pp.reference("color", np.vstack([frame[:24], chroma]).astype(np.uint8), **flags)
        assert explain(tmp_path, "color", [frame], got, **flags).fits == [{cause}]


@pytest.mark.parametrize(
    ("source_of", "words"),
    [
        (lambda x, step: (x + 0.5) * step - 0.5, "half a sample early"),
        (lambda x, step: (x + 0.5) * step + 0.5, "half a sample late"),
        (lambda x, step: x * step + 0.5, "nearest to x * n / m"),
    ],
)
def test_a_nearest_sample_that_is_cut_for_rounded(tmp_path, grey, source_of, words):
    rows, columns = (
        np.clip(source_of(np.arange(outputs), inputs / outputs), 0, inputs - 1).astype(int)
        for inputs, outputs in zip(grey.shape, (16, 32), strict=True)
    )
    report = explain(tmp_path, "resize", [grey], grey[rows][:, columns], filter="nearest")
    assert report.fits == [{"other-mapping"}]
    assert words in report.finding["cause"]


def test_a_resize_in_fixed_point(tmp_path, grey):
    got = cv2.resize(grey, (16, 11), interpolation=cv2.INTER_LINEAR_EXACT)
    assert explain(tmp_path, "resize", [grey], got).fits[0] - {"other-tie-rule"} == {"quantised-weights"}
    row = grey[:1, :10]
    got = row[:, (341 * np.arange(1920) + 170) >> 16]
    assert explain(tmp_path, "resize", [row], got, filter="nearest").fits == [{"inexact-coordinates"}]


def test_padding_that_folds_only_once(tmp_path, grey):
    narrow = grey[:, :4]
    got = np.pad(np.pad(narrow, ((0, 0), (3, 0)), "reflect"), ((0, 0), (2, 0)))
    assert (
        "folds a coordinate only once"
        in explain(tmp_path, "border", [narrow], got, left=5, border="reflect101").text
    )


def test_labels_that_are_missing(tmp_path):
    mask = np.uint8([[1, 0, 0, 0], [0, 0, 1, 1]])
    assert explain(tmp_path, "label", [mask], np.zeros((2, 4), np.int32)).fits == [{"all-zero"}]
    assert (
        "other-min-area" in explain(tmp_path, "label", [mask], np.int32([[0, 0, 0, 0], [0, 0, 1, 1]])).exact
    )
