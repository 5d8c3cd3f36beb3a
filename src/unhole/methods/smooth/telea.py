"""A. Telea, "An image inpainting technique based on the fast marching method", 2004, as OpenCV implements it."""

import cv2
import numpy as np

from unhole.errors import UnholeError
from unhole.methods.base import Request, Result

UNITS = np.float32(2**30)


def fill(request: Request, *, radius: int = 3) -> Result:
    """Each pixel, from the rim inwards, becomes a weighted mean of those within `radius`."""
    if not isinstance(radius, int | np.integer) or not 1 <= radius <= 16:
        raise UnholeError(f"radius must be a whole number from 1 to 16, not {radius!r}.")
    # OpenCV reads the wrong neighbours in the first and last rows, so the true border is moved inwards.
    image = np.pad(request.image, ((2, 2), (2, 2), (0, 0)), "edge")
    hole = np.pad(request.hole, 2, "edge").view(np.uint8)
    # It also adds up to 1.4 to each value, whatever the range, which makes even a constant drift: so use huge units.
    planes = [cv2.inpaint(plane * UNITS, hole, radius, cv2.INPAINT_TELEA) for plane in image.transpose(2, 0, 1)]
    return Result(np.dstack(planes)[2:-2, 2:-2] / UNITS)
