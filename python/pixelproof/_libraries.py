"""What differs between the array libraries: allocating, moving, and the current stream."""

import abc
import contextlib
import functools
import importlib
from collections.abc import Callable, Hashable
from contextlib import AbstractContextManager
from typing import Any

import numpy as np

from . import _core
from ._images import HostArray

Array = Any


class NumPy:
    on_host = True
    out_of_memory: type[Exception] = MemoryError

    def empty(self, shape: tuple[int, ...], dtype: np.dtype[Any], like: Array) -> Array:
        return np.empty(shape, dtype)

    def allocated(self, allocate: Callable[[], Array]) -> Array:
        try:
            return allocate()
        except self.out_of_memory:  # Earlier calls may be keeping arrays that their owners have dropped.
            _core.wait_and_return()
            return allocate()

    def from_host(self, array: HostArray) -> Array:
        return array.copy()

    def to_host(self, array: Array) -> HostArray:
        return np.asarray(array)

    def dtype(self, dtype: np.dtype[Any]) -> Any:
        return dtype

    def current_stream(self, gpu: int) -> int:
        return 0

    def on_gpu(self, gpu: int) -> AbstractContextManager[Any]:
        """For a library that does not simply follow CUDA's current device."""
        return contextlib.nullcontext()

    def on_stream(self, stream: int) -> AbstractContextManager[Any]:
        return contextlib.nullcontext()


class DeviceLibrary(NumPy, abc.ABC):
    """One whose arrays can be read directly, which is several times as fast as through DLPack."""

    @abc.abstractmethod
    def form_of(self, array: Array) -> Hashable:
        """All that DLPack would say of it, but its address. None unless it is a plain array on a GPU."""

    @abc.abstractmethod
    def address_of(self, array: Array) -> int: ...

    @abc.abstractmethod
    def gpu_of(self, array: Array) -> int: ...

    @abc.abstractmethod
    def allocator_like(self, array: Array) -> Callable[[], Array]:
        """It does not keep the array."""


class CuPy(DeviceLibrary):
    on_host = False

    def __init__(self) -> None:
        self.cupy = importlib.import_module("cupy")

    def form_of(self, array: Array) -> Hashable:
        if type(array) is not self.cupy.ndarray:
            return None
        return array.shape, array.strides, array.dtype, array.data.device_id

    def address_of(self, array: Array) -> int:
        return int(array.data.ptr)

    def gpu_of(self, array: Array) -> int:
        return int(array.data.device_id)

    def allocator_like(self, array: Array) -> Callable[[], Array]:
        return functools.partial(self.cupy.empty, array.shape, array.dtype)

    def empty(self, shape: tuple[int, ...], dtype: np.dtype[Any], like: Array) -> Array:
        return self.cupy.empty(shape, dtype)

    def from_host(self, array: HostArray) -> Array:
        return self.cupy.asarray(array)

    def to_host(self, array: Array) -> HostArray:
        return np.asarray(self.cupy.asnumpy(array))

    def current_stream(self, gpu: int) -> int:
        return int(self.cupy.cuda.get_current_stream(gpu).ptr)

    def on_stream(self, stream: int) -> AbstractContextManager[Any]:
        context: AbstractContextManager[Any] = self.cupy.cuda.ExternalStream(stream)
        return context


class Torch(DeviceLibrary):
    def __init__(self) -> None:
        self.torch = importlib.import_module("torch")
        self.on_host = not self.torch.cuda.is_available()
        self.out_of_memory = self.torch.cuda.OutOfMemoryError
        # What Triton's launches use. The public way takes microseconds to build a `Stream`.
        self._raw_stream = getattr(self.torch._C, "_cuda_getCurrentRawStream", None)

    def form_of(self, array: Array) -> Hashable:
        torch = self.torch
        if type(array) is not torch.Tensor or not array.is_cuda or array.requires_grad or array.is_nested:
            return None
        if array.layout is not torch.strided:
            return None
        return array.shape, array.stride(), array.dtype, array.get_device()

    def address_of(self, array: Array) -> int:
        return int(array.data_ptr())

    def gpu_of(self, array: Array) -> int:
        return int(array.get_device())

    def allocator_like(self, array: Array) -> Callable[[], Array]:
        return functools.partial(self.torch.empty, array.shape, dtype=array.dtype, device=array.device)

    def empty(self, shape: tuple[int, ...], dtype: np.dtype[Any], like: Array) -> Array:
        return self.torch.empty(shape, dtype=self.dtype(dtype), device=like.device)

    def from_host(self, array: HostArray) -> Array:
        return self.torch.tensor(array, device="cpu" if self.on_host else "cuda")

    def to_host(self, array: Array) -> HostArray:
        return np.asarray(self.torch.as_tensor(array).detach().cpu().numpy())

    def dtype(self, dtype: np.dtype[Any]) -> Any:
        return getattr(self.torch, dtype.name)

    def current_stream(self, gpu: int) -> int:
        if self._raw_stream is not None:
            return int(self._raw_stream(gpu))
        return int(self.torch.cuda.current_stream(gpu).cuda_stream)

    def on_gpu(self, gpu: int) -> AbstractContextManager[Any]:
        context: AbstractContextManager[Any] = self.torch.cuda.device(gpu)
        return context

    def on_stream(self, stream: int) -> AbstractContextManager[Any]:
        if self.on_host:
            return contextlib.nullcontext()
        context: AbstractContextManager[Any] = self.torch.cuda.stream(self.torch.cuda.ExternalStream(stream))
        return context


LIBRARIES = {"numpy": NumPy, "cupy": CuPy, "torch": Torch}


@functools.cache
def library_named(name: str) -> NumPy:
    return LIBRARIES[name]()


@functools.cache
def library_defining(array_type: type) -> NumPy | None:
    packages = (kind.__module__.partition(".")[0] for kind in array_type.__mro__)
    return next((library_named(name) for name in packages if name in LIBRARIES), None)


def library_of(array: object) -> NumPy | None:
    """The same object for all the arrays of one library."""
    array_type: type = type(array)
    return library_defining(array_type)
