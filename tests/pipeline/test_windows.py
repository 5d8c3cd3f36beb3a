import tracemalloc

import cv2
import numpy as np
import pytest
from scenes import box, disc, error, fine_energy, lettering, photo

import unhole
from unhole.methods.registry import AUTO, METHODS
from unhole.pipeline.mosaic import mosaics
from unhole.pipeline.windows import plan


def scribble(seed):
    rng = np.random.default_rng(seed)
    mask = np.zeros(rng.integers(1, rng.choice([60, 700, 3000]), 2) + 1, np.uint8)
    for _ in range(rng.choice([1, 5, 60])):
        start = rng.integers(0, mask.shape[::-1])
        end = start + rng.normal(0, rng.choice([2, 50, 1500]), 2).astype(int)
        cv2.line(
            mask, start.tolist(), end.tolist(), 1, int(rng.choice([1, 3, 12, 40, 250], p=[0.3, 0.3, 0.25, 0.1, 0.05]))
        )
    mask[0, 0] = 0
    mask[-1, -1] = 1
    return mask > 0


@pytest.mark.parametrize("name", ["auto", "harmonic"])
@pytest.mark.parametrize("seed", range(25))
def test_every_hole_pixel_is_filled_once_and_never_read_before(seed, name):
    hole, traits = scribble(seed), METHODS[name][0]
    windows, turns = plan(hole, traits), np.full(hole.shape, -1)
    for window in windows.windows:
        target, _ = windows.masks(window, None)
        assert target.any()
        assert (turns[window.box.slices][target] == -1).all()
        turns[window.box.slices][target] = window.turn
        if traits.max_side and not window.quick:
            assert max(window.box.shape) / window.scale <= traits.max_side + 1e-6
    assert np.array_equal(turns >= 0, hole)
    for window in windows.windows:
        assert np.array_equal(windows.masks(window, None)[1], turns[window.box.slices] >= window.turn)


def test_distant_holes_get_two_small_windows():
    hole = box((4000, 4000), (10, 30), (10, 30)) | box((4000, 4000), (3970, 3990), (3970, 3990))
    assert [max(window.box.shape) <= 192 for window in plan(hole, AUTO).windows] == [True, True]


def test_scale_follows_thickness_not_extent():
    person, caption = box((3000, 3000), (500, 2000), (1000, 1400)), np.tile(lettering((3000, 200), 40), 8)
    assert [window.scale > 2 for window in plan(person, AUTO).windows] == [True]
    assert {(window.scale, window.quick) for window in plan(caption, AUTO).windows} == {(1, False)}


def test_a_wide_wire_gets_the_network_in_a_few_windows():
    hole = cv2.line(np.zeros((4000, 6000), np.uint8), (0, 0), (5999, 3999), 1, 30) > 0
    windows = [window for window in plan(hole, AUTO).windows if not window.quick]
    assert 2 <= len(windows) <= 12
    assert sum(window.box.shape[1] for window in windows) >= 6000


def test_a_scratch_that_touches_a_blob_is_not_filled_at_the_blobs_scale():
    hole = disc((3000, 6000), 120, (1500, 700)) | box((3000, 6000), (1500, 1503), (0, 6000))
    first, *others = plan(hole, AUTO).windows
    assert first.box.shape[1] < 3000
    assert others
    assert all(window.scale == 1 for window in others)


@pytest.mark.parametrize("damage", ["scratch", "dust"])
def test_thin_damage_in_24_megapixels_needs_no_network_and_little_memory(damage):
    image, hole = np.tile(photo((1000, 1000)), (4, 6, 1)), np.zeros((4000, 6000), np.uint8)
    if damage == "scratch":
        cv2.line(hole, (0, 0), (5999, 3999), 1, 5)
    else:
        for x, y, radius in np.random.default_rng(0).integers([0, 0, 1], [6000, 4000, 8], (1000, 3)).tolist():
            cv2.circle(hole, (x, y), radius, 1, -1)
    hole = hole.view(bool)
    assert all(window.quick for window in plan(hole, AUTO).windows)
    damaged = image.copy()
    damaged[hole] = 255
    unhole.inpaint(damaged[:2000], hole[:2000])  # load or compile the kernels first
    tracemalloc.start()
    result = unhole.inpaint(damaged, hole)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < 4 * image.nbytes
    assert np.array_equal(result.any(2) & (result != damaged).any(2), hole & result.any(2))
    assert error(result[hole], image[hole]).mean() < 28


@pytest.mark.parametrize("method", ["auto", "unhole-net"])
def test_one_known_pixel_in_a_long_strip_is_enough(method):
    image, hole = np.full((9, 1500), 90, np.uint8), np.ones((9, 1500), bool)
    hole[4, 700] = False
    with pytest.warns(unhole.UnholeWarning):
        assert error(unhole.inpaint(image, hole, method), 90).max() <= 1


def test_a_window_widens_until_it_finds_something_to_read():
    image = np.full((900, 900), 0.25, np.float32)
    image[100:800, 100:800] = np.nan
    hole = disc(image.shape, 6)
    for method in ("auto", "harmonic"):
        assert unhole.inpaint(image, hole, method)[hole] == pytest.approx(0.25, abs=1e-3)
    with pytest.raises(unhole.UnholeError, match="nothing to fill from"):
        unhole.inpaint(image, hole, avoid=np.isfinite(image))


def test_hundreds_of_small_holes_share_a_few_runs_of_the_network():
    tones = np.kron(np.random.default_rng(0).integers(0, 110, (8, 9, 3), np.uint8), np.ones((220, 220, 1), np.uint8))
    image, hole = photo(tones.shape[:2]) // 2 + tones, np.tile(disc((220, 220), 36), (8, 9))
    windows = plan(hole, AUTO).windows
    assert all(window.tile for window in windows)
    assert not any(window.tile for window in plan(np.tile(hole, (2, 1)), METHODS["edge-fsm"][0]).windows)
    assert len(mosaics(windows, len(hole), None)) == 2
    result = unhole.inpaint(image, hole)
    assert np.array_equal(result[~hole], image[~hole])
    assert error(*(cv2.blur(x, (41, 41))[110::220, 110::220] for x in (result, image))).mean() < 7
    assert fine_energy(result, hole) == pytest.approx(fine_energy(image, hole), rel=0.2)


def test_a_hole_of_half_the_picture_takes_memory_in_proportion():
    image, hole = np.tile(photo((1000, 1000)), (2, 3, 1)), box((2000, 3000), (293, 1707), (440, 2560))
    unhole.inpaint(image[:1000, :1000], hole[:1000, :1000])  # load or compile the kernels first
    tracemalloc.start()
    unhole.inpaint(image, hole)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < 55 * hole.size
