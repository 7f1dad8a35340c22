"""`bench`: a function on the program's own timer, beside `auto` and the copy."""

import json
import os
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from . import _core
from ._candidate import Candidate, Item, listed
from ._images import HostArray, Packed, pack, unpack
from ._kernel import Kernel
from ._observations import Json
from ._parameters import Flags, flags_from
from ._results import save_results
from ._run import Answer, Run

POISON = 0xCD

Entry = tuple[Callable[[], None], Callable[[], list[Answer]]]


@dataclass(frozen=True)
class Timings:
    """The rows are those of a results file: see docs/files.md."""

    context: Json
    rows: list[Json]

    def __str__(self) -> str:
        copies = {row["workload"]: row["real_time"] for row in self.rows if row["role"] == "copy"}
        width = max(len(row["name"]) for row in self.rows)
        lines = [f"{self.context['device']:{width}}   time (us)  of a copy"]
        for row in self.rows:
            time = row.get("real_time")
            figures = f"{time:10.1f}  {copies[row['workload']] / time:9.1%}" if time else ""
            result = row.get("error_message") or row.get("check", "")
            if not row.get("held", True):
                result += "; not held, so the host's time is in it"
            lines.append(f"{row['name']:{width}}  {figures:21}  {result}".rstrip())
        return "\n".join(lines)

    def save(self, path: str | os.PathLike[str]) -> None:
        save_results(path, self.context, benchmarks=self.rows)


def one_of_each_kind(items: list[Item]) -> list[Item]:
    """Whether a function takes an item is slow to tell for large images, and depends on no more than this."""

    def kind(item: Item) -> str:
        finite = [each.dtype.kind != "f" or np.isfinite(each).all() for each in item.inputs]
        return repr((item.flags, [(each.shape, each.dtype) for each in item.inputs], finite))

    return list({kind(item): item for item in items}.values())


def visitor(candidate: Candidate, note: str = "") -> tuple[str, bool, Callable[..., Entry | None]]:
    library = candidate.library

    def prepare(packed: list[tuple[Flags, list[Packed]]], stream: int) -> Entry | None:
        items = [Item(flags, list(map(unpack, inputs))) for flags, inputs in packed]
        if not candidate.accepts(one_of_each_kind(items)) or not all(
            map(candidate.is_within_contract, items)
        ):
            return None
        with library.on_stream(stream):
            run = Run(candidate, items, POISON)

        def work() -> None:
            with library.on_stream(stream):
                run.call()

        def answers() -> list[Answer]:
            with library.on_stream(stream):
                return run.answers()

        return work, answers

    note = "; ".join(filter(None, ["on the CPU" if library.on_host else "", note]))
    return json.dumps(candidate.variant | {"note": note}), library.on_host, prepare


def timings_from(text: str) -> Timings:
    results = json.loads(text)
    return Timings(results["context"], results["benchmarks"])


def bench(
    op: str,
    fn: Callable[..., Any],
    *,
    suite: str = "quick",
    workloads: str | list[str] = "*",
    inputs: Sequence[HostArray] | None = None,
    variants: str | list[str] = "auto",
    warm: bool = False,
    **keywords: Any,
) -> Timings:
    """Checks `fn`, then times it on a suite's workloads or on your `inputs`. It needs a GPU."""
    if isinstance(fn, Kernel):
        raise TypeError("a pixelproof.kernel copies and checks at each launch, so its time would say nothing")
    candidate = Candidate(op, fn, keywords)
    if candidate.contract and candidate.contract["in_place"] == "always":
        raise ValueError("a function that works only in place cannot be repeated, and so not timed")
    rest = listed(variants), warm, [visitor(candidate)]
    if inputs is None:
        timings = timings_from(_core.bench_suite(op, suite, listed(workloads), *rest))
    else:
        batches = [list(each) if each.ndim == 4 else [each] for each in map(np.asarray, inputs)]
        items = [list(map(pack, item)) for item in zip(*batches, strict=True)]
        timings = timings_from(
            _core.bench_input(op, flags_from(candidate.known, candidate.stated), items, *rest)
        )
    if not any(row["variant"] == candidate.name for row in timings.rows):
        raise ValueError(
            f"{candidate.name} was not timed: no workload fits these keywords; try another suite, or inputs="
        )
    return timings
