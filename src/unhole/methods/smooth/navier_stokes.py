"""M. Bertalmio, A. Bertozzi and G. Sapiro, "Navier-Stokes, fluid dynamics, and image and video inpainting", 2001.

OpenCV's method of this name is one pass along level lines. The paper's equation can then be stepped from there.
"""

from typing import Annotated

import cv2
import numpy as np

from unhole.methods.base import Request, Result
from unhole.methods.options import Range
from unhole.methods.smooth.laplacian import solve_laplace
from unhole.methods.smooth.nodes import DOWN, LEFT, RIGHT, UP, Nodes
from unhole.pixels import contrast_of, within_known

UNITS = np.float32(2**16)
VISCOSITY, EDGE, TIME_STEP = 0.2, 0.1, 0.5  # for an image of unit contrast


def fill(
    request: Request, *, radius: Annotated[int, Range(1, 16)] = 3, steps: Annotated[int, Range(0, 500)] = 0
) -> Result:
    """One pass of weighted means within `radius`, then `steps` of vorticity transport."""
    image = _one_pass(request, int(radius))
    return Result(within_known(_transport(image, request.hole, steps), request.hole) if steps else image)


def _one_pass(request: Request, radius: int) -> np.ndarray:
    def inpaint(image: np.ndarray) -> np.ndarray:
        # OpenCV reads the wrong neighbours in the first and last rows, so the true border is moved inwards.
        parts = image, request.hole.view(np.uint8)
        image, hole = (cv2.copyMakeBorder(part, 2, 2, 2, 2, cv2.BORDER_REPLICATE) for part in parts)
        return cv2.inpaint(image, hole, radius, cv2.INPAINT_NS)[2:-2, 2:-2]

    if request.image.shape[2] == 3 and request.step == 1 / 255:
        return inpaint(cv2.convertScaleAbs(request.image, alpha=255)) / np.float32(255)
    # Its thresholds are made for whole numbers, so floats are given in fine units.
    return np.dstack([inpaint(plane * UNITS) for plane in request.image.transpose(2, 0, 1)]) / UNITS


def _transport(image: np.ndarray, hole: np.ndarray, steps: int) -> np.ndarray:
    """The image is a stream function. Its Laplacian, the vorticity, is carried by the stream and diffuses."""
    nodes, contrast = Nodes(hole, 2), contrast_of(image, ~hole)
    change = np.zeros_like(image)
    for _ in range(steps):
        values = image[nodes.places] / contrast
        around = values[nodes.links.T]
        vorticity = around.sum(0) - 4 * values
        gaps = vorticity[nodes.links.T] - vorticity
        down, across = (around[RIGHT] - around[LEFT]) / 2, (around[UP] - around[DOWN]) / 2
        carried = np.abs(across) * np.where(across > 0, gaps[LEFT], gaps[RIGHT])
        carried += np.abs(down) * np.where(down > 0, gaps[UP], gaps[DOWN])
        diffused = (gaps / (1 + np.square(gaps / EDGE))).sum(0)
        change[nodes.places] = TIME_STEP * contrast * (carried + VISCOSITY * diffused)
        image = image + solve_laplace(np.zeros_like(image), hole, 1e-4 * contrast, change)
    return image
