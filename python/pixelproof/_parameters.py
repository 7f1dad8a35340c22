"""An operator's parameters, between Python's values and the text of `run`'s flags."""

import json
import math
import operator
from collections.abc import Callable
from decimal import Decimal
from typing import Any

import numpy as np

from ._descriptors import OPERATORS, Parameter
from ._images import DTYPES, HostArray, type_name

Flags = dict[str, str]
Parameters = dict[str, Parameter]  # By keyword.
TOGGLES = ("toggle", "table-file")

# Those of an operator that the user's own reference defines.
OWN_PARAMETERS = {name: OPERATORS["convert"].parameters[name] for name in ("to", "rounding")}


def is_line(parameter: Parameter) -> bool:
    """One axis of a separable filter."""
    return parameter.kind == "weights" and parameter.by_name


def flag_of(name: str) -> str:
    return name.replace("_", "-")


def real_text(value: Any) -> str:
    """Midway between two f32, a double's shortest decimal would not round as the double does."""
    number = float(value)
    return str(Decimal(number)) if (math.frexp(number)[0] * 2**25).is_integer() else repr(number)


def integer_text(value: Any) -> str:
    return str(int(operator.index(value)))


def joined(separator: str, text: Callable[[Any], str]) -> Callable[[Any], str]:
    def write(value: Any) -> str:
        return text(value) if isinstance(value, int) else separator.join(map(text, np.ravel(value).tolist()))

    return write


def weights_text(value: Any) -> str:
    table = np.atleast_2d(np.asarray(value, np.float32))
    if table.ndim != 2:
        raise ValueError("weights have two axes; give a list of them for one table for each image")
    return json.dumps(table.tolist())


def pair(separator: str) -> Callable[[str], tuple[int, int]]:
    return lambda text: (int(text.split(separator)[0]), int(text.split(separator)[-1]))


# How each kind of parameter is written, and read.
KINDS: dict[str, tuple[Callable[[Any], str], Callable[[str], Any]]] = {
    "integer": (integer_text, int),
    "real": (real_text, lambda text: float(np.float32(text))),
    "reals": (
        joined(",", real_text),
        lambda text: tuple(float(np.float32(each)) for each in text.split(",")),
    ),
    "choice": (str, str),
    "size": (joined("x", integer_text), pair("x")),
    "point": (joined(",", integer_text), pair(",")),
    "samples": (joined(",", real_text), lambda text: tuple(map(float, text.split(",")))),
    "type": (type_name, DTYPES.__getitem__),
    "weights": (weights_text, lambda text: np.array(json.loads(text), np.float32)),
}


def text_of(parameter: Parameter, value: Any) -> str:
    """Empty for a flag that is left out."""
    if value is None or parameter.kind in TOGGLES:
        return "yes" if value else ""
    is_text = isinstance(value, str) and parameter.kind not in ("type", "weights")
    if not (text := value if is_text else KINDS[parameter.kind][0](value)):
        raise ValueError(f"{parameter.name} is empty")
    return str(text)


def flags_from(parameters: Parameters, values: dict[str, Any]) -> Flags:
    if unknown := values.keys() - parameters.keys():
        raise TypeError(f"unexpected keyword {min(unknown)!r}: the operator has {', '.join(parameters)}")
    return {
        parameters[name].name: text
        for name, value in values.items()
        if (text := text_of(parameters[name], value))
    }


def read(parameters: Parameters, flags: Flags, image: HostArray) -> dict[str, Any]:
    """Every parameter, with no default left for the reader to work out."""
    values: dict[str, Any] = {}
    for name, each in parameters.items():
        if each.kind in TOGGLES:
            values[name] = each.name in flags
            continue
        text = flags.get(each.name, each.default or each.implied)
        values[name] = KINDS[each.kind][1](text) if text else image.dtype if each.kind == "type" else None
        if each.kind in ("samples", "reals") and len(values[name]) == 1:
            values[name] *= np.atleast_3d(image).shape[2] if each.default or each.implied else 2
        if is_line(each) and text:
            values[name] = values[name].ravel()
    if "anchor" in values and (sides := window_of(values)):
        values["anchor"] = tuple(
            side // 2 if at == -1 else at for at, side in zip(values["anchor"], sides, strict=True)
        )
    return values


def window_of(values: dict[str, Any]) -> tuple[int, ...] | None:
    if values.get("weights_x") is not None and values.get("weights_y") is not None:
        return len(values["weights_x"]), len(values["weights_y"])
    return values.get("size") if values.get("weights") is None else tuple(values["weights"].shape[::-1])
