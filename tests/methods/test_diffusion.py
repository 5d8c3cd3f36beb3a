"""What sets each smooth method apart from its simpler neighbour."""

import cv2
import numpy as np
import pytest
from scenes import box, disc, error, photo, texture

import unhole
from unhole.methods.smooth import fractional
from unhole.methods.smooth.laplacian import solve_laplace
from unhole.methods.smooth.poisson import blend

SHAPE = (64, 64)
Y, X = np.indices(SHAPE, np.float32)
PLANE = (X + 2 * Y) / 200
EDGE, SCRATCH = cv2.GaussianBlur(np.float32(Y > 0.8 * X + 5), (0, 0), 1), box(SHAPE, (0, 64), (30, 35))


def miss(image, hole, method, **options):
    return error(unhole.inpaint(image, hole, method, **options), image)[hole].mean()


def middle_of_bar(width, gap, method, **options):
    bar, hole = np.float32(abs(Y - 31.5) < width / 2), box(SHAPE, (12, 52), (32 - gap // 2, 32 + gap // 2))
    return unhole.inpaint(bar, hole, method, **options)[31:33, 31:33].mean()


def test_poisson_blending_takes_the_gradients_and_not_the_tone():
    image, hole = texture(SHAPE), disc(SHAPE, 20)
    result = blend(image * ~hole[..., None], image + 0.3 + PLANE[..., None], hole, 1e-7)
    assert error(result, image).max() < 1e-5


def test_the_laplacian_solver_takes_a_source():
    image, hole = texture(SHAPE), disc(SHAPE, 20)
    result = solve_laplace(image * ~hole[..., None], hole, 1e-7, cv2.Laplacian(image, -1))
    assert error(result, image).max() < 1e-5


@pytest.mark.parametrize("method", ["biharmonic", "bscb", "tv", "cdd", "fractional"])
def test_a_gap_in_a_slope_of_data_is_closed(method):
    heights, gap = np.dstack([(k - 2.5) * 4000 * PLANE.astype(float) - 900 for k in range(5)]), disc(SHAPE, 14)
    holed = np.where(gap[..., None], np.nan, heights)
    assert error(unhole.inpaint(holed, gap, method), heights).max() < 0.003 * np.ptp(heights)


def test_telea_continues_a_plane_with_its_slope_term():
    assert miss(PLANE, disc(SHAPE, 14), "telea", slope=1) < 1e-5 < 0.005 < miss(PLANE, disc(SHAPE, 14), "telea")


def test_navier_stokes_is_opencvs_at_any_depth():
    image, hole = photo(SHAPE), disc(SHAPE, 9)
    theirs = cv2.inpaint(image * ~hole[..., None], hole.view(np.uint8), 5, cv2.INPAINT_NS)
    assert np.array_equal(unhole.inpaint(image, hole, "navier-stokes", radius=5), theirs)
    deep = unhole.inpaint(image * np.uint16(257), hole, "navier-stokes", radius=5)
    assert error(deep / 257, theirs)[hole].mean() < 2
    assert (deep[hole] % 257).any()


def test_vorticity_transport_mends_an_edge_that_one_pass_breaks():
    assert miss(EDGE, SCRATCH, "navier-stokes", steps=60) < 0.5 * miss(EDGE, SCRATCH, "navier-stokes")


def test_bscb_carries_an_edge_across_a_scratch_and_joins_a_bar_that_tv_breaks():
    assert miss(EDGE, SCRATCH, "bscb") < 0.5 * miss(EDGE, SCRATCH, "harmonic")
    assert middle_of_bar(6, 12, "bscb") > middle_of_bar(6, 12, "tv") + 0.25


def test_tv_joins_a_bar_wider_than_the_gap_and_breaks_a_narrower_one():
    assert middle_of_bar(12, 8, "tv") > 0.97 > 0.9 > middle_of_bar(12, 8, "harmonic")
    assert middle_of_bar(6, 12, "tv") < 0.03 < 0.3 < middle_of_bar(6, 12, "harmonic")


def test_tv_has_less_variation_than_any_other_fill():
    def variation(method):
        result = unhole.inpaint(texture(SHAPE), disc(SHAPE, 14), method)
        return np.sqrt((np.diff(result, axis=0)[:, :-1] ** 2 + np.diff(result, axis=1)[:-1] ** 2).sum(2)).sum()

    assert variation("tv") < min(map(variation, ["harmonic", "biharmonic", "bscb", "cdd"]))


def test_cdd_joins_a_bar_that_tv_breaks_and_the_curvature_is_why():
    assert middle_of_bar(10, 12, "cdd") > 0.85 > 0.7 > middle_of_bar(10, 12, "harmonic")
    assert middle_of_bar(10, 12, "tv") < 0.6
    assert middle_of_bar(6, 12, "cdd") > middle_of_bar(6, 12, "cdd", power=0) + 0.25


def test_fractional_orders_run_from_harmonic_to_biharmonic():
    image, hole = texture(SHAPE, scales=(8,)), disc(SHAPE, 12)
    first, between, second = (unhole.inpaint(image, hole, "fractional", order=n, damping=0) for n in (1, 1.5, 2))
    assert error(first, unhole.inpaint(image, hole, "harmonic")).max() < 1e-3
    assert error(second, unhole.inpaint(image, hole, "biharmonic")).max() < 1e-3
    assert min(error(between, first).max(), error(between, second).max()) > 0.01


def test_the_fractional_flow_is_self_adjoint_and_of_its_order():
    gains, (a, b) = fractional.gains_of(SHAPE, 1.5), (texture(SHAPE, seed) for seed in (1, 2))
    forth, back = (np.vdot(x - 0.5, fractional.flow(y, gains, PLANE + 0.1)) for x, y in ((a, b), (b, a)))
    assert forth == pytest.approx(back, abs=1e-3)
    wave = np.cos(np.pi * 16 * (X + 0.5) / 64)[..., None]
    expected = (2 * np.sin(np.pi / 8)) ** 3 * wave
    assert error(fractional.flow(wave, gains, np.ones(SHAPE, np.float32)), expected).max() < 1e-4


def test_fractional_diffusion_slows_at_edges():
    assert miss(EDGE, SCRATCH, "fractional") < 0.95 * miss(EDGE, SCRATCH, "fractional", damping=0)


def test_nonlocal_tv_carries_stripes_across_a_scratch():
    stripes, hole = 0.5 + 0.4 * np.sin(1.1 * X + 0.3 * Y), box(SHAPE, (29, 35), (8, 56))
    assert miss(stripes, hole, "nonlocal-tv") < 0.15 * miss(stripes, hole, "tv")
