"""Plants faults at random, and counts how often `check` names a cause that was not planted.

python tests/planted_faults.py COUNT [FIRST_SEED]
"""

import sys
import tempfile
from collections import Counter
from dataclasses import dataclass, replace
from pathlib import Path

import numpy as np
from scipy import ndimage

from faulty_kernels import PADS, ROUNDINGS, Filter, Over, clamped, explain, half_up


@dataclass
class Planted:
    kind: str
    causes: set
    op: str
    inputs: list
    flags: dict
    right: np.ndarray
    got: np.ndarray


def pick(rng, *choices):
    return choices[rng.integers(len(choices))]


def draw_image(rng, shape, dtype):
    """Noise, or something as smooth as a photograph, or flat patches."""
    levels = rng.random(shape)
    texture = pick(rng, "noise", "noise", "smooth", "patches")
    if texture == "smooth":
        levels = ndimage.gaussian_filter(levels, (2, 2, 0))
        levels = (levels - levels.min()) / np.ptp(levels) * 0.96 + 0.04 * rng.random(shape)
    if texture == "patches":
        levels = levels.repeat(5, 0).repeat(7, 1)[: shape[0], : shape[1]]
    return (levels * (np.iinfo(dtype).max + 0.99)).astype(dtype)


def draw_shape(rng, channels):
    return int(rng.integers(8, 40)), int(rng.integers(10, 70)), channels


def with_pitch(pitch):
    def read(image):
        places = np.arange(image.shape[0])[:, None] * pitch + np.arange(image[0].size)
        return np.append(image, 0)[np.minimum(places, image.size)].reshape(image.shape)

    return read


def in_f32(terms, divisor):
    total = np.zeros(terms.shape[2:], np.float32)
    for term in terms.reshape(-1, *total.shape):
        total += term.astype(np.float32)
    return (total / np.float32(divisor)).astype(float)


