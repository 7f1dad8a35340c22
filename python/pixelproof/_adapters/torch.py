"""PyTorch, as people use it on bytes: to floats, pad, the operator, round and back."""

import torch
from torch.nn import functional

from .._libraries import Array
from . import adapters_for

Pair = tuple[int, int]

# By default, cuDNN may convolve large images in TF32, which the error bound of f32 does not cover.
torch.backends.cudnn.allow_tf32 = False


def padded(images: Array, size: Pair, anchor: Pair) -> Array:
    sides = (anchor[0], size[0] - 1 - anchor[0], anchor[1], size[1] - 1 - anchor[1])
    return functional.pad(images.permute(0, 3, 1, 2).float(), sides, mode="replicate")


def as_bytes(planes: Array) -> Array:
    return planes.round().clamp(0, 255).byte().permute(0, 2, 3, 1)


def avg_pool2d(images: Array, size: Pair, anchor: Pair) -> Array:
    return as_bytes(functional.avg_pool2d(padded(images, size, anchor), size[::-1], stride=1))


def conv2d(images: Array, weights: Array, anchor: Pair) -> Array:
    kernel = torch.tensor(weights, device=images.device)[None, None]
    return as_bytes(functional.conv2d(padded(images, weights.shape[::-1], anchor), kernel))


adapter = adapters_for(
    "torch",
    f"PyTorch {torch.__version__}",
    arrays="torch",
    takes="tensor",
    types="u8",
    border="replicate",
    accuracy="bounded",
)
ADAPTERS = [adapter("blur", avg_pool2d), adapter("filter", conv2d, channels=1)]
