"""Sample types, and host images as the C++ half takes them."""

from typing import Any

import numpy as np
from numpy.typing import DTypeLike, NDArray

HostArray = NDArray[Any]
Packed = tuple[str, int, int, int, bytes]

DTYPES: dict[str, np.dtype[Any]] = {
    name: np.dtype(code)
    for name, code in {
        "u8": "u1",
        "u16": "u2",
        "s16": "i2",
        "s32": "i4",
        "u32": "u4",
        "f32": "f4",
        "f16": "f2",
    }.items()
}


def type_name(kind: DTypeLike) -> str:
    """`u8` for both "u8" and np.uint8. NumPy itself would read "u8" as eight bytes."""
    if isinstance(kind, str) and kind in DTYPES:
        return kind
    dtype = np.dtype(kind).newbyteorder("=")
    for name, known in DTYPES.items():
        if dtype == known:
            return name
    nearest = {"f": "float32", "b": "uint8"}.get(dtype.kind, "int32")
    raise ValueError(f"no operator takes {dtype}: convert it with .astype(np.{nearest})")


def pack(image: HostArray) -> Packed:
    if image.ndim not in (2, 3):
        raise ValueError(f"an image is HW or HWC, but this array's shape is {image.shape}")
    name = type_name(image.dtype)
    height, width, channels = np.atleast_3d(image).shape
    return name, height, width, channels, image.astype(DTYPES[name], copy=False).tobytes()


def unpack(packed: Packed) -> HostArray:
    """HW for one channel, and otherwise HWC."""
    name, height, width, channels, contents = packed
    return np.frombuffer(contents, DTYPES[name]).reshape(shape_of(height, width, channels))


def shape_of(height: int, width: int, channels: int) -> tuple[int, ...]:
    return (height, width) if channels == 1 else (height, width, channels)
