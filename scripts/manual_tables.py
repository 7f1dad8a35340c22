"""Rewrites the manual's tables from the operators' descriptors. Usage: manual_tables.py PROGRAM

A table stands between <!-- flags of OP --> or <!-- columns of OP -->, and <!-- end -->.
"""

import json
import re
import subprocess
import sys
import tempfile
from pathlib import Path
from typing import Any

DOCS = Path(__file__).parent.parent / "docs"
TABLE = re.compile(r"(<!-- (flags|columns) of ([\w-]+) -->\n).*?(<!-- end -->)", re.DOTALL)


def described(program: str) -> dict[str, Any]:
    with tempfile.TemporaryDirectory() as folder:
        listing = Path(folder) / "list.json"
        subprocess.run([program, "list", f"--json={listing}"], stdout=subprocess.DEVNULL, check=True)
        return {op["name"]: op for op in json.loads(listing.read_text())["operators"]}


def table(heading: list[str], rows: list[list[str]]) -> str:
    lines = [
        " | ".join(cell.replace("|", "\\|") for cell in row)
        for row in [heading, ["---"] * len(heading), *rows]
    ]
    return "".join(f"| {line} |\n" for line in lines)


def flags(op: dict[str, Any]) -> str:
    rows = [
        [
            f"`{' '.join(['--' + each['name'], *each['value'].split()])}`",
            each["help"],
            each["allowed"],
            "required" if each["form"] == "required" else each["default"],
        ]
        for each in op["parameters"]
    ]
    if extra := op["extra"]:
        rows.append([f"`--{extra['input']['name']} FILE`", extra["help"], "", ""])
    types = ", ".join(f"`{name}`" for name in op["inputs"][0]["types"])
    return f"It takes {types}.\n\n" + table(["flag", "meaning", "values", "default"], rows)


def columns(op: dict[str, Any]) -> str:
    return table(
        ["column", "meaning"],
        [[f"`{each['name']}`", each["help"]] for each in (op["wider_table"] or op["table"])["columns"]],
    )


def with_tables(page: str, operators: dict[str, Any]) -> str:
    writers = {"flags": flags, "columns": columns}
    return TABLE.sub(lambda found: f"{found[1]}{writers[found[2]](operators[found[3]])}\n{found[4]}", page)


if __name__ == "__main__":
    operators = described(sys.argv[1])
    for path in DOCS.glob("*.md"):
        path.write_text(with_tables(path.read_text(), operators))
