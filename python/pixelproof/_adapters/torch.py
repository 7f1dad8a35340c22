"""PyTorch, on planes of floats. Padding and the operator are timed; converting to floats and back is not."""

from collections.abc import Callable
from typing import Any

import torch
from torch.nn import functional

from .._libraries import Array
from .._run import Prepared
from . import adapters_for

Pair = tuple[int, int]

# By default, cuDNN may convolve large images in TF32, which the error bound of f32 does not cover.
torch.backends.cudnn.allow_tf32 = False


def planes_of(images: Array) -> Array:
    return images.permute(0, 3, 1, 2).float().contiguous()


def padded(planes: Array, size: Pair, anchor: Pair) -> Array:
    sides = (anchor[0], size[0] - 1 - anchor[0], anchor[1], size[1] - 1 - anchor[1])
    return functional.pad(planes, sides, mode="replicate")


def as_bytes(planes: Array) -> Array:
    return planes.round().clamp(0, 255).byte().permute(0, 2, 3, 1)


def avg_pool2d(images: Array, size: Pair, anchor: Pair) -> Prepared:
    planes = planes_of(images)
    return Prepared(
        lambda: functional.avg_pool2d(padded(planes, size, anchor), size[::-1], stride=1), as_bytes
    )


def conv2d(images: Array, weights: Array, anchor: Pair) -> Prepared:
    """The images become the channels of one, since the depthwise kernel is the fastest for a single plane."""
    planes = planes_of(images).transpose(0, 1).contiguous()
    kernels = torch.tensor(weights, device=images.device).repeat(len(images), 1, 1, 1)
    return Prepared(
        lambda: functional.conv2d(padded(planes, weights.shape[::-1], anchor), kernels, groups=len(images)),
        lambda sums: as_bytes(sums.transpose(0, 1)),
    )


def interpolate(images: Array, size: Pair, filter: str, antialias: bool = False) -> Prepared:
    planes = planes_of(images)
    mode = {"linear": "bilinear", "cubic": "bicubic"}[filter]
    return Prepared(
        lambda: functional.interpolate(planes, size[::-1], mode=mode, antialias=antialias), as_bytes
    )


def interpolate_linear(images: Array, size: Pair) -> Prepared:
    return interpolate(images, size, "linear")


def interpolate_cubic(images: Array, size: Pair) -> Prepared:
    return interpolate(images, size, "cubic")


def sums_by(add: Callable[[Array, Array, int], Array], image: Array, labels: Array) -> Prepared:
    """Only the sums are timed, and judged."""
    samples, keys = image.flatten(), labels.flatten().long()
    present = keys.unique()
    present = present[present != 0]
    length = int(keys.max()) + 1
    return Prepared(lambda: add(samples, keys, length), lambda sums: {"label": present, "sum": sums[present]})


def index_add(image: Array, labels: Array) -> Prepared:
    return sums_by(
        lambda samples, keys, length: samples.new_zeros(length).index_add_(0, keys, samples), image, labels
    )


def bincount(image: Array, labels: Array) -> Prepared:
    return sums_by(lambda samples, keys, length: torch.bincount(keys, samples, length), image, labels)


def is_modest(largest: int | None) -> bool:
    return largest is not None and largest < 1 << 20


SUMS: dict[str, Any] = {
    "takes": "image",
    "types": "f32",
    "channels": 1,
    "largest": is_modest,
    "repeatability": "none",
}
adapter = adapters_for(
    "torch",
    f"PyTorch {torch.__version__}",
    arrays="torch",
    takes="tensor",
    types="u8",
)
ADAPTERS = [
    adapter("blur", avg_pool2d, border="replicate"),
    adapter("filter", conv2d, channels=1, border="replicate"),
    adapter("resize", interpolate, filter=["linear", "cubic"], antialias=True, edge="drop"),
    adapter("resize", interpolate_linear),
    adapter("resize", interpolate_cubic, filter="cubic", cubic=-0.75),
    adapter("measure", index_add, **SUMS),
    adapter("measure", bincount, **SUMS),
]
