"""Getting started: what is said of an old system or compiler, the version, and completion."""

import json
import os
import shutil
import subprocess

import pytest

import pixelproof as pp
from conftest import PROGRAM, ROOT


def with_programs(folder, **scripts):
    """An environment in which these come first."""
    for name, script in scripts.items():
        path = folder / name.replace("_", "-")
        path.write_text(f"#!/bin/sh\n{script}\n")
        path.chmod(0o755)
    rest = {name: value for name, value in os.environ.items() if name not in ("CUDACXX", "CONDA_DEFAULT_ENV")}
    return rest | {"PATH": f"{folder}:{PROGRAM.parent}:{os.environ['PATH']}"}


OLD_NVCC = 'test "$1" = --version && echo "Cuda compilation tools, release 11.5, V11.5.119"'


@pytest.mark.parametrize("script", [OLD_NVCC, "true", "false"], ids=["old", "silent", "failing"])
def test_an_nvcc_that_cannot_serve_is_passed_over(pixelproof, script):
    environment = with_programs(pixelproof.folder, nvcc=script)
    (pixelproof.folder / "sources/nvcc").mkdir(parents=True)
    environment["PATH"] = f"{pixelproof.folder}/sources:{environment['PATH']}"
    done = pixelproof("sanitize", ROOT / "examples/shared_sum.cu", "-DWITH_BARRIER", env=environment)
    assert "no finding" in done.stdout


def test_the_build_passes_over_an_old_nvcc(tmp_path):
    script = tmp_path / "find.cmake"
    script.write_text(f'include("{ROOT}/cmake/find_nvcc.cmake")\nmessage("chose ${{CMAKE_CUDA_COMPILER}}")')
    environment = with_programs(tmp_path, nvcc=OLD_NVCC) | {"CUDA_PATH": str(tmp_path)}
    said = subprocess.run(
        ["cmake", "-P", script], env=environment, capture_output=True, text=True, check=True
    ).stderr
    assert f"Passing over {tmp_path}/nvcc" in said
    assert f"chose {tmp_path}" not in said


@pytest.mark.skipif(not shutil.which("dpkg"), reason="no dpkg")
def test_ubuntu_22_is_refused_before_anything_is_installed(tmp_path):
    changes = f"touch {tmp_path}/changed"
    environment = with_programs(tmp_path, dpkg_query="echo 2.35-0ubuntu3.8", apt_get=changes, sudo=changes)
    command = [ROOT / "scripts/install-dependencies", "scripts/requirements.txt"]
    done = subprocess.run(command, env=environment, capture_output=True, text=True)
    assert done.returncode == 3
    assert "Nothing was changed" in done.stderr
    assert not (tmp_path / "changed").exists()


def test_everything_gives_one_version(pixelproof):
    pixelproof("verify", "border", "--variant=auto", "--cases=1", "--json=verify.json")
    recorded = json.loads((pixelproof.folder / "verify.json").read_text())["context"]["pixelproof"]
    assert pixelproof("--version").stdout == f"pixelproof {recorded}\n"
    assert recorded == pp.__version__
    assert f"pixelproof-{recorded}-" in (ROOT / "examples/ci/sanitize.yml").read_text()


@pytest.mark.parametrize(
    ("typed", "offered"),
    [
        ("rep", ["replay", "repro", "report"]),
        ("verify blur lab", ["label", "label-stats"]),
        ("run gau", ["gaussian"]),
        ("run gaussian --si", ["--sigma", "--size"]),
        ("run blur a.png --border ref", ["reflect", "reflect101"]),
        ("verify --backend = s", ["sim"]),
        ("run blur pho", []),
        ("verify --json ''", []),
    ],
)
def test_bash_completes(tmp_path, typed, offered):
    script = f"""eval "$(pixelproof completion bash)"
        COMP_WORDS=(pixelproof {typed}); COMP_CWORD=$((${{#COMP_WORDS[@]}} - 1))
        _pixelproof; echo "${{COMPREPLY[@]}}"
    """
    done = subprocess.run(
        ["bash", "-ec", script], env=with_programs(tmp_path), capture_output=True, text=True, check=True
    )
    assert done.stdout.split() == offered


@pytest.mark.skipif(not shutil.which("zsh"), reason="no zsh")
@pytest.mark.parametrize(
    ("typed", "completed"),
    [
        ("run gau", "run gaussian"),
        ("run gaussian --sig", "run gaussian --sigma"),
        ("verify --backend s", "verify --backend sim"),
        ("verify --backend=s", "verify --backend=sim"),
        ("run blur pho", "run blur photo.png"),
        ("verify --json=pho", "verify --json=photo.png"),
    ],
)
def test_zsh_completes(tmp_path, typed, completed):
    """A fresh shell on a terminal gets a tab, and then a key that saves its line and leaves."""
    (tmp_path / "photo.png").touch()
    (tmp_path / ".zshrc").write_text("""eval "$(pixelproof completion zsh)"
        save() { print -r -- $BUFFER >line; exit }; zle -N save; bindkey '^B' save; PS1=ready""")
    script = """zmodload zsh/zpty; zpty shell zsh -di
        zpty -r shell shown '*ready*'; zpty -wn shell $1; zpty -r shell >/dev/null"""
    command = ["zsh", "-fc", script, "zsh", f"pixelproof {typed}\t\x02"]
    environment = with_programs(tmp_path) | {"ZDOTDIR": str(tmp_path), "TERM": "xterm"}
    subprocess.run(command, env=environment, cwd=tmp_path, timeout=30)
    assert (tmp_path / "line").read_text().strip() == f"pixelproof {completed}"
