"""Writes pixelproof/_operators.py: one annotated function for each call that the descriptors declare.

Usage: write_operators.py CORE_MODULE OUTPUT
"""

import importlib.util
import json
import keyword
import sys
from pathlib import Path
from typing import Any

Record = dict[str, Any]

HEAD = '''"""The operators, written by the build from their descriptors. See docs/operators.md."""

from collections.abc import Sequence
from typing import Unpack

from numpy.typing import ArrayLike, DTypeLike

from ._calls import call
from ._libraries import Array
from ._operands import Axes, Options

Pair = int | tuple[int, int]
'''

ANNOTATIONS = {
    "toggle": "bool",
    "integer": "int",
    "real": "float",
    "reals": "float | Sequence[float]",
    "choice": "str",
    "size": "Pair",
    "point": "Pair",
    "samples": "float | Sequence[float]",
    "type": "DTypeLike",
    "weights": "ArrayLike",
}


def python_name(name: str) -> str:
    plain = name.replace("-", "_")
    return f"{plain}_" if keyword.iskeyword(plain) else plain


def declaration(parameter: Record) -> str:
    kind = ANNOTATIONS[parameter["kind"]]
    if parameter["per_image"]:
        kind += f" | list[{kind}]"
    head = f"{python_name(parameter['name'])}: {kind}"
    if parameter["form"] == "required":
        return head
    if parameter["kind"] == "toggle":
        return f"{head} = False"
    if not parameter["default"]:
        return f"{head} | None = None"
    return (
        f"{head} = {parameter['default']!r}"
        if parameter["kind"] == "choice"
        else f"{head} = {parameter['default']}"
    )


def function(op: Record, name: str, summary: str, inputs: list[Record], excluded: list[str]) -> str:
    parameters = [
        each for each in op["parameters"] if each["kind"] in ANNOTATIONS and each["name"] not in excluded
    ]
    arrays = [python_name(each["name"]) for each in inputs]
    optional = op["extra"]["input"]["name"] if op["extra"] and op["extra"]["call"] == op["name"] else ""
    has_out = op["output"] != "table"
    keywords = [declaration(each) for each in parameters if each["form"] == "keyword"] + [
        "out: Array = None"
    ] * has_out
    keywords += ["on_device: bool = False"] * (not has_out)
    keywords += ["layout_out: Axes | None = None"] * op["changes_layout"]
    arguments = [
        *(f"{array}: Array" + " = None" * (array == optional) for array in arrays),
        *(declaration(each) for each in parameters if each["form"] != "keyword"),
        *(["*", *keywords] if keywords else []),
        "**options: Unpack[Options]",
    ]
    names = [python_name(each["name"]) for each in parameters]
    notes = [
        f"{keyword}: {each['help']}" + (f" ({each['allowed']})" if each["allowed"] else "")
        for keyword, each in zip(names, parameters, strict=True)
    ]
    out = "out" if has_out else None
    rest = (
        "options, layout_out"
        if op["changes_layout"]
        else "options"
        if has_out
        else "options, None, on_device"
    )
    values = ", ".join(f"{each!r}: {each}" for each in names)
    return (
        f"\n\ndef {name}({', '.join(arguments)}) -> Array:\n"
        f"    {chr(10).join([summary + '.', '', *notes])!r}\n"
        f"    return call({op['name']!r}, [{', '.join(arrays)}], {{{values}}}, {out}, {rest})\n"
    )


def module_text(operators: list[Record]) -> str:
    functions = {}
    for op in operators:
        name = python_name(op["name"])
        functions[name] = function(op, name, op["summary"], op["inputs"], [])
        if extra := op["extra"]:
            inputs = [*op["inputs"], extra["input"]]
            functions[extra["call"]] = function(
                op, extra["call"], extra["summary"] or op["summary"], inputs, extra["excludes"]
            )
    return f"{HEAD}\n__all__ = {sorted(functions)}\n{''.join(functions.values())}"


def declared(core: str) -> list[Record]:
    """The package cannot be imported before its last file is written, so this loads the extension alone."""
    spec = importlib.util.spec_from_file_location("_core", core)
    if spec is None or spec.loader is None:
        raise ImportError(f"{core} is no Python module")
    module = importlib.util.module_from_spec(spec)
    spec.loader.exec_module(module)
    operators: list[Record] = json.loads(module.operators())
    return operators


if __name__ == "__main__":
    Path(sys.argv[2]).write_text(module_text(declared(sys.argv[1])))
