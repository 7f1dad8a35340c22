"""Labels of volumes and of class maps, and the least area."""

import json

import numpy as np
import pytest
import tifffile
from PIL import Image
from scipy import ndimage
from skimage import data, measure

import pixelproof as pp

STEPS = {6: 1, 18: 2, 26: 3}


@pytest.fixture(scope="module")
def blobs():
    """A sample volume of scikit-image, with specks that touch only aslant."""
    volume = data.binary_blobs(40, blob_size_fraction=0.08, n_dim=3, volume_fraction=0.15, rng=1)
    return (volume | (np.random.default_rng(1).random(volume.shape) < 0.03))[:12]


def scipy_labels(volume, connectivity):
    return ndimage.label(volume, ndimage.generate_binary_structure(3, STEPS[connectivity]))[0]


@pytest.mark.parametrize("connectivity", STEPS)
def test_a_volume_agrees_with_scipy_and_regionprops(blobs, on_backend, connectivity):
    labels = on_backend.run("label", blobs, connectivity=connectivity, stats="stats.csv")
    assert np.array_equal(labels, scipy_labels(blobs, connectivity))
    backend = on_backend.backend[1]
    assert np.array_equal(pp.label(blobs, connectivity=connectivity, backend=backend), labels)
    stats = pp.label_stats(labels, volume=True, backend=backend)
    assert (
        np.genfromtxt(on_backend.folder / "stats.csv", delimiter=",", names=True).tolist() == stats.tolist()
    )
    theirs = measure.regionprops_table(labels, properties=["area", "bbox", "centroid"])
    assert np.array_equal(stats["area"], theirs["area"])
    for axis, (start, length, name) in enumerate(
        [("front", "depth", "z"), ("top", "height", "y"), ("left", "width", "x")]
    ):
        assert np.array_equal(stats[start], theirs[f"bbox-{axis}"])
        assert np.array_equal(stats[start] + stats[length], theirs[f"bbox-{axis + 3}"])
        assert np.array_equal(stats[f"centroid_{name}"], theirs[f"centroid-{axis}"])


def test_classes_of_a_photograph_agree_with_scikit_image(on_backend):
    classes = data.camera()[100:230, :300] // 32
    assert np.array_equal(on_backend.run("label", classes, join="equal"), measure.label(classes))


def test_small_components_go_and_leave_no_gap(on_backend):
    mask = data.coins()[:120] > 110
    labels = ndimage.label(mask)[0]
    right = ndimage.label(mask & (np.bincount(labels.ravel()) >= 5)[labels])[0]
    assert 1 < right.max() < labels.max()
    assert np.array_equal(on_backend.run("label", mask, connectivity=4, min_area=5), right)


@pytest.mark.parametrize(
    "options", [{}, {"imagej": True}, {"bigtiff": True, "compression": "zlib"}, {"byteorder": ">"}]
)
def test_a_tiffs_pages_are_its_depth(blobs, pixelproof, options):
    tifffile.imwrite(pixelproof.folder / "in.tif", blobs.astype("u2"), **options)
    pixelproof("run", "label", "in.tif", "--connectivity=6", "-o", "out.tif")
    assert np.array_equal(tifffile.imread(pixelproof.folder / "out.tif"), scipy_labels(blobs, 6))
    pixelproof("check", "label", "in.tif", "--connectivity=6", "--got=out.tif")


def test_a_folder_of_slices_is_a_volume(blobs, pixelproof):
    (pixelproof.folder / "slices").mkdir()
    for z, each in enumerate(blobs):
        Image.fromarray(each).save(pixelproof.folder / f"slices/{z:02}.png")
    pixelproof("run", "label", "slices", "--connectivity=26", "-o", "out.npy")
    assert np.array_equal(np.load(pixelproof.folder / "out.npy"), scipy_labels(blobs, 26))


def test_a_wide_value_is_one_class_in_every_slice(pixelproof):
    volume = np.array([[[2**40, 2**41]], [[2**41, 2**41]]])
    assert pixelproof.run("label", volume, connectivity=6, join="equal").tolist() == [[[1, 2]], [[2, 2]]]


@pytest.mark.parametrize("dialect", [{}, {"imagej": True}, {"ome": True}])
def test_a_stack_may_run_along_one_axis_only(pixelproof, dialect):
    run = ("run", "label", "in.tif", "--connectivity=6", "-o", "out.npy")
    tifffile.imwrite(pixelproof.folder / "in.tif", np.ones((5, 2, 6, 7), "u1"), **dialect)
    pixelproof.refuses("several channels or times", *run)
    tifffile.imwrite(pixelproof.folder / "in.tif", np.ones((1, 5, 1, 6, 7), "u1"), **dialect)
    pixelproof(*run)
    assert np.array_equal(np.load(pixelproof.folder / "out.npy"), np.ones((5, 6, 7)))


def test_what_is_no_volume_is_refused(pixelproof):
    run = ("run", "label", "in.tif", "--connectivity=6", "-o", "out.npy")
    for imagej in False, True:
        tifffile.imwrite(pixelproof.folder / "in.tif", np.ones((5, 6, 7), "u1"), imagej=imagej, truncate=True)
        pixelproof.refuses("only some of its pages", *run)
    for append, side in enumerate((6, 7)):
        tifffile.imwrite(pixelproof.folder / "in.tif", np.ones((side, side), "u1"), append=bool(append))
    pixelproof.refuses("slice 1 differs", *run)
    with pytest.raises(ValueError, match="a volume is one array"):
        pp.label([np.ones((2, 2), "u1")], connectivity=6)


def test_check_names_labels_made_slice_by_slice(blobs, pixelproof):
    in_slices = np.zeros((3, 3, 3))
    in_slices[1] = 1
    got = pixelproof.save("got.npy", ndimage.label(blobs, in_slices)[0])
    done = pixelproof(
        "check",
        "label",
        pixelproof.save("in.npy", blobs),
        "--connectivity=26",
        "--got",
        got,
        "--json=check.json",
        status=1,
    )
    assert "8-connected, slice by slice" in done.stdout
    assert json.loads((pixelproof.folder / "check.json").read_text())["diagnosis"] == ["other-connectivity"]


def test_a_function_meets_volumes_and_a_least_area_only_if_it_asks():
    def of_images(mask, **keywords):
        assert keywords.keys() == {"connectivity", "join"}
        assert mask.ndim == 2
        return pp.reference("label", mask, **keywords)

    pp.verify("label", of_images, cases=15).require()
    pp.verify("label", scipy_labels, connectivity=list(STEPS), cases=10).require()
    verdict = pp.verify("label", lambda mask: scipy_labels(mask, 6), connectivity=18, cases=10)
    assert verdict.findings[0].diagnosis == ["other-connectivity"]


def test_a_variant_meets_volumes_only_if_it_says_so(pixelproof):
    volume = pixelproof.save("in.npy", np.ones((2, 2, 2), "u1"))
    pixelproof.refuses(
        "but no volume", "run", "label", volume, "--connectivity=6", "--variant=propagation", "-o", "out.npy"
    )
