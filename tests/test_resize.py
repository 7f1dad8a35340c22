"""`resize` as users call it: axes, batches, refusals, and the search for another library's flags."""

import json

import cv2
import numpy as np
import pytest
from PIL import Image
from scipy import ndimage
from skimage import data

import pixelproof as pp

LETTERBOX = {"fit": True, "value": 114, "mean": (120, 110, 100), "std": 58.5, "to": "f16"}


@pytest.fixture
def picture(rng):
    return rng.integers(0, 256, (41, 53, 3), np.uint8)


def test_one_array_keeps_its_axes(picture):
    right = pp.reference("resize", picture, size=(20, 9))
    assert right.shape == (9, 20, 3)
    assert np.array_equal(pp.resize(picture, (20, 9)), right)
    assert np.array_equal(pp.resize(picture[None], (20, 9)), right[None])
    assert np.array_equal(pp.resize(picture[..., 0], (20, 9)), right[..., 0])
    planes = right.transpose(2, 0, 1)
    assert np.array_equal(pp.resize(picture.transpose(2, 0, 1), (20, 9), layout="chw"), planes)
    assert np.array_equal(pp.resize(picture, (20, 9), layout_out="nchw"), planes[None])
    assert np.array_equal(pp.resize(planes, (20, 9), layout="chw", layout_out="hwc"), right)


def test_frames_of_any_size_become_one_tensor(pixelproof, picture):
    frames = [picture, picture[:9], picture[:, :7]]
    right = np.stack([pp.reference("resize", each, size=16, **LETTERBOX) for each in frames])
    assert np.array_equal(pp.resize(frames, 16, **LETTERBOX), right)
    assert np.array_equal(pp.resize(frames, 16, **LETTERBOX, out=list(np.zeros_like(right))), right)
    assert np.array_equal(pp.resize(frames, 16, **LETTERBOX, layout_out="nchw"), right.transpose(0, 3, 1, 2))

    files = [pixelproof.save(f"{index}.npy", each) for index, each in enumerate(frames)]
    flags = ["--size=16", "--fit", "--value=114", "--mean=120,110,100", "--std=58.5"]
    flags += ["--to=f16", "--layout-out=nchw"]
    pixelproof("run", "resize", *files, *flags, "-o", "out.npy")
    assert np.array_equal(np.load(pixelproof.folder / "out.npy"), right.transpose(0, 3, 1, 2))
    pixelproof("check", "resize", *files, *flags[1:], "--got=out.npy")
    pixelproof.refuses(
        "must be nhwc or nchw", "run", "resize", *files, "--size=4", "--layout-out=chw", "-o", "x.npy"
    )


@pytest.mark.parametrize(
    ("flags", "words"),
    [
        ("", "needs --size"),
        ("--size=0x3", "size is 0"),
        ("--size=3 --filter=area --antialias", "antialias cannot go with the filter area"),
        ("--size=3 --antialias --mapping=ends", "needs the mapping half-pixel"),
        ("--size=3 --cubic=-1.5", "cubic is -1.5"),
        ("--size=3 --std=1,0,1", "std is 0"),
        ("--size=3 --mean=1,2", "has 2 numbers"),
        ("--size=3 --mean=inf", "mean"),
        ("--size=3 --fit --value=300", "300"),
        ("--size=3 --layout-out=hw", "cannot hold 3 channels"),
    ],
)
def test_refusals_name_the_cause(pixelproof, picture, flags, words):
    pixelproof.refuses(
        words, "run", "resize", pixelproof.save("in.npy", picture), "-o", "out.npy", *flags.split()
    )


def test_an_out_of_another_size_is_refused(picture):
    with pytest.raises(ValueError, match="the output is 5 x 4, but must be 4 x 4"):
        pp.resize(picture, 4, out=np.zeros((4, 5, 3), np.uint8))


@pytest.mark.parametrize("name", ["linear", "cubic"])
def test_a_large_image_becomes_one_pixel(on_backend, rng, name):
    width, height = (7680, 4320) if "gpu" in on_backend.backend else (1500, 300)
    image = rng.integers(0, 256, (height, width), np.uint8)
    on_backend.save("in.npy", image)
    flags = ["resize", "in.npy", "--size=1", "--antialias", "--edge=drop", f"--filter={name}", "--to=f32"]
    on_backend("run", *flags, "-o", "out.npy", *on_backend.backend)
    on_backend("check", *flags, "--got=out.npy")
    assert abs(np.load(on_backend.folder / "out.npy").item() - image.mean()) < 0.2


