"""CV-CUDA, on CuPy's arrays."""

from functools import partial
from typing import Any

import cupy
import cvcuda

from .._contract import LARGEST_SIDE, Contract
from .._libraries import Array
from .._run import Prepared
from . import adapters_for, odd_sides

Pair = tuple[int, int]
STATS_COLUMNS = ("label", "left", "top", "width", "height", "area")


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


def prepared(operator: Any, *arguments: Any, **keywords: Any) -> Prepared:
    return Prepared(partial(operator, *arguments, **keywords, stream=stream()))


def average_blur(images: Array, size: Pair, anchor: Pair, border: str, out: Array) -> Prepared:
    return prepared(cvcuda.averageblur_into, tensor(out), tensor(images), size, anchor, mode(border))


def average_blur_var_shape(
    images: list[Array], size: list[Pair], anchor: list[Pair], border: str, out: list[Array]
) -> Prepared:
    largest = tuple(map(max, zip(*size, strict=True)))
    windows = largest, pairs(size), pairs(anchor)
    return prepared(cvcuda.averageblur_into, batch(out), batch(images), *windows, mode(border))


def gaussian(images: Array, sigma: tuple[float, float], size: Pair, border: str, out: Array) -> Prepared:
    return prepared(cvcuda.gaussian_into, tensor(out), tensor(images), size, sigma, mode(border))


# The output's size gives `bottom` and `right`. An adapter names them, or they would stay 0.
def copy_make_border(
    images: Array, top: int, bottom: int, left: int, right: int, border: str, value: Any, out: Array
) -> Prepared:
    return prepared(
        cvcuda.copymakeborder_into, tensor(out), tensor(images), mode(border), value, top=top, left=left
    )


def copy_make_border_var_shape(
    images: list[Array],
    top: list[int],
    bottom: list[int],
    left: list[int],
    right: list[int],
    border: str,
    value: Any,
    out: list[Array],
) -> Prepared:
    places = {"top": row(top), "left": row(left)}
    return prepared(cvcuda.copymakeborder_into, batch(out), batch(images), mode(border), value, **places)


def copy_make_border_stack(
    images: list[Array],
    top: list[int],
    left: list[int],
    stack: Pair,
    border: str,
    value: Any,
    out: list[Array],
) -> Prepared:
    stacked = cupy.stack(out).reshape(len(out), stack[1], stack[0], -1)
    places = {"top": row(top), "left": row(left)}
    into = prepared(
        cvcuda.copymakeborderstack_into, tensor(stacked), batch(images), mode(border), value, **places
    )
    return Prepared(into.call, lambda _: stacked)


def composite(above: Array, below: Array, mask: Array, out: Array) -> Prepared:
    return prepared(cvcuda.composite_into, *map(tensor, (out, above, below, mask)))


def convert_to(images: Array, to: Any, scale: float, offset: float, out: Array) -> Prepared:
    return prepared(cvcuda.convertto_into, tensor(out), tensor(images), scale, offset)


def conv2d(
    images: list[Array], weights: list[Array], anchor: list[Pair], border: str, out: list[Array]
) -> Prepared:
    kernels = batch([cupy.asarray(each) for each in weights])
    return prepared(cvcuda.conv2d_into, batch(out), batch(images), kernels, pairs(anchor), mode(border))


def label(mask: Array, stats: bool, out: Array) -> Prepared:
    source, labels = (tensor(each.reshape(1, *each.shape, 1)) for each in (mask, out))
    background = cvcuda.as_tensor(cupy.zeros(1, mask.dtype), "N")

    def into(count: Any, table: Any) -> Prepared:
        return prepared(cvcuda.label_into, labels, count, table, source, bg_label=background)

    if not stats:
        return into(None, None)
    # A first run counts the components, so that the table has the rows that it needs and no more.
    count = cupy.zeros(1, "i4")
    counter = cvcuda.as_tensor(count, "N")
    into(counter, None).call()
    table = cupy.zeros((1, max(count.item(), 1), len(STATS_COLUMNS) + 1), "i4")  # The last holds marks.
    return Prepared(
        into(counter, cvcuda.as_tensor(table, "NMA")).call,
        lambda _: (out, dict(zip(STATS_COLUMNS, table[0, : count.item()].T, strict=False))),
    )


def resize_linear(images: Array, size: Pair, out: Array) -> Prepared:
    return prepared(cvcuda.resize_into, tensor(out), tensor(images), cvcuda.Interp.LINEAR)


