"""measure and histogram, against other libraries and through every front."""

import csv
import json
import math
from fractions import Fraction

import numpy as np
import pandas
import pytest
from scipy import ndimage
from skimage import data, measure

import pixelproof as pp


@pytest.fixture(params=["sim", "gpu"])
def backend(request, has_gpu):
    if request.param == "gpu" and not has_gpu:
        pytest.skip("no GPU")
    return request.param


@pytest.fixture(scope="module")
def coins():
    image = data.coins()
    return image, ndimage.label(image > 110)[0]


def diagnosis(program, *arguments):
    program("check", *arguments, "--json=check.json", status=1)
    return json.loads((program.folder / "check.json").read_text())["diagnosis"]


def test_coins_agree_with_regionprops(coins, backend):
    image, labels = coins
    names = {
        "label": "label",
        "count": "area",
        "min": "intensity_min",
        "max": "intensity_max",
        "mean": "intensity_mean",
    }
    theirs = measure.regionprops_table(labels, image, [*names.values(), "intensity_std"])
    ours = pandas.DataFrame(pp.measure(image, labels, variance=True, backend=backend))
    assert len(ours) > 100
    for name, their_name in names.items():
        assert np.array_equal(ours[name], theirs[their_name])
    assert np.allclose(np.sqrt(ours["variance"]), theirs["intensity_std"], rtol=1e-13, atol=0)


def test_sums_of_every_size_are_exact(rng, backend):
    image = (rng.standard_normal((40, 150)) * 2.0 ** rng.integers(-149, 125, (40, 150))).astype("f4")
    [row] = pp.measure(image, variance=True, backend=backend)
    samples = [Fraction(float(each)) for each in image.ravel()]
    mean = sum(samples) / len(samples)
    assert (row["sum"], row["mean"]) == (math.fsum(map(float, samples)), float(mean))
    assert row["variance"] == float(sum((each - mean) ** 2 for each in samples) / len(samples))


def test_a_table_of_limbs_is_emptied_before_it_overflows(backend):
    """No two neighbours add up exactly, so every sample goes to the table, with all ones in its limbs."""
    image = np.full((1, 1 << 18), 2**24 - 1, "f4")
    image[:, 1::2] *= 2.0**64
    assert pp.measure(image, variance=True, backend=backend) == pp.reference("measure", image, variance=True)


def test_what_is_not_finite_spoils_only_its_own_row(backend):
    image = np.array([[1, np.nan, np.inf, 2, np.inf, -np.inf, -0.0]], "f4")
    table = pp.measure(image, np.array([[1, 1, 2, 2, 3, 3, 4]], "i4"), variance=True, backend=backend)
    got = [" ".join(str(row[name]) for name in ("min", "max", "sum", "mean", "variance")) for row in table]
    assert got == [
        "nan nan nan nan nan",
        "2.0 inf inf inf nan",
        "-inf inf nan nan nan",
        "0.0 0.0 0.0 0.0 0.0",
    ]


@pytest.mark.parametrize("layout", ["nhwc", "nchw"])
def test_a_batch_takes_labels_with_no_axis_of_channels(rng, on_backend, layout):
    images = rng.integers(0, 256, (2, 5, 7, 3), "u1")
    labels = rng.choice([0, 3, 2_000_000_000], (2, 5, 7)).astype("i4")
    laid = np.ascontiguousarray(images.transpose(0, 3, 1, 2)) if layout == "nchw" else images
    table = pp.measure(laid, labels, layout=layout, backend=on_backend.backend[1])
    assert [tuple(row)[:3] for row in table] == [
        (n, label, c) for n in (0, 1) for label in (3, 2_000_000_000) for c in range(3)
    ]
    assert all(
        row["sum"] == images[row["image"], ..., row["channel"]][labels[row["image"]] == row["label"]].sum()
        for row in table
    )
    files = on_backend.save("in.npy", laid), "--labels", on_backend.save("labels.npy", labels.astype("i8"))
    on_backend("run", "measure", *files, "--layout", layout, "-o", "out.csv", *on_backend.backend)
    header, *rows = csv.reader((on_backend.folder / "out.csv").read_text().splitlines())
    assert header == list(table.dtype.names)
    assert [tuple(map(float, row)) for row in rows] == table.tolist()


