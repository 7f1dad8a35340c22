"""Pillow."""

from functools import partial

import numpy as np
import PIL
from PIL import Image, ImageFilter

from .._libraries import Array
from .._run import Prepared
from . import adapters_for, odd_sides


def box_blur(image: Array, size: tuple[int, int]) -> Prepared:
    box = ImageFilter.BoxBlur((size[0] // 2, size[1] // 2))
    return Prepared(partial(Image.fromarray(image).filter, box), np.asarray)


def without_hidden_colours(picture: Image.Image) -> Array:
    """Where alpha is 0 a colour means nothing: Pillow keeps it, and pixelproof makes it 0."""
    result = np.asarray(picture)
    return result * (result[..., 3:] != 0)


def alpha_composite(above: Array, below: Array) -> Prepared:
    return Prepared(
        partial(Image.alpha_composite, Image.fromarray(below), Image.fromarray(above)), without_hidden_colours
    )


def composite(above: Array, below: Array, mask: Array) -> Prepared:
    return Prepared(partial(Image.composite, *map(Image.fromarray, (above, below, mask))), np.asarray)


def resize(image: Array, size: tuple[int, int], filter: str) -> Prepared:
    resample = Image.Resampling.BICUBIC if filter == "cubic" else Image.Resampling.BILINEAR
    return Prepared(partial(Image.fromarray(image).resize, size, resample), np.asarray)


def convert(frame: Array) -> Prepared:
    return Prepared(partial(Image.fromarray(frame).convert, "L"), np.asarray)


adapter = adapters_for("pillow", f"Pillow {PIL.__version__}", types="u8")
ADAPTERS = [
    adapter("blur", box_blur, channels=[1, 3], size=odd_sides, border="replicate"),
    adapter("composite", alpha_composite, channels=4),
    adapter("composite", composite, channels=[1, 3]),
    adapter("resize", resize, channels=[1, 3], filter=["linear", "cubic"], antialias=True, edge="drop"),
    adapter("color", convert, from_="rgb", into="gray", matrix="bt601"),
]
