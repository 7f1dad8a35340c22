"""The calls whose output is a table, or counts."""

from typing import Any

import numpy as np

from . import _core
from ._descriptors import Operator
from ._libraries import Array
from ._operands import Operands, bytes_of, on_host
from ._parameters import Flags

FLAG_BAD_LABEL = 2
LEAST_CAPACITY = 1 << 12
INT64 = np.dtype(np.int64)

# Each operator's last number of rows, which is the best guess at its next.
last_counts: dict[str, int] = {}


def counts_from(
    op: Operator, flags: Flags, inputs: list[_core.Images], operands: Operands, out: Array
) -> Array:
    shape = (operands.count, operands.first[0].sides["c"], _core.bins(op.name, flags))
    if not operands.on_host:
        out, address = operands.plain_output(shape, INT64, out)
        _core.run_for_table(op.name, flags, inputs, address, 0, 0, operands.call)
        return out
    counts = np.empty(shape, INT64)
    if out is not None and (on_host(out).shape, on_host(out).dtype) != (shape, INT64):
        raise ValueError(f"out must be an array of int64, with shape {shape}")
    memory = _core.Buffer(counts.nbytes, operands.call)
    _core.run_for_table(op.name, flags, inputs, memory.address, 0, 0, operands.call)
    memory.download(bytes_of(counts), 0)
    out = operands.empty(shape, INT64) if out is None else out
    on_host(out)[...] = counts
    return out


def columns_of(words: Array, row: np.dtype[Any], operands: Operands) -> dict[str, Array]:
    """Views into an array that has each row as 64-bit words."""
    assert operands.library is not None
    return {
        name: words.view(operands.library.dtype(dtype))[:, offset // dtype.itemsize]
        for name, (dtype, offset, *_) in (row.fields or {}).items()
    }


def table_from(
    op: Operator, flags: Flags, inputs: list[_core.Images], operands: Operands, on_device: bool
) -> Any:
    """A table that does not fit is made again.

    Labels are first taken to be no larger than the pixels are many, which needs far less scratch.
    """
    row = op.row(flags)
    on_device = on_device and not operands.on_host
    capacity = max(LEAST_CAPACITY, last_counts.get(op.name, 0) * 5 // 4)
    sides = operands.first[0].sides
    has_labels = len(inputs) > 1 or op.inputs[0].holds == "labels"
    pixels = sides["h"] * sides["w"] * (sides["n"] if op.is_volume(flags) else 1)
    guess = {"largest": str(min(pixels, 2**31 - 1))} if has_labels and "largest" not in flags else {}
    head = _core.Buffer(2 * INT64.itemsize, operands.call)
    while True:
        if on_device:
            words, address = operands.plain_output((capacity, row.itemsize // INT64.itemsize), INT64)
        else:
            memory = _core.Buffer(capacity * row.itemsize, operands.call)
            address = memory.address
        count_and_flag = np.zeros(2, INT64)
        head.upload(bytes_of(count_and_flag))
        _core.run_for_table(op.name, flags | guess, inputs, address, capacity, head.address, operands.call)
        head.download(bytes_of(count_and_flag), 0)
        count, flag = map(int, count_and_flag)
        if flag & FLAG_BAD_LABEL:
            if not guess:
                raise ValueError("a label is negative, or above the largest")
            guess = {}
        elif count <= capacity:
            break
        capacity = max(capacity, count)
    last_counts[op.name] = count
    if on_device:
        return {name: column[:count] for name, column in columns_of(words, row, operands).items()}
    rows = np.empty(count, row)
    memory.download(bytes_of(rows), 0)
    return rows
