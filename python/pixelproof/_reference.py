"""The exact references."""

from typing import Any

import numpy as np

from . import _core
from ._images import STATS, HostArray, pack, unpack
from ._parameters import flags_from, names_among


def reference(op: str, *images: HostArray, **parameters: Any) -> HostArray:
    """The exact result, rounded once, for HW or HWC images; for `label-stats`, the table.

    A third image for `composite` is the mask.
    """
    flags = flags_from([name for name in names_among(_core.flags_of(op)) if name != "stats"], parameters)
    arrays = [np.asarray(image) for image in images]
    inputs = [pack(each.view(np.uint8) if op == "label" and each.dtype == bool else each) for each in arrays]
    image, stats, _ = _core.reference(op, flags, inputs)
    if not image[-1]:
        return np.frombuffer(stats, STATS).copy()
    return (unpack(image) if arrays[0].ndim == 2 else np.atleast_3d(unpack(image))).copy()