def finding(program, image, got, *flags):
    files = program.save("in.npy", image), "--got", program.save("got.npy", np.asarray(got))
    program("check", "resize", *files, "--json=out.json", *flags, status=1)
    report = json.loads((program.folder / "out.json").read_text())
    causes = {*report["diagnosis"], *(each["cause"] for each in report["near"])}
    return causes, report["verdicts"][0]["findings"][0]["closest"]


def by_opencv(interpolation):
    return lambda image, size: cv2.resize(image, size, interpolation=interpolation)


def by_pillow(resample):
    return lambda image, size: Image.fromarray(image).resize(size, resample)


def by_scipy(image, size):
    return ndimage.zoom(
        image, (size[1] / image.shape[0], size[0] / image.shape[1], 1), order=1, mode="nearest"
    )


def by_torch(mode, **keywords):
    def resize(image, size):
        torch = pytest.importorskip("torch")
        planes = torch.tensor(image).permute(2, 0, 1)[None].float()
        resized = torch.nn.functional.interpolate(planes, size[::-1], mode=mode, **keywords)
        return resized[0].permute(1, 2, 0).round().clamp(0, 255).byte().numpy()

    return resize


@pytest.mark.parametrize(
    ("library", "resize", "cause"),
    [
        ("OpenCV INTER_NEAREST,", by_opencv(cv2.INTER_NEAREST), "other-mapping"),
        ("OpenCV INTER_NEAREST_EXACT", by_opencv(cv2.INTER_NEAREST_EXACT), "other-filter"),
        ("OpenCV INTER_LINEAR", by_opencv(cv2.INTER_LINEAR), "no-antialias"),
        ("OpenCV INTER_CUBIC", by_opencv(cv2.INTER_CUBIC), "other-cubic"),
        ("OpenCV INTER_AREA", by_opencv(cv2.INTER_AREA), "other-filter"),
        ("Pillow NEAREST", by_pillow(Image.Resampling.NEAREST), "other-filter"),
        ("Pillow BILINEAR", by_pillow(Image.Resampling.BILINEAR), "other-edge"),
        ("Pillow BICUBIC", by_pillow(Image.Resampling.BICUBIC), "other-filter"),
        ("SciPy zoom", by_scipy, "other-mapping"),
        ("NEAREST, PyTorch nearest", by_torch("nearest"), "other-mapping"),
        ("PyTorch nearest-exact", by_torch("nearest-exact"), "other-filter"),
        ("LINEAR, PyTorch bilinear", by_torch("bilinear"), "no-antialias"),
        ("CUBIC, PyTorch bicubic", by_torch("bicubic"), "other-cubic"),
        ("PyTorch bilinear with align_corners", by_torch("bilinear", align_corners=True), "other-mapping"),
        ("PyTorch bicubic with align_corners", by_torch("bicubic", align_corners=True), "other-mapping"),
        ("PyTorch bilinear with antialias", by_torch("bilinear", antialias=True), "other-edge"),
        ("PyTorch bicubic with antialias", by_torch("bicubic", antialias=True), "other-filter"),
    ],
)
def test_check_tells_which_resize_this_is(pixelproof, picture, library, resize, cause):
    causes, closest = finding(pixelproof, picture, resize(picture, (23, 17)), "--antialias")
    assert cause in causes
    assert library in "; ".join(closest["libraries"])
    assert closest["largest_error"] <= 1


def test_check_finds_an_unusual_cubic(pixelproof, picture):
    got = pp.reference("resize", picture, size=(70, 60), filter="cubic", cubic=-0.62)
    causes, closest = finding(pixelproof, picture, got, "--filter=cubic")
    assert causes == {"other-cubic"}
    assert (closest["flags"], closest["wrong"], closest["libraries"]) == (
        {"filter": "cubic", "cubic": "-0.62"},
        0,
        [],
    )