def resize_area(images: Array, size: Pair, out: Array) -> Prepared:
    return prepared(cvcuda.resize_into, tensor(out), tensor(images), cvcuda.Interp.AREA)


def resize_cubic(images: Array, size: Pair, out: Array) -> Prepared:
    return prepared(cvcuda.resize_into, tensor(out), tensor(images), cvcuda.Interp.CUBIC)


def hq_resize(images: Array, size: Pair, filter: str, out: Array) -> Prepared:
    options = {"interpolation": getattr(cvcuda.Interp, filter.upper()), "antialias": True}
    return prepared(cvcuda.hq_resize_into, tensor(out), tensor(images), **options)


def pillow_resize(images: Array, size: Pair, filter: str, out: Array) -> Prepared:
    interpolation = getattr(cvcuda.Interp, filter.upper())
    return prepared(cvcuda.pillowresize_into, tensor(out), tensor(images), cvcuda.Format.RGB8, interpolation)


def adv_cvt_color(frames: Array, from_: str, into: str, matrix: str, out: Array) -> Prepared:
    code = f"YUV2{into}_{from_}" if from_.startswith("nv") else f"{from_}2YUV_{into}"
    conversion = getattr(cvcuda.ColorConversion, code.upper())
    standard = getattr(cvcuda.ColorSpec, matrix.upper())
    return prepared(cvcuda.advcvtcolor_into, tensor(out), tensor(frames), conversion, standard)


def cvt_color(frames: Array, out: Array) -> Prepared:
    return prepared(cvcuda.cvtcolor_into, tensor(out), tensor(frames), cvcuda.ColorConversion.YUV2RGB_NV12)


def cvt_color_gray(frames: Array, out: Array) -> Prepared:
    return prepared(cvcuda.cvtcolor_into, tensor(out), tensor(frames), cvcuda.ColorConversion.RGB2GRAY)


def histogram(images: Array) -> Prepared:
    counts = cupy.empty((len(images), 256, 1), "i4")
    into = prepared(cvcuda.histogram_into, cvcuda.as_tensor(counts, "HWC"), tensor(images))
    return Prepared(into.call, lambda _: counts)


adapter = adapters_for("cvcuda", f"CV-CUDA {cvcuda.__version__}", arrays="cupy", channels=[1, 3, 4])
COMMON_TYPES = ["u8", "u16", "s16", "f32"]
TWO_BY_TWO_OR_MORE = Contract(width=range(2, LARGEST_SIDE + 1), height=range(2, LARGEST_SIDE + 1))
ADAPTERS = [
    adapter("blur", average_blur, takes="tensor", size=odd_sides),
    adapter("blur", average_blur_var_shape, takes="list", size=odd_sides),
    adapter("border", copy_make_border, takes="tensor", types=COMMON_TYPES),
    adapter("border", copy_make_border_var_shape, takes="list", types=COMMON_TYPES),
    adapter("border", copy_make_border_stack, takes="list", types=COMMON_TYPES),
    adapter("composite", composite, takes="tensor", types="u8", channels=3),
    adapter("convert", convert_to, takes="tensor", types=COMMON_TYPES, to=COMMON_TYPES),
    adapter("filter", conv2d, takes="list"),
    adapter("gaussian", gaussian, takes="tensor", types=COMMON_TYPES, finite=True),
    adapter("label", label, types="u8", connectivity=4, join="equal"),
    adapter("resize", resize_linear, takes="tensor", types=COMMON_TYPES, contract=TWO_BY_TWO_OR_MORE),
    adapter("resize", resize_area, takes="tensor", types=COMMON_TYPES, filter="area"),
    adapter(
        "resize", hq_resize, takes="tensor", types=COMMON_TYPES, filter=["linear", "cubic"], antialias=True
    ),
    adapter("resize", resize_cubic, takes="tensor", types=COMMON_TYPES, filter="cubic", cubic=-0.75),
    adapter(
        "resize",
        pillow_resize,
        takes="tensor",
        types="u8",
        channels=3,
        filter=["linear", "cubic"],
        antialias=True,
        edge="drop",
    ),
    adapter(
        "color",
        adv_cvt_color,
        takes="tensor",
        from_=["rgb", "nv12"],
        into=["rgb", "nv12"],
        matrix=["bt601", "bt709"],
        range="full",
    ),
    adapter("color", cvt_color, takes="tensor", from_="nv12", into="rgb", matrix="bt601", range="limited"),
    adapter("color", cvt_color_gray, takes="tensor", from_="rgb", into="gray", matrix="bt601"),
    adapter("histogram", histogram, takes="tensor", types="u8", channels=1),
]
