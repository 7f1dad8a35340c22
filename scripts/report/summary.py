"""Merges runs, and works out what a report says about them."""

import re
from collections import defaultdict
from collections.abc import Callable, Hashable, Iterable
from dataclasses import dataclass, replace
from functools import cached_property
from statistics import geometric_mean
from typing import TypeVar

from results import INCONCLUSIVE, NOT_JUDGED, Run, Timing, Verdict
from wording import times

Item = TypeVar("Item")
Key = TypeVar("Key", bound=Hashable)

NOT_RUN = "not run"
# When shards disagree, the earliest of these stands. A flaw that one shard caught is caught.
STATUS_ORDER = ("fail", "differs", "caught", "missed", INCONCLUSIVE, "pass", NOT_RUN)
CHECKS = ("law", "sweep", "size")
MEMORY_KINDS = {"memory", "uninitialised"}
NOT_ABOUT_VALUES = MEMORY_KINDS | {"unrepeatable", "failure"}


def grouped(items: Iterable[Item], key: Callable[[Item], Key]) -> dict[Key, list[Item]]:
    groups: dict[Key, list[Item]] = defaultdict(list)
    for item in items:
        groups[key(item)].append(item)
    return groups


def time_of(row: Timing) -> float:
    return row.microseconds or float("inf")


def library_of(peer: Timing) -> str:
    return peer.library or peer.variant


def lead_of(row: Timing | None, rival: Timing | None) -> float | None:
    """None is claimed by a wrong row, nor unless both were held."""
    if (
        row
        and rival
        and row.microseconds
        and rival.microseconds
        and row.held
        and rival.held
        and not row.wrong
    ):
        return rival.microseconds / row.microseconds
    return None


@dataclass(frozen=True)
class Contest:
    """The rows of one workload in one run."""

    rows: list[Timing]

    @property
    def first(self) -> Timing:
        return self.rows[0]

    @property
    def name(self) -> str:
        return self.first.workload + ("" if self.first.cold else " (warm L2)")

    @property
    def contestants(self) -> list[Timing]:
        return sorted((row for row in self.rows if row.role != "copy"), key=time_of)

    @property
    def copy(self) -> float | None:
        return next((row.microseconds for row in self.rows if row.role == "copy"), None)

    @property
    def winner(self) -> Timing | None:
        """The fastest exact variant. `auto` wins only when it ran alone, since it is one of the others."""
        sound = [row for row in self.contestants if row.role == "own" and row.claims_exact and not row.wrong]
        sound.sort(key=lambda row: row.variant == "auto")
        return sound[0] if sound else None

    @property
    def yours(self) -> list[Timing]:
        return [row for row in self.contestants if row.is_yours]

    @property
    def peers(self) -> list[Timing]:
        return [row for row in self.contestants if row.role == "peer" and row.microseconds and not row.error]

    @property
    def best_peer(self) -> Timing | None:
        """Of those that were held: the others' times say nothing of their kernels."""
        return next((row for row in self.peers if row.held), None)

    @property
    def lead(self) -> float | None:
        return lead_of(self.winner, self.best_peer)

    @property
    def lead_text(self) -> str:
        if self.lead:
            return times(self.lead)
        return "no lead claimed" if self.peers else "no peer ran"

    @property
    def not_held(self) -> list[str]:
        """The rows that were left out of the lead. One that beat the best peer even so says that."""
        bar = time_of(self.best_peer) if self.best_peer else 0
        return [
            row.variant + (" (faster)" if row.role == "peer" and time_of(row) < bar else "")
            for row in (self.winner, *self.peers)
            if row and not row.held
        ]

    def lead_over(self, library: str) -> float | None:
        """Over the fastest of its rows that was held."""
        peer = next((row for row in self.peers if row.held and library_of(row) == library), None)
        return lead_of(self.winner, peer)

    def share(self, row: Timing | None) -> float | None:
        return self.copy / row.microseconds if self.copy and row and row.microseconds else None


def contests_of(runs: list[Run]) -> list[Contest]:
    """A later file's measurement of a workload on a device replaces an earlier one's, variant by variant.

    A sweep has a section of its own, since its workloads would bury the others.
    """
    rows = {
        (row.device, row.workload, row.cold, row.role, row.variant): row
        for run in runs
        for row in run.timings
        if not row.drawn
    }
    groups = grouped(rows.values(), lambda row: (row.device, row.workload, row.cold))
    return [Contest(group) for group in groups.values()]


def reading_order(contest: Contest) -> tuple[str, str]:
    """By operator and name, with k5 before k15."""
    return contest.first.op, re.sub(r"\d+", lambda digits: digits[0].zfill(9), contest.name)


def merged_verdicts(runs: list[Run]) -> list[Verdict]:
    merged = []
    verdicts = (verdict for run in runs for verdict in run.verdicts)
    for parts in grouped(verdicts, lambda each: (each.device, each.op, each.variant, each.library)).values():
        findings = grouped(
            (finding for part in parts for finding in part.findings), lambda finding: finding.kind
        )
        decisive = next(
            (part for status in STATUS_ORDER for part in parts if part.status == status), parts[0]
        )
        # Shards with one seed ran the same cases.
        cases = sum(
            max(part.cases for part in same) for same in grouped(parts, lambda part: part.seed).values()
        )
        merged.append(
            replace(
                decisive,
                cases=cases,
                findings=tuple(same[0] for same in findings.values()),
                observations=max((part.observations for part in parts), key=len),
            )
        )
    return merged


