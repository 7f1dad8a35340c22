"""Between NumPy's rows and the judge's cells, where an integer is its value and a double its bits."""

from typing import Any

import numpy as np

from ._images import HostArray


def cell_type(row: np.dtype[Any]) -> np.dtype[Any]:
    return np.dtype([(name, "f8" if row[name].kind == "f" else "i8") for name in row.names or ()])


def cells_of(rows: HostArray) -> list[list[int]]:
    cells = rows.astype(cell_type(rows.dtype))
    listed: list[list[int]] = cells.view(np.int64).reshape(-1, len(rows.dtype.names or ())).tolist()
    return listed


def rows_of(cells: bytes, row: np.dtype[Any]) -> HostArray:
    return np.frombuffer(cells, cell_type(row)).astype(row)
