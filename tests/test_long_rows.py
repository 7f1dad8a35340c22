"""Pointwise operators on rows of several spans at every alignment, which the verifier's small cases lack."""

import numpy as np
import pytest

import pixelproof as pp

TYPES = {"u8": np.uint8, "u16": np.uint16, "s16": np.int16, "f16": np.float16, "f32": np.float32}
SIZES = [(3, 4501), (5, 1027), (2, 4096), (40, 7)]


def noise(rng, name, *shape):
    """Half of the floats are sixteenths, whose products are often ties."""
    if name[0] != "f":
        return rng.integers(0, 1 << 16, shape).astype(TYPES[name])
    sixteenths = rng.integers(-1, 18, shape) / 16
    return np.where(rng.random(shape) < 0.5, sixteenths, rng.random(shape)).astype(TYPES[name])


def ragged(rng, name, channels):
    return [noise(rng, name, *size, channels) for size in SIZES]


def assert_exact(got, op, *inputs, **flags):
    for result, *images in zip(got, *inputs, strict=True):
        assert result.tobytes() == pp.reference(op, *images, **flags).tobytes()


@pytest.mark.parametrize(
    ("variant", "source", "flags"),
    [
        ("fused-round", "f16", {"to": "u8", "scale": 255}),
        ("fused-round", "f32", {"to": "f16"}),
        ("byte-table", "u8", {"to": "f32", "divisor": 255}),
        ("byte-table", "u8", {"to": "u16", "scale": 257}),
        ("vectorised", "u8", {"to": "s16", "scale": 0.5, "offset": -60, "rounding": "nearest-away"}),
        ("vectorised", "u16", {"to": "u8", "scale": 255, "divisor": 65535}),
        ("vectorised", "f32", {"to": "s16", "scale": 8, "rounding": "toward-zero"}),
    ],
)
def test_convert(rng, variant, source, flags):
    images = ragged(rng, source, 1)
    assert_exact(pp.convert(images, variant=variant, **flags), "convert", images, **flags)


@pytest.mark.parametrize("border", ["constant", "replicate", "reflect101"])
@pytest.mark.parametrize(("name", "channels"), [("u8", 1), ("u8", 3), ("u16", 1), ("f32", 3)])
def test_border(rng, name, channels, border):
    images = ragged(rng, name, channels)
    flags = {"top": 1, "bottom": 2, "left": 37, "right": 50, "border": border, "value": 9}
    assert_exact(pp.border(images, variant="row-spans", **flags), "border", images, **flags)


@pytest.mark.parametrize("name", ["u16", "f16", "f32"])
def test_composite(rng, name):
    variant = "checked-double" if name[0] == "f" else "estimated-quotient"
    layers = [[noise(rng, name, *size, 4) for size in [(2, 1101), (9, 7)]] for _ in range(2)]
    assert_exact(pp.composite(*layers, variant=variant), "composite", *layers)
    layers = [[image[..., :3].copy() for image in layer] for layer in layers]
    masks = [noise(rng, name, *image.shape[:2], 1) for image in layers[0]]
    assert_exact(pp.blend(*layers, masks, variant=variant), "composite", *layers, masks)


@pytest.mark.parametrize(("variant", "channels"), [("packed-words", 4), ("packed", 2)])
def test_composite_of_bytes(rng, variant, channels):
    layers = [ragged(rng, "u8", channels) for _ in range(2)]
    assert_exact(pp.composite(*layers, variant=variant), "composite", *layers)


@pytest.mark.parametrize("channels", [1, 2, 3, 4])
def test_blend_of_bytes(rng, channels):
    layers = [ragged(rng, "u8", count) for count in (channels, channels, 1)]
    assert_exact(pp.blend(*layers, variant="blend-spans"), "composite", *layers)


@pytest.mark.parametrize("size", [(20, 296), (18, 302)], ids=["aligned", "unaligned"])
@pytest.mark.parametrize("chroma", ["repeat", "left", "center"])
@pytest.mark.parametrize("name", ["nv12", "i420"])
def test_color(rng, name, chroma, size):
    rgb = noise(rng, "u8", *size, 3)
    rgb[:, 100:200] = rgb[:, 100:200, :1]  # Greys of the full range lie on the edges of `toward-zero`.
    flags = {"matrix": "bt601", "range": "full", "chroma": chroma}
    for rounding in ("nearest-even", "toward-zero"):
        flags["rounding"] = rounding
        frame = pp.color(rgb, "rgb", name, **flags)
        assert_exact([frame], "color", [rgb], from_="rgb", into=name, **flags)
        assert_exact(
            [pp.color(frame, name, "bgr", **flags)], "color", [frame], from_=name, into="bgr", **flags
        )
