"""`python -m pixelproof audit`: verifies and times every library that is installed."""

import argparse
import importlib
import json
import multiprocessing
import os
import subprocess
import sys
import tempfile
from concurrent.futures import ProcessPoolExecutor, ThreadPoolExecutor
from concurrent.futures.process import BrokenProcessPool
from pathlib import Path

from . import _core
from ._adapters import LIBRARIES, Adapter
from ._candidate import Candidate
from ._descriptors import OPERATORS
from ._observations import Json
from ._results import save_results
from ._timer import Timings, timings_from, visitor
from ._verifier import verify

ONE_FRAME = "*-1080p"


def adapters_of(library: str) -> list[Adapter]:
    adapters: list[Adapter] = importlib.import_module(f"._adapters.{library}", __package__).ADAPTERS
    return adapters


def verify_adapter(adapter: Adapter, cases: int, seed: int) -> Json:
    verdict = verify(adapter.op, adapter.fn, cases=cases, seed=seed, isolated=True, **adapter.keywords)
    print(verdict, end="\n\n", flush=True)
    for finding in verdict._record["findings"]:
        if adapter.documents(finding):
            finding["kind"] = "convention"
    return verdict._record


def verify_npp(cases: int, seed: int, folder: Path) -> list[Json]:
    with tempfile.TemporaryDirectory() as scratch:
        results = Path(scratch) / "npp.json"
        flags = [f"--cases={cases}", f"--seed={seed}", f"--json={results}", f"--save={folder}"]
        done = subprocess.run(
            [_core.program(), "verify", "--variant=npp-*", *flags],
            stderr=subprocess.PIPE,
            text=True,
            check=False,
        )
        if not results.exists():
            raise ImportError(done.stderr.strip().removeprefix("pixelproof: --variant: "))
        verdicts: list[Json] = json.loads(results.read_text())["verdicts"]
    return [
        each | {"status": "differs", "failed": False} if each["status"] == "fail" else each
        for each in verdicts
    ]


def built_from_commit() -> str:
    with tempfile.TemporaryDirectory() as scratch:
        listing = Path(scratch) / "list.json"
        subprocess.run([_core.program(), "list", f"--json={listing}"], stdout=subprocess.DEVNULL, check=True)
        return str(json.loads(listing.read_text())["context"]["commit"])


def time_together(libraries: list[str], suite: str) -> Timings:
    """Each workload is made once, for all. A library that computes on the CPU gets only the single frames."""
    adapters = [each for library in libraries if library != "npp" for each in adapters_of(library)]
    variants = ["npp-*" if "npp" in libraries else "auto"]
    parts = []
    for op in OPERATORS:
        visitors = [
            visitor(Candidate(op, each.fn, each.keywords), each.note) for each in adapters if each.op == op
        ]
        on_gpu = [(variant, on_host, prepare) for variant, on_host, prepare in visitors if not on_host]
        for name, globs, entered in (("full", [ONE_FRAME], visitors), (suite, [], on_gpu)):
            if entered or "npp" in libraries:
                parts.append(timings_from(_core.bench_suite(op, name, globs, variants, False, entered)))
                if parts[-1].rows:
                    print(parts[-1], end="\n\n", flush=True)
    return Timings(parts[0].context, [row for part in parts for row in part.rows])


def time_libraries(libraries: list[str], suite: str) -> tuple[list[Timings], list[Json]]:
    """In another process. If that fails, each library gets its own, and the one to blame gets a verdict."""
    try:
        with ProcessPoolExecutor(1, multiprocessing.get_context("spawn")) as pool:
            return [pool.submit(time_together, libraries, suite).result()], []
    except (BrokenProcessPool, RuntimeError) as error:
        if len(libraries) == 1:
            return [], [timing_failure(libraries[0], error)]
    apart = [time_libraries([library], suite) for library in libraries]
    return [each for timings, _ in apart for each in timings], [
        each for _, failed in apart for each in failed
    ]


def timing_failure(library: str, error: Exception) -> Json:
    finding = {"kind": "failure", "message": f"while it was timed: {error}", "case": "", "diagnosis": []}
    blank = dict.fromkeys(("accuracy", "repeatability", "library", "not_run", "output_hash"), "")
    return blank | {
        "op": "timing",
        "variant": library,
        "role": "peer",
        "status": "differs",
        "failed": False,
        "cases": 1,
        "findings": [finding],
    }


def parse(arguments: list[str]) -> argparse.Namespace:
    parser = argparse.ArgumentParser(
        prog="pixelproof audit", description="Verify and time the installed libraries."
    )
    parser.add_argument(
        "libraries", nargs="*", metavar="LIBRARY", help=f"any of npp, {', '.join(LIBRARIES)}; by default all"
    )
    parser.add_argument("--json", type=Path, default=Path("audit.json"), help="default audit.json")
    parser.add_argument("--cases", type=int, default=60, help="for each function; default 60")
    parser.add_argument("--seed", type=int, default=1)
    parser.add_argument("--suite", choices=["none", "quick", "headline", "full"], default="quick")
    parsed = parser.parse_args(arguments)
    if unknown := set(parsed.libraries) - {"npp", *LIBRARIES}:
        parser.error(f"there is no adapter for {min(unknown)}")
    if parsed.cases < 1 or parsed.seed < 0:
        parser.error("--cases must be at least 1, and --seed at least 0")
    if parsed.json.is_dir() or not os.access(parsed.json.parent, os.W_OK):
        parser.error(f"{parsed.json}: it cannot be written")
    return parsed


def main(arguments: list[str]) -> int:
    """What it finds in a library fails nothing: `compare` gates an upgrade."""
    options = parse(arguments)
    present, not_run = [], []
    verdicts: list[Json] = []
    adapters: list[Adapter] = []
    for library in options.libraries or ["npp", *LIBRARIES]:
        try:
            if library == "npp":
                verdicts += verify_npp(
                    options.cases, options.seed, options.json.parent / "pixelproof-findings"
                )
            else:
                adapters += adapters_of(library)
            present.append(library)
        except ImportError as error:
            not_run.append(f"{library}: {error}")
    with ThreadPoolExecutor(len(os.sched_getaffinity(0))) as pool:
        verdicts += pool.map(lambda each: verify_adapter(each, options.cases, options.seed), adapters)

    context: Json = {
        "command": ["pixelproof", "audit", *arguments],
        "commit": built_from_commit(),
        "seed": options.seed,
        "not_loaded": not_run,
    }
    rows: dict[str, Json] = {}
    if _core.default_backend() != "gpu":
        not_run.append("timings: they need a GPU")
    elif present and options.suite != "none":
        parts, failures = time_libraries(present, options.suite)
        verdicts += failures
        for timings in parts:
            context |= timings.context
            rows |= {row["name"]: row for row in timings.rows if row["name"] not in rows}
    for reason in not_run:
        print(f"not run: {reason}")
    if not verdicts:
        print("pixelproof: nothing was checked: none of these libraries can run here", file=sys.stderr)
        return 3
    save_results(options.json, context, verdicts=verdicts, benchmarks=list(rows.values()))
    faulty = sum(bool(each["findings"]) for each in verdicts)
    unsure = sum(each["status"] == "inconclusive" for each in verdicts)
    print(f"{len(verdicts)} checked, {faulty} with findings, {unsure} inconclusive; see {options.json}")
    return 0
