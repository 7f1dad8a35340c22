"""The call behind each function of _operators.py, which the build writes from the descriptors."""

import re
from typing import Any

import numpy as np

from . import _core
from ._descriptors import OPERATORS, Operator, Parameter, keyword_of
from ._libraries import Array
from ._operands import AXES_BY_RANK, Axes, Operand, Operands, Options
from ._parameters import Flags, is_line, text_of
from ._repeats import key_of, remember, remembered
from ._table_calls import counts_from, table_from


def is_for_each_image(parameter: Parameter, value: Any) -> bool:
    if not parameter.per_image or not isinstance(value, list):
        return False
    return parameter.kind != "weights" or (len(value) > 0 and np.ndim(value[0]) == 2 - is_line(parameter))


def set_flag(flags: Flags, parameter: Parameter, value: Any) -> None:
    if parameter.kind in ("samples", "reals") and np.size(value) == 0:
        return
    if (text := text_of(parameter, value)) and text != parameter.default:
        flags[parameter.name] = text


def flags_for(op: Operator, values: dict[str, Any], count: int) -> tuple[Flags, list[Flags]]:
    """The batch's flags; and each image's, if any value is a list."""
    flags: Flags = {}
    lists = []
    for name, value in values.items():
        parameter = op.parameters[name]
        if is_for_each_image(parameter, value):
            lists.append((parameter, value))
        elif not (isinstance(value, int | str) and str(value) == parameter.default):
            set_flag(flags, parameter, value)
    each = [dict(flags) for _ in range(count if lists else 0)]
    for parameter, listed in lists:
        if len(listed) != count:
            raise ValueError(
                f"a list gives one value for each of the {count} images; write a pair as a tuple"
            )
        for own, value in zip(each, listed, strict=True):
            set_flag(own, parameter, value)
    return flags, each


def axes_by_rank(arrays: Array) -> str:
    return AXES_BY_RANK.get((arrays[0] if isinstance(arrays, list) else arrays).ndim, "hwc")


def axes_with(channels: int, like: Operand) -> str:
    """One channel that comes from several has no axis, unless the array is a batch."""
    if channels == like.sides["c"] or "n" in like.axes:
        return "nhwc" if like.axes == "nhw" and channels > 1 else like.axes
    return "hw" if channels == 1 else "hwc" if like.axes == "hw" else like.axes


def axes_beside(first: Operand, holds: str, arrays: Array) -> str | None:
    """A mask or a label image needs no axis for its one channel, whatever the layout of the others."""
    rank = getattr(arrays[0] if isinstance(arrays, list) else arrays, "ndim", 0)
    if holds in ("shares", "labels") and rank == 2:
        return "hw"
    return "nhw" if holds == "labels" and rank == 3 and "n" in first.axes else None


def output_for(
    op: Operator, operands: Operands, each: list[Flags], planes: int, out: Array, layout_out: str | None
) -> tuple[Array, str | None]:
    """`out`, or new arrays; and their axes, unless they are like the input's."""
    inputs = operands.first

    def shape(like: Operand, flags: Flags) -> tuple[str, int, int, int]:
        first = (like.type, like.sides["h"], like.sides["w"], like.sides["c"], b"")
        return _core.output_shape(op.name, flags, [first] * planes)

    def allocate(like: Operand, flags: Flags, **sides: int) -> Array:
        name, height, width, channels = shape(like, flags)
        own = axes or axes_with(channels, like)
        if ("n" not in own and sides.get("n", like.sides["n"]) > 1) or ("c" not in own and channels > 1):
            raise ValueError(f"layout_out is {own!r}, which lacks an axis that the output has")
        return operands.allocate(like, name, own, h=height, w=width, c=channels, **sides)

    shapes = {shape(inputs[0], flags) for flags in each}
    stacks = op.stacking in each[0] and not op.always_stacks
    into_tensor = (
        bool(op.stacking)
        and operands.ragged
        and not isinstance(out, list)
        and (out is not None or op.always_stacks)
    )
    axes = layout_out
    if axes is None and (stacks or into_tensor):
        axes = "nchw" if inputs[0].axes.endswith("chw") else "nhwc"
    elif axes is None and op.changes_layout:
        axes = axes_with(min(shapes)[3], inputs[0])
        if out is not None and not axes.endswith("chw"):
            axes = axes_by_rank(out)
    if out is not None:
        return out, axes
    if stacks or into_tensor:
        return allocate(inputs[0], each[0], n=operands.count), axes
    if operands.ragged:
        every = each * len(inputs) if len(each) == 1 else each
        return [allocate(like, flags) for like, flags in zip(inputs, every, strict=False)], axes
    if len(shapes) > 1:
        advice = "pass a list of images" + (f", or {op.stacking}" if op.stacking else "")
        raise ValueError(f"these parameters give the images different sizes: {advice}")
    return allocate(inputs[0], each[0]), axes


def call(
    name: str,
    arrays: list[Array],
    values: dict[str, Any],
    out: Array,
    options: Options,
    layout_out: Axes | None = None,
    on_device: bool = False,
) -> Array:
    op = OPERATORS[name]
    key = (
        None
        if op.output in ("table", "counts")
        else key_of(name, arrays, [*values.values(), layout_out], out, options)
    )
    planes = list(arrays[0]) if op.takes_planes and isinstance(arrays[0], tuple) else arrays[:1]
    if not planes:
        raise ValueError("the tuple of planes is empty")
    try:
        if repeat := remembered.get(key):
            if options.get("stream") is None:
                return repeat.on_current_stream(arrays, out)
            return repeat.on_given_stream(arrays, out, options)
        if op.record["takes_volumes"] and op.is_volume(flags_for(op, values, 0)[0]):
            if isinstance(planes[0], list):
                raise ValueError("a volume is one array, depth by height by width")
            if planes[0].ndim == 3:
                options = {"layout": "nhw", **options}
        with Operands(planes[0], options, takes_bool=op.inputs[0].holds == "regions") as operands:
            flags, each = flags_for(op, values, operands.count)
            inputs = [operands.source, *(operands.input(each, axes_by_rank(each)) for each in planes[1:])]
            for array, described in zip(arrays[1:], [*op.inputs, op.extra][1:], strict=False):
                if described and (array is not None or op.record["extra"]["call"] != op.name):
                    inputs.append(
                        operands.input(array, axes_beside(operands.first[0], described.holds, array))
                    )
            if op.output == "table":
                return table_from(op, flags, inputs, operands, on_device)
            if op.output == "counts":
                return counts_from(op, flags, inputs, operands, out)
            if op.takes_planes and isinstance(out, tuple):
                outputs = [operands.output(plane, axes_by_rank(plane)) for plane in out]
            else:
                out, axes = output_for(op, operands, each or [flags], len(planes), out, layout_out)
                outputs = [operands.output(out, axes)]
            bound = _core.run(name, flags, each, inputs, outputs, operands.call)
            if key is not None and not operands.on_host:
                remember(key, bound, out)
    except ValueError as error:
        error.args = (re.sub(r"(?<![\w'-])--([a-z-]+)", lambda flag: keyword_of(flag[1]), str(error)),)
        raise
    return out
