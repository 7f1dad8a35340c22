"""SciPy's ndimage. It documents that it keeps intermediate results in the output's type."""

import scipy
from scipy import ndimage

from .._libraries import Array
from . import adapters_for
from .ndimage import Pair, box, neighbours, window


def uniform_filter(image: Array, size: Pair, anchor: Pair, border: str) -> Array:
    return ndimage.uniform_filter(image, box(image, size), **window(image, size, anchor, border))


def correlate(image: Array, weights: Array, anchor: Pair, border: str) -> Array:
    return ndimage.correlate(image, weights, **window(image, weights.shape[::-1], anchor, border))


def label(mask: Array, connectivity: int) -> Array:
    return ndimage.label(mask, neighbours(connectivity))[0]


adapter = adapters_for("scipy", f"SciPy {scipy.__version__}")
ADAPTERS = [
    adapter("blur", uniform_filter, ("truncation", "rounding-per-pass"), types=["u8", "u16", "s16"]),
    adapter("filter", correlate, ("truncation", "wrap-around"), types=["u8", "u16", "s16"], channels=1),
    adapter("label", label),
]
