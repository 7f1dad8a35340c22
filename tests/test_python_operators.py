"""The operators and references of the Python package."""

import cv2
import numpy as np
import pytest
from scipy import ndimage

import pixelproof as pp


@pytest.fixture(params=["numpy", "cupy", "torch"])
def arrays(request, has_gpu):
    """Functions that move an array to the library, and back."""
    if request.param == "numpy":
        return np.array, np.asarray
    if not has_gpu:
        pytest.skip("no GPU")
    library = pytest.importorskip(request.param)
    if request.param == "cupy":
        return library.asarray, library.asnumpy
    return lambda array: library.tensor(array, device="cuda"), lambda tensor: tensor.cpu().numpy()


CALLS = [
    ("blur", 1, {"size": (4, 3), "anchor": (0, 2), "value": (1, 2, 3, 4), "rounding": "toward-zero"}),
    ("border", 1, {"top": 1, "bottom": 2, "left": 3, "right": 4, "border": "wrap"}),
    ("filter", 1, {"weights": [[1, -2.5, 0.1]], "divisor": 3, "delta": 0.1, "flip": True, "to": np.int16}),
    ("convert", 1, {"to": "f32", "scale": 0.1, "divisor": 255, "offset": -1}),
    ("composite", 2, {"mode": "atop", "alpha_out": "premultiplied"}),
]


@pytest.mark.parametrize(("op", "count", "parameters"), CALLS)
def test_each_operator_gives_the_references_bits(arrays, rng, op, count, parameters):
    there, back = arrays
    images = rng.integers(0, 256, (count, 7, 9, 4), np.uint8)
    got, right = (
        back(getattr(pp, op)(*map(there, images), **parameters)),
        pp.reference(op, *images, **parameters),
    )
    assert got.dtype == right.dtype
    assert np.array_equal(got, right)


def test_blend(arrays, rng):
    there, back = arrays
    top, bottom = rng.integers(0, 256, (2, 5, 6, 3), np.uint8)
    mask = rng.integers(0, 256, (5, 6), np.uint8)
    weight = mask[..., None] / 255
    assert np.array_equal(
        back(pp.blend(there(top), there(bottom), there(mask))), np.rint(top * weight + bottom * (1 - weight))
    )


def test_regions_and_planar_batches_write_only_into_out(arrays, rng):
    there, back = arrays
    images = rng.integers(0, 256, (2, 3, 10, 12), np.uint8)
    canvas = there(np.zeros_like(images))
    pp.blur(there(images)[..., 1:8, 2:9], 3, border="reflect101", layout="nchw", out=canvas[..., 3:, 5:])
    right = np.zeros_like(images)
    right[..., 3:, 5:] = [[cv2.blur(plane[1:8, 2:9].copy(), (3, 3)) for plane in image] for image in images]
    assert np.array_equal(back(canvas), right)


def test_lists_are_ragged_batches_and_stack(arrays, rng):
    there, back = arrays
    images = [rng.integers(0, 256, shape, np.uint8) for shape in ((3, 5), (6, 2))]
    sizes = [3, (5, 1)]
    for got, image, size in zip(pp.blur(list(map(there, images)), sizes), images, sizes, strict=True):
        assert np.array_equal(back(got), pp.reference("blur", image, size=size))
    stacked = back(pp.border(list(map(there, images)), top=[1, 0], left=2, stack=(8, 6), value=7))
    right = [
        np.pad(images[0], ((1, 2), (2, 1)), constant_values=7),
        np.pad(images[1], ((0, 0), (2, 4)), constant_values=7),
    ]
    assert np.array_equal(stacked, np.stack(right)[..., None])


def test_labels_of_a_bool_mask_and_their_named_stats(arrays, rng):
    there, back = arrays
    mask = rng.random((200, 200)) < 0.3
    labels = pp.label(there(mask), connectivity=4)
    right, count = ndimage.label(mask)
    assert np.array_equal(back(labels), right)
    stats = pp.label_stats(labels, largest=count)
    assert count > 4096
    assert np.array_equal(stats["area"], np.bincount(right.ravel())[1:])
    assert np.array_equal(stats, pp.reference("label-stats", right))
    with pytest.raises(ValueError, match="above the largest"):
        pp.label_stats(labels, largest=3)


def test_work_follows_the_librarys_current_stream(has_gpu):
    torch = pytest.importorskip("torch")
    if not has_gpu:
        pytest.skip("no GPU")
    for other in (None, torch.cuda.Stream()):
        with torch.cuda.stream(torch.cuda.Stream()):
            image = torch.zeros((512, 512), dtype=torch.uint8, device="cuda")
            torch.cuda._sleep(100_000_000)
            image.fill_(9)
            out = pp.blur(image, 3, border="replicate", stream=other)
        torch.cuda.synchronize()
        assert bool((out == 9).all())


IMAGE = np.zeros((4, 4), np.uint8)


@pytest.mark.parametrize(
    ("words", "call"),
    [
        ("astype.np.float32", lambda: pp.blur(np.zeros((4, 4)), 3)),
        ("1 to 255", lambda: pp.blur(IMAGE, 300)),
        ("1 to 255", lambda: pp.reference("blur", IMAGE, size=300)),
        ("'mirror'", lambda: pp.blur(IMAGE, 3, border="mirror")),
        ("as a tuple", lambda: pp.blur(IMAGE, [3, 5])),
        ("is not HW", lambda: pp.blur(IMAGE[0], 3)),
        ("DLPack", lambda: pp.blur("image.png", 3)),
        ("'boarder'", lambda: pp.blur(IMAGE, 3, boarder="wrap")),
        ("output", lambda: pp.blur(IMAGE, 3, out=IMAGE[1:])),
        ("bottom is -1", lambda: pp.border(IMAGE, bottom=-1)),
        ("empty", lambda: pp.blur([], 3)),
    ],
)
def test_bad_arguments_name_their_cause(words, call):
    with pytest.raises((ValueError, TypeError), match=words):
        call()
