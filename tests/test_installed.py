"""An installed folder, moved elsewhere."""

import os
import shutil
import subprocess
import sys

import pytest

from conftest import PROGRAM, ROOT


def output_of(*command, **options):
    done = subprocess.run(command, capture_output=True, text=True, **options)
    assert done.returncode == 0, done.stdout + done.stderr
    return done.stdout


@pytest.fixture
def installed(tmp_path):
    build = PROGRAM.parent.parent
    if not (build / "CMakeCache.txt").exists():
        pytest.skip("not a build folder")
    output_of("cmake", "--install", build, "--prefix", tmp_path / "first")
    return shutil.move(tmp_path / "first", tmp_path / "moved here")


def test_it_brings_its_libraries(installed):
    if "x86_64-conda" in (PROGRAM.parent.parent / "CMakeCache.txt").read_text():
        pytest.skip("conda's linker flags put the environment's libraries first")
    libraries = output_of("ldd", installed / "bin/pixelproof")
    for name in ("libpixelproof", "libgmp", "libpng", "libtiff", "libbenchmark"):
        assert f"{installed}/bin/../lib/{name}" in libraries


def test_it_verifies_a_kernel_and_reports(installed, tmp_path):
    program = installed / "bin/pixelproof"
    (tmp_path / "mine.cu").write_text(output_of(program, "new", "convert"))
    output_of(
        program, "verify", "convert", "--kernel=mine.cu", "--cases=5", "--json=verify.json", cwd=tmp_path
    )
    output_of(program, "report", "verify.json", "-o", "report", cwd=tmp_path)
    assert "my-convert" in (tmp_path / "report/index.html").read_text()


def test_a_program_builds_against_it(installed, tmp_path):
    output_of(
        "cmake",
        "-GNinja",
        "-S",
        ROOT / "examples/cpp",
        "-B",
        tmp_path / "built",
        f"-DCMAKE_PREFIX_PATH={installed}",
    )
    output_of("cmake", "--build", tmp_path / "built")
    assert (
        output_of(tmp_path / "built/count-blobs") == "blob 1: 3 pixels from x 0\nblob 2: 2 pixels from x 4\n"
    )


def test_its_python_package_imports(installed):
    code = "import numpy, pixelproof; print(pixelproof.blur(numpy.full((1, 1), 9, 'u1'), 3))"
    assert (
        output_of(sys.executable, "-c", code, env=os.environ | {"PYTHONPATH": str(installed / "python")})
        == "[[1]]\n"
    )