def test_a_table_grows_past_its_first_guess(backend):
    labels = np.arange(1, 6001, dtype="i4").reshape(60, 100)
    pp.measure(labels[:1], labels[:1], backend=backend)
    assert np.array_equal(pp.measure(labels, labels, backend=backend)["mean"], labels.ravel())


def test_tables_and_counts_stay_on_the_device(coins, on_gpu):
    image, labels = coins
    for name in ("cupy", "torch"):
        library = pytest.importorskip(name)
        move = (
            library.asarray
            if name == "cupy"
            else lambda array, torch=library: torch.tensor(array, device="cuda")
        )
        right = pp.reference("measure", image, labels)
        columns = pp.measure(move(image), move(labels), on_device=True)
        assert all(type(column) is type(move(image)) for column in columns.values())
        assert {key: column.tolist() for key, column in columns.items()} == {
            key: right[key].tolist() for key in right.dtype.names
        }
        assert pp.histogram(move(image)).tolist() == pp.reference("histogram", image).tolist()


def test_bad_measurements_are_named(pixelproof):
    image = pixelproof.save("in.npy", np.zeros((2, 2), "u1"))
    run = ("run", "measure", image, "-o", "out.csv")
    pixelproof.refuses(
        "bad.npy: it has a label that is negative",
        *run,
        "--labels",
        pixelproof.save("bad.npy", -np.ones((2, 2), "i4")),
    )
    pixelproof.refuses("a largest label is given, but no labels", *run, "--largest=3")
    pixelproof.refuses("name a .csv file", "run", "measure", image, "-o", "out.npy")


@pytest.mark.parametrize(
    ("column", "compute", "cause"),
    [
        ("variance", lambda samples: samples.astype("f8").var(ddof=1), "sample-variance"),
        ("variance", lambda samples: samples.astype("f8").std(), "standard-deviation"),
        ("sum", lambda samples: float(samples.cumsum()[-1]), "narrow-accumulator"),
        ("min", lambda samples: samples.min(initial=0), "extremes-from-zero"),
        ("sum", lambda samples: samples.sum() + 1, "wrong-stats"),
    ],
)
def test_check_explains_a_measurement(pixelproof, rng, column, compute, cause):
    image = rng.random((6, 20), "f4") + 1
    labels = np.arange(1, 7, dtype="i4")[:, None].repeat(20, axis=1)
    pandas.DataFrame({"label": range(1, 7), column: list(map(compute, image))}).to_csv(
        pixelproof.folder / "got.csv"
    )
    files = pixelproof.save("in.npy", image), "--labels", pixelproof.save("labels.npy", labels)
    assert diagnosis(pixelproof, "measure", *files, "--variance", "--got=got.csv") == [cause]


def test_check_takes_a_table_as_pandas_saves_it(pixelproof):
    image, labels = np.array([[0.1, 0.7, np.nan, np.inf]], "f4"), np.array([[1, 1, 2, 3]], "i4")
    table = pandas.DataFrame(pp.reference("measure", image, labels, variance=True)).astype({"min": "f4"})
    table.to_csv(pixelproof.folder / "got.csv")
    files = pixelproof.save("in.npy", image), "--labels", pixelproof.save("labels.npy", labels)
    assert "right" in pixelproof("check", "measure", *files, "--variance", "--got=got.csv").stdout


def test_a_librarys_sums_may_round_but_not_be_wrong(pixelproof):
    image = (data.coins() / 255).astype("f4")
    labels, count = ndimage.label(image > 0.5)
    present = np.arange(1, count + 1)
    table = pandas.DataFrame(
        {
            "label": present,
            "sum": ndimage.sum_labels(image, labels, present),
            "variance": ndimage.variance(image, labels, present),
        }
    )
    files = pixelproof.save("in.npy", image), "--labels", pixelproof.save("labels.npy", labels)
    check = "check", "measure", *files, "--variance", "--got=got.csv"
    table.to_csv(pixelproof.folder / "got.csv")
    pixelproof(*check, status=1)
    assert "a convention, and no fault: narrow-accumulator" in pixelproof(*check, "--as=scipy").stdout
    table.loc[count - 1, "sum"] *= 1.01
    table.to_csv(pixelproof.folder / "got.csv")
    pixelproof(*check, "--as=scipy", status=1)


