"""CuPy's ndimage, which follows SciPy's conventions, and its pad."""

import cupy
from cupyx.scipy import ndimage

from .._libraries import Array
from . import adapters_for
from .ndimage import Pair, box, neighbours, window

PADS = {
    "constant": "constant",
    "replicate": "edge",
    "reflect": "symmetric",
    "reflect101": "reflect",
    "wrap": "wrap",
}


def uniform_filter(image: Array, size: Pair, border: str) -> Array:
    return ndimage.uniform_filter(
        image, box(image, size), **window(image, size, (size[0] // 2, size[1] // 2), border)
    )


def correlate(image: Array, weights: Array, anchor: Pair, border: str) -> Array:
    return ndimage.correlate(
        image, cupy.asarray(weights), **window(image, weights.shape[::-1], anchor, border)
    )


def pad(image: Array, top: int, bottom: int, left: int, right: int, border: str) -> Array:
    return cupy.pad(image, [(top, bottom), (left, right), (0, 0)][: image.ndim], PADS[border])


def label(mask: Array, connectivity: int) -> Array:
    return ndimage.label(mask, neighbours(connectivity))[0]


def small(weights: Array) -> bool:
    return bool(max(weights.shape) <= 15)


# It compiles a kernel for each type, border and window, so these are kept few.
adapter = adapters_for("cupy", f"CuPy {cupy.__version__}", arrays="cupy", types="u8")
ADAPTERS = [
    adapter(
        "blur",
        uniform_filter,
        ("truncation", "rounding-per-pass"),
        size=[3, 5, 9, 15, 63],
        border="replicate",
    ),
    adapter(
        "filter", correlate, ("truncation", "wrap-around"), channels=1, weights=small, border="replicate"
    ),
    adapter("border", pad),
    adapter("label", label),
]
