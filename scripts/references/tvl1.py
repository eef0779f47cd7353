"""OpenCV's TV-L1."""

import cv2
import numpy as np
from files import save
from numpy.typing import NDArray


def flow() -> None:
    """A disc that moves against a panning background. The default schedule amplifies
    rounding error, even in OpenCV against itself, so a short one is saved too, to be matched closely."""
    random = np.random.default_rng(1)
    background, disc = (cv2.GaussianBlur(random.normal(128, 70, (200, 200)), (0, 0), 2) for _ in range(2))
    y, x = np.mgrid[:75, :101].astype(np.float32)

    def frame(t: int) -> NDArray[np.uint8]:
        back = cv2.remap(background, x + 40 - 0.6 * t, y + 40 + 0.3 * t, cv2.INTER_CUBIC)
        front = cv2.remap(disc, x + 40 + 0.8 * t, y + 40 - 0.6 * t, cv2.INTER_CUBIC)
        inside = np.hypot(x - 50 + 0.8 * t, y - 35 - 0.6 * t) < 18
        return np.array(np.where(inside, front, back).clip(0, 255), np.uint8)

    arrays = {"from": frame(0), "to": frame(1)}
    for name, settings in (("default", {}), ("short", {"warps": 1, "outerIterations": 2, "innnerIterations": 5})):
        field = cv2.optflow.DualTVL1OpticalFlow_create(**settings).calc(frame(0), frame(1), None)
        arrays |= {f"{name} x": field[..., 0], f"{name} y": field[..., 1]}
    save("flow/testdata/opencv.safetensors", arrays)
