"""CV-CUDA, on CuPy's arrays. It sums in f32, so its sums are held to that error bound."""

from typing import Any

import cupy
import cvcuda

from .._libraries import Array
from . import adapters_for, odd_sides

Pair = tuple[int, int]


def stream() -> Any:
    return cvcuda.as_stream(cupy.cuda.get_current_stream().ptr)


def mode(border: str) -> Any:
    return getattr(cvcuda.Border, border.upper())


def tensor(images: Array) -> Any:
    return cvcuda.as_tensor(images, "NHWC")


def batch(images: list[Array]) -> Any:
    return cvcuda.as_images([image.reshape(*image.shape[:2], -1) for image in images])


def pairs(values: list[Pair]) -> Any:
    return cvcuda.as_tensor(cupy.array(values, "i4"), "NC")


def row(values: list[int]) -> Any:
    return tensor(cupy.array(values, "i4").reshape(1, 1, -1, 1))


def array(result: Any) -> Array:
    return cupy.asarray(result.cuda())


def average_blur(images: Array, size: Pair, anchor: Pair, border: str) -> Array:
    return array(cvcuda.averageblur(tensor(images), size, anchor, mode(border), stream=stream()))


def average_blur_var_shape(images: list[Array], size: list[Pair], anchor: list[Pair], border: str) -> Array:
    largest = tuple(map(max, zip(*size, strict=True)))
    return list(
        map(
            array,
            cvcuda.averageblur(
                batch(images), largest, pairs(size), pairs(anchor), mode(border), stream=stream()
            ),
        )
    )


def copy_make_border(
    images: Array, top: int, bottom: int, left: int, right: int, border: str, value: Any
) -> Array:
    pads = {"top": top, "bottom": bottom, "left": left, "right": right}
    return array(cvcuda.copymakeborder(tensor(images), mode(border), value, **pads, stream=stream()))


def copy_make_border_var_shape(
    images: list[Array],
    top: list[int],
    bottom: list[int],
    left: list[int],
    right: list[int],
    border: str,
    value: Any,
) -> Array:
    heights = [image.shape[0] + sum(pads) for image, *pads in zip(images, top, bottom, strict=True)]
    widths = [image.shape[1] + sum(pads) for image, *pads in zip(images, left, right, strict=True)]
    places = {"top": row(top), "left": row(left), "out_heights": heights, "out_widths": widths}
    return list(
        map(array, cvcuda.copymakeborder(batch(images), mode(border), value, **places, stream=stream()))
    )


def copy_make_border_stack(
    images: list[Array], top: list[int], left: list[int], stack: Pair, border: str, value: Any
) -> Array:
    places = {"top": row(top), "left": row(left), "out_width": stack[0], "out_height": stack[1]}
    return array(cvcuda.copymakeborderstack(batch(images), mode(border), value, **places, stream=stream()))


def composite(above: Array, below: Array, mask: Array) -> Array:
    return array(cvcuda.composite(tensor(above), tensor(below), tensor(mask), 3, stream=stream()))


def convert_to(images: Array, to: Any, scale: float, offset: float) -> Array:
    return array(cvcuda.convertto(tensor(images), to, scale, offset, stream=stream()))


def conv2d(images: list[Array], weights: list[Array], anchor: list[Pair], border: str) -> Array:
    kernels = batch([cupy.asarray(each) for each in weights])
    return list(
        map(array, cvcuda.conv2d(batch(images), kernels, pairs(anchor), mode(border), stream=stream()))
    )


def label(mask: Array, stats: bool) -> Any:
    background = cvcuda.as_tensor(cupy.zeros(1, mask.dtype), "N")
    labels, count, table = cvcuda.label(
        tensor(mask[None, ..., None]),
        count=stats,
        stats=stats,
        max_labels=mask.size if stats else 1,
        bg_label=background,
        stream=stream(),
    )
    if not stats:
        return array(labels)
    rows = array(table)[0, : int(array(count).item())]
    return array(labels), dict(zip(("label", "left", "top", "width", "height", "area"), rows.T, strict=False))


adapter = adapters_for("cvcuda", f"CV-CUDA {cvcuda.__version__}", arrays="cupy", channels=[1, 3, 4])
COMMON_TYPES = ["u8", "u16", "s16", "f32"]
ADAPTERS = [
    adapter("blur", average_blur, takes="tensor", size=odd_sides, accuracy="bounded"),
    adapter("blur", average_blur_var_shape, takes="list", size=odd_sides, accuracy="bounded"),
    adapter("border", copy_make_border, takes="tensor", types=COMMON_TYPES),
    adapter("border", copy_make_border_var_shape, takes="list", types=COMMON_TYPES),
    adapter("border", copy_make_border_stack, takes="list", types=COMMON_TYPES),
    adapter("composite", composite, takes="tensor", types="u8", channels=3),
    adapter("convert", convert_to, takes="tensor", types=COMMON_TYPES, to=COMMON_TYPES, accuracy="bounded"),
    adapter("filter", conv2d, takes="list", accuracy="bounded"),
    adapter("label", label, types="u8", connectivity=4, join="equal", accuracy="bounded"),
]
