"""The exact references."""

from typing import Any

import numpy as np

from . import _core
from ._descriptors import operator_named
from ._images import HostArray, pack, unpack
from ._parameters import flags_from
from ._tables import rows_of


def reference(op: str, *images: HostArray, **parameters: Any) -> HostArray:
    """The exact result, rounded once, for HW or HWC images or a DHW volume; or the table, or the counts.

    A third image for `composite` is the mask, and a second for `measure` the labels.
    """
    described = operator_named(op)
    known = {name: each for name, each in described.parameters.items() if each.kind != "table-file"}
    flags = flags_from(known, parameters)
    takes_bool = described.inputs[0].holds == "regions"
    arrays = [
        each.view(np.uint8) if takes_bool and each.dtype == bool else each for each in map(np.asarray, images)
    ]
    is_volume = described.is_volume(flags) and arrays[0].ndim == 3
    items = [[each] for each in arrays[0]] if is_volume else [arrays]
    image, cells = _core.reference(op, flags, [list(map(pack, inputs)) for inputs in items])
    if described.output == "table":
        return rows_of(cells, described.row(flags))
    if described.output == "counts":
        return rows_of(cells, described.row(flags))["count"].reshape(1, -1, _core.bins(op, flags)).copy()
    if is_volume:
        return unpack(image).reshape(arrays[0].shape).copy()
    return (
        unpack(image)
        if arrays[0].ndim == 2 or (image[3] == 1 < arrays[0].shape[2])
        else np.atleast_3d(unpack(image))
    ).copy()
