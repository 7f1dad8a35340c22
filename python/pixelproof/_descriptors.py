"""The operators, as their descriptors in ops/ declare them."""

import json
import keyword
from dataclasses import dataclass
from typing import Any

import numpy as np

from . import _core


def keyword_of(flag: str) -> str:
    name = flag.replace("-", "_")
    return f"{name}_" if keyword.iskeyword(name) else name


@dataclass(frozen=True)
class Parameter:
    name: str
    kind: str
    form: str
    help: str
    default: str  # Its text, or empty.
    allowed: str
    value: str
    per_image: bool
    by_name: bool
    implied: str


@dataclass(frozen=True)
class Input:
    name: str
    holds: str
    types: list[str]


def row_of(table: dict[str, Any]) -> np.dtype[Any]:
    keys = {"names": "name", "formats": "dtype", "offsets": "offset"}
    fields: Any = {key: [column[ours] for column in table["columns"]] for key, ours in keys.items()}
    row: np.dtype[Any] = np.dtype(fields | {"itemsize": table["row_bytes"]})
    return row


class Operator:
    def __init__(self, record: dict[str, Any]) -> None:
        self.record = record
        self.name: str = record["name"]
        self.output: str = record["output"]
        self.stacking: str = record["stacking"]
        self.always_stacks = any(
            each["name"] == self.stacking and each["form"] == "required" for each in record["parameters"]
        )
        self.changes_layout: bool = record["changes_layout"]
        self.takes_planes: bool = record["takes_planes"]
        self.inputs = [Input(**each) for each in record["inputs"]]
        self.extra = Input(**record["extra"]["input"]) if record["extra"] else None
        # By keyword. Only `run` draws pictures.
        self.parameters = {
            keyword_of(each["name"]): Parameter(**each)
            for each in record["parameters"]
            if each["kind"] != "picture-file"
        }
        self._rows = [row_of(table) for table in (record["table"], record["wider_table"]) if table]

    def is_volume(self, flags: dict[str, str]) -> bool:
        return bool(self.record["takes_volumes"]) and _core.is_volume(self.name, flags)

    def row(self, flags: dict[str, str]) -> np.dtype[Any]:
        """A row of its table, as it lies in device memory."""
        return self._rows[_core.has_wider_table(self.name, flags)]


OPERATORS = {record["name"]: Operator(record) for record in json.loads(_core.operators())}


def operator_named(name: str) -> Operator:
    if name not in OPERATORS:
        raise ValueError(f"operator: '{name}' is not one of {', '.join(OPERATORS)}")
    return OPERATORS[name]