@dataclass(frozen=True)
class Standing:
    """One line of the matrix."""

    op: str
    variant: str
    role: str
    library: str
    cases: int
    status: str
    exact: str
    repeatable: str
    memory_safe: str
    share: float | None


def standing(verdict: Verdict | None, timed: list[tuple[Contest, Timing]]) -> Standing:
    shares = [share for contest, row in timed if (share := contest.share(row))]
    speed = geometric_mean(shares) if shares else None
    wrong_when_timed = any(row.check == "wrong" for _, row in timed)
    varied_when_timed = any(row.varied for _, row in timed)
    known = verdict or timed[0][1]
    if verdict is None or verdict.status == NOT_RUN:
        unjudged = "timed, not judged" if all(row.check == NOT_JUDGED for _, row in timed) else "not verified"
        status = f"{NOT_RUN}: {verdict.not_run}" if verdict else unjudged
        exact = "no" if wrong_when_timed else NOT_RUN
        repeatable = "no" if varied_when_timed else NOT_RUN
        return Standing(
            known.op, known.variant, known.role, known.library, 0, status, exact, repeatable, NOT_RUN, speed
        )
    kinds = {finding.kind for finding in verdict.findings}
    inconclusive = verdict.status == INCONCLUSIVE
    # A run that dies shows nothing else, and nor do too few cases.
    passed = "unknown" if inconclusive or kinds & {"failure", "memory"} else "yes"
    always_exact = verdict.accuracy == "exact" and all(row.check != "bounded" for _, row in timed)
    exact = passed if always_exact or passed != "yes" else "bounded"
    repeatable = passed if verdict.repeatability == "bitwise" else "not claimed"
    safe = passed
    if verdict.is_of_a_file:  # Nothing ran.
        repeatable = safe = NOT_RUN
    status = verdict.status
    if inconclusive:
        status = ": ".join(filter(None, [status, verdict.inconclusive]))
    elif status == "differs" and kinds == {"convention"}:
        status = "convention"
    # Timed images are far larger than generated cases, and may take another path through a library.
    elif status == "pass" and wrong_when_timed:
        status = "wrong when timed"
    elif status == "pass" and varied_when_timed and verdict.repeatability == "bitwise":
        status = "varied when timed"
    return Standing(
        known.op,
        known.variant,
        known.role,
        known.library,
        verdict.cases,
        status,
        exact="no" if kinds - NOT_ABOUT_VALUES or wrong_when_timed else exact,
        repeatable="no" if "unrepeatable" in kinds or varied_when_timed else repeatable,
        memory_safe="no" if kinds & MEMORY_KINDS else safe,
        share=speed,
    )


@dataclass(frozen=True)
class DeviceSummary:
    name: str
    contests: list[Contest]
    verdicts: list[Verdict]

    @property
    def any_not_held(self) -> bool:
        return any(not row.held for contest in self.contests for row in contest.rows)

    @property
    def title(self) -> str:
        """CPU libraries run as they are; only kernels are simulated."""
        return "CPU, with kernels on the simulator" if self.name == "simulator" else self.name

    @property
    def by_operator(self) -> dict[str, list[Contest]]:
        return grouped(self.contests, lambda contest: contest.first.op)

    @property
    def failed_winners(self) -> list[str]:
        failed = {(verdict.op, verdict.variant) for verdict in self.verdicts if verdict.status == "fail"}
        winners = (contest.winner for contest in self.contests if contest.winner)
        return [f"{row.op}/{row.chosen}" for row in winners if (row.op, row.chosen) in failed]

    @property
    def checks(self) -> list[Verdict]:
        return [verdict for verdict in self.verdicts if verdict.role in CHECKS]

    @cached_property
    def standings(self) -> list[Standing]:
        pairs = ((contest, row) for contest in self.contests for row in contest.contestants)
        timed = grouped(pairs, lambda pair: (pair[1].op, pair[1].variant))
        verified = {(verdict.op, verdict.variant) for verdict in self.verdicts}
        lines = [
            standing(verdict, timed.get((verdict.op, verdict.variant), []))
            for verdict in self.verdicts
            if verdict.role not in CHECKS
        ]
        lines += [
            standing(None, rows) for key, rows in timed.items() if key not in verified and key[1] != "auto"
        ]
        return sorted(lines, key=lambda line: (line.op, line.role, line.variant))


def summarise(runs: list[Run]) -> list[DeviceSummary]:
    """Devices with timings come first."""
    contests = grouped(contests_of(runs), lambda contest: contest.first.device)
    verdicts = grouped(merged_verdicts(runs), lambda verdict: verdict.device)
    return [
        DeviceSummary(name, sorted(contests.get(name, []), key=reading_order), verdicts.get(name, []))
        for name in {**contests, **verdicts}
    ]
