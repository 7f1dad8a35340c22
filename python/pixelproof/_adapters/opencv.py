"""OpenCV on the CPU."""

from typing import Any

import cv2

from .._libraries import Array
from . import adapters_for

Pair = tuple[int, int]
BORDERS = {
    "constant": cv2.BORDER_CONSTANT,
    "replicate": cv2.BORDER_REPLICATE,
    "reflect": cv2.BORDER_REFLECT,
    "reflect101": cv2.BORDER_REFLECT_101,
    "wrap": cv2.BORDER_WRAP,
}
UNWRAPPED = [name for name in BORDERS if name != "wrap"]


def blur(image: Array, size: Pair, anchor: Pair, border: str, out: Array) -> Array:
    return cv2.blur(image, size, dst=out, anchor=anchor, borderType=BORDERS[border])


def copy_make_border(
    image: Array, top: int, bottom: int, left: int, right: int, border: str, value: Any, out: Array
) -> Array:
    return cv2.copyMakeBorder(image, top, bottom, left, right, BORDERS[border], dst=out, value=value)


def filter2d(image: Array, weights: Array, anchor: Pair, border: str, out: Array) -> Array:
    return cv2.filter2D(image, -1, weights, dst=out, anchor=anchor, borderType=BORDERS[border])


def sep_filter2d(
    image: Array, weights_x: Array, weights_y: Array, anchor: Pair, border: str, out: Array
) -> Array:
    return cv2.sepFilter2D(
        image, -1, weights_x, weights_y, dst=out, anchor=anchor, borderType=BORDERS[border]
    )


def gaussian_blur(image: Array, sigma: tuple[float, float], size: Pair, border: str, out: Array) -> Array:
    return cv2.GaussianBlur(image, size, sigma[0], dst=out, sigmaY=sigma[1], borderType=BORDERS[border])


def summed_directly(weights: Array) -> bool:
    """OpenCV documents that large kernels go through a DFT, whose error no single window bounds."""
    return bool(weights.size < 50)


def connected_components(mask: Array, connectivity: int, stats: bool, out: Array) -> Any:
    if not stats:
        return cv2.connectedComponents(mask, labels=out, connectivity=connectivity)[1]
    _, labels, boxes, _ = cv2.connectedComponentsWithStats(mask, labels=out, connectivity=connectivity)
    return labels, dict(zip(("left", "top", "width", "height", "area"), boxes[1:].T, strict=True))


INTERPOLATIONS = {"nearest": cv2.INTER_NEAREST_EXACT, "linear": cv2.INTER_LINEAR, "cubic": cv2.INTER_CUBIC}


def resize(image: Array, size: Pair, filter: str, out: Array) -> Array:
    return cv2.resize(image, size, dst=out, interpolation=INTERPOLATIONS[filter])


def resize_cubic(image: Array, size: Pair, out: Array) -> Array:
    return resize(image, size, "cubic", out)


def cvt_color(frame: Array, from_: str, into: str, out: Array) -> Array:
    return cv2.cvtColor(frame, getattr(cv2, f"COLOR_YUV2{into}_{from_}".upper()), dst=out)


def cvt_color_gray(frame: Array, from_: str, out: Array) -> Array:
    return cv2.cvtColor(frame, getattr(cv2, f"COLOR_{from_}2GRAY".upper()), dst=out)


adapter = adapters_for("opencv", f"OpenCV {cv2.__version__}")
ADAPTERS = [
    adapter("blur", blur, types=["u8", "u16", "s16"], border=UNWRAPPED),
    adapter("border", copy_make_border),
    adapter(
        "filter",
        filter2d,
        types=["u8", "u16", "s16"],
        weights=summed_directly,
        border=UNWRAPPED,
    ),
    adapter("filter", sep_filter2d, types=["u8", "u16", "s16", "f32"], border=UNWRAPPED, finite=True),
    adapter("gaussian", gaussian_blur, types=["u8", "u16", "s16", "f32"], border=UNWRAPPED, finite=True),
    adapter("label", connected_components, types="u8"),
    adapter("resize", resize, types=["u8", "u16", "f32"], filter=["nearest", "linear"]),
    adapter("resize", resize_cubic, types=["u8", "u16", "f32"], filter="cubic", cubic=-0.75),
    adapter("color", cvt_color, into=["rgb", "bgr"], matrix="bt601", range="limited"),
    adapter("color", cvt_color_gray, into="gray", matrix="bt601"),
]
