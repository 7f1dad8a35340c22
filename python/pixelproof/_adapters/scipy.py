"""SciPy's ndimage. It documents that it keeps intermediate results in the output's type."""

import scipy
from scipy import ndimage

from .._libraries import Array
from . import adapters_for
from .ndimage import CONNECTIVITIES, MODES, Pair, box, neighbours, window


def uniform_filter(image: Array, size: Pair, anchor: Pair, border: str, out: Array) -> None:
    ndimage.uniform_filter(image, box(image, size), output=out, **window(image, size, anchor, border))


def correlate(image: Array, weights: Array, anchor: Pair, border: str, out: Array) -> None:
    ndimage.correlate(image, weights, output=out, **window(image, weights.shape[::-1], anchor, border))


def gaussian_filter(image: Array, sigma: tuple[float, float], size: Pair, border: str, out: Array) -> None:
    radius = size[1] // 2, size[0] // 2
    ndimage.gaussian_filter(image, sigma[::-1], output=out, mode=MODES[border], radius=radius, axes=(0, 1))


def label(mask: Array, connectivity: int, out: Array) -> None:
    ndimage.label(mask, neighbours(connectivity), output=out)


adapter = adapters_for("scipy", f"SciPy {scipy.__version__}")
ADAPTERS = [
    adapter(
        "blur",
        uniform_filter,
        ("truncation", "rounding-per-pass"),
        inexact_passes=2,
        types=["u8", "u16", "s16"],
    ),
    adapter("filter", correlate, ("truncation", "wrap-around"), types=["u8", "u16", "s16"], channels=1),
    adapter("gaussian", gaussian_filter, types="f32", finite=True),
    adapter("label", label, connectivity=CONNECTIVITIES),
]