def test_a_function_is_held_to_its_claim():
    def sums(image, labels):
        present = np.unique(labels[labels != 0])
        return {"label": present, "sum": np.array([image[labels == each].sum() for each in present])}

    keywords = {"types": "f32", "channels": 1, "cases": 12, "finite": True}
    with np.errstate(all="ignore"):
        pp.verify("measure", sums, accuracy="bounded", **keywords).require()
        assert pp.verify("measure", sums, **keywords).findings[0].diagnosis == ["narrow-accumulator"]


def test_the_story_shows_sums_that_change_beside_those_that_do_not(pixelproof):
    lines = {line.split()[0]: line for line in pixelproof("repro", "sum-changes").stdout.splitlines() if line}
    assert "gave 1 output" not in lines["float-atomics"]
    assert "gave 1 output;" in lines["fixed-order"]
    assert lines["exact-blocks"].endswith("gave 1 output; exact")


def test_a_photograph_has_numpys_histogram(on_backend):
    image = data.astronaut()[:200]
    right = np.array([[np.bincount(plane.ravel(), minlength=256) for plane in image.transpose(2, 0, 1)]])
    for counts in (on_backend.run("histogram", image), pp.histogram(image, backend=on_backend.backend[1])):
        assert counts.dtype == np.int64
        assert np.array_equal(counts, right)


def test_counts_are_written_and_judged_as_arrays_or_tables(pixelproof):
    image = np.array([[[0, 10], [5, 10], [9, 11]]], "u2")
    flags = pixelproof.save("in.npy", image), "--bins=2", "--range=0,10"
    pixelproof("run", "histogram", *flags, "-o", "out.csv")
    assert (
        pixelproof.folder / "out.csv"
    ).read_text() == "image,channel,bin,count\n0,0,0,1\n0,0,1,2\n0,1,0,0\n0,1,1,2\n"
    pixelproof(
        "check",
        "histogram",
        *flags,
        "--got=out.csv",
        "--got",
        pixelproof.save("a.npy", np.asfortranarray([[1.0, 2], [0, 2]])),
    )
    assert diagnosis(
        pixelproof, "histogram", *flags, "--got", pixelproof.save("b.npy", [[1, 2], [0, 3]])
    ) == ["outliers-clamped"]
    assert diagnosis(
        pixelproof, "histogram", *flags, "--got", pixelproof.save("c.npy", [[1, 2], [0, 0]])
    ) == ["high-excluded"]
    pixelproof.refuses(
        "its shape is (4)", "check", "histogram", *flags, "--got", pixelproof.save("d.npy", [1, 2, 0, 2])
    )


def test_opencv_leaves_out_the_top_of_its_range(pixelproof):
    cv2 = pytest.importorskip("cv2")
    image = np.arange(11, dtype="u1")[None]
    got = pixelproof.save("got.npy", cv2.calcHist([image], [0], None, [2], [0, 10]))
    done = pixelproof(
        "check",
        "histogram",
        pixelproof.save("in.npy", image),
        "--bins=2",
        "--range=0,10",
        "--got",
        got,
        "--as=opencv",
    )
    assert "a convention, and no fault: high-excluded" in done.stdout


def test_only_bytes_have_a_default_range():
    with pytest.raises(ValueError, match="a histogram of f32 needs range"):
        pp.histogram(np.zeros((1, 1), "f4"))
    with pytest.raises(ValueError, match="needs two numbers"):
        pp.histogram(np.zeros((1, 1), "u1"), range=5)


def test_a_histogram_function_is_verified():
    def floored(image, bins, range):
        low, high = map(Fraction, range)
        places = [
            min((each - low) * bins // (high - low), bins - 1)
            for each in image.ravel().tolist()
            if low <= each <= high
        ]
        return np.bincount(np.array(places, int), minlength=bins)

    pp.verify("histogram", floored, types="u8", channels=1, cases=10).require()
