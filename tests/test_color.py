"""`color` as users call it: planes, axes, refusals, and the search for another library's flags."""

import json

import cv2
import numpy as np
import pytest
from PIL import Image

import pixelproof as pp
from pixelproof._candidate import Candidate, Item

HD = {"matrix": "bt709", "range": "limited"}


@pytest.fixture
def rgb(rng):
    return rng.integers(0, 256, (10, 22, 3), np.uint8)


def planes_of(frame, name):
    height, width = frame.shape[0] // 3 * 2, frame.shape[1]
    if name == "i420":
        return frame[:height], *frame[height:].reshape(2, height // 2, width // 2)
    return frame[:height], frame[height:].reshape(height // 2, width // 2, 2)


@pytest.mark.parametrize("variant", ["integer-division", "checked-float"])
@pytest.mark.parametrize("name", ["nv12", "nv21", "i420"])
def test_planes_may_lie_apart(rgb, name, variant):
    flags = HD | {"chroma": "left"}
    frame = pp.reference("color", rgb, from_="rgb", into=name, **flags)
    assert frame.shape == (15, 22)
    assert np.array_equal(pp.color(rgb, "rgb", name, **flags, variant=variant), frame)
    written = np.zeros_like(frame)
    pp.color(rgb, "rgb", name, **flags, variant=variant, out=planes_of(written, name))
    assert np.array_equal(written, frame)

    right = pp.reference("color", frame, from_=name, into="bgr", **flags)
    assert np.array_equal(pp.color(planes_of(frame, name), name, "bgr", **flags, variant=variant), right)


def test_axes_follow_the_channels(pixelproof, rgb):
    frame = pp.color(rgb, "rgb", "nv12", **HD)
    back = pp.color(frame, "nv12", "rgb", **HD)
    assert back.shape == rgb.shape
    assert np.array_equal(pp.color(rgb.transpose(2, 0, 1), "rgb", "nv12", **HD, layout="chw"), frame)
    assert np.array_equal(pp.color(rgb[None], "rgb", "nv12", **HD), frame[None, ..., None])
    assert np.array_equal(pp.color([frame, frame[:3]], "nv12", "rgb", **HD)[0], back)
    planar = back.transpose(2, 0, 1)
    assert np.array_equal(pp.color(frame, "nv12", "rgb", **HD, layout_out="chw"), planar)
    assert np.array_equal(
        pixelproof.run("color", frame, **{"from": "nv12"}, into="rgb", **HD, layout_out="chw"), planar
    )


@pytest.mark.parametrize(
    ("shape", "flags", "words"),
    [
        ((6, 4), "--from=nv12 --into=rgb --range=full", "its matrix"),
        ((6, 4), "--from=nv12 --into=rgb --matrix=bt709", "its range"),
        ((6, 5), "--from=nv12 --into=rgb --matrix=bt709 --range=full", "5 x 4 has an odd side"),
        ((7, 4), "--from=i420 --into=rgb --matrix=bt709 --range=full", "7 rows"),
        ((6, 4), "--from=nv12 --into=gray", "no way from nv12 into gray"),
        ((6, 4), "--from=rgb --into=gray", "must have 3"),
        ((6, 4, 3), "--into=gray", "needs --from"),
    ],
)
def test_refusals_name_the_cause(pixelproof, shape, flags, words):
    file = pixelproof.save("in.npy", np.zeros(shape, np.uint8))
    pixelproof.refuses(words, "run", "color", file, "-o", "out.npy", *flags.split())


def test_planes_that_do_not_match_are_refused():
    luma, chroma = planes_of(np.zeros((6, 4), np.uint8), "nv12")
    for planes, words in [
        ((luma, chroma[:1]), "chroma is 2 x 1, but must be 2 x 2"),
        ((luma, chroma, chroma), "3 planes"),
    ]:
        with pytest.raises(ValueError, match=words):
            pp.color(planes, "nv12", "rgb", **HD)


def finding(program, image, got, flags):
    files = program.save("in.npy", image), "--got", program.save("got.npy", np.asarray(got))
    program("check", "color", *files, "--json=out.json", *flags.split(), status=1)
    report = json.loads((program.folder / "out.json").read_text())
    causes = {*report["diagnosis"], *(each["cause"] for each in report["near"])}
    return causes, report["verdicts"][0]["findings"][0]["closest"]["libraries"]


def test_check_tells_which_conversion_this_is(pixelproof, rgb):
    frame = pp.color(rgb, "rgb", "nv12", **HD)
    got = cv2.cvtColor(frame, cv2.COLOR_YUV2RGB_NV12)
    asked = "--from=nv12 --into=rgb --matrix=bt709 --range=full --chroma=left"
    assert finding(pixelproof, frame, got, asked) == (
        {"other-matrix", "other-range", "other-chroma", "quantised-weights"},
        ["OpenCV cvtColor"],
    )
    for gray in cv2.cvtColor(rgb, cv2.COLOR_RGB2GRAY), Image.fromarray(rgb).convert("L"):
        causes, libraries = finding(pixelproof, rgb, gray, "--from=rgb --into=gray --matrix=bt709")
        assert ("other-matrix" in causes, libraries) == (True, ["OpenCV cvtColor, Pillow convert"])


@pytest.mark.parametrize(
    ("flags", "stated", "is_taken"),
    [
        ({"into": "gray"}, "bt601", True),
        ({"into": "gray"}, "bt709", False),
        ({"into": "nv12", "range": "full"}, "bt601", False),
    ],
)
def test_only_gray_implies_a_matrix_for_a_function(rgb, flags, stated, is_taken):
    candidate = Candidate("color", lambda image, from_, into, range: image, {"matrix": stated})
    assert candidate.accepts([Item({"from": "rgb"} | flags, [rgb])]) == is_taken
