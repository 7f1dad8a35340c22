"""The README and the walk-throughs show what their commands print. A line of ... stands for any text."""

import os
import re
import subprocess
import sys
from pathlib import Path

import pytest

from conftest import PROGRAM, ROOT

PAGES = [
    "README.md",
    "docs/changes-between-runs.md",
    "docs/differs-from-a-library.md",
    "docs/which-is-fastest.md",
]


def squeezed(text):
    return " ".join(text.split())


@pytest.mark.parametrize("page", PAGES)
def test_a_page_shows_what_its_commands_print(tmp_path, page):
    for folder in ("examples", "reports"):
        (tmp_path / folder).symlink_to(ROOT / folder)
    environment = os.environ | {
        "PATH": f"{PROGRAM.parent}:{Path(sys.executable).parent}:{os.environ['PATH']}"
    }
    transcript = "".join(re.findall(r"```console\n(.*?)```", (ROOT / page).read_text(), re.DOTALL))
    steps = re.findall(r"^\$ (.*)\n((?:(?!\$ ).*\n)*)", transcript, re.MULTILINE)
    assert steps
    for command, shown in steps:
        done = subprocess.run(
            command, shell=True, cwd=tmp_path, env=environment, capture_output=True, text=True
        )
        assert done.returncode in (0, 1), done.stderr
        parts = [re.escape(squeezed(part)) for part in re.split(r"^ *\.\.\.$", shown, flags=re.MULTILINE)]
        assert re.fullmatch(".*".join(parts), squeezed(done.stdout)), f"$ {command}\n{done.stdout}"
