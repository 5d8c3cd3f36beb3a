import dataclasses

import cv2
import numpy as np
import pytest
from scenes import box, disc, error, fill, photo, texture
from skimage import data

import unhole
from unhole.images import from_array
from unhole.methods.base import Method, Result
from unhole.methods.registry import AUTO, UNHOLE_NET
from unhole.methods.smooth.laplacian import solve_laplace
from unhole.pipeline.marks import Marks

CAT = data.chelsea()[20:212, 120:312]
HOLE = disc(CAT.shape, 30)


@pytest.mark.parametrize("side", [256, 1200])
def test_a_network_that_adds_five_levels_leaves_no_step(side):
    def stand_in(request):
        return Result(solve_laplace(request.image, request.hole, 1e-6) + np.float32(5 / 255))

    image = np.dstack([np.tile(np.linspace(30, 220, side), (side, 1))] * 3).round().astype(np.uint8) + np.uint8(
        [0, 9, 20]
    )
    result = fill(from_array(image), Marks(disc(image.shape, side // 5)), Method(UNHOLE_NET, stand_in), 0)
    assert error(result, image).max() <= 1
    assert abs((result.astype(float) - image).mean()) < 0.02


def test_a_deep_hole_is_filled_in_steps_and_a_shallow_one_at_once():
    shares = []

    def recorder(request):
        shares.append(request.hole.mean())
        return Result(solve_laplace(request.image, request.hole, 1e-3))

    for width, steps in ((64, 1), (216, 3)):
        shares.clear()
        fill(
            from_array(photo((128, 256))),
            Marks(box((128, 256), (0, 128), (256 - width, 256))),
            Method(AUTO, recorder),
            0,
        )
        assert len(shares) == steps
        assert shares == sorted(set(shares), reverse=True)


def test_grey_stays_grey():
    result = unhole.inpaint(np.repeat(CAT[..., 1:2], 3, 2), HOLE)
    assert (result == result[..., :1]).all()


def test_a_toned_print_keeps_its_tone():
    sepia = CAT[..., 1:2] / np.float32(255) * np.float32([1, 0.8, 0.55])
    result = unhole.inpaint(sepia, HOLE)[HOLE]
    assert error(result, result[:, :1] * [1, 0.8, 0.55]).max() < 0.002


@pytest.mark.parametrize(("kind", "gain"), [("u2", 4), ("f4", 1e-4), ("f4", 1e-9), ("f4", 40)])
def test_a_dark_or_oddly_scaled_picture_is_filled_as_well_as_a_normal_one(kind, gain):
    normal = error(unhole.inpaint(CAT, HOLE), CAT)[HOLE].mean()
    result = unhole.inpaint((CAT * float(gain)).astype(kind), HOLE) / gain
    assert error(result, CAT)[HOLE].mean() < 1.2 * normal


@pytest.mark.parametrize("scale", [1, 5])
def test_a_sketch_steers_an_edge(scale):
    ground = np.where(np.arange(192)[:, None, None] < 110, [0.8, 0.85, 0.95], [0.15, 0.3, 0.1])
    image = cv2.resize((ground + 0.3 * (texture((192, 192)) - 0.5)).astype(np.float32), None, fx=scale, fy=scale)
    hole, sketch = disc(image.shape, 48 * scale), np.zeros(image.shape[:2], np.uint8)
    cv2.polylines(sketch, [scale * np.int32([[50, 110], [96, 88], [142, 110]])], False, 1, 2 * scale)
    under_peak = np.s_[92 * scale : 100 * scale, 90 * scale : 102 * scale]
    free, steered = (unhole.inpaint(image, hole, sketch=lines)[under_peak].mean() for lines in (None, sketch))
    assert free > 0.8
    assert steered < free - 0.25


def test_colour_under_transparent_pixels_does_not_bleed_and_alpha_is_filled():
    alpha = np.where(np.arange(192) < 96, 255, 0).astype(np.uint8) * np.ones((192, 1), np.uint8)
    results = [
        unhole.inpaint(
            np.dstack([np.where(alpha[..., None], CAT, hidden), np.where(HOLE, 128, alpha)]).astype(np.uint8), HOLE
        )
        for hidden in ((0, 255, 0), (0, 0, 255))
    ]
    assert np.array_equal(results[0][HOLE], results[1][HOLE])
    assert error(results[0][..., 3], alpha)[HOLE].mean() < 12
    assert set(np.unique(results[0][..., 3])) == {0, 255}


def test_faint_alpha_does_not_blur_the_colours():
    plain, faint = unhole.inpaint(CAT, HOLE), unhole.inpaint(np.dstack([CAT, CAT[..., 0] // 20 + 2]), HOLE)
    assert np.array_equal(faint[..., :3], plain)


def test_a_method_that_wants_no_refinement_sees_the_hole_as_it_is():
    seen = []

    def recorder(request):
        seen.append(request.hole.sum())
        return Result(request.image.copy())

    image = np.where(disc(CAT.shape, 32)[..., None], np.uint8(255), CAT)
    for traits in (dataclasses.replace(AUTO, refine=False), AUTO):
        fill(from_array(image), Marks(HOLE), Method(traits, recorder), 0)
    assert seen[0] == HOLE.sum() < seen[1]
