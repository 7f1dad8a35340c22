"""Pillow."""

import numpy as np
import PIL
from PIL import Image, ImageFilter

from .._libraries import Array
from . import adapters_for, odd_sides


def box_blur(image: Array, size: tuple[int, int]) -> Array:
    return np.asarray(Image.fromarray(image).filter(ImageFilter.BoxBlur((size[0] // 2, size[1] // 2))))


def alpha_composite(above: Array, below: Array) -> Array:
    """Where alpha is 0 a colour means nothing: Pillow keeps it, and pixelproof makes it 0."""
    result = np.asarray(Image.alpha_composite(Image.fromarray(below), Image.fromarray(above)))
    return result * (result[..., 3:] != 0)


def composite(above: Array, below: Array, mask: Array) -> Array:
    return np.asarray(Image.composite(*map(Image.fromarray, (above, below, mask))))


adapter = adapters_for("pillow", f"Pillow {PIL.__version__}", types="u8")
ADAPTERS = [
    adapter("blur", box_blur, channels=[1, 3], size=odd_sides, border="replicate"),
    adapter("composite", alpha_composite, channels=4),
    adapter("composite", composite, channels=[1, 3]),
]
