"""Too little memory, a full disk, a killed run and a shared cache give no false verdict, and lose nothing."""

import os
import resource
import signal
import subprocess
import time

import numpy as np
import pytest

from conftest import PROGRAM, ROOT

SIZED = ROOT / "tests/sanitized/sized.cu"


def limited(kind, most):
    def limit():
        signal.signal(signal.SIGXFSZ, signal.SIG_IGN)  # A write then fails, as on a full disk.
        resource.setrlimit(kind, (most, most))

    return limit


def cost_of(*command, folder):
    """Processor seconds and peak kibibytes, with its children's."""
    with subprocess.Popen([PROGRAM, *map(str, command)], cwd=folder, stdout=subprocess.DEVNULL) as running:
        _, status, used = os.wait4(running.pid, 0)
    assert status == 0
    return np.array([used.ru_utime + used.ru_stime, used.ru_maxrss])


@pytest.fixture(scope="module")
def built(tmp_path_factory):
    cache = tmp_path_factory.mktemp("cache")
    command = [PROGRAM, "sanitize", SIZED, "--runs=1", "--", "1"]
    subprocess.run(command, env=os.environ | {"XDG_CACHE_HOME": str(cache)}, check=True, capture_output=True)
    [program] = (cache / "pixelproof").iterdir()
    return program


@pytest.mark.parametrize(("mebibytes", "call"), [(40_000, "cudaMalloc"), (100, "cudaMemcpy")])
def test_too_little_memory_is_no_verdict(pixelproof, built, mebibytes, call):
    cap = limited(resource.RLIMIT_DATA, 512 << 20)
    done = pixelproof("sanitize", built, "--", mebibytes, status=3, preexec_fn=cap)
    assert f"ran out of this machine's memory in {call}" in done.stderr


def test_a_program_that_the_system_kills_is_no_finding(pixelproof):
    (pixelproof.folder / "killed").write_text("#!/bin/sh\nkill -KILL $$\n")
    (pixelproof.folder / "killed").chmod(0o755)
    pixelproof.refuses("memory runs out", "sanitize", "killed", status=3)


def test_a_journal_that_cannot_be_written_is_no_finding(pixelproof, built):
    done = pixelproof("sanitize", built, "--", 1, status=3, preexec_fn=limited(resource.RLIMIT_FSIZE, 16))
    assert "is the disk full?" in done.stderr


def test_a_full_disk_leaves_the_old_output(pixelproof):
    pixelproof.save("in.npy", np.zeros((300, 300), np.uint8))
    pixelproof.save("out.npy", np.ones((2, 2), np.uint8))
    command = ["run", "border", "in.npy", "-o", "out.npy", "--variant=reference"]
    pixelproof.refuses("out.npy: cannot write it", *command, preexec_fn=limited(resource.RLIMIT_FSIZE, 4096))


def test_runs_share_a_cache_with_one_that_was_killed(tmp_path):
    def start():
        return subprocess.Popen(
            [PROGRAM, "sanitize", SIZED, "--runs=1", "--", "1"],
            env=os.environ | {"XDG_CACHE_HOME": str(tmp_path)},
            stdout=subprocess.PIPE,
            text=True,
            start_new_session=True,
        )

    with start() as killed:
        while killed.poll() is None and not any(tmp_path.glob("pixelproof/building-*/includes.d")):
            time.sleep(0.01)
        os.killpg(killed.pid, signal.SIGKILL)
    [abandoned] = tmp_path.glob("pixelproof/*")
    os.utime(abandoned, (0, 0))
    for running in [start(), start()]:
        assert f"{1 << 20}\n\nno finding" in running.communicate()[0]
    [kept] = tmp_path.glob("pixelproof/*")
    assert kept.is_file()


def test_ten_times_the_memory_costs_sanitize_about_ten_times(built, tmp_path):
    small, large = (cost_of("sanitize", built, "--runs=1", "--", size, folder=tmp_path) for size in (2, 20))
    assert (large < 20 * small).all()
    assert large[1] < 40 * (20 << 10)


def test_ten_times_the_pixels_cost_check_about_ten_times(pixelproof, rng):
    def cost_for(rows):
        image = rng.integers(0, 256, (rows, 1920), np.uint8)
        pixelproof.run("blur", image, size=3, variant="reference")
        return cost_of("check", "blur", "in0.npy", "--size=3", "--got=out.npy", folder=pixelproof.folder)

    assert (cost_for(2000) < 20 * cost_for(200)).all()
