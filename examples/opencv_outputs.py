"""Writes photo.png, and what OpenCV makes of it, for docs/differs-from-a-library.md."""

import cv2
from skimage import data

photo = data.camera()
cv2.imwrite("photo.png", photo)
cv2.imwrite("soft.png", cv2.GaussianBlur(photo, (13, 13), 2))
cv2.imwrite("small.png", cv2.resize(photo, (200, 200)))
