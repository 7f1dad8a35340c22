"""Answers "is everything right?". Whatever was not checked keeps the answer from being a plain yes."""

from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass, replace

from findings import Finding
from results import INCONCLUSIVE, JUDGED, Run, Timing, Verdict
from summary import CHECKS, NOT_RUN, DeviceSummary, grouped
from wording import counted, listed

FAILED = ("fail", "missed")
TALLIED_AS = {
    "pass": "passed",
    "differs": "differed",
    "convention": "differed",
    "wrong when timed": "differed",
    "varied when timed": "differed",
    "timed, not judged": "not verified",
}


@dataclass(frozen=True)
class Failure:
    subject: str
    op: str
    where: str
    findings: tuple[Finding, ...]


@dataclass(frozen=True)
class Correctness:
    tone: str  # good, partial or bad
    title: str
    failures: list[Failure]
    checked: list[str]
    gaps: list[str]  # Each keeps the tone from being good.
    asides: list[str]  # About peers and flawed variants, which fail nothing.


def is_on_trial(verdict: Verdict) -> bool:
    """A peer or a flawed variant can fail only when the user named it."""
    return verdict.status == "fail" or verdict.is_of_a_file or verdict.role not in ("peer", "flawed")


def is_conclusive(verdict: Verdict) -> bool:
    return verdict.status not in (NOT_RUN, INCONCLUSIVE) and verdict.cases > 0


def name_of(entry: Verdict | Timing) -> str:
    return f"{entry.op}/{entry.variant}"


def on_trial_when_timed(run: Run) -> list[Timing]:
    return [row for row in run.timings if row.role not in ("peer", "copy")]


def failures_in(runs: list[Run], devices: list[DeviceSummary]) -> Iterator[Failure]:
    for run in runs:
        if run.program and run.program.status not in ("pass", INCONCLUSIVE):
            yield Failure(run.program.name, "", "", run.program.findings)
    for device in devices:
        for verdict in (each for each in device.verdicts if each.status in FAILED):
            missed = Finding("missed", "It is flawed on purpose, and the verifier did not find its flaw.")
            findings = (missed,) * (verdict.status == "missed") + verdict.findings
            where = (
                "" if verdict.is_of_a_file else ", on ".join(filter(None, [verdict.library, device.title]))
            )
            yield Failure(name_of(verdict), verdict.op, where, findings)
    for run in runs:
        wrong = (row for row in on_trial_when_timed(run) if row.broke_claim)
        for name, rows in grouped(wrong, name_of).items():
            first = rows[0]
            why = first.error or first.remark or ("its output is wrong" if first.wrong else "two runs differ")
            message = f"{listed(row.workload for row in rows)}: {why}"
            kind = "wrong" if first.check == "wrong" else "error" if first.error else "varied"
            finding = Finding(f"{kind} when timed", message, replay=run.again, replays_alone=False)
            yield Failure(name, first.op, run.device, (finding,))
        told = {f"{row.workload}/{row.variant}: {row.error}" for row in on_trial_when_timed(run)}
        for error in run.sweep.errors if run.sweep else ():
            if error not in told:
                finding = Finding("error when timed", error, replay=run.again, replays_alone=False)
                yield Failure("the sweep", "", run.device, (finding,))


def passes(verdicts: list[Verdict], noun: str) -> str:
    return f"{sum(each.status == 'pass' for each in verdicts)} of {counted(len(verdicts), noun)} passed"


def checked_in(runs: list[Run], devices: list[DeviceSummary]) -> Iterator[str]:
    for run in runs:
        if run.program:
            yield f"{run.program.name}: {run.program.summary}"
    for device in devices:
        judged = [each for each in device.verdicts if is_on_trial(each) and is_conclusive(each)]
        counts = []
        if variants := [each for each in judged if each.role not in CHECKS and not each.is_of_a_file]:
            trials = counted(sum(each.cases for each in variants), "trial")
            # An operator's variants share their cases.
            by_operator = grouped(variants, lambda each: each.op).values()
            cases = counted(sum(max(each.cases for each in same) for same in by_operator), "sampled case")
            counts.append(f"{passes(variants, 'variant')}, in {trials} on at least {cases}")
        if checks := [each for each in judged if each.role in CHECKS]:
            counts.append(passes(checks, "other check"))
        if counts:
            yield f"{device.title}: {'; '.join(counts)}."
        if files := [each for each in judged if each.is_of_a_file]:
            yield f"{passes(files, 'output file')}, on the given input alone."
    if timed := [row for run in runs for row in on_trial_when_timed(run) if row.check in JUDGED]:
        sampled = "; a sweep samples its outputs" * any(row.drawn for row in timed)
        kept = sum(not row.broke_claim for row in timed)
        yield f"{kept:,} of {counted(len(timed), 'timed output')} passed, peers aside{sampled}."


