"""A user's function: what it claims, and which cases it takes."""

import inspect
import json
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np

from . import _core, _image_kernel, _parameters
from ._contract import Contract
from ._descriptors import operator_named
from ._images import DTYPES, HostArray, pack, shape_of, type_name
from ._kernel import Kernel
from ._libraries import LIBRARIES, NumPy
from ._observations import Json
from ._own_operator import OwnOperator, Reference
from ._parameters import Flags

# A function that does not name its types may be older than f16.
USUAL_TYPES = [name for name in DTYPES if name != "f16"]
CHOICES = {
    "arrays": tuple(LIBRARIES),
    "takes": ("image", "tensor", "list"),
    "accuracy": ("exact", "bounded"),
    "repeatability": ("bitwise", "none"),
}


@dataclass(frozen=True)
class Item:
    flags: Flags
    inputs: list[HostArray]


def listed(value: Any) -> list[Any]:
    return value if isinstance(value, list) else [value]


class Candidate:
    """docs/python.md describes the keywords."""

    def __init__(
        self,
        op: str,
        fn: Callable[..., Any] | Kernel,
        keywords: dict[str, Any],
        reference: Reference | None = None,
    ) -> None:
        self.op = op
        self.stated = dict(keywords)
        self.own = None if reference is None else OwnOperator(reference, self.stated)
        self.described = None if self.own else operator_named(op)
        self.known = self.described.parameters if self.described else _parameters.OWN_PARAMETERS
        own_names = list(self.own.choices if self.own else [])
        inputs = self.own.inputs if self.own else [each.name for each in operator_named(op).inputs]
        extra = self.described.extra.name if self.described and self.described.extra else None
        if len(inputs) == 1 and not self.own:
            inputs = ["image"]
        if isinstance(fn, Kernel):
            launch = {key: self.stated.pop(key) for key in _image_kernel.KEYWORDS if key in self.stated}
            others = [*self.known, *own_names, *([extra] if extra else [])]
            fn = _image_kernel.ImageKernel(fn, inputs, others, **launch)
            self.stated = fn.usual_input() | self.stated
        self.fn: Callable[..., Any] = fn
        self.choices = {key: self.stated.pop(key, choices[0]) for key, choices in CHOICES.items()}
        for key, choice in self.choices.items():
            if choice not in CHOICES[key]:
                raise ValueError(f"{key} is {choice!r}, and must be one of {', '.join(CHOICES[key])}")
        self.name = str(self.stated.pop("name", getattr(fn, "__name__", "function")))
        self.peer: str = self.stated.pop("library", "")
        self.types = [type_name(each) for each in listed(self.stated.pop("types", USUAL_TYPES))]
        self.channels = listed(self.stated.pop("channels", [1, 2, 3, 4]))
        self.finite = self.stated.pop("finite", False) or self.own is not None
        contract: Contract | None = self.stated.pop("contract", None)
        self.contract = contract and contract.as_json(one_image=self.choices["takes"] == "image")
        if contract and self.choices["takes"] == "tensor" and contract.pitch != "packed":
            raise ValueError("a tensor's rows are packed")
        _parameters.flags_from(self.known, dict.fromkeys(self.stated))

        signature = inspect.signature(fn).parameters
        takes_any = any(each.kind is each.VAR_KEYWORD for each in signature.values())
        # The first arguments are images, even when they are named like parameters.
        self.stacking = self.described.stacking if self.described and not self.described.always_stacks else ""
        only_by_name = [
            self.stacking,
            *(name for name, each in self.known.items() if each.kind == "table-file" or each.by_name),
        ]
        self.wanted = list(signature)[len(inputs) :] + [
            name for name in (*self.known, *own_names) if takes_any and name not in only_by_name
        ]
        self.extra = extra if extra in self.wanted else None
        self._input_counts = {len(inputs) + bool(self.extra)}
        if (
            self.extra
            and self.extra in signature
            and self.described
            and self.described.record["extra"]["call"] == op
            and signature[self.extra].default is None
        ):
            self._input_counts.add(len(inputs))
        if contract and contract.in_place != "never" and "out" not in self.wanted:
            raise TypeError("to work in place, the function must take out")
        # The texts that each restricted parameter may have.
        self.allowed = {
            name: [""] for name in self.known if name not in self.wanted and name not in self.stated
        }
        missing = [name for name in self.allowed if self.known[name].form == "required"]
        weights = [name for name, each in self.known.items() if each.kind == "weights"]
        if missing := missing + (weights if self.allowed.keys() >= set(weights) else []):
            raise TypeError(f"the function must take {min(missing)}, or a keyword must state it")
        for name, value in self.stated.items():
            if not callable(value) or isinstance(value, type):
                rank = 2 - _parameters.is_line(self.known[name])
                is_one = self.known[name].kind == "weights" and np.ndim(value[0]) < rank
                each = [value] if is_one else listed(value)
                self.allowed[name] = [_parameters.text_of(self.known[name], one) for one in each]

    @cached_property
    def library(self) -> NumPy:
        return LIBRARIES[self.choices["arrays"]]()

    @property
    def variant(self) -> Json:
        role = "peer" if self.peer else "user"
        claims = {key: self.choices[key] for key in ("accuracy", "repeatability")}
        return {
            "variant": self.name,
            "role": role,
            "library": self.peer,
            "note": "",
            "takes_f16": "f16" in self.types,
            "takes": ["separable"] if "weights_x" in (*self.wanted, *self.stated) else [],
            **claims,
        }

    @property
    def plain_placement(self) -> Json:
        """The one that its contract allows with the least padding."""
        contract = self.contract or {"pitch": "packed"}
        rows = {} if contract["pitch"] == "packed" else {"alignment": contract["alignment"]}
        return {"inputs": rows, "output": rows, "in_place": False}

    def parameters(self, item: Item, changes: Flags | None = None) -> dict[str, Any]:
        flags = item.flags | (changes or {})
        kept = {flag: text for flag, text in flags.items() if text or flag not in (changes or {})}
        own = self.own.parameters(kept) if self.own else {}
        for name in own:
            del kept[_parameters.flag_of(name)]
        values = _parameters.read(self.known, kept, item.inputs[0])
        if "sigma" in values:
            values["size"] = _core.window(self.op, kept)
        return values | own

    def is_within_contract(self, item: Item) -> bool:
        return self.contract is None or _core.fits_contract(
            self.op, item.flags, list(map(pack, item.inputs)), json.dumps(self.contract)
        )

    def is_volume(self, item: Item) -> bool:
        return self.described is not None and self.described.is_volume(item.flags)

    def accepts(self, items: Sequence[Item]) -> bool:
        first = items[0]
        # A function meets volumes only if it lists the values that ask for them.
        lists_them = any(name in self.stated and name in self.allowed for name in ("connectivity", "volume"))
        if self.is_volume(first) and not (lists_them and self.choices["takes"] == "image"):
            return False
        if (self.choices["takes"] == "tensor" or self.is_volume(first)) and any(
            item.flags != first.flags or item.inputs[0].shape != first.inputs[0].shape for item in items
        ):
            return False
        return all(self.takes_images(item.inputs) and self._takes_parameters(item) for item in items)

    def takes_images(self, inputs: list[HostArray]) -> bool:
        return (
            type_name(inputs[0].dtype) in self.types
            and np.atleast_3d(inputs[0]).shape[2] in self.channels
            and len(inputs) in self._input_counts
            and not (self.finite and not all(np.isfinite(image).all() for image in inputs))
        )

    def _takes_parameters(self, item: Item) -> bool:
        if not self._is_valid(item):
            return False
        values = self.parameters(item)
        lines = [name for name, each in self.known.items() if _parameters.is_line(each)]
        if any(values[name] is None for name in lines if name in self.stated):
            return False
        for name, texts in self.allowed.items():
            choices = (self.parameters(item, {self.known[name].name: text})[name] for text in texts)
            if not any(np.array_equal(values[name], choice) for choice in choices):
                return False
        if self.finite and "value" in self.known and not np.isfinite(values["value"]).all():
            return False
        if self.stacking in self.wanted and values[self.stacking] is None:
            return False
        if values.get("to") == DTYPES["f16"] and "f16" not in self.types and "to" not in self.allowed:
            return False
        tests = (test(values[name]) for name, test in self.stated.items() if name not in self.allowed)
        return all(tests)

    def _is_valid(self, item: Item) -> bool:
        """Aiming and shrinking change flags one at a time, which can leave a case that no one should take."""
        if self.own:
            return self.own.exact(item.inputs, item.flags).size > 0
        return _core.is_valid(self.op, item.flags, [pack(image) for image in item.inputs])

    def output_of(self, item: Item) -> tuple[tuple[int, ...], np.dtype[Any]]:
        image = item.inputs[0]
        if self.own:
            return self.own.exact(item.inputs, item.flags).shape, self.parameters(item)["to"]
        if self.described and self.described.output == "counts":
            return (1, np.atleast_3d(image).shape[2], _core.bins(self.op, item.flags)), np.dtype(np.int64)
        if self.is_volume(item):
            return image.shape, DTYPES["s32"]
        name, *sides = _core.output_shape(
            self.op, item.flags, [(type_name(image.dtype), *np.atleast_3d(image).shape, b"")]
        )
        return shape_of(*sides), DTYPES[name]
