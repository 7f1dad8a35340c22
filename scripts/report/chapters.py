"""Gathers what the results say of each operator, over all devices."""

import re
from dataclasses import dataclass, replace

from correctness import Correctness, gaps_in, is_conclusive, is_on_trial
from gallery import Gallery, OperatorPlots
from results import Run, Verdict
from speed import Speed
from summary import DeviceSummary


@dataclass(frozen=True)
class Part:
    """One operator on one device."""

    device: DeviceSummary  # With that operator's results alone.
    plots: OperatorPlots

    @property
    def speed(self) -> Speed:
        return Speed(self.device.contests)


@dataclass(frozen=True)
class Chapter:
    op: str
    anchor: str
    tone: str
    verdict: str
    gaps: list[str]
    parts: list[Part]

    def with_status(self, *statuses: str) -> list[tuple[DeviceSummary, Verdict]]:
        devices = (part.device for part in self.parts)
        return [
            (each, verdict) for each in devices for verdict in each.verdicts if verdict.status in statuses
        ]


def narrowed(device: DeviceSummary, op: str) -> DeviceSummary:
    verdicts = [verdict for verdict in device.verdicts if verdict.op == op]
    return DeviceSummary(device.name, device.by_operator.get(op, []), verdicts)


def timings_of(run: Run, op: str) -> Run:
    return replace(run, timings=tuple(row for row in run.timings if row.op == op), program=None)


def chapter_of(
    op: str, anchor: str, runs: list[Run], own: list[DeviceSummary], whole: Correctness, gallery: Gallery
) -> Chapter:
    gaps = list(gaps_in([timings_of(run, op) for run in runs], own))
    if any(failure.op == op for failure in whole.failures):
        tone, verdict = "bad", "failed"
    elif not any(is_on_trial(each) and is_conclusive(each) for device in own for each in device.verdicts):
        tone, verdict = "partial", "not verified"
    else:
        tone, verdict = ("partial", "has gaps") if gaps else ("good", "passed")
    return Chapter(
        op, anchor, tone, verdict, gaps, [Part(each, gallery.of_operator(op, each)) for each in own]
    )


def chapters_of(
    runs: list[Run], devices: list[DeviceSummary], whole: Correctness, gallery: Gallery
) -> list[Chapter]:
    ops = {op for device in devices for op in (*device.by_operator, *(each.op for each in device.verdicts))}
    chapters: dict[str, Chapter] = {}
    for op in sorted(ops):
        anchor = "op-" + re.sub(r"[^a-z0-9]+", "-", op.lower())
        while anchor in chapters:
            anchor += "-more"
        own = [each for device in devices if (each := narrowed(device, op)).contests or each.verdicts]
        chapters[anchor] = chapter_of(op, anchor, runs, own, whole, gallery)
    return list(chapters.values())
