"""The exact references."""

from typing import Any

import numpy as np

from . import _core
from ._descriptors import operator_named
from ._images import HostArray, pack, unpack
from ._parameters import flags_from
from ._tables import rows_of


def reference(op: str, *images: HostArray, **parameters: Any) -> HostArray:
    """The exact result, rounded once, for HW or HWC images; for `label-stats`, the table.

    A third image for `composite` is the mask.
    """
    described = operator_named(op)
    known = {name: each for name, each in described.parameters.items() if each.kind != "table-file"}
    arrays = [np.asarray(image) for image in images]
    takes_bool = described.inputs[0].holds == "regions"
    inputs = [pack(each.view(np.uint8) if takes_bool and each.dtype == bool else each) for each in arrays]
    image, cells = _core.reference(op, flags_from(known, parameters), inputs)
    if described.output == "table":
        return rows_of(cells, described.row)
    return (
        unpack(image)
        if arrays[0].ndim == 2 or (image[3] == 1 < arrays[0].shape[2])
        else np.atleast_3d(unpack(image))
    ).copy()
