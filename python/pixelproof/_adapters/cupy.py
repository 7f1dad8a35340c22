"""CuPy's ndimage, which follows SciPy's conventions, and its pad."""

from functools import partial

import cupy
from cupyx.scipy import ndimage

from .._libraries import Array
from .._run import Prepared
from . import adapters_for
from .ndimage import CONNECTIVITIES, Pair, box, neighbours, window

PADS = {
    "constant": "constant",
    "replicate": "edge",
    "reflect": "symmetric",
    "reflect101": "reflect",
    "wrap": "wrap",
}


def uniform_filter(image: Array, size: Pair, border: str, out: Array) -> None:
    centre = (size[0] // 2, size[1] // 2)
    ndimage.uniform_filter(image, box(image, size), output=out, **window(image, size, centre, border))


def correlate(image: Array, weights: Array, anchor: Pair, border: str, out: Array) -> Prepared:
    placing = window(image, weights.shape[::-1], anchor, border)
    return Prepared(partial(ndimage.correlate, image, cupy.asarray(weights), output=out, **placing))


def pad(image: Array, top: int, bottom: int, left: int, right: int, border: str) -> Array:
    return cupy.pad(image, [(top, bottom), (left, right), (0, 0)][: image.ndim], PADS[border])


def label(mask: Array, connectivity: int, out: Array) -> None:
    """CuPy waits for the count of components, so this cannot be held."""
    ndimage.label(mask, neighbours(connectivity), output=out)


def small(weights: Array) -> bool:
    return bool(max(weights.shape) <= 15)


# It compiles a kernel for each type, border and window, so these are kept few.
adapter = adapters_for("cupy", f"CuPy {cupy.__version__}", arrays="cupy", types="u8")
ADAPTERS = [
    adapter(
        "blur",
        uniform_filter,
        ("truncation", "rounding-per-pass"),
        inexact_passes=2,
        size=[3, 5, 9, 15, 63],
        border="replicate",
    ),
    adapter(
        "filter", correlate, ("truncation", "wrap-around"), channels=1, weights=small, border="replicate"
    ),
    adapter("border", pad),
    adapter("label", label, connectivity=CONNECTIVITIES),
]
