"""Runs clang-tidy on every file that is built. Usage: tidy.py BUILD_FOLDER [PATH_PART...]"""

import json
import os
import re
import shlex
import subprocess
import sys
import tempfile
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

ROOT = Path(__file__).resolve().parent.parent
GCC_ONLY_FLAGS = [
    "--extra-arg=-Wno-unknown-pragmas",
    "--extra-arg=-Wno-unused-command-line-argument",
    "--extra-arg=-Wno-unknown-warning-option",
]
# Clang cannot read GCC's precompiled header, and without it a missing include shows. The others tune GCC.
UNREADABLE_FLAGS = re.compile(r'-include "?/.*cmake_pch\.hxx"?|-m(move|store)-max=\d+|-fpeel-loops')


def for_clang(command: str, file: str, stubs: str) -> str:
    """Clang cannot read nvcc's flags. It checks device code too when it compiles for the host."""
    if "-x cu " not in command:
        return UNREADABLE_FLAGS.sub("", command)
    nvcc, *flags = shlex.split(command)
    kept = [
        flag.replace("-isystem=", "-isystem")
        for before, flag in zip(["", *flags], flags, strict=False)
        if flag.startswith(("-I", "-D", "-U", "-isystem")) or before == "-isystem"
    ]
    toolkit = Path(nvcc).resolve().parent.parent
    cuda = ["-x", "cuda", "--cuda-host-only", f"--cuda-path={toolkit}", "-nocudalib", "-std=c++20"]
    headers = [f"-isystem{toolkit}/include/cccl", f"-idirafter{stubs}"]
    warnings = ["-Wall", "-Wextra", "-Wno-missing-field-initializers", "-Wno-unknown-cuda-version"]
    return shlex.join(["clang++", *cuda, *headers, *warnings, *kept, file])


def files_in(entry: dict[str, str], build: Path) -> list[dict[str, str]]:
    """Each file of a unit is checked alone, since some checks look only at the main file."""
    unit = Path(entry["file"])
    if not unit.is_relative_to(build / "units"):
        return [entry]
    files = [str(ROOT / name) for name in re.findall(r'#include "(.*)"', unit.read_text())]
    return [entry | {"file": file, "command": entry["command"].replace(str(unit), file)} for file in files]


def main(build: Path, parts: list[str]) -> int:
    with tempfile.TemporaryDirectory() as folder:
        commands = [
            entry | {"command": for_clang(entry["command"], entry["file"], folder)}
            for unit in json.loads((build / "compile_commands.json").read_text())
            for entry in files_in(unit, build.resolve())
            if not Path(entry["file"]).is_relative_to(build.resolve())
            and "site-packages" not in entry["file"]
            and any(part in entry["file"] for part in parts or [""])
        ]
        (Path(folder) / "curand_mtgp32_kernel.h").touch()  # Clang includes it, and not every toolkit has it.
        (Path(folder) / "compile_commands.json").write_text(json.dumps(commands))

        def check(file: str) -> bool:
            tidy = ["clang-tidy", "--quiet", "-p", folder, *GCC_ONLY_FLAGS, file]
            done = subprocess.run(tidy, capture_output=True, text=True, check=False)
            if done.returncode != 0:
                print(done.stdout or done.stderr, flush=True)
            return done.returncode == 0

        with ThreadPoolExecutor(len(os.sched_getaffinity(0))) as pool:
            passed = list(pool.map(check, sorted({entry["file"] for entry in commands})))
    print(f"clang-tidy: {sum(passed)} of {len(passed)} files are clean")
    return 0 if passed and all(passed) else 1


if __name__ == "__main__":
    sys.exit(main(Path(sys.argv[1]), sys.argv[2:]))
