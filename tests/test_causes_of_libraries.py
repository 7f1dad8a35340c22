"""`check` explains the real outputs of OpenCV, Pillow and SciPy bit for bit."""

import cv2
import numpy as np
from PIL import Image, ImageFilter
from scipy import ndimage
from skimage import data

from faulty_kernels import explain


def test_real_libraries_are_explained_exactly(tmp_path, rng):
    photo = data.astronaut()[100:190, 150:251].copy()
    picture = Image.fromarray(photo)
    edges = cv2.Sobel(photo, cv2.CV_16S, 1, 0)
    layers = [
        np.dstack([each, rng.integers(1, 256, photo.shape[:2], np.uint8)]) for each in (photo, photo[::-1])
    ]
    frame = cv2.cvtColor(photo[:, :100], cv2.COLOR_RGB2YUV_I420)
    line = cv2.getGaussianKernel(13, 2)
    blurred, mirrored = cv2.GaussianBlur(photo, (13, 13), 2), {"border": "reflect101"}
    emboss = {"weights": np.float32(ImageFilter.EMBOSS.filterargs[3]).reshape(3, 3), "delta": 128}
    video = {"from_": "i420", "into": "rgb", "matrix": "bt601", "range": "limited"}
    for op, inputs, got, flags, causes in [
        ("blur", [photo], cv2.blur(photo, (4, 4)), mirrored | {"size": 4}, {"biased-rounding"}),
        ("gaussian", [photo], blurred, mirrored | {"sigma": 2}, {"quantised-weights"}),
        (
            "filter",
            [photo],
            blurred,
            mirrored | {"weights": np.float32(line @ line.T)},
            {"quantised-weights"},
        ),
        (
            "convert",
            [edges],
            cv2.convertScaleAbs(edges, alpha=0.3),
            {"to": "u8", "scale": 0.3},
            {"absolute-value", "f32-arithmetic"},
        ),
        (
            "filter",
            [photo],
            picture.filter(ImageFilter.EMBOSS),
            emboss,
            {"flipped-weights", "frame-unfiltered"},
        ),
        (
            "composite",
            layers,
            Image.alpha_composite(*map(Image.fromarray, layers[::-1])),
            {},
            {"quantised-weights"},
        ),
        ("color", [frame], cv2.cvtColor(frame, cv2.COLOR_YUV2RGB_I420), video, {"quantised-weights"}),
        (
            "resize",
            [photo],
            cv2.resize(photo, (170, 131), interpolation=cv2.INTER_AREA),
            {"filter": "area"},
            {"quantised-weights"},
        ),
        (
            "blur",
            [photo],
            ndimage.uniform_filter(photo, (5, 5, 1)),
            {"size": 5},
            {"rounding-per-pass", "truncation", "other-border"},
        ),
    ]:
        # Whether a tie occurs is chance.
        assert explain(tmp_path, op, inputs, got, **flags).fits[0] - {"other-tie-rule"} == causes
