"""Reproduces the faults and conventions of docs/other-libraries.md by calling each library directly.

Usage: confirm_faults.py [NAME...]. NPP is called through ctypes, on CuPy's arrays.
"""

import ctypes
import functools
import importlib
import sys
from collections.abc import Callable
from typing import Any

import numpy as np

Array = Any
FAULTS: dict[str, Callable[[], str]] = {}
NPP_BORDER_REPLICATE, NPP_OVER, NPP_FOUR_CONNECTED, NPP_LINEAR = 2, 0, 1, 2
DIRECTION_BYTES = 140  # sizeof(NppiContourPixelDirectionInfo)


def fault(reproduce: Callable[[], str]) -> Callable[[], str]:
    FAULTS[reproduce.__name__.replace("_", "-")] = reproduce
    return reproduce


def convention(reproduce: Callable[[], str]) -> Callable[[], str]:
    """Surprising, but the library's own documentation allows it."""
    return fault(functools.wraps(reproduce)(lambda: f"a convention, and no fault; {reproduce()}"))


def cupy() -> Any:
    return importlib.import_module("cupy")


class Pair(ctypes.Structure):
    _fields_ = (("x", ctypes.c_int), ("y", ctypes.c_int))


class Box(ctypes.Structure):
    _fields_ = (("corner", Pair), ("size", Pair))


class StreamContext(ctypes.Structure):
    _fields_ = (
        ("stream", ctypes.c_void_p),
        *(
            (name, ctypes.c_int)
            for name in ("device", "multiprocessors", "resident_threads", "block_threads")
        ),
        ("shared_bytes", ctypes.c_size_t),
        *((name, ctypes.c_int) for name in ("major", "minor", "flags", "reserved")),
    )


def npp_version() -> str:
    version = ctypes.CDLL("libnppc.so.13").nppGetLibVersion
    version.restype = ctypes.POINTER(ctypes.c_int)
    return "NPP {}.{}.{}".format(*version()[:3])


def npp_status(library: str, function: str, *arguments: Any) -> int:
    """Arrays are passed as pointers, and a function that takes a stream context gets one."""
    passed = [
        ctypes.c_void_p(each.data.ptr) if isinstance(each, cupy().ndarray) else each for each in arguments
    ]
    if function.endswith("_Ctx"):
        device = cupy().cuda.Device()
        limits = ("MultiProcessorCount", "MaxThreadsPerMultiProcessor", "MaxThreadsPerBlock")
        values = [device.attributes[name] for name in (*limits, "MaxSharedMemoryPerBlock")]
        passed.append(StreamContext(None, device.id, *values, *divmod(int(device.compute_capability), 10)))
    return int(getattr(ctypes.CDLL(f"lib{library}.so.13"), function)(*passed))


def npp(library: str, function: str, *arguments: Any) -> None:
    if (status := npp_status(library, function, *arguments)) < 0:
        raise RuntimeError(f"{function} returned {status}")


def rows(image: Array) -> tuple[Array, int]:
    return image, image.strides[0]


def size(image: Array) -> Pair:
    return Pair(image.shape[1], image.shape[0])


