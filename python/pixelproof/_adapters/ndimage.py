"""What SciPy's ndimage and CuPy's share."""

from typing import Any

import numpy as np

Pair = tuple[int, int]
MODES = {
    "constant": "constant",
    "replicate": "nearest",
    "reflect": "reflect",
    "reflect101": "mirror",
    "wrap": "wrap",
}
CONNECTIVITIES = [4, 8, 6, 18, 26]


def window(image: Any, size: Pair, anchor: Pair, border: str) -> dict[str, Any]:
    origin = (anchor[1] - size[1] // 2, anchor[0] - size[0] // 2)
    return {"mode": MODES[border], "origin": origin + (0,) * (image.ndim - 2)}


def box(image: Any, size: Pair) -> tuple[int, ...]:
    return (*size[::-1], *[1] * (image.ndim - 2))


def neighbours(connectivity: int) -> Any:
    rank, steps = {4: (2, 1), 8: (2, 2), 6: (3, 1), 18: (3, 2), 26: (3, 3)}[connectivity]
    return np.abs(np.indices([3] * rank) - 1).sum(axis=0) <= steps
