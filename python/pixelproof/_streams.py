"""Where one call runs, and how it borrows device arrays from their libraries."""

import gc
import os
from contextlib import ExitStack
from typing import Any

from . import _core
from ._libraries import Array, NumPy, library_named, library_of

DLPACK_HOST = (1, 3)  # Plain and pinned.
DLPACK_CUDA = (2, 13)  # Plain and managed.
DLPACK_VERSION = (1, 0)  # The first that can say "read-only".
LEGACY_DEFAULT_STREAM = 1  # DLPack's name for CUDA's stream 0.
NO_ORDERING = -1
IMPORTING_PROCESS = os.getpid()

# The address, DLPack's (kind, bits), the shape, the strides in samples, and whether it may be written.
Borrowed = tuple[int, tuple[int, int], list[int], list[int], bool]


def gpu_of(array: Array) -> int | None:
    """None for an array on the host."""
    if not hasattr(array, "__dlpack_device__"):
        raise TypeError(f"an image must be an array with DLPack, not {type(array).__name__}")
    kind, index = array.__dlpack_device__()
    if kind in DLPACK_HOST:
        return None
    if kind not in DLPACK_CUDA:
        raise ValueError(f"an array is on DLPack's device type {int(kind)}, which is not the host or CUDA")
    return int(index)


def handle_of(stream: Any) -> int:
    """A PyTorch stream, a CuPy stream, or a cudaStream_t as a number."""
    return int(getattr(stream, "cuda_stream", getattr(stream, "ptr", stream)))


def gpu_of_stream(stream: Any) -> int | None:
    """None for a bare handle, and for those of CuPy's streams that belong to no one GPU."""
    index: int = getattr(stream, "device_index", getattr(stream, "device_id", -1))
    return index if index >= 0 else None


def export(array: Array, stream: int) -> object:
    try:
        return array.__dlpack__(stream=stream, max_version=DLPACK_VERSION, copy=False)
    except TypeError:  # The standard's way to find a producer from before version 1.
        return array.__dlpack__(stream=stream)


class Queue:
    """A call's GPU and stream. Until `close`, that GPU is the thread's current one."""

    def __init__(self, first: Array, stream: Any, backend: str | None, variant: str) -> None:
        self.gpu = gpu_of(first)
        self.on_host = self.gpu is None
        self.library = library_of(first) or (library_named("numpy") if self.on_host else None)
        backend = backend or (_core.default_backend() if self.on_host else "gpu")
        if backend != "gpu" and not self.on_host:
            raise ValueError("the simulator takes only host arrays")
        streams_gpu = None if stream is None or backend != "gpu" else gpu_of_stream(stream)
        if not self.on_host and streams_gpu not in (None, self.gpu):
            raise ValueError(f"the stream is on GPU {streams_gpu}, but the arrays are on GPU {self.gpu}")
        if stream is not None:
            self.stream = handle_of(stream)
        else:
            self.stream = (
                self.library.current_stream(self.gpu) if self.library and self.gpu is not None else 0
            )
        self._stream_was_given = stream is not None
        self._must_keep = False
        self._producers: dict[
            NumPy | None, int
        ] = {}  # What to tell each library's `__dlpack__` of the stream.
        _core.return_finished()
        self.call = _core.Call(self.stream, backend, variant)
        self._undo = ExitStack()
        gpu = streams_gpu if self.on_host else self.gpu
        if gpu is not None and (before := self.call.select_device(gpu)) != gpu:
            self._undo.callback(self.call.select_device, before)

    def close(self) -> None:
        with self._undo:
            if self._must_keep:
                self.call.keep_until_done()

    def require_here(self, array: Array) -> None:
        gpu = gpu_of(array)
        if (gpu is None) != self.on_host:
            raise ValueError("the arrays of one call must all be on the host, or all on the GPU")
        if gpu != self.gpu:
            raise ValueError(f"the arrays of one call must be on one GPU, not on GPUs {self.gpu} and {gpu}")

    def borrow(self, array: Array) -> Borrowed:
        """Orders the stream after the array's producer.

        A library reuses freed memory in the order of its current stream. That protects only its own arrays,
        and only there; all others are kept until the work is done.
        """
        library = library_of(array)
        self._must_keep |= self._stream_was_given or library is None or library is not self.library
        if library not in self._producers:
            self._producers[library] = self._meet(library)
        return self.call.borrow(export(array, self._producers[library]))

    def _meet(self, library: NumPy | None) -> int:
        """Takes the library to the call's GPU, and gives the stream that must wait for it, if any."""
        current = None
        if library is not None and self.gpu is not None:
            self._undo.enter_context(library.on_gpu(self.gpu))
            current = library.current_stream(self.gpu) if self._must_keep else self.stream
        if current == self.stream:
            return NO_ORDERING
        # A graph cannot wait for work outside it: that is for whoever launches it.
        if self.call.is_capturing(self.stream) and (current is None or not self.call.is_capturing(current)):
            return NO_ORDERING
        return self.stream or LEGACY_DEFAULT_STREAM


def after_collection(phase: str, info: dict[str, int]) -> None:
    """Returns arrays to their libraries even if no other call comes. A forked child cannot use CUDA."""
    if phase == "stop" and os.getpid() == IMPORTING_PROCESS:
        _core.return_finished()
        if info["generation"] == 2:
            _core.return_captured()


gc.callbacks.append(after_collection)
