"""Filling frames from each other."""

import itertools
import tracemalloc
from unittest import mock

import cv2
import numpy as np
import pytest
from films import SHAPE, panning, spoiled
from PIL import Image
from scenes import box, disc, error, photo

import unhole
from unhole.jobs.remove import Remove
from unhole.video import filling, slots

HOLE = box(SHAPE, (36, 60), (52, 76))


def filled(frames, masks=HOLE, method="telea", **options):
    return np.array(list(unhole.inpaint_frames(frames, masks, method, **options)))


@pytest.fixture
def first_fills():
    with mock.patch.object(Remove, "in_place", autospec=True, side_effect=Remove.in_place) as spy:
        yield spy


def test_a_pan_shows_what_was_behind_the_mask(first_fills):
    truth = np.array(panning(70))
    result = filled(spoiled(truth, HOLE))
    assert np.array_equal(result[:, ~HOLE], truth[:, ~HOLE])
    assert error(result, truth)[:, HOLE].mean() < 0.6
    assert first_fills.call_count == 0


@pytest.mark.parametrize("speed", [0.3, 1.7])
def test_slow_motion_adds_up_and_nothing_is_blurred(speed):
    scene, hole = cv2.GaussianBlur(photo((96, 260)), (0, 0), 0.8), box(SHAPE, (30, 66), (60, 66))
    shifts = [np.float32([[1, 0, -speed * number], [0, 1, 0]]) for number in range(60)]
    truth = np.array([cv2.warpAffine(scene, shift, SHAPE[::-1], flags=cv2.INTER_LANCZOS4) for shift in shifts])
    seen = np.s_[40:, hole]  # by then, all of the hole has been in sight
    assert error(filled(spoiled(truth, hole), hole), truth)[seen].mean() < error(truth[39], truth)[seen].mean() / 4


def test_brightness_is_matched_to_the_frame():
    truth = np.array([np.uint8(frame * (1 - number / 50)) for number, frame in enumerate(panning(24))])
    assert error(filled(spoiled(truth, HOLE)), truth)[:, HOLE].mean() < 1.5


def test_a_moving_thing_leaves_no_halo():
    truth = np.array([photo(SHAPE)] * 20)
    masks = [disc(SHAPE, 12, (48, 20 + 4 * number)) for number in range(20)]
    given = spoiled(truth, [disc(SHAPE, 13, (48, 20 + 4 * number)) for number in range(20)])
    assert error(filled(given, masks), truth)[np.array(masks)].mean() < 1


def test_what_moves_apart_from_the_camera_is_followed():
    truth, band = np.array([photo((160, 200), 1)] * 24), np.array(panning(24, 2, (64, 200)))
    truth[:, 48:112] = band
    hole = box((160, 200), (72, 88), (90, 106))
    assert error(filled(spoiled(truth, hole), hole), truth)[:, hole].mean() < 5


def test_a_still_scene_is_filled_once_as_a_picture_is(first_fills):
    frames = spoiled([photo(SHAPE)] * 70, HOLE)
    result = filled(frames, method="auto", seed=3, grow=1)
    assert first_fills.call_count == 1
    assert (result == unhole.inpaint(frames[0], HOLE, seed=3, grow=1)).all()


def test_grain_goes_on_moving_and_the_fill_does_not():
    shape, hole = (160, 200), box((160, 200), (60, 100), (80, 120))
    noise = np.random.default_rng(0).normal(0, 4, (20, *shape, 1))
    result = filled(np.uint8(photo(shape) + noise), hole, "auto").astype(float)
    steps = np.diff(result, axis=0)
    assert steps[:, hole].std() == pytest.approx(steps[:, ~hole].std(), rel=0.2)
    assert steps[:, hole].mean((1, 2)).std() < 0.5


def test_nothing_comes_across_a_cut():
    one, other = panning(6, 1), panning(6, 1, seed=5)
    apart = np.concatenate([filled(one), filled(other, [HOLE] + [None] * 5)])
    assert np.array_equal(filled(one + other, [HOLE] * 7 + [None] * 5), apart)


