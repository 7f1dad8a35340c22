import os
import subprocess
from pathlib import Path

import numpy as np
import pytest

ROOT = Path(__file__).parent.parent
PROGRAM = Path(os.environ.get("PIXELPROOF", ROOT / "build/bin/pixelproof")).absolute()


class Program:
    """pixelproof, in a folder of its own."""

    def __init__(self, folder, backend=None):
        self.folder = folder
        self.backend = ["--backend", backend] if backend else []

    def __call__(self, *arguments, status=0, **options):
        done = subprocess.run(
            [PROGRAM, *map(str, arguments)], cwd=self.folder, capture_output=True, text=True, **options
        )
        if "BMP needs stb" in done.stderr:
            pytest.skip("built without stb")
        assert done.returncode == status, done.stdout + done.stderr
        return done

    def save(self, name, array):
        np.save(self.folder / name, array)
        return name

    def run(self, op, *arrays, **flags):
        """An operator's output array. A flag whose value is an array is given as a file."""
        inputs = [self.save(f"in{index}.npy", array) for index, array in enumerate(arrays)]
        typed = [
            f"--{name.replace('_', '-')}="
            + (self.save(f"{name}.npy", value) if isinstance(value, np.ndarray) else str(value))
            for name, value in flags.items()
        ]
        self("run", op, *inputs, "-o", "out.npy", *typed, *self.backend)
        return np.load(self.folder / "out.npy")

    def refuses(self, words, *arguments, status=2, **options):
        """The command fails with one line that has these words, and changes no file."""
        before = self.contents()
        message = self(*arguments, status=status, **options).stderr
        assert words in message
        assert message.count("\n") == 1, message
        assert self.contents() == before

    def contents(self):
        return {path: path.read_bytes() for path in self.folder.rglob("*") if path.is_file()}


@pytest.fixture(scope="session")
def has_gpu():
    return subprocess.run([PROGRAM, "list"], capture_output=True, text=True, check=True).stdout.startswith(
        "back end: gpu"
    )


@pytest.fixture
def pixelproof(tmp_path):
    return Program(tmp_path)


@pytest.fixture(params=["sim", "gpu"])
def on_backend(request, tmp_path, has_gpu):
    if request.param == "gpu" and not has_gpu:
        pytest.skip("no GPU")
    return Program(tmp_path, request.param)


@pytest.fixture
def on_gpu(tmp_path, has_gpu):
    if not has_gpu:
        pytest.skip("no GPU")
    return Program(tmp_path, "gpu")


@pytest.fixture(autouse=True)
def _own_kernel_cache(tmp_path_factory, monkeypatch):
    monkeypatch.setenv("XDG_CACHE_HOME", str(tmp_path_factory.getbasetemp()))


@pytest.fixture
def rng():
    return np.random.default_rng(1)


@pytest.fixture
def grey(rng):
    return rng.integers(0, 256, (24, 37), np.uint8)


@pytest.fixture
def colour(rng):
    return rng.integers(0, 256, (24, 37, 3), np.uint8)
