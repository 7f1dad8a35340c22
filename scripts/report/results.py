"""Reads result files. docs/files.md describes them."""

import json
import shlex
from dataclasses import dataclass
from pathlib import Path

from findings import Finding, Json, command_to_repeat, findings_of, observed

SCHEMA = "pixelproof-results"
VERSION = 1
INCONCLUSIVE = "inconclusive"
JUDGED = ("exact", "bounded", "wrong")
NOT_JUDGED = "not judged"
ALL = "all"


class BadInputError(Exception):
    """A file that cannot be used. The message names it."""


@dataclass(frozen=True)
class Launch:
    name: str
    microseconds: float
    registers: int
    shared_bytes: int
    occupancy: float


@dataclass(frozen=True)
class Timing:
    """One variant, or the copy, on one workload."""

    device: str
    op: str
    workload: str
    variant: str
    role: str
    chosen: str
    microseconds: float | None
    rounds: tuple[float, ...]
    noise: float | None
    cold: bool
    held: bool  # If not, the host's time is in this one, which is then only an upper bound.
    check: str
    claims_exact: bool
    claims_repeatable: bool
    repeatable: bool
    varied: bool
    output_hash: str
    error: str
    remark: str
    worst_error: float
    error_unit: str
    library: str
    scratch_bytes: int
    launches: tuple[Launch, ...]
    sweep: tuple[str, str, float] | None
    drawn: bool  # Its workload is one of `--suite sweep`.

    @classmethod
    def parse(cls, row: Json, device: str) -> "Timing":
        sweep = row.get("sweep")
        time = float(row["real_time"]) if "real_time" in row else None
        if time is not None and not 0 < time < float("inf"):
            raise ValueError(f"a time of {time}")
        # Version 0.1.0 judged these rows by the workload's answer, though it gave the peer another task.
        if row.get("note", "").startswith("one tall image, so wrong"):
            row = row | {"check": NOT_JUDGED, "note": "one tall image", "difference": "", "worst_error": 0}
        return cls(
            device=device,
            op=str(row["op"]),
            workload=str(row["workload"]),
            variant=str(row["variant"]),
            role=str(row["role"]),
            chosen=str(row.get("chosen", "")),
            microseconds=time,
            rounds=tuple(map(float, row.get("rounds", ()))),
            noise=None if row.get("noise") is None else float(row["noise"]),
            cold=bool(row["cold"]),
            held=bool(row.get("held", True)),
            check=str(row.get("check", "")),
            claims_exact=row.get("accuracy") == "exact",
            claims_repeatable=row.get("repeatability") == "bitwise",
            repeatable=row.get("repeatability") == "bitwise" and bool(row.get("repeated")),
            varied=not row.get("repeated", True),
            output_hash=str(row.get("output_hash", "")),
            error=str(row.get("error_message", "")),
            remark="; ".join(str(row[key]) for key in ("note", "difference") if row.get(key)),
            worst_error=float(row.get("worst_error") or 0),
            error_unit=str(row.get("error_unit", "")),
            library=str(row.get("library", "")),
            scratch_bytes=int(row.get("scratch_bytes", 0)),
            launches=tuple(
                Launch(
                    str(each["name"]),
                    float(each["microseconds"]),
                    int(each["registers"]),
                    int(each["shared_bytes"]),
                    float(each["occupancy"]),
                )
                for each in row.get("launches", ())
            ),
            sweep=(str(sweep["curve"]), str(sweep["axis"]), float(sweep["at"])) if sweep else None,
            drawn=row.get("suite") == "sweep",
        )

    @property
    def is_yours(self) -> bool:
        return self.role == "user"

    @property
    def wrong(self) -> bool:
        return self.check == "wrong" or bool(self.error)

    @property
    def broke_claim(self) -> bool:
        return self.wrong or (self.varied and self.claims_repeatable)

    @property
    def label(self) -> str:
        """Its name, with what a reader must know before comparing its time."""
        result = "wrong" if self.wrong else self.check if self.check in ("bounded", NOT_JUDGED) else ""
        marks = ", ".join(filter(None, [result, "" if self.held else "not held"]))
        return f"{self.variant} ({marks})" if marks else self.variant


@dataclass(frozen=True)
class Verdict:
    device: str
    op: str
    variant: str
    role: str
    accuracy: str
    repeatability: str
    library: str
    status: str
    not_run: str
    inconclusive: str
    cases: int
    seed: int | None
    output_hash: str
    contract: str
    inputs: str
    findings: tuple[Finding, ...]
    observations: tuple[Finding, ...]  # What the simulator raised, when no output was wrong.

    @classmethod
    def parse(cls, entry: Json, context: Json) -> "Verdict":
        names = (
            "op",
            "variant",
            "role",
            "accuracy",
            "repeatability",
            "library",
            "status",
            "not_run",
            "output_hash",
        )
        return cls(
            device=str(context["device"]),
            inconclusive=str(entry.get(INCONCLUSIVE) or ""),
            cases=int(entry["cases"]),
            seed=int(context["seed"]) if "seed" in context else None,
            contract=str(entry.get("contract") or ""),
            inputs=str(entry.get("inputs", "")),
            findings=findings_of(entry, context),
            observations=() if entry["findings"] else observed(entry, context),
            **{name: str(entry[name]) for name in names},
        )

    @property
    def is_of_a_file(self) -> bool:
        """`check` calls a user's output file a peer, of no library."""
        return self.role == "peer" and not self.library and self.status != "differs"


