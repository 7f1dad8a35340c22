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


def window(image: Any, size: Pair, anchor: Pair, border: str) -> dict[str, Any]:
    origin = (anchor[1] - size[1] // 2, anchor[0] - size[0] // 2)
    return {"mode": MODES[border], "origin": origin + (0,) * (image.ndim - 2)}


def box(image: Any, size: Pair) -> tuple[int, ...]:
    return (*size[::-1], *[1] * (image.ndim - 2))


def neighbours(connectivity: int) -> Any:
    corner = connectivity == 8
    return np.array([[corner, 1, corner], [1, 1, 1], [corner, 1, corner]], bool)