@pytest.mark.parametrize("shape", [SHAPE, (800, 900)])
def test_pixels_under_the_mask_have_no_influence(shape):
    noise = np.random.default_rng(0).integers(0, 6, (6, *shape, 1), np.uint8)
    truth = np.array(panning(6, 1, shape)) + noise
    masks = [disc(shape, 17, (41, 51 + 3 * number)) for number in range(6)]
    assert np.array_equal(filled(truth, masks), filled(spoiled(truth, masks), masks))


def test_what_is_avoided_is_never_copied():
    avoid, truth = box(SHAPE, (0, 96), (76, 100)), panning(12)
    results = [filled(spoiled(truth, avoid, colour), avoid=avoid) for colour in ((255, 0, 0), (0, 0, 255))]
    assert np.array_equal(results[0][:, HOLE], results[1][:, HOLE])


@pytest.mark.parametrize(
    "convert",
    [
        lambda frame: frame[..., 0],
        lambda frame: frame * np.uint16(257),
        lambda frame: np.dstack([frame, frame[..., 0]]),
        lambda frame: np.where(HOLE[..., None] | box(SHAPE, (0, 5), (0, 5))[..., None], np.nan, frame / 255),
        lambda frame: np.dstack([frame, frame]) * np.int16(9) - 2000,
    ],
)
def test_frames_of_any_type_come_back_as_they_were(convert):
    frames = np.array([convert(frame) for frame in panning(16)])
    result = filled(frames)
    assert (result.shape, result.dtype) == (frames.shape, frames.dtype)
    assert np.array_equal(result[:, ~HOLE], frames[:, ~HOLE], equal_nan=True)
    behind = frames[0, 36:60, 82:106]
    assert error(result[10, 36:60, 52:76], behind).mean() < 0.01 * np.ptp(behind)


@pytest.mark.parametrize("shape", [(1, 9), (5, 5), (17, 400), (400, 17)])
def test_tiny_frames_are_filled(shape):
    hole, frames = box(shape, (0, 2), (1, 3)), panning(3, 1, shape)
    assert np.array_equal(filled(frames, hole), filled(spoiled(frames, hole), hole))


def test_pillow_images_and_a_reused_buffer_give_the_same():
    frames, buffer = panning(8), np.zeros((*SHAPE, 3), np.uint8)
    images = list(unhole.inpaint_frames(map(Image.fromarray, frames), HOLE, "telea"))
    assert images[0].mode == "RGB"
    assert np.array_equal(images, filled(frames))
    assert np.array_equal(images, filled(np.add(frame, 0, out=buffer) for frame in frames))


def test_memory_is_level_with_length():
    frames = panning(40)
    endless = unhole.inpaint_frames(itertools.cycle(frames + frames[::-1]), HOLE, "telea")
    tracemalloc.start()
    held = [next(itertools.islice(endless, 79, None)).size and tracemalloc.get_traced_memory()[0] for _ in range(3)]
    tracemalloc.stop()
    assert held[2] < 1.1 * held[1]


def test_large_frames_are_read_less_far_ahead(monkeypatch):
    monkeypatch.setattr(filling, "MEMORY", 1)
    source = iter(truth := panning(30))
    result = unhole.inpaint_frames(source, HOLE, "telea")
    next(result)
    assert source.__length_hint__() == 30 - filling.FEWEST - slots.LAG
    assert error(list(result)[-1], truth[-1])[HOLE].mean() < 1


@pytest.mark.parametrize(
    ("frames", "masks", "message"),
    [
        (panning(3), [HOLE] * 2, "2 masks"),
        (panning(3), iter([HOLE] * 4), "more masks"),
        ([photo(SHAPE), photo((48, 64))], HOLE, "Frame 2 is 48×64"),
        (panning(3), None, "Nothing is marked"),
        (panning(3), HOLE | True, "whole picture"),
        ("clip.mp4", HOLE, "inpaint_video"),
    ],
)
def test_bad_input_is_refused(frames, masks, message):
    with pytest.raises(unhole.UnholeError, match=message):
        filled(frames, masks)


def test_an_empty_mask_warns_once_at_the_callers_line():
    with pytest.warns(unhole.UnholeWarning, match="empty") as heard:
        assert np.array_equal(filled(panning(3), HOLE & False), panning(3))
    assert [one.filename for one in heard] == [__file__]
    assert len(filled([])) == 0
