"""Calls a user's function on one case, and reads what it gives."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from ._candidate import Candidate, Item
from ._images import HostArray, Packed, pack
from ._libraries import Array
from ._observations import Json
from ._own_operator import as_image
from ._reference import reference
from ._tables import cells_of

GUARD_BYTES = 256

# An image, a table's cells, and the count of components.
Answer = tuple[Packed, list[list[int]], int]


NO_IMAGE: Packed = ("u8", 0, 0, 1, b"")


def sliced(volume: Answer, depth: int) -> list[Answer]:
    """The first slice has the table and the count."""
    (name, height, width, channels, contents), cells, count = volume
    size = len(contents) // depth
    images = [
        (name, height // depth, width, channels, contents[size * z : size * (z + 1)]) for z in range(depth)
    ]
    return [(images[0], cells, count), *((image, [], 0) for image in images[1:])]


class DamageError(Exception):
    """The function wrote where it should not."""


@dataclass(frozen=True)
class Prepared:
    """What a function returns to keep its set-up out of its time: `bench` repeats and times `call` alone.

    `finish` turns what `call` returned into the result. Without it, the result is `out` if the function
    names that, and otherwise what `call` returned.
    """

    call: Callable[[], Any]
    finish: Callable[[Any], Any] | None = None


@dataclass
class Placed:
    """An array between its guards, as bytes."""

    memory: Array
    before: HostArray
    rows: tuple[int, int, int, int]  # The first's start, their count, their pitch and their length.
    is_output: bool

    def rows_in(self, memory: Array) -> Array:
        start, count, pitch, length = self.rows
        return memory[start : start + count * pitch].reshape(count, pitch)[:, :length]


class Run:
    """A case in the function's own arrays, each between guard bytes."""

    def __init__(
        self, candidate: Candidate, items: Sequence[Item], poison: int, placement: Json | None = None
    ) -> None:
        self._slices = len(items) if candidate.is_volume(items[0]) else 0
        if self._slices:
            items = [Item(items[0].flags, [np.stack([item.inputs[0] for item in items])])]
        self._candidate, self._items, self._poison = candidate, items, poison
        self._library, self._placement = candidate.library, placement or candidate.plain_placement
        self._placed: list[Placed] = []
        self._outputs: list[list[Placed]] = []  # For each call, its `out`.
        self._takes = candidate.choices["takes"]
        groups = [[item] for item in items] if self._takes == "image" else [list(items)]
        self._calls = [self._arguments(group) for group in groups]
        self._prepared: dict[int, Prepared] = {}
        self._returned: list[Any] = []

    def _place(self, arrays: list[HostArray], shape: tuple[int, ...], is_output: bool) -> Array:
        """One after another. Of an output's arrays only the sizes count: it is filled with poison."""
        dtype = arrays[0].dtype
        side = self._placement["output" if is_output else "inputs"]
        count = shape[0] if len(shape) > 1 else 1
        length = sum(each.nbytes for each in arrays) // count
        step = max(side.get("alignment", 1), 16 if side.get("round_pitch") else 1)
        pitch = -(-(length + side.get("padding", 0) * dtype.itemsize) // step) * step
        start = GUARD_BYTES + side.get("offset", 0) * dtype.itemsize
        contents = np.full(start + count * pitch + GUARD_BYTES, self._poison, np.uint8)
        placed = Placed(None, contents, (start, count, pitch, length), is_output)
        if not is_output:
            rows = placed.rows_in(contents).view(dtype)
            for part, each in zip(np.split(rows, len(arrays)), arrays, strict=True):
                part[...] = each.reshape(part.shape)
        placed.memory = self._library.from_host(contents)
        self._placed.append(placed)
        samples = placed.memory[start : start + count * pitch].view(self._library.dtype(dtype))
        return samples.reshape(count, -1)[:, : length // dtype.itemsize].reshape(shape)

    def _gather(self, arrays: list[HostArray], is_output: bool = False) -> Array:
        if self._takes == "tensor":
            return self._place(arrays, (len(arrays), *np.atleast_3d(arrays[0]).shape), is_output)
        placed = [self._place([each], each.shape, is_output) for each in arrays]
        return placed if self._takes == "list" else placed[0]

    def _arguments(self, items: list[Item]) -> tuple[list[Array], dict[str, Any]]:
        candidate = self._candidate
        first_input = len(self._placed)
        images = [
            self._gather([item.inputs[index] for item in items]) for index in range(len(items[0].inputs))
        ]
        each = [candidate.parameters(item) for item in items]
        keywords = {
            name: [values[name] for values in each]
            if self._takes == "list" and not candidate.own and candidate.known[name].per_image
            else each[0][name]
            for name in each[0]
            if name in candidate.wanted
        }
        if candidate.extra and len(images) > len(candidate.described.inputs if candidate.described else []):
            keywords[candidate.extra] = images.pop()
        if self._placement["in_place"]:
            dtype = self._library.dtype(candidate.output_of(items[0])[1])
            is_list = self._takes == "list"
            keywords["out"] = [each.view(dtype) for each in images[0]] if is_list else images[0].view(dtype)
            for placed in self._placed[first_input : first_input + (len(items) if is_list else 1)]:
                placed.is_output = True
        elif "out" in candidate.wanted:
            blanks = [np.empty(*candidate.output_of(item)) for item in items]
            first = len(self._placed)
            keywords["out"] = self._gather(blanks, is_output=True)
            self._outputs.append(self._placed[first:])
        return images, keywords

    def call(self) -> None:
        self._returned.clear()  # So that the library's allocator can reuse the memory.
        for index in range(len(self._calls)):
            prepared = self._prepared.get(index)
            self._returned.append(prepared.call() if prepared else self._call_function(index))

    def _call_function(self, index: int) -> Any:
        images, keywords = self._calls[index]
        returned = self._candidate.fn(*images, **keywords)
        if not isinstance(returned, Prepared):
            return returned
        self._prepared[index] = returned
        # What the set-up wrote is not timed, so it must not count as the result.
        for placed in self._outputs[index] if self._outputs else []:
            placed.rows_in(placed.memory)[...] = self._poison
        return returned.call()

    def _result(self, index: int) -> Any:
        returned, prepared = self._returned[index], self._prepared.get(index)
        if prepared and prepared.finish:
            return prepared.finish(returned)
        return self._calls[index][1].get("out", returned) if prepared or returned is None else returned

    def check_memory(self) -> None:
        for placed in self._placed:
            changed = self._library.to_host(placed.memory) != placed.before
            changes_inside = placed.rows_in(changed).any()
            placed.rows_in(changed)[...] = False
            if changed.any():
                which = "output" if placed.is_output else "input"
                where = changed.argmax() - placed.rows[0]
                raise DamageError(f"it writes outside an {which}, at byte {where} from its start")
            if changes_inside and not placed.is_output:
                raise DamageError("it changes an input")

    def answers(self) -> list[Answer]:
        results = list(map(self._result, range(len(self._returned))))
        if self._takes != "image":
            results = list(results[0])
        if len(results) != len(self._items):
            raise ValueError(f"it returns {len(results)} outputs for {len(self._items)} images")
        answers = [self._answer(item, result) for item, result in zip(self._items, results, strict=True)]
        return sliced(answers[0], self._slices) if self._slices else answers

    def _answer(self, item: Item, result: Any) -> Answer:
        described = self._candidate.described
        output = described.output if described else ""
        if output == "table":
            right = reference(self._candidate.op, *item.inputs, **self._candidate.parameters(item))
            return NO_IMAGE, self._table(result, right), 0
        if output == "counts":
            (_, channels, bins), _ = self._candidate.output_of(item)
            counts = self._library.to_host(result)
            if counts.size != channels * bins or (counts != np.trunc(counts)).any():
                raise ValueError(
                    f"it returns {counts.dtype} of shape {counts.shape}, not {channels} x {bins} counts"
                )
            return (
                NO_IMAGE,
                [[0, *divmod(index, bins), int(count)] for index, count in enumerate(counts.ravel())],
                0,
            )
        table = None
        if "stats" in item.flags:
            result, table = result
        shape, dtype = self._candidate.output_of(item)
        image = self._library.to_host(result)
        if output == "labels" and image.dtype.kind in "iu":
            image = image.astype(dtype)
        if image.dtype != dtype or image.squeeze().shape != tuple(side for side in shape if side != 1):
            raise ValueError(f"it returns {image.dtype} of shape {image.shape}, not {dtype} of shape {shape}")
        image = image.reshape(shape)
        return (
            pack(image.reshape(-1, shape[-1]) if self._slices else as_image(image)),
            []
            if table is None
            else self._table(table, reference("label-stats", image, volume=self._slices > 0)),
            int(image.max()) if output == "labels" else 0,
        )

    def _table(self, table: Any, right: HostArray) -> list[list[int]]:
        """Columns that the function does not give are taken as right."""
        names = table.dtype.names if isinstance(table, np.ndarray) else list(table)
        columns = {name: self._library.to_host(table[name]) for name in names if name != "image"}
        rows = np.resize(right, len(next(iter(columns.values())))).astype(right.dtype)
        order = np.argsort(columns["label"], kind="stable") if "label" in columns else slice(None)
        for name, column in columns.items():
            # No one promises the sign of a zero, or the bits of a NaN.
            rows[name] = (
                np.where(np.isnan(column), np.nan, column + 0.0)[order]
                if column.dtype.kind == "f"
                else column[order]
            )
        return cells_of(rows)
