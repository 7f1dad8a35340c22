"""Small cases whose answers follow from the definitions, through `auto` and through the reference."""

import csv
import json
from pathlib import Path

import numpy as np
import pytest

CASES = [
    json.loads(line) for line in Path(__file__).with_name("known_answers.jsonl").read_text().splitlines()
]


def as_array(entry):
    return np.array(entry["data"], entry["dtype"])


@pytest.mark.parametrize("variant", ["auto", "reference"])
@pytest.mark.parametrize("case", CASES, ids=lambda case: f"{case['op']}: {case['name']}")
def test_known_answer(on_backend, case, variant):
    program = on_backend
    output = "stats.csv" if case["op"] in ("label-stats", "measure") else "out.npy"
    command = ["run", case["op"], "-o", output, "--variant", variant, *case["flags"], *program.backend]
    command += [program.save(f"in{index}.npy", as_array(entry)) for index, entry in enumerate(case["inputs"])]
    for flag, entry in case.get("files", {}).items():
        command += [f"--{flag}", program.save(f"{flag}.npy", as_array(entry))]
    if case.get("refused"):
        program.refuses("pixelproof: ", *command)
        return

    program(*command, *(["--stats", "stats.csv"] if case["op"] == "label" else []))
    if "output" in case:
        got, right = np.load(program.folder / output), as_array(case["output"])
        assert (got.dtype, got.shape, got.tobytes()) == (right.dtype, right.shape, right.tobytes())
    if "table" in case:
        rows = csv.DictReader((program.folder / output).read_text().splitlines())
        assert [{name: float(text) for name, text in row.items()} for row in rows] == case["table"]
    if "stats" in case:
        _, *rows = csv.reader((program.folder / "stats.csv").read_text().splitlines())
        assert [list(map(float, row)) for row in rows] == [
            [*row, row[8] / row[2], row[9] / row[2]] for row in case["stats"]
        ]
