"""Turns one call's arrays into views of device memory."""

import functools
import math
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any, Literal, Self, TypedDict

import numpy as np

from . import _core
from ._images import DTYPES, HostArray, type_name
from ._libraries import Array, library_of
from ._overlap import any_overlap, overlaps_itself
from ._streams import Queue

DLPACK_KINDS = {0: "int", 1: "uint", 2: "float"}
DLPACK_BOOL = 6


Axes = Literal["hw", "hwc", "nhwc", "chw", "nchw", "nhw"]
AXES_BY_RANK = {2: "hw", 3: "hwc", 4: "nhwc"}


class Options(TypedDict, total=False):
    layout: Axes
    stream: Any
    variant: str
    backend: Literal["gpu", "sim"]


@dataclass(slots=True)
class Operand:
    array: Array
    axes: str
    type: str
    sides: dict[str, int]
    view: _core.View
    staged: _core.Buffer | None  # The device copy of a host array.


def on_host(array: Array) -> HostArray:
    return array if isinstance(array, np.ndarray) else np.from_dlpack(array)


@functools.cache
def dlpack_type_name(code: int, bits: int) -> str:
    return type_name(f"{DLPACK_KINDS.get(code, 'uint')}{bits}")


def bytes_of(array: HostArray) -> HostArray:
    return array.reshape(-1).view(np.uint8)


def declares_read_only(array: Array) -> bool:
    """JAX's arrays are immutable, but say so only here, and not through DLPack."""
    interface = getattr(array, "__cuda_array_interface__", None)
    return interface is not None and bool(interface["data"][1])


def require_writable(writable: bool, shape: Sequence[int], strides: Sequence[int], sample: int) -> None:
    if not writable:
        raise ValueError("out is read-only")
    if overlaps_itself(shape, strides, sample):
        raise ValueError("out overlaps itself, as a broadcast array does: give each sample its own memory")


def view_of(address: int, name: str, axes: str, sides: dict[str, int], strides: list[int]) -> _core.View:
    steps = {axis: step for axis, step in zip(axes, strides, strict=True) if sides[axis] > 1}
    planar = axes.endswith("chw")
    dense = {"w": 1} if planar else {"w": sides["c"], "c": 1}
    if 0 in steps.values() or any(steps.get(axis, step) != step for axis, step in dense.items()):
        raise ValueError(
            f"the samples of a row must be adjacent in {axes.upper()} order: make the array contiguous"
        )
    pitches = [steps.get(axis, 0) * DTYPES[name].itemsize for axis in "hcn"]
    return _core.View(
        address, name, [sides[axis] for axis in "nhwc"], planar, [pitches[0], pitches[1] * planar, pitches[2]]
    )