def test_check_names_coordinates_in_floats(pixelproof):
    row = np.arange(26, dtype=np.uint8)[None]
    got = row[:, (np.arange(22, dtype=np.float32) * (np.float32(26) / np.float32(22))).astype(int)]
    assert finding(pixelproof, row, got, "--filter=nearest", "--mapping=corner")[0] == {"inexact-coordinates"}


def test_damage_has_no_cause(pixelproof, picture, rng):
    got = pp.reference("resize", picture, size=(23, 17))
    got[rng.random(got.shape) < 0.05] ^= 16
    causes, closest = finding(pixelproof, picture, got)
    assert (causes, closest["flags"]) == (set(), {})


@pytest.mark.parametrize(
    ("library", "resize", "name"),
    [
        ("opencv", by_opencv(cv2.INTER_NEAREST), "nearest"),
        ("opencv", by_opencv(cv2.INTER_CUBIC), "cubic"),
        ("pillow", by_pillow(Image.Resampling.BICUBIC), "cubic"),
        ("torch", by_opencv(cv2.INTER_CUBIC), "cubic"),
    ],
)
def test_as_applies_a_librarys_meaning(pixelproof, picture, library, resize, name):
    image = picture[..., 0].astype(np.float32)
    files = pixelproof.save("in.npy", image), "--got", pixelproof.save("got.npy", resize(image, (23, 17)))
    pixelproof("check", "resize", *files, f"--filter={name}", f"--as={library}")
    pixelproof("check", "resize", *files, f"--filter={name}", status=1)


@pytest.mark.parametrize("size", [(23, 17), (50, 7), (90, 77), (53, 20)])
@pytest.mark.parametrize(
    ("library", "resize", "name"),
    [
        ("pillow", by_pillow(Image.Resampling.BILINEAR), "linear"),
        ("pillow", by_pillow(Image.Resampling.BICUBIC), "cubic"),
        ("scipy", by_scipy, "linear"),
    ],
)
def test_as_passes_a_librarys_bytes_but_no_damage(pixelproof, picture, library, resize, name, size):
    got = np.array(resize(picture, size))
    flags = pixelproof.save("in.npy", picture), f"--filter={name}", f"--as={library}", "--got"
    pixelproof("check", "resize", *flags, pixelproof.save("got.npy", got))
    got[3, 5, 1] ^= 2
    pixelproof("check", "resize", *flags, pixelproof.save("got.npy", got), status=1)


@pytest.mark.parametrize("size", [(23, 17), (90, 77)])
def test_check_names_weights_in_fixed_point(pixelproof, picture, size):
    assert finding(pixelproof, picture, cv2.resize(picture, size))[0] == {"quantised-weights"}


@pytest.mark.parametrize(
    ("name", "size", "causes"),
    [
        ("NEAREST", (500, 333), {"other-filter", "inexact-coordinates"}),
        ("BICUBIC", (101, 77), {"other-filter", "antialiased", "other-edge", "rounding-per-pass"}),
    ],
)
def test_rounding_does_not_lead_the_search_astray(pixelproof, name, size, causes):
    photograph = data.astronaut()[:240, :320]
    found, closest = finding(pixelproof, photograph, by_pillow(Image.Resampling[name])(photograph, size))
    assert found == causes
    assert f"Pillow {name}" in "; ".join(closest["libraries"])


@pytest.mark.parametrize(("mapping", "status"), [("half-pixel", 0), ("corner", 1)])
def test_cv_cuda_takes_nearest_by_centres(pixelproof, picture, mapping, status):
    got = pp.reference("resize", picture, size=(23, 17), filter="nearest", mapping=mapping)
    files = pixelproof.save("in.npy", picture), "--got", pixelproof.save("got.npy", got)
    pixelproof("check", "resize", *files, "--filter=nearest", "--as=cvcuda", status=status)


def test_verify_catches_a_function_that_forgets_the_half_pixel():
    def nearest(image, size):
        rows, columns = (np.arange(m) * n // m for n, m in zip(image.shape, size[::-1], strict=False))
        return image[rows][:, columns]

    pp.verify("resize", nearest, types="u8", filter="nearest", mapping="corner").require()
    assert pp.verify("resize", nearest, types="u8", filter="nearest").findings
