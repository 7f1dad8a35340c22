"""Kernels in NumPy, with a switch for each fault. They share nothing with the models that `check` has."""

import json
import re
import subprocess
from dataclasses import dataclass, field

import numpy as np

from conftest import PROGRAM

PADS = {
    "constant": "constant",
    "replicate": "edge",
    "reflect": "symmetric",
    "reflect101": "reflect",
    "wrap": "wrap",
}
ROUNDINGS = {
    "nearest-even": np.rint,
    "toward-zero": np.trunc,
    "nearest-away": lambda x: np.trunc(x + np.copysign(0.5, x)),
}


def half_up(values):
    return np.floor(values + 0.5)


def clamped(values, dtype):
    return np.clip(values, np.iinfo(dtype).min, np.iinfo(dtype).max).astype(dtype)


def padded(image, pads, sides):
    """`pads` and `sides` are top, bottom, left and right."""
    for index, (pad, side) in enumerate(zip(pads, sides, strict=True)):
        axis, is_after = divmod(index, 2)
        own = image if not is_after else image.take(range(pads[index - 1], image.shape[axis]), axis)
        widths = [(0, 0)] * image.ndim
        widths[axis] = (0, pad) if is_after else (pad, 0)
        wider = np.pad(own, widths, PADS[side])
        before = image.take(range(image.shape[axis] - own.shape[axis]), axis)
        image = np.concatenate([before, wider], axis)
    return image


@dataclass
class Filter:
    weights: np.ndarray
    divisor: int = 1
    delta: float = 0
    sides: tuple = ("replicate",) * 4
    shift: tuple = (0, 0)  # Of the anchor, down and across.
    read: object = None  # What it sees of the image.
    total: object = None  # From the terms and the divisor, to the quotient.
    rounding: object = np.rint
    store: object = clamped

    def terms(self, image):
        image = (self.read(image) if self.read else image).astype(float)
        height, width = self.weights.shape
        top, left = height // 2 + self.shift[0], width // 2 + self.shift[1]
        spare = 1 + max(map(abs, self.shift))
        pads = [each + spare for each in (top, height - 1 - top, left, width - 1 - left)]
        wide = padded(image, pads, self.sides)[spare:, spare:]
        return np.array(
            [
                [
                    self.weights[y, x] * wide[y : y + image.shape[0], x : x + image.shape[1]]
                    for x in range(width)
                ]
                for y in range(height)
            ]
        )

    def __call__(self, image, dtype=None):
        terms = self.terms(image)
        quotient = self.total(terms, self.divisor) if self.total else terms.sum((0, 1)) / self.divisor
        return self.store(self.rounding(quotient + self.delta), dtype or image.dtype)


@dataclass
class Over:
    """Bytes of `over`, with premultiplied output."""

    straight: bool
    top_term: object = None  # From a product of two bytes, to a level.
    bottom_term: object = None
    whole: object = None
    alpha: object = None  # From the two alphas.
    rounding: object = np.rint

    def __call__(self, top, bottom):
        top, bottom = top.astype(float), bottom.astype(float)
        alphas = top[..., 3:], bottom[..., 3:]
        weights = [
            np.concatenate(
                [
                    np.repeat(each, 3, 2) if self.straight else np.full(top[..., :3].shape, 255),
                    np.full(each.shape, 255),
                ],
                2,
            )
            for each in alphas
        ]
        upper, lower = top * weights[0], bottom * weights[1] * (255 - alphas[0]) / 255
        if self.top_term and self.straight:
            upper[..., :3] = 255 * self.top_term(upper[..., :3])
        if self.bottom_term:
            lower = 255 * self.bottom_term(lower)
        levels = self.whole(upper + lower) if self.whole else (upper + lower) / 255
        if self.alpha:
            levels[..., 3:] = self.alpha(*alphas)
        return clamped(self.rounding(levels), np.uint8)


@dataclass
class Report:
    fits: list  # Of sets of names.
    near: dict  # From names to shares.
    finding: dict = field(repr=False)
    text: str

    @property
    def exact(self):
        return set().union(*self.fits)


def explain(folder, op, inputs, got, **flags):
    """What `check` makes of a wrong output. A flag whose value is an array is given as a file."""

    def typed(name, value):
        if not isinstance(value, np.ndarray):
            return str(value)
        np.save(folder / f"{name}.npy", value)
        return f"{name}.npy"

    command = [PROGRAM, "check", op, *(typed(f"in{index}", each) for index, each in enumerate(inputs))]
    command += [
        f"--{name.strip('_').replace('_', '-')}={typed(name, value)}"
        for name, value in (flags | {"got": np.asarray(got)}).items()
    ]
    done = subprocess.run([*command, "--json=out.json"], cwd=folder, capture_output=True, text=True)
    assert done.returncode == 1, done.stdout + done.stderr
    report = json.loads((folder / "out.json").read_text())
    [finding] = report["verdicts"][0]["findings"]
    named = [
        set(re.findall(r"(?:^|\) and )([a-z0-9-]+) \(", each)) for each in finding["cause"].split("; or ")
    ]
    fits = named if report["diagnosis"] else []
    assert set().union(*fits) == set(report["diagnosis"])
    remedied = {each["cause"] for each in finding.get("remedies", []) if each["change"]}
    assert remedied == {*report["diagnosis"], *(each["cause"] for each in report["near"])}
    return Report(fits, {each["cause"]: each["share"] for each in report["near"]}, finding, done.stdout)


def explain_filter(folder, asked, image, got):
    weights = asked.weights.astype(np.float32)
    return explain(
        folder, "filter", [image], got, weights=weights, divisor=asked.divisor, border=asked.sides[0]
    )


BINOMIAL = np.outer([1, 4, 6, 4, 1], [1, 4, 6, 4, 1]).astype(float)
LOPSIDED = np.array([[1.0, 2, 0], [0, 3, 1], [5, 0, 3]])
SMOOTH, SKEWED = Filter(BINOMIAL, 256), Filter(LOPSIDED, 15)
