"""`pixelproof compare`: what got worse between two result files."""

import sys
from collections import Counter
from collections.abc import Iterator
from statistics import median

from results import INCONCLUSIVE, Run, Timing, Verdict

# A change: whether it is a regression, the row, and what happened.
Change = tuple[bool, str, str]

FEWEST_ROUNDS = 3


def likely_range(rounds: tuple[float, ...]) -> tuple[float, float]:
    """Where the true median lies. With seven rounds, the second and sixth hold it seven times in eight."""
    ordered = sorted(rounds)
    trimmed = 1 if len(ordered) >= 7 else 0
    return ordered[trimmed], ordered[-1 - trimmed]


def speed_change(old: Timing, new: Timing, threshold: float) -> str:
    """`faster`, `slower` or `same` when the rounds' whole spread agrees, and otherwise `unclear`."""
    if min(len(old.rounds), len(new.rounds)) < FEWEST_ROUNDS:
        return "unclear"
    (old_low, old_high), (new_low, new_high) = likely_range(old.rounds), likely_range(new.rounds)
    least, most = new_low / old_high, new_high / old_low
    if least > 1 + threshold:
        return "slower"
    if most < 1 / (1 + threshold):
        return "faster"
    return "same" if least >= 1 / (1 + threshold) and most <= 1 + threshold else "unclear"


def timing_changes(name: str, old: Timing, new: Timing, threshold: float) -> Iterator[Change]:
    if new.wrong and not old.wrong:
        yield True, name, f"newly wrong: {new.error or new.remark}"
    elif new.drawn and new.check == "not run":
        yield False, name, f"not run: {new.remark}"
    elif old.repeatable and old.output_hash != new.output_hash and not (old.wrong and new.check == "exact"):
        yield True, name, "output changed"
    if old.rounds and new.rounds:
        change = speed_change(old, new, threshold)
        if change == "faster" and new.held and not old.held:
            change = "unclear"  # It may have lost only the host's time.
        before, after = median(old.rounds), median(new.rounds)
        regression = change == "slower" and old.role != "copy"
        unheld = " and ".join(age for age, row in (("old", old), ("new", new)) if not row.held)
        figures = f"{before:.1f} -> {after:.1f} us ({after / before - 1:+.1%})"
        yield regression, name, f"{change}: {figures}" + (f"; not held: {unheld}" if unheld else "")


def verdict_changes(name: str, old: Verdict, new: Verdict) -> Iterator[Change]:
    if new.status == "not run" and old.status != "not run":
        yield True, name, f"missing: {new.not_run}"
        return
    if new.status == INCONCLUSIVE:
        # Too few cases show nothing: not that it is the same, nor that a finding is fixed.
        yield old.status != INCONCLUSIVE, name, f"{INCONCLUSIVE}: {new.inconclusive}"
        return
    if old.role == "flawed":
        yield new.status == "missed" and old.status != "missed", name, new.status
        return
    before, after = ({finding.kind for finding in verdict.findings} for verdict in (old, new))
    changes = [(True, name, f"new finding: {kind}") for kind in sorted(after - before)]
    changes += [(False, name, f"fixed: {kind}") for kind in sorted(before - after)]
    same_cases = (old.seed, old.cases) == (new.seed, new.cases)
    repeatable = old.repeatability == "bitwise" and not before & {"unrepeatable", "uninitialised", "memory"}
    if same_cases and repeatable and before == after and old.output_hash != new.output_hash:
        changes.append((True, name, "output changed"))
    yield from changes or [
        (False, name, f"now conclusive: {new.status}" if old.status == INCONCLUSIVE else "same")
    ]


def changes_between(old: Run, new: Run, threshold: float) -> Iterator[Change]:
    if old.backend != new.backend:
        yield True, "back end", f"changed: {old.backend} -> {new.backend}"
    timings = {(row.workload, row.variant, row.cold): row for row in new.timings}
    for row in old.timings:
        name, later = f"{row.workload}/{row.variant}", timings.get((row.workload, row.variant, row.cold))
        yield from timing_changes(name, row, later, threshold) if later else [(True, name, "missing")]
    verdicts = {(verdict.op, verdict.variant): verdict for verdict in new.verdicts}
    for verdict in old.verdicts:
        name, again = f"{verdict.op}/{verdict.variant}", verdicts.pop((verdict.op, verdict.variant), None)
        yield from (
            verdict_changes(name, verdict, again)
            if again
            else [(verdict.status != "not run", name, "missing")]
        )
    for added in verdicts.values():
        yield (
            added.status in ("fail", "differs", "missed", INCONCLUSIVE),
            f"{added.op}/{added.variant}",
            f"added: {added.status}",
        )


def compare(old: Run, new: Run, threshold: float) -> int:
    if old.device != new.device:
        print(f"pixelproof: warning: the devices differ: {old.device} and {new.device}", file=sys.stderr)
    changes = list(changes_between(old, new, threshold))
    width = max(len(name) for _, name, _ in changes)
    for regression, name, what in changes:
        print(f"{name:{width}}  {what}{'  REGRESSION' if regression else ''}")
    counts = Counter(what.split(":")[0] for _, _, what in changes)
    regressions = sum(regression for regression, _, _ in changes)
    print(", ".join(f"{count} {what}" for what, count in counts.items()) + f"; regressions: {regressions}")
    return 1 if regressions else 0
