"""Checks an OpenCV call, and an operator that pixelproof does not ship. Run it with pytest."""

import cv2
import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

import pixelproof


def test_opencvs_blur_is_exact_for_small_odd_windows():
    def blur(image, size):
        return cv2.blur(image, size)

    pixelproof.verify("blur", blur, types="u8", size=[3, 5], border="reflect101").require()


def exact_median(image):
    """The image holds Fractions, so this is the definition itself."""
    windows = sliding_window_view(np.pad(image, 1, "edge"), (3, 3))
    return np.sort(windows.reshape(*image.shape, 9))[..., 4]


def test_opencvs_median():
    def median(image):
        return cv2.medianBlur(image, 3)

    pixelproof.verify("median", median, reference=exact_median, types=["u8", "u16"], channels=1).require()