def blobs(side: int) -> Array:
    """Cells of 4 x 4 pixels, of which half are set."""
    cells = np.random.default_rng(1).integers(0, 2, (side // 4, side // 4), np.uint8)
    return cupy().asarray(np.kron(cells, np.ones((4, 4), np.uint8)))


def npp_markers(mask: Array) -> Array:
    needed = ctypes.c_int()
    npp("nppif", "nppiLabelMarkersUFGetBufferSize_32u_C1R", size(mask), ctypes.byref(needed))
    labels, scratch = cupy().zeros(mask.shape, "u4"), cupy().zeros(needed.value, "u1")
    arguments = (*rows(mask), *rows(labels), size(mask), NPP_FOUR_CONNECTED, scratch)
    npp("nppif", "nppiLabelMarkersUF_8u32u_C1R_Ctx", *arguments)
    return labels


@fault
def npp_white_over_white() -> str:
    white = cupy().full((512, 512, 4), 255, "u1")
    out = cupy().zeros_like(white)
    npp("nppial", "nppiAlphaComp_8u_AC4R_Ctx", *rows(white), *rows(white), *rows(out), size(out), NPP_OVER)
    wrong = int((out != 255).sum())
    return f"{npp_version()}: {wrong} of {out.size} bytes are not 255; red starts {out[0, :8, 0].tolist()}"


@fault
def npp_clear_layer() -> str:
    clear, below = cupy().zeros((1, 1, 4), "u2"), cupy().asarray([[[0, 0, 0, 65534]]], "u2")
    out = cupy().zeros_like(clear)
    npp("nppial", "nppiAlphaComp_16u_AC4R_Ctx", *rows(clear), *rows(below), *rows(out), size(out), NPP_OVER)
    return f"{npp_version()}: under a clear layer, an alpha of 65534 becomes {out[0, 0, 3]}"


@fault
def npp_truncation() -> str:
    image = cupy().ones((3, 3), "u1")
    image[1, 1] = 0
    box, advanced, whole, weighted, scaled = (cupy().zeros_like(image) for _ in range(5))
    source, window = (*rows(image), size(image), Pair(0, 0)), (Pair(3, 3), Pair(1, 1), NPP_BORDER_REPLICATE)
    ninths, below_one = cupy().full(9, 1 / 9, "f4"), cupy().full((3, 3), 0.9999, "f4")
    npp("nppif", "nppiFilterBoxBorder_8u_C1R_Ctx", *source, *rows(box), size(box), *window)
    npp("nppif", "nppiFilterBorder32f_8u_C1R_Ctx", *source, *rows(weighted), size(box), ninths, *window)
    scratch = cupy().zeros(1 << 20, "u1")
    npp(
        "nppif",
        "nppiFilterBoxBorderAdvanced_8u_C1R_Ctx",
        *source,
        *rows(advanced),
        size(box),
        *window,
        scratch,
    )
    ones = (cupy().ones(9, "i4"), *window[:2], 9, window[2])
    npp("nppif", "nppiFilterBorder_8u_C1R_Ctx", *source, *rows(whole), size(box), *ones)
    limits = ctypes.c_float(0), ctypes.c_float(1)
    npp("nppidei", "nppiScale_32f8u_C1R_Ctx", *rows(below_one), *rows(scaled), size(scaled), *limits)
    return (
        f"{npp_version()}: 8/9 becomes {box[1, 1]} in FilterBoxBorder, {advanced[1, 1]} in its "
        f"Advanced form, {whole[1, 1]} in FilterBorder and {weighted[1, 1]} in FilterBorder32f; "
        f"254.97 becomes {scaled[1, 1]} in Scale"
    )


@fault
def npp_gauss_truncation() -> str:
    image, weights = cupy().asarray([[7, 0]], "u1"), cupy().asarray([0.125, 0.75, 0.125], "f4")
    out = cupy().zeros_like(image)
    arguments = (*rows(image), size(image), Pair(0, 0), *rows(out), size(out), 3, weights)
    npp("nppif", "nppiFilterGaussAdvancedBorder_8u_C1R_Ctx", *arguments, NPP_BORDER_REPLICATE)
    return f"{npp_version()}: 7/8 becomes {out[0, 1]}"


@fault
def npp_resize_mapping() -> str:
    image, out = cupy().asarray([[0, 0], [255, 255]], "u1"), cupy().zeros((3, 2), "u1")
    source, target = ((*rows(each), size(each), Box(Pair(0, 0), size(each))) for each in (image, out))
    npp("nppig", "nppiResize_8u_C1R_Ctx", *source, *target, NPP_LINEAR)
    return f"{npp_version()}: rows of 0 and 255 are stretched to {out[:, 0].tolist()}"


@fault
def npp_nv12_rounding() -> str:
    frame = np.random.default_rng(1).integers(16, 236, (384, 256), np.uint8)
    y = (frame[:256] - 16.0) * 255 / 219
    u, v = (np.kron((frame[256:, first::2] - 128.0) * 255 / 224, np.ones((2, 2))) for first in (0, 1))
    red, blue = y + 2 * (1 - 0.2126) * v, y + 2 * (1 - 0.0722) * u
    right = np.dstack([red, (y - 0.2126 * red - 0.0722 * blue) / 0.7152, blue]).clip(0, 255)
    source, out = cupy().asarray(frame), cupy().zeros(right.shape, "u1")
    planes = (ctypes.c_void_p * 2)(source.data.ptr, source[256:].data.ptr)
    npp("nppicc", "nppiNV12ToRGB_709CSC_8u_P2C3R_Ctx", planes, source.strides[0], *rows(out), size(out))
    error = abs(out.get() - right)
    return (
        f"{npp_version()}: {(error > 0.501).mean():.1%} of samples are misrounded, by up to {error.max():.2f}"
    )


@fault
def npp_split_labels() -> str:
    mask = blobs(4096)
    runs = [npp_markers(mask) for _ in range(6)]
    splits = sum(
        int(((pixels[1:] & pixels[:-1] != 0) & (labels[1:] != labels[:-1])).sum())
        for pixels, labels in ((mask, runs[0]), (mask.T, runs[0].T))
    )
    distinct = len({run.get().tobytes() for run in runs})
    return (
        f"{npp_version()}: {splits} pairs of touching pixels differ in label; 6 runs gave {distinct} images"
    )


@fault
def npp_label_info() -> str:
    labels = npp_markers(blobs(256))
    needed, largest = ctypes.c_int(), ctypes.c_int()
    npp("nppif", "nppiCompressMarkerLabelsGetBufferSize_32u_C1R", labels.size, ctypes.byref(needed))
    arguments = (labels.size, ctypes.byref(largest), cupy().zeros(needed.value, "u1"))
    npp("nppif", "nppiCompressMarkerLabelsUF_32u_C1IR_Ctx", *rows(labels), size(labels), *arguments)
    areas = np.bincount(labels.get().ravel())
    npp("nppif", "nppiCompressedMarkerLabelsUFGetInfoListSize_32u_C1R", largest, ctypes.byref(needed))

    spans = importlib.import_module("scipy.ndimage").find_objects(labels.get())
    boxes = np.array([(x.start, y.start, x.stop - 1, y.stop - 1) for y, x in spans])

    def info(*contours: Any) -> str:
        # Of nine fields, the first is the area, and the last four are the box's edges.
        table = cupy().zeros((needed.value // 36 + 2, 9), "i4")
        arguments = (*rows(labels), size(labels), largest, table, *contours)
        status = npp_status("nppif", "nppiCompressedMarkerLabelsUFInfo_32u_C1R_Ctx", *arguments)
        got = table.get()[1 : areas.size]
        wrong = (got[:, 0] != areas[1:]).sum(), (got[:, 5:] != boxes).any(axis=1).sum()
        return f"status {status}, and of {len(boxes)}, {wrong[0]} areas and {wrong[1]} boxes are wrong"

    host_list = ctypes.c_uint * (labels.size + 1)
    outline = cupy().zeros(labels.shape, "u1")
    directions = cupy().zeros((*labels.shape, DIRECTION_BYTES), "u1")
    counts, offsets = (cupy().zeros(labels.size + 1, "u4") for _ in range(2))
    lists = (ctypes.byref(Pair()), counts, host_list(), offsets, host_list())
    plain = sorted({info(None, 0, None, 0, *[None] * 5) for _ in range(6)})
    return (
        f"{npp_version()}: in 6 runs without the optional contours, {', or '.join(plain)}; "
        f"with them, {info(*rows(outline), *rows(directions), *lists)}"
    )


def cvcuda_label(mask: Array, **options: Any) -> tuple[str, list[Array]]:
    cvcuda = importlib.import_module("cvcuda")
    background = cvcuda.as_tensor(cupy().zeros(1, "u1"), "N")
    source = cvcuda.as_tensor(cupy().asarray(mask, "u1")[None, ..., None], "NHWC")
    options["assign_labels"] = cvcuda.LABEL.SEQUENTIAL
    results = cvcuda.label(source, count=True, stats=True, bg_label=background, **options)
    cupy().cuda.Device().synchronize()
    return f"CV-CUDA {cvcuda.__version__}", [cupy().asarray(each.cuda()).get() for each in results]


@fault
def cvcuda_label_box() -> str:
    version, (_, _, table) = cvcuda_label([[0, 1, 0], [1, 1, 1], [0, 1, 0]], max_labels=9)
    return f"{version}: the left, top, width and height of a 3 x 3 plus sign are {table[0, 0, 1:5].tolist()}"


@convention
def cvcuda_label_order() -> str:
    runs = [cvcuda_label(blobs(1024), max_labels=100000) for _ in range(6)]
    return f"{runs[0][0]}: 6 runs gave {len({results[0].tobytes() for _, results in runs})} numberings"


@fault
def cvcuda_area_enlargement() -> str:
    cvcuda = importlib.import_module("cvcuda")
    flat = cvcuda.as_tensor(cupy().full((1, 64, 64, 1), 155, "u1"), "NHWC")
    result = cvcuda.resize(flat, (1, 192, 192, 1), cvcuda.Interp.AREA)
    cupy().cuda.Device().synchronize()
    levels, counts = np.unique(cupy().asarray(result.cuda()).get(), return_counts=True)
    found = ", ".join(f"{count} pixels of {level}" for level, count in zip(levels, counts, strict=True))
    return f"CV-CUDA {cvcuda.__version__}: a flat 155, enlarged three times, has {found}"


@convention
def cupy_flat_blur() -> str:
    blur = importlib.import_module("cupyx.scipy.ndimage").uniform_filter
    white = cupy().full((32, 32), 255, "u1")
    levels = {side: int(blur(white, side).min()) for side in (3, 9, 14)}
    return f"CuPy {cupy().__version__}: by window side, a flat 255 becomes {levels}"


@fault
def cupy_wide_pad() -> str:
    row = np.array([0, 0, 2], "u1")
    got = cupy().pad(cupy().asarray(row), (8, 1), "reflect").tolist()
    return (
        f"CuPy {cupy().__version__}: {got}; NumPy {np.__version__}: {np.pad(row, (8, 1), 'reflect').tolist()}"
    )


@fault
def opencv_two_wide_blur() -> str:
    cv2 = importlib.import_module("cv2")
    levels = {
        level: np.unique(cv2.blur(np.full((3, 35), level, "u1"), (2, 1))).tolist() for level in (0, 255)
    }
    return f"OpenCV {cv2.__version__}: by level, a flat image 35 pixels wide becomes {levels}"


@fault
def opencv_huge_sum() -> str:
    cv2 = importlib.import_module("cv2")
    result = cv2.filter2D(np.array([[45]], "u1"), -1, np.array([[1e19]], "f4"))
    return f"OpenCV {cv2.__version__}: 45 times 1e19 saturates to {result.item()}"


@fault
def scipy_wide_reflect() -> str:
    scipy = importlib.import_module("scipy")
    results = {}
    for outside in (0, 100):
        memory = np.full(6, outside, "i2")
        memory[2:4] = 0
        results[outside] = scipy.ndimage.correlate(memory[2:4], np.ones(16), mode="reflect").tolist()
    return f"SciPy {scipy.__version__}: by what lies beside them in memory, two zeros filter to {results}"


@fault
def pillow_rounding() -> str:
    image, filters = (importlib.import_module(f"PIL.{name}") for name in ("Image", "ImageFilter"))
    corner = image.fromarray(np.array([[0, 254], [254, 254]], "u1"))
    mean = corner.filter(filters.BoxBlur((1, 2))).getpixel((0, 0))
    below, above = (image.new("RGBA", (1, 1), colour) for colour in ((0, 0, 255, 1), (0, 0, 0, 170)))
    blue = image.alpha_composite(below, above).getpixel((0, 0))[2]
    return f"Pillow {image.__version__}: BoxBlur makes 762/5 {mean}; alpha_composite makes 255/511 {blue}"


def main(names: list[str]) -> int:
    if unknown := set(names) - FAULTS.keys():
        print(f"{min(unknown)} is none of {', '.join(FAULTS)}", file=sys.stderr)
        return 2
    for name in names or FAULTS:
        try:
            print(f"{name}: {FAULTS[name]()}", flush=True)
        except (ImportError, OSError) as error:
            print(f"{name}: not run; {error}", flush=True)
    return 0


if __name__ == "__main__":
    sys.exit(main(sys.argv[1:]))