@dataclass(frozen=True)
class Program:
    """What `sanitize` made of it."""

    name: str
    status: str
    summary: str
    findings: tuple[Finding, ...]
    notes: tuple[Finding, ...]

    @classmethod
    def parse(cls, document: Json) -> "Program":
        findings, notes = (tuple(map(Finding.of_program, document[key])) for key in ("findings", "notes"))
        return cls(
            ", ".join(document["program"]), str(document["status"]), str(document["summary"]), findings, notes
        )


@dataclass(frozen=True)
class Rival:
    """A variant or a peer that beat `auto` by more than 10%."""

    variant: str
    is_peer: bool
    check: str
    ratio: float
    library: str


@dataclass(frozen=True)
class Drawn:
    """How `auto` did on one workload of a sweep."""

    workload: str
    op: str
    again: str
    chosen: str
    microseconds: float
    share: float
    share_of_need: float
    limit: str
    taps: float
    taps_per_second: float
    behind: tuple[Rival, ...]

    @classmethod
    def parse(cls, entry: Json, libraries: dict[str, str]) -> "Drawn":
        numbers = ("microseconds", "share", "share_of_need", "taps", "taps_per_second")
        fields: Json = {name: float(entry[name]) for name in numbers}
        if not 0 < fields["share"] <= fields["share_of_need"] < float("inf"):
            raise ValueError(f"a share of {fields['share']}, and of {fields['share_of_need']} of its need")
        fields |= {name: str(entry[name]) for name in ("workload", "op", "again", "chosen", "limit")}
        behind = (
            Rival(
                str(each["variant"]),
                each["role"] == "peer",
                str(each["check"]),
                float(each["ratio"]),
                libraries.get(each["variant"], ""),
            )
            for each in entry["behind"]
        )
        return cls(behind=tuple(behind), **fields)


@dataclass(frozen=True)
class Spread:
    """Of the shares of a copy."""

    count: int
    least: float
    lower_quartile: float
    median: float
    upper_quartile: float

    @classmethod
    def parse(cls, entry: Json) -> "Spread":
        names = ("least", "lower_quartile", "median", "upper_quartile")
        return cls(int(entry["count"]), *(float(entry[name]) for name in names))


@dataclass(frozen=True)
class Sweep:
    """What `bench --suite sweep` found."""

    seed: int
    workloads: tuple[Drawn, ...]  # The worst against its need is first.
    spreads: dict[str, Spread]  # Of each operator, and then of all.
    errors: tuple[str, ...]

    @classmethod
    def parse(cls, document: Json) -> "Sweep":
        sweep, context = document["sweep"], document["context"]
        libraries = {row["variant"]: str(row.get("library", "")) for row in document.get("benchmarks", ())}
        spreads = sweep["operators"] | ({ALL: sweep["shares"]} if "shares" in sweep else {})
        return cls(
            seed=int(context["seed"]),
            workloads=tuple(
                Drawn.parse(entry, libraries) for entry in sweep["workloads"] if "share" in entry
            ),
            spreads={name: Spread.parse(spread) for name, spread in spreads.items()},
            errors=tuple(
                f"{entry['workload']}/{error['variant']}: {error['message']}"
                for entry in sweep["workloads"]
                for error in entry.get("errors", ())
            ),
        )

    @property
    def behind(self) -> list[tuple[Drawn, Rival]]:
        """Each workload's fastest exact rival and fastest peer, the furthest ahead first."""
        pairs = {
            (drawn.workload, rival.is_peer): (drawn, rival)
            for drawn in self.workloads
            for rival in reversed(drawn.behind)
        }
        return sorted(pairs.values(), key=lambda pair: -pair[1].ratio)


@dataclass(frozen=True)
class Run:
    """One file."""

    device: str
    backend: str
    command: str
    again: str
    facts: dict[str, str]
    not_loaded: tuple[str, ...]
    timings: tuple[Timing, ...]
    verdicts: tuple[Verdict, ...]
    program: Program | None = None
    sweep: Sweep | None = None

    @property
    def build(self) -> str:
        return self.facts.get("commit") or f"unknown commit of {self.facts.get('pixelproof', 'pixelproof')}"


def parse_run(document: Json) -> Run:
    context = document["context"]
    facts = ("date", "pixelproof", "commit", "driver_cuda", "toolkit", "seed")
    return Run(
        device=str(context["device"]),
        backend=str(context["backend"]),
        command=shlex.join(context["command"]),
        again=command_to_repeat(context["command"]),
        facts={key.replace("_", " "): str(context[key]) for key in facts if context.get(key, "") != ""},
        not_loaded=tuple(map(str, context.get("not_loaded", ()))),
        timings=tuple(Timing.parse(row, str(context["device"])) for row in document.get("benchmarks", ())),
        verdicts=tuple(Verdict.parse(entry, context) for entry in document.get("verdicts", ())),
        program=Program.parse(document) if "program" in document else None,
        sweep=Sweep.parse(document) if "sweep" in document else None,
    )


def load(path: Path) -> Run:
    try:
        document = json.loads(path.read_bytes())
        if not isinstance(document, dict) or document.get("schema") != SCHEMA:
            raise BadInputError(f"{path}: it is not a {SCHEMA} file")
        if not 1 <= document["version"] <= VERSION:
            raise BadInputError(
                f"{path}: it has version {document['version']}; this pixelproof reads up to {VERSION}"
            )
        run = parse_run(document)
    except KeyError as error:
        raise BadInputError(f"{path}: the field {error} is missing") from error
    except (ValueError, TypeError, AttributeError, OverflowError, RecursionError) as error:
        raise BadInputError(f"{path}: it is damaged: {error}") from error
    if not run.timings and not run.verdicts and not run.program:
        raise BadInputError(f"{path}: it holds no timings and no verdicts")
    return run