def filter_faults(rng, asked, image):
    """By stage: the name of each fault, and the fields that it changes."""
    weights, divisor = asked.weights, asked.divisor
    steps = 2 ** int(rng.integers(6, 13))
    fine = 2 ** int(rng.integers(0, 4))
    other = pick(rng, *(each for each in PADS if each != asked.sides[0]))
    sides = pick(rng, (1, 1, 1, 1), (1, 1, 1, 1), (0, 1, 0, 1), (1, 1, 0, 0), (0, 0, 0, 1), (1, 0, 0, 0))
    row = image[0].size
    nudged = weights.copy()
    nudged.flat[rng.integers(weights.size)] += pick(rng, -1, 1, 2) * (
        1 if divisor > 1 or abs(weights).max() >= 1 else 1 / 16
    )
    cut, inner = pick(rng, np.trunc, half_up), pick(rng, np.floor, half_up)
    multiplier = pick(rng, np.floor, np.ceil)(16 * steps / divisor) / (16 * steps)
    sums = [
        ("rounding-per-term", {"total": lambda terms, by: (inner(terms * fine / by) / fine).sum((0, 1))}),
        ("f32-arithmetic", {"total": in_f32}),
        ("quantised-weights", {"weights": cut(weights / divisor * steps), "divisor": steps}),
    ]
    if divisor > 1:
        sums += [
            ("reciprocal", {"total": lambda terms, by: terms.sum((0, 1)) * multiplier}),
            ("narrow-accumulator", {"total": lambda terms, by: terms.sum((0, 1)) % 65536 / by}),
            ("unscaled", {"divisor": 1}),
            ("other-scale", {"divisor": divisor + pick(rng, 1, 2, 3)}),
        ]
    return [
        [
            (
                "wrong-pitch",
                {"read": with_pitch(pick(rng, 2 * row, row // 2, -(-row // 16) * 16, row + image.shape[2]))},
            )
        ],
        [("other-border", {"sides": tuple(other if each else asked.sides[0] for each in sides)})],
        [("shifted-anchor", {"shift": pick(rng, (1, 1), (-1, -1), (0, 1), (-1, 0))})],
        [
            *sums,
            *sums,
            ("flipped-weights", {"weights": np.flip(weights, pick(rng, 0, 1, (0, 1)))}),
            ("flipped-weights", {"weights": np.flip(weights, pick(rng, 0, 1, (0, 1)))}),
            ("transposed-window", {"weights": weights.T}),
            ("other-weights", {"weights": nudged}),
            ("other-offset", {"delta": asked.delta + pick(rng, -1, 2, 16)}),
        ],
        [("truncation", {"rounding": np.trunc}), ("other-tie-rule", {"rounding": half_up})],
        [
            ("wrap-around", {"store": lambda whole, dtype: whole.astype(np.int64).astype(dtype)}),
            ("absolute-value", {"store": lambda whole, dtype: clamped(abs(whole), dtype)}),
        ],
    ]


def draw_filter(rng):
    """An operator, its flags, and the right kernel."""
    height, width = pick(rng, (3, 3), (3, 3), (5, 5), (3, 5), (1, 3), (4, 4), (7, 7))
    border, rounding = (
        pick(rng, *PADS),
        pick(rng, "nearest-even", "nearest-even", "nearest-even", "nearest-away", "toward-zero"),
    )
    flags = {"border": border, "rounding": rounding}
    kernel = Filter(
        np.ones((height, width)), height * width, sides=(border,) * 4, rounding=ROUNDINGS[rounding]
    )
    kind = pick(rng, "box", "whole", "signed", "fractions")
    if kind == "box":
        return "blur", flags | {"size": f"{width}x{height}"}, kernel
    weights = rng.integers(-4 if kind == "signed" else 1, 9, (height, width)).astype(float)
    kernel = replace(kernel, weights=weights, divisor=max(int(weights.sum()), 1), delta=pick(rng, 0, 0, 0, 8))
    if kind == "fractions":
        weights = rng.random((height, width))
        kernel = replace(
            kernel, weights=(weights / weights.sum()).astype(np.float32).astype(float), divisor=1
        )
    return (
        "filter",
        flags
        | {"weights": kernel.weights.astype(np.float32), "divisor": kernel.divisor, "delta": kernel.delta},
        kernel,
    )


def blend_faults(rng):
    outer = pick(rng, 0, 127, 128, 129)
    divisions = [
        ("divide-by-256", {"whole": lambda product: product / 256}),
        ("approximate-255", {"whole": lambda product: (product + product // 256 + outer) // 256}),
        (
            "rounding-per-term",
            {
                "top_term": lambda product: np.rint(product / 255),
                "bottom_term": lambda product: np.rint(product / 255),
            },
        ),
    ]
    return [
        divisions,
        [
            (
                "alpha-blended-as-colour",
                {"alpha": lambda top, bottom: (top * top + bottom * (255 - top)) / 255},
            ),
            ("other-alpha", {"alpha": pick(rng, np.maximum, lambda top, bottom: top)}),
        ],
        [("truncation", {"rounding": np.trunc})],
    ]


def damaged(rng, image):
    """Samples changed at random: one or a few or many, by a level or by much, anywhere or in a patch."""
    hit = rng.random(image.shape) < pick(rng, 0, 0.003, 0.02, 0.15, 0.5)
    if rng.random() < 0.25:
        hit[: rng.integers(image.shape[0])] = hit[:, : rng.integers(image.shape[1])] = False
    hit.flat[rng.integers(image.size)] = True
    top = np.iinfo(image.dtype).max
    others = pick(
        rng,
        clamped(image + rng.choice([-1.0, 1.0], image.shape), image.dtype),
        clamped(image - 1.0, image.dtype),
        image ^ (1 << rng.integers(0, 8, image.shape)).astype(image.dtype),
        rng.integers(0, top + 1, image.shape).astype(image.dtype),
        rng.choice([0, top], image.shape).astype(image.dtype),
    )
    return np.where(hit, others, image)


def unlisted(rng, kernel, image):
    """Faults that no model has, and that no weighted sum gives."""
    noise = rng.random(image.shape)
    return pick(
        rng,
        lambda: replace(kernel, rounding=lambda value: np.floor(value + noise))(image),
        lambda: replace(kernel, rounding=lambda value: 2 * np.rint(value / 2))(image),
        lambda: replace(
            kernel,
            total=lambda terms, by: np.sqrt(abs(terms * terms).mean((0, 1))) * terms[..., 0, 0, 0].size / by,
        )(image),
        lambda: replace(
            kernel, total=lambda terms, by: np.median(terms, (0, 1)) * terms[..., 0, 0, 0].size / by
        )(image),
        lambda: np.concatenate([kernel(image[:, :7]), kernel(image[:, 7:])], 1),
        lambda: kernel(np.where(noise < 0.03, 0, image)),
        lambda: kernel(image & ~np.array(3, image.dtype)),
    )()


def plant(seed):
    """Nothing, when the faults that were drawn do not all show."""
    rng = np.random.default_rng(seed)
    kind = pick(
        rng, "one", "one", "several", "several", "in a part", "with damage", "damage", "damage", "unlisted"
    )
    if kind != "unlisted" and rng.random() < 0.2:
        shape = draw_shape(rng, 4)
        inputs = [draw_image(rng, shape, np.uint8), draw_image(rng, shape, np.uint8)]
        kernel = Over(straight=pick(rng, False, True))
        for layer in [] if kernel.straight else inputs:
            layer[..., :3] = layer[..., :3] * (layer[..., 3:] / 255)
        if kernel.straight:
            inputs[1][..., 3] = 255
        op, flags = (
            "composite",
            {"alpha_in": "straight" if kernel.straight else "premultiplied", "alpha_out": "premultiplied"},
        )
        stages = blend_faults(rng)
    else:
        inputs = [
            draw_image(rng, draw_shape(rng, pick(rng, 1, 1, 3)), pick(rng, np.uint8, np.uint8, np.uint16))
        ]
        op, flags, kernel = draw_filter(rng)
        stages = filter_faults(rng, kernel, inputs[0])

    def run(faults):
        return replace(kernel, **{name: value for _, fields in faults for name, value in fields.items()})(
            *inputs
        )

    count = {"several": pick(rng, 2, 2, 3), "damage": 0, "unlisted": 0}.get(kind, 1)
    chances = np.array([len(each) for each in stages]) ** 0.5
    faults = [
        pick(rng, *stages[index]) for index in rng.choice(len(stages), count, False, chances / chances.sum())
    ]
    right, got = run([]), run(faults)
    if any(
        np.array_equal(got, run([each for each in faults if each is not left_out])) for left_out in faults
    ):
        return None
    if kind == "in a part":
        _, x, channel = np.indices(got.shape)
        tail = x >= got.shape[1] // 8 * 8
        got = np.where(pick(rng, tail, ~tail, channel == got.shape[2] - 1), got, right)
    if kind == "with damage":
        got = np.where(rng.random(got.shape) < 0.01, got ^ 32, got)
    if kind in ("damage", "unlisted"):
        got = damaged(rng, right) if kind == "damage" else unlisted(rng, kernel, inputs[0])
    return (
        None
        if np.array_equal(got, right)
        else Planted(kind, {name for name, _ in faults}, op, inputs, flags, right, got)
    )


def outcome_of(planted, report):
    """`alike` reproduces every sample, by a cause that was not planted."""
    offered = report.fits or [set(report.near)]
    if any(each == planted.causes for each in offered) and planted.causes:
        return "named"
    if any(each and each <= planted.causes for each in offered):
        return "partly named"
    if not any(offered):
        return "none"
    return "alike" if report.fits and planted.causes else "wrong"


def trials(count, first_seed=0):
    seed = first_seed
    with tempfile.TemporaryDirectory() as folder:
        while count > 0:
            if planted := plant(seed):
                count -= 1
                yield (
                    seed,
                    planted,
                    explain(Path(folder), planted.op, planted.inputs, planted.got, **planted.flags),
                )
            seed += 1


if __name__ == "__main__":
    tally = Counter()
    for seed, planted, report in trials(*map(int, sys.argv[1:])):
        outcome = outcome_of(planted, report)
        tally[planted.kind, outcome] += 1
        if outcome != ("named" if planted.causes else "none"):
            print(f"seed {seed}, {planted.op}, {planted.kind} {sorted(planted.causes)}: {outcome}")
            print("   ", report.finding["cause"][:200], flush=True)
    for (kind, outcome), number in sorted(tally.items()):
        print(f"{kind:12} {outcome:13} {number}")
