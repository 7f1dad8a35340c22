"""The C++ half of the package. It is private."""

from collections.abc import Callable, Sequence
from typing import Any, overload

from numpy.typing import NDArray

_Pair = tuple[int, int]
_Flags = dict[str, str]
_Packed = tuple[str, int, int, int, bytes]
_Visitors = Sequence[tuple[str, bool, Callable[..., Any]]]

version: str

def program() -> str: ...
def default_backend() -> str: ...
def device_name() -> str: ...

class Call:
    def __init__(self, stream: int, backend: str, variant: str, /) -> None: ...

class Buffer:
    def __init__(self, size: int, call: Call, /) -> None: ...
    @property
    def address(self) -> int: ...
    def upload(self, host: NDArray[Any], /) -> None: ...
    def download(self, host: NDArray[Any], offset: int, /) -> None: ...

class View:
    def __init__(
        self, address: int, type: str, nhwc: Sequence[int], planar: bool, pitches: Sequence[int], /
    ) -> None: ...

class Images:
    @overload
    def __init__(self, view: View, /) -> None: ...
    @overload
    def __init__(self, views: list[View], call: Call, /) -> None: ...

def describe(capsule: object, /) -> tuple[int, _Pair, list[int], list[int]]: ...
def blur(
    source: Images,
    out: Images,
    windows: list[tuple[_Pair, _Pair]],
    border: str,
    value: list[float],
    rounding: str,
    call: Call,
    /,
) -> None: ...
def border(
    source: Images, out: Images, pads: list[_Pair], border: str, value: list[float], call: Call, /
) -> None: ...
def filter(
    source: Images,
    out: Images,
    weights: list[tuple[NDArray[Any], _Pair]],
    divisor: int,
    delta: float,
    flip: bool,
    border: str,
    value: list[float],
    rounding: str,
    call: Call,
    /,
) -> None: ...
def convert(
    source: Images, out: Images, scale: float, divisor: int, offset: float, rounding: str, call: Call, /
) -> None: ...
def composite(
    top: Images,
    bottom: Images,
    out: Images,
    mode: str,
    alpha_in: str,
    alpha_out: str,
    rounding: str,
    call: Call,
    /,
) -> None: ...
def blend(top: Images, bottom: Images, mask: Images, out: Images, rounding: str, call: Call, /) -> None: ...
def label(source: Images, out: Images, connectivity: int, join: str, call: Call, /) -> None: ...
def label_stats(labels: Images, memory: Buffer, largest: int | None, call: Call, /) -> None: ...
def reference(op: str, flags: _Flags, inputs: list[_Packed], /) -> tuple[_Packed, bytes, int]: ...
def is_valid(op: str, flags: _Flags, inputs: list[_Packed], /) -> bool: ...
def flags_of(op: str, /) -> list[str]: ...
def output_shape(op: str, flags: _Flags, first: _Packed, /) -> tuple[str, int, int, int]: ...
def bench_suite(
    op: str, suite: str, workloads: list[str], variants: list[str], warm: bool, visitors: _Visitors, /
) -> str: ...
def bench_input(
    op: str,
    flags: _Flags,
    items: list[list[_Packed]],
    variants: list[str],
    warm: bool,
    visitors: _Visitors,
    /,
) -> str: ...