class Operands:
    """The first input decides the library, the GPU, the stream and the back end.

    The operator is called inside a `with` block, at whose end host outputs are brought back.
    """

    def __init__(self, first: Array, options: Options, takes_bool: bool = False) -> None:
        if unknown := options.keys() - Options.__annotations__.keys():
            raise TypeError(f"unexpected keyword {min(unknown)!r}")
        self.ragged = isinstance(first, list)
        if self.ragged and not first:
            raise ValueError("the list of images is empty")
        self._like = first[0] if self.ragged else first
        self._layout = options.get("layout")
        self._takes_bool = takes_bool
        self._alive: list[Operand] = []
        self._outputs: list[Operand] = []
        self._queue = Queue(
            self._like, options.get("stream"), options.get("backend"), options.get("variant", "auto")
        )
        self.call, self.on_host, self.library = self._queue.call, self._queue.on_host, self._queue.library
        try:
            self.first = self._operands(first, self.ragged, self._layout, is_output=False)
            self.count = sum(each.sides["n"] for each in self.first)
            self.source = self._images(self.first, self.ragged)
        except BaseException:
            self._queue.close()
            raise

    def __enter__(self) -> Self:
        return self

    def __exit__(self, failure: type[BaseException] | None, *_: object) -> None:
        try:
            if failure is None and self._queue.on_host:
                self._bring_back()
        finally:
            self._queue.close()

    def input(self, arrays: Array, layout: str | None = None) -> _core.Images:
        return self._images(
            self._operands(arrays, self.ragged, layout or self._layout, is_output=False), self.ragged
        )

    def allocate(
        self, like: Operand, name: str | None = None, axes: str | None = None, **sides: int
    ) -> Array:
        return self.empty(
            tuple((like.sides | sides)[axis] for axis in axes or like.axes), DTYPES[name or like.type]
        )

    def empty(self, shape: tuple[int, ...], dtype: np.dtype[Any]) -> Array:
        library = self._queue.library
        if library is None:
            raise TypeError(f"pass out=: pixelproof cannot allocate a {type(self._like).__name__}")
        return library.allocated(lambda: library.empty(shape, dtype, self._like))

    def plain_output(
        self, shape: tuple[int, ...], dtype: np.dtype[Any], out: Array = None
    ) -> tuple[Array, int]:
        """A contiguous device array that holds no image, and its address."""
        if out is None:
            out = self.empty(shape, dtype)
        self._queue.require_here(out)
        address, (code, bits), sides, strides, writable = self._queue.borrow(out)
        dense = [math.prod(sides[axis + 1 :]) for axis in range(len(sides))]
        if (
            f"{DLPACK_KINDS.get(code)}{bits}" != dtype.name
            or tuple(sides) != shape
            or any(
                side > 1 and step != right for side, step, right in zip(sides, strides, dense, strict=True)
            )
        ):
            raise ValueError(f"out must be a contiguous array of {dtype}, with shape {shape}")
        require_writable(writable, sides, strides, 1)
        return out, address

    def output(self, arrays: Array, layout: str | None = None) -> _core.Images:
        ragged = isinstance(arrays, list)
        written = self._operands(arrays, ragged, layout or self._layout, is_output=True)
        self._outputs += written
        if ragged and self._queue.on_host and any_overlap([on_host(array) for array in arrays]):
            raise ValueError("two images of the output overlap")
        return self._images(written, ragged)

    def _bring_back(self) -> None:
        for each in self._outputs:
            if each.staged is not None:
                target = on_host(each.array)
                landing = np.empty(target.shape, DTYPES[each.type])
                each.staged.download(bytes_of(landing), 0)
                target[...] = landing

    def _images(self, operands: list[Operand], ragged: bool) -> _core.Images:
        views = [each.view for each in operands]
        return _core.Images(views, self.call) if ragged else _core.Images(views[0])

    def _operands(self, arrays: Array, ragged: bool, layout: str | None, is_output: bool) -> list[Operand]:
        if isinstance(arrays, list) != ragged:
            raise TypeError("either every input is a list of images, or none is")
        operands = [self._operand(array, layout, is_output) for array in (arrays if ragged else [arrays])]
        self._alive += operands
        return operands

    def _operand(self, array: Array, layout: str | None, is_output: bool) -> Operand:
        self._queue.require_here(array)
        staged = None
        if self._queue.on_host:
            host = on_host(array)
            if is_output:
                require_writable(host.flags.writeable, host.shape, host.strides, host.itemsize)
            name = (
                "u8" if host.dtype == bool and self._takes_bool and not is_output else type_name(host.dtype)
            )
            packed = np.ascontiguousarray(host, DTYPES[name])
            staged = _core.Buffer(packed.nbytes, self.call)
            if not is_output:
                staged.upload(bytes_of(packed))
            address, shape = staged.address, list(packed.shape)
            strides = [stride // packed.itemsize for stride in packed.strides]
        else:
            address, (code, bits), shape, strides, writable = self._queue.borrow(array)
            if code not in DLPACK_KINDS and not (code == DLPACK_BOOL and self._takes_bool):
                raise ValueError(f"no operator takes {array.dtype}: convert it to uint8 or float32")
            name = dlpack_type_name(code, bits)
            if is_output:
                foreign = library_of(array) is None
                require_writable(writable and not (foreign and declares_read_only(array)), shape, strides, 1)
        axes = layout or AXES_BY_RANK.get(len(shape), "")
        if axes not in ("hw", "hwc", "nhwc", "chw", "nchw", "nhw") or len(axes) != len(shape) or 0 in shape:
            raise ValueError(
                f"an array of shape {tuple(shape)} is not {(layout or 'HW, HWC or NHWC').upper()}"
            )
        sides = {"n": 1, "c": 1} | dict(zip(axes, shape, strict=True))
        return Operand(array, axes, name, sides, view_of(address, name, axes, sides, strides), staged)
