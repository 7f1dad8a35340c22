"""Runs clang-tidy on every file that the host compiler builds. Usage: tidy.py BUILD_FOLDER [PATH_PART...]

clang-tidy cannot read nvcc's commands, so kernels are checked through their simulator commands.
"""

import json
import os
import re
import subprocess
import sys
import tempfile
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

GCC_ONLY_FLAGS = ["--extra-arg=-Wno-unused-command-line-argument", "--extra-arg=-Wno-unknown-warning-option"]
# Clang cannot read GCC's, and without it a missing include shows.
PRECOMPILED_HEADER = re.compile(r'-include "?/.*cmake_pch\.hxx"?')


def main(build: Path, parts: list[str]) -> int:
    commands = [
        entry | {"command": PRECOMPILED_HEADER.sub("", entry["command"])}
        for entry in json.loads((build / "compile_commands.json").read_text())
        if "-x cu " not in entry["command"]
        and not Path(entry["file"]).is_relative_to(build.resolve())
        and "site-packages" not in entry["file"]
        and any(part in entry["file"] for part in parts or [""])
    ]
    with tempfile.TemporaryDirectory() as folder:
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
