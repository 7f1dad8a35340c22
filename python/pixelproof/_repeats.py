"""Calls that were made before. Only their arrays' addresses are new, so the rest need not be read again."""

from collections.abc import Callable, Hashable
from dataclasses import dataclass
from typing import Any

import numpy as np

from . import _core
from ._libraries import Array, DeviceLibrary, library_of
from ._operands import Options
from ._streams import Queue

MOST_REMEMBERED = 512
# Among these, equal values mean the same to every parameter. Not so 3 and 3.0, or 0.0 and -0.0.
PLAIN = frozenset({int, bool, str, type(None)})


class NoKeyError(Exception):
    """A value's meaning cannot be told from its contents."""


def frozen(value: Any) -> Hashable:
    """What it holds now: its owner may change an array or a list between calls."""
    kind = type(value)
    if kind is float:
        return kind, value.hex()
    if kind is np.ndarray or isinstance(value, np.generic):
        if value.dtype.hasobject:
            raise NoKeyError
        return kind, value.dtype, value.shape, value.tobytes()
    if kind is tuple or kind is list:
        return kind, *[each if type(each) in PLAIN else frozen(each) for each in value]
    if kind is type or isinstance(value, np.dtype):
        return kind, value
    raise NoKeyError


def key_of(name: str, arrays: list[Array], values: list[Any], out: Array, options: Options) -> Hashable:
    """All that a call depends on, but addresses and the stream. None but for one library's GPU arrays."""
    library = library_of(arrays[0])
    if not isinstance(library, DeviceLibrary):
        return None
    forms = [*map(library.form_of, arrays), () if out is None else library.form_of(out)]
    if None in forms:
        return None
    for option in options.items():
        if option[0] != "stream":
            values += option
    try:
        return name, *forms, *[each if type(each) in PLAIN else frozen(each) for each in values]
    except NoKeyError:
        return None


@dataclass(frozen=True, slots=True)
class Repeat:
    bound: _core.BoundCall
    library: DeviceLibrary
    gpu: int
    allocate: Callable[[], Array]

    def on_current_stream(self, arrays: list[Array], out: Array) -> Array:
        """There the library's own rules keep its arrays, and nothing need wait: so nothing is borrowed."""
        library, gpu = self.library, self.gpu
        before = self.bound.begin(gpu)
        try:
            if out is None:
                out = library.allocated(self.allocate)
            self.bound.again(
                [*map(library.address_of, arrays)], library.address_of(out), library.current_stream(gpu)
            )
        finally:
            if before != gpu:
                self.bound.begin(before)
        return out

    def on_given_stream(self, arrays: list[Array], out: Array, options: Options) -> Array:
        queue = Queue(arrays[0], options["stream"], options.get("backend"), options.get("variant", "auto"))
        try:
            addresses = [queue.borrow(array)[0] for array in arrays]
            if out is None:
                out = self.library.allocated(self.allocate)
            self.bound.again(addresses, queue.borrow(out)[0], queue.stream)
        finally:
            queue.close()
        return out


remembered: dict[Hashable, Repeat] = {}


def remember(key: Hashable, bound: _core.BoundCall, out: Array) -> None:
    library = library_of(out)
    assert isinstance(library, DeviceLibrary)
    if len(remembered) >= MOST_REMEMBERED:
        remembered.clear()  # One step, so no other thread can come between.
    remembered[key] = Repeat(bound, library, library.gpu_of(out), library.allocator_like(out))
