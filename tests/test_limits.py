"""Absurd files are refused quickly in little memory, and an interrupt leaves no half-written file."""

import io
import json
import resource
import signal
import struct
import subprocess
import time

import numpy as np
import pytest
from PIL import Image

from conftest import PROGRAM
from test_files import BROKEN


def claiming(kind, true_size, false_size):
    """A picture of 57 x 43 whose header claims another size."""
    contents = io.BytesIO()
    Image.new("RGB", (57, 43)).save(contents, kind)
    data = contents.getvalue()
    for true, false in zip(true_size, false_size, strict=True):
        assert true in data
        data = data.replace(true, false, 1)
    return data


def words(layout, *numbers):
    return [struct.pack(layout, number) for number in numbers]


def document(schema, **body):
    return json.dumps({"schema": f"pixelproof-{schema}", "version": 1, **body}).encode()


HUGE_IMAGE = {"type": "f32", "width": 2**31 - 1, "height": 2**31 - 1, "channels": 4, "bytes": ""}
HUGE_CASE = {"op": "convert", "flags": {}, "items": [{"inputs": [HUGE_IMAGE], "flags": {}}], "placement": {}}
IMAGES = {name: contents for name, (contents, _) in BROKEN.items()} | {
    "huge.tif": claiming("tiff", words("<I", 57, 43), words("<I", 2**31 - 1, 2**31 - 1)),
    "large.tif": claiming("tiff", words("<I", 57, 43), words("<I", 8000, 8000)),
    "huge.bmp": claiming("bmp", words("<I", 57, 43), words("<I", 2**20, 2**20)),
    "huge.jpg": claiming("jpeg", [struct.pack(">HH", 43, 57)], [struct.pack(">HH", 65000, 65000)]),
    "huge.ppm": claiming("ppm", [b"57 43"], [b"2000000 2000000"]),
}
DOCUMENTS = {
    "empty": b"",
    "cut": document("case")[:-1],
    "deep": b"[" * 10**6,
    "deep and whole": document("case", kind="", message="", case=0).replace(
        b"0}", b"[" * 10**5 + b"]" * 10**5 + b"}"
    ),
    "a picture": BROKEN["picture.npy"][0],
    "huge case": document("case", kind="", message="", case=HUGE_CASE),
    "bare results": document("results"),
}


def refuses_within_limits(program, name, contents, *command):
    (program.folder / name).write_bytes(contents)
    before = resource.getrusage(resource.RUSAGE_CHILDREN)
    program.refuses(
        name, *command, preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_DATA, (2**30, 2**30))
    )
    after = resource.getrusage(resource.RUSAGE_CHILDREN)
    # Processor time, since other tests share the machine.
    assert after.ru_utime + after.ru_stime - before.ru_utime - before.ru_stime < 1


@pytest.mark.parametrize("name", IMAGES)
def test_a_bad_image(pixelproof, name):
    refuses_within_limits(
        pixelproof, name, IMAGES[name], "run", "convert", name, "-o", "out.npy", "--backend=sim"
    )


@pytest.mark.parametrize("name", DOCUMENTS)
@pytest.mark.parametrize(
    "command", [["replay"], ["report", "-o", "report"], ["compare", "bad.json"]], ids=lambda each: each[0]
)
def test_a_bad_document(pixelproof, name, command):
    refuses_within_limits(pixelproof, "bad.json", DOCUMENTS[name], *command, "bad.json")


def test_an_interrupt_while_writing_leaves_a_whole_file(pixelproof):
    image = np.arange(1 << 21, dtype=np.int32).reshape(1024, -1)
    pixelproof.save("in.npy", image)
    pixelproof.save("out.npy", image[:1])
    command = [PROGRAM, "run", "border", "in.npy", "-o", "out.npy", "--variant=reference"]
    with subprocess.Popen(command, cwd=pixelproof.folder, stdout=subprocess.DEVNULL) as running:
        while running.poll() is None and len(list(pixelproof.folder.iterdir())) == 2:
            time.sleep(1e-4)
        running.send_signal(signal.SIGINT)
    assert {path.name for path in pixelproof.folder.iterdir()} == {"in.npy", "out.npy"}
    assert np.array_equal(np.load(pixelproof.folder / "out.npy"), image)