def timed_but_unverified(runs: list[Run], devices: list[DeviceSummary]) -> Iterator[str]:
    verified = {(each.device, each.op, each.variant) for device in devices for each in device.verdicts}
    rows = (row for run in runs for row in on_trial_when_timed(run) if row.microseconds)
    lacking = (row for row in rows if (row.device, row.op, row.chosen or row.variant) not in verified)
    for device, group in grouped(lacking, lambda row: row.device).items():
        ops = sorted({row.op for row in group})
        names = ops if len(ops) > 1 else [f"{row.op}/{row.chosen or row.variant}" for row in group]
        yield f"Timed but not verified on {device}: {listed(names, 5)}."


def gaps_in(runs: list[Run], devices: list[DeviceSummary]) -> Iterator[str]:
    for run in runs:
        if run.program and run.program.status == INCONCLUSIVE:
            yield f"Inconclusive: {run.program.name}."
    trials = [verdict for device in devices for verdict in device.verdicts if is_on_trial(verdict)]
    if few := [each for each in trials if each.status != NOT_RUN and not is_conclusive(each)]:
        yield f"Too few cases: {listed(map(name_of, few))}."
    if skipped := [each for each in trials if each.status == NOT_RUN]:
        yield f"Not run: {listed(map(name_of, skipped))}."
    if raised := [each for each in trials if each.observations]:
        kinds = listed(seen.kind for each in raised for seen in each.observations)
        yield f"Outputs were right, but the simulator raised {kinds}: {listed(map(name_of, raised))}."
    if bound := [each for each in trials if each.contract]:
        yield f"Checked only within a contract: {listed(map(name_of, bound))}."
    yield from timed_but_unverified(runs, devices)


def mixtures_in(runs: list[Run]) -> Iterator[str]:
    if len(builds := {run.build: None for run in runs}) > 1:
        yield f"The results are from {len(builds)} different commits."
    if len(cards := {run.device: None for run in runs if run.backend == "gpu"}) > 1:
        yield f"The results are from {len(cards)} different cards: {listed(cards)}."


def asides_in(runs: list[Run], devices: list[DeviceSummary]) -> Iterator[str]:
    lines = [line for device in devices for line in device.standings if line.status != "fail"]
    for title, group in (
        ("Peers", [line for line in lines if line.role == "peer" and line.library]),
        ("Flawed on purpose", [line for line in lines if line.role == "flawed"]),
    ):
        # Of one variant's verdicts on several devices, one that ran counts, and a pass counts last.
        same = grouped(group, lambda line: (line.op, line.variant)).values()
        chosen = (max(each, key=lambda line: (line.cases > 0, line.status != "pass")) for each in same)
        statuses = (line.status.partition(":")[0] for line in chosen)
        if counts := Counter(TALLIED_AS.get(status, status) for status in statuses):
            yield f"{title}: {', '.join(f'{count} {words}' for words, count in counts.most_common())}."
    if absent := [reason.partition(":")[0] for run in runs for reason in run.not_loaded]:
        yield f"Not loaded, so not run: {listed(absent)}."


def correctness_of(runs: list[Run], devices: list[DeviceSummary]) -> Correctness:
    answer = Correctness(
        tone="partial",
        title="Nothing was verified",
        failures=list(failures_in(runs, devices)),
        checked=list(checked_in(runs, devices)),
        gaps=list(dict.fromkeys([*gaps_in(runs, devices), *mixtures_in(runs)])),
        asides=list(asides_in(runs, devices)),
    )
    verdicts = [verdict for device in devices for verdict in device.verdicts if is_conclusive(verdict)]
    if answer.failures:
        return replace(
            answer, tone="bad", title=f"No: {listed(each.subject for each in answer.failures)} failed"
        )
    if any(map(is_on_trial, verdicts)) or any(run.program and run.program.status == "pass" for run in runs):
        if answer.gaps:
            return replace(answer, title="Nothing failed, but there are gaps")
        return replace(answer, tone="good", title="Yes, in all that was checked")
    if verdicts:
        who = "peers" if any(verdict.role == "peer" for verdict in verdicts) else "flawed variants"
        return replace(answer, title=f"Only {who} were verified")
    if any(row.check in JUDGED for run in runs for row in run.timings):
        return replace(answer, title="Only the timed outputs were checked")
    return answer
