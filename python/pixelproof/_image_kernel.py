"""A kernel as a function on images, for `verify`."""

import inspect
from collections.abc import Callable, Sequence
from typing import Any

import numpy as np

from ._images import DTYPES, HostArray
from ._kernel import Kernel, Sides, three_sides
from ._parameters import window_of
from ._ptx import samples_at

KEYWORDS = ("arguments", "block", "grid", "shared_bytes")
SIGMAS = ["sigma_x", "sigma_y"]


def measures_of(image: HostArray, prefix: str) -> dict[str, int]:
    height, width, channels = np.atleast_3d(image).shape
    named = {"width": width, "height": height, "channels": channels, "samples": image.size}
    pitch = image.strides[0] if height > 1 else max(image.strides[0], width * channels * image.itemsize)
    return {prefix + name: value for name, value in (named | {"pitch": pitch}).items()}


class ImageKernel:
    """`arguments` names what the kernel is passed, in order; anything but a name is passed as it is."""

    def __init__(
        self,
        kernel: Kernel,
        inputs: Sequence[str],
        parameters: Sequence[str],
        arguments: str | Sequence[Any] | None = None,
        block: Sides = (16, 16),
        grid: Callable[[int, int], Sides] | None = None,
        shared_bytes: int = 0,
    ) -> None:
        if arguments is None:
            raise TypeError(
                f'say what {kernel.name} takes, as arguments="{", ".join(inputs)}, out, width, height"'
            )
        self.__name__, self._kernel, self._inputs = kernel.name, kernel, inputs
        self._arguments = (
            arguments.replace(",", " ").split() if isinstance(arguments, str) else list(arguments)
        )
        if "image" not in (*inputs, *parameters):
            self._arguments = [
                inputs[0] if isinstance(each, str) and each == "image" else each for each in self._arguments
            ]
        self._block, self._grid, self._shared_bytes = three_sides(block, "block"), grid, shared_bytes
        names = {each for each in self._arguments if isinstance(each, str)}
        window = next((each for each in ("size", "weights") if each in parameters), None)
        known = [*inputs, "out", *parameters, *(["window_width", "window_height"] if window else [])]
        known += SIGMAS if "sigma" in parameters else []
        known += [name for prefix in ("", "out_") for name in measures_of(np.empty((1, 1)), prefix)]
        if unknown := names.difference(known):
            raise ValueError(f"arguments has {min(unknown)!r}, which is none of {', '.join(known)}")
        if window and "weights_x" not in names and not names.isdisjoint(("window_width", "window_height")):
            names.add(window)
        if not names.isdisjoint(SIGMAS):
            names.add("sigma")
        taken = [*inputs, "out", *(each for each in parameters if each in names)]
        self.__signature__ = inspect.Signature(
            [inspect.Parameter(each, inspect.Parameter.POSITIONAL_OR_KEYWORD) for each in taken]
        )

    def usual_input(self) -> dict[str, Any]:
        """The type and channels that its first image is declared with, as `const uchar4*` says both."""
        types = dict(zip(map(str, self._arguments), self._kernel.parameter_types, strict=False))
        samples, count = samples_at(types.get(self._inputs[0], ""))
        usual: dict[str, Any] = (
            {} if {"channels", "samples"} & types.keys() and count == 1 else {"channels": count}
        )
        if "sigma" in types:
            usual["sigma"] = lambda pair: pair[0] == pair[1]
        return usual | ({"types": samples} if samples is not None and samples in DTYPES.values() else {})

    def __call__(self, *images: HostArray, out: HostArray, **parameters: Any) -> None:
        values: dict[str, Any] = dict(zip(self._inputs, images, strict=False)) | {"out": out}
        values |= measures_of(images[0], "") | measures_of(out, "out_")
        if window := window_of(parameters):
            values |= dict(zip(("window_width", "window_height"), np.broadcast_to(window, 2), strict=True))
        values |= parameters
        if "sigma" in parameters:
            values |= dict(zip(SIGMAS, parameters["sigma"], strict=True)) | {"sigma": parameters["sigma"][0]}
        height, width = out.shape[:2]
        grid = (
            self._grid(width, height)
            if self._grid
            else (-(-width // self._block[0]), -(-height // self._block[1]))
        )
        launch = self._kernel[grid, self._block, self._shared_bytes]
        launch(*(values[each] if isinstance(each, str) else each for each in self._arguments))
