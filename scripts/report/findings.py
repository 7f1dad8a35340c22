"""Reads the findings of `verify`, `check`, `audit` and `sanitize` into one shape."""

import re
import shlex
from dataclasses import dataclass, replace
from pathlib import PurePosixPath
from typing import Any

Json = dict[str, Any]
ErrorMap = tuple[tuple[float, ...], ...]

MOST_MAPPED_SIDE = 48
# The kind of finding that an observation explains, where that is not its own.
EXPLAINS = {"race": "unrepeatable"}


@dataclass(frozen=True)
class Line:
    file: str
    number: int
    source: str  # Empty when the results do not hold it.

    @classmethod
    def parse(cls, place: Json) -> "Line":
        return cls(str(place["file"]), int(place["line"]), str(place.get("source", "")))

    def is_named_in(self, message: str) -> bool:
        name = re.escape(PurePosixPath(self.file).name)
        return bool(re.search(rf" {name}:{self.number}\b", message))


@dataclass(frozen=True)
class Finding:
    kind: str
    message: str
    case: str = ""
    input: tuple[str, ...] = ()
    cause: str = ""
    near: tuple[tuple[str, float], ...] = ()  # Causes that explain only a share of the wrong samples.
    remedies: tuple[tuple[str, str], ...] = ()  # Causes, each with what to change.
    closest: str = ""
    cure: str = ""
    lines: tuple[Line, ...] = ()
    error_map: ErrorMap = ()
    replay: str = ""
    replays_alone: bool = True  # If not, `replay` repeats the run that found it.
    observations: tuple["Finding", ...] = ()

    @property
    def map_may_be_cut(self) -> bool:
        return MOST_MAPPED_SIDE in (len(self.error_map), *map(len, self.error_map))

    @classmethod
    def of_program(cls, entry: Json) -> "Finding":
        return cls(
            kind="meant " * bool(entry["meant"]) + ("note" if entry["note"] else str(entry["kind"])),
            message=str(entry["message"]),
            cure=str(entry["cure"]),
            lines=tuple(dict.fromkeys(map(Line.parse, entry["places"]))),
            replay=str(entry["replay"]),
        )


def error_map_of(entry: Json) -> ErrorMap:
    rows = tuple(
        tuple(float("nan" if value is None else value) for value in row) for row in entry.get("error_map", ())
    )
    if len({len(row) for row in rows}) > 1 or () in rows:
        raise ValueError("an error map that is not a rectangle")
    return rows


def command_to_repeat(command: list[str]) -> str:
    """Without `--json`, so that it overwrites no results."""
    if command[1:2] == ["audit"]:  # The program that CMake builds has no such command.
        command = ["python", "-m", "pixelproof", *command[1:]]
    pairs = zip(["", *command], command, strict=False)
    return shlex.join(word for before, word in pairs if "--json" not in (before, word.partition("=")[0]))


def run_again(verdict: Json, context: Json) -> str:
    """Flawed variants are caught by a run of everything, which is too long to repeat for one."""
    if verdict["role"] == "flawed" and verdict["status"] != "fail" and "seed" in context:
        flags = {"variant": verdict["variant"], "backend": context["backend"], "seed": context["seed"]}
        words = ["pixelproof", "verify", verdict["op"], *(f"--{name}={each}" for name, each in flags.items())]
        return shlex.join([*words, *context.get("kernel_flags", ())])
    return command_to_repeat(context["command"])


def observed(verdict: Json, context: Json) -> tuple[Finding, ...]:
    """The simulator's observations that are neither notes nor meant."""
    known = {(line.file, line.number): line for line in map(Line.parse, verdict.get("sources", ()))}
    return tuple(
        Finding(
            kind=str(entry["kind"]),
            message=str(entry["message"]),
            lines=tuple(
                dict.fromkeys(
                    known.get((line.file, line.number), line) for line in map(Line.parse, entry["places"])
                )
            ),
            replay=run_again(verdict, context),
            replays_alone=False,
        )
        for entry in verdict.get("observations", ())
        if not entry["note"] and not entry["meant"]
    )


def finding_of(entry: Json, verdict: Json, context: Json) -> Finding:
    message = str(entry["message"])
    return Finding(
        kind=str(entry["kind"]),
        message=message,
        case=str(entry["case"]),
        input=tuple(map(str, entry.get("input", ()))),
        cause=str(entry.get("cause", "")),
        near=tuple((str(each["cause"]), float(each["share"])) for each in entry.get("near", ())),
        remedies=tuple((str(each["cause"]), str(each["change"])) for each in entry.get("remedies", ())),
        closest=str(entry.get("closest", {}).get("text", "")),
        lines=tuple(
            line for line in map(Line.parse, verdict.get("sources", ())) if line.is_named_in(message)
        ),
        error_map=error_map_of(entry),
        replay=shlex.join(["pixelproof", "replay", entry["case_file"], *context.get("kernel_flags", ())])
        if "case_file" in entry
        else run_again(verdict, context),
        replays_alone="case_file" in entry,
    )


def findings_of(verdict: Json, context: Json) -> tuple[Finding, ...]:
    """Each observation goes with the finding that it explains, or else with the first."""
    findings = [finding_of(entry, verdict, context) for entry in verdict["findings"]]
    kinds = [finding.kind for finding in findings]
    for observation in observed(verdict, context) if findings else ():
        kind = EXPLAINS.get(observation.kind, observation.kind)
        at = kinds.index(kind) if kind in kinds else 0
        findings[at] = replace(findings[at], observations=(*findings[at].observations, observation))
    # A line of source says more than the wrong value that came of it.
    return tuple(sorted(findings, key=lambda finding: not (finding.lines or finding.observations)))
