"""Animated GIF, WebP and PNG."""

import sys

import numpy as np
import pytest
from films import SHAPE, decoded, panning, spoiled, write
from PIL import Image, ImageSequence
from scenes import box, error

import unhole

HOLE, TRUTH = box(SHAPE, (40, 56), (56, 72)), panning(12)
DURATIONS = [40, 100, 70] * 4


def saved(path, frames, **options):
    first, *rest = map(Image.fromarray, frames)
    first.save(path, save_all=True, append_images=rest, duration=DURATIONS[: len(frames)], **options)
    return path


def shown(path):
    with Image.open(path) as image:
        frames = [(np.asarray(one.convert("RGBA")), one.info["duration"]) for one in ImageSequence.Iterator(image)]
        return np.array([one[0] for one in frames]), [one[1] for one in frames], image.info.get("loop")


@pytest.mark.parametrize("clear", [False, True])
@pytest.mark.parametrize(
    ("suffix", "options"),
    [(".gif", {}), (".gif", {"loop": 3}), (".webp", {"lossless": True, "loop": 2}), (".png", {"loop": 0})],
)
def test_only_the_hole_changes_with_no_extra(tmp_path, monkeypatch, suffix, options, clear):
    monkeypatch.setitem(sys.modules, "av", None)
    frames = spoiled(TRUTH, HOLE)
    if clear:
        frames = [np.dstack([one, ~box(SHAPE, (0, 9), (n, n + 9)) * np.uint8(255)]) for n, one in enumerate(frames)]
        options = options | ({"disposal": 2} if suffix == ".gif" else {})
    source, out = saved(tmp_path / f"in{suffix}", frames, **options), tmp_path / f"out{suffix}"
    unhole.inpaint_file(source, HOLE, out, "telea")
    before, after = shown(source), shown(out)
    assert after[1:] == before[1:]
    assert np.array_equal(after[0][..., 3], before[0][..., 3])
    kept = ~HOLE & (before[0][..., 3] > 0)
    assert np.array_equal(after[0][kept], before[0][kept])
    assert error(after[0][:, HOLE, :3], np.array(TRUTH)[:, HOLE]).mean() < 5


@pytest.mark.parametrize("suffix", [".gif", ".webp", ".png"])
def test_frames_that_become_alike_stay_apart(tmp_path, suffix):
    masks = [box(SHAPE, (40, 50), (20 * number, 20 * number + 10)) for number in range(4)]
    source = saved(tmp_path / f"in{suffix}", spoiled([np.full((*SHAPE, 3), 90, np.uint8)] * 4, masks), lossless=True)
    unhole.inpaint_video(source, masks, tmp_path / f"out{suffix}")
    frames, durations, _ = shown(tmp_path / f"out{suffix}")
    assert durations == DURATIONS[:4]
    assert (frames[..., :3] == 90).all()


def test_a_gif_whose_frames_build_up_more_colours_keeps_them(tmp_path):
    frames = [np.zeros((*SHAPE, 3), np.uint8)]
    for number in range(3):
        frames.append(frames[-1].copy())
        frames[-1][number, :, number], frames[-1][number + 4, :100, number] = np.arange(128), np.arange(128, 228)
    source = saved(tmp_path / "in.png", frames)
    unhole.inpaint_video(source, HOLE, tmp_path / "a.gif", "telea")
    unhole.inpaint_video(tmp_path / "a.gif", HOLE, tmp_path / "b.gif", "telea")
    assert np.array_equal(shown(tmp_path / "b.gif")[0][..., :3], frames)


@pytest.mark.parametrize("suffix", [".gif", ".webp", ".png"])
def test_an_animation_and_a_video_become_each_other(tmp_path, suffix):
    with pytest.warns(unhole.UnholeWarning, match="sound"):
        unhole.inpaint_video(write(tmp_path / "in.mp4", TRUTH), HOLE, middle := tmp_path / f"a{suffix}", "telea")
    assert shown(middle)[1] == [40] * 12
    unhole.inpaint_video(middle, HOLE, tmp_path / "out.mp4", "telea")
    frames = decoded(tmp_path / "out.mp4")
    assert [frame.time for frame in frames] == pytest.approx(np.arange(12) * 0.04)
    assert frames[0].format.name == "yuv420p"
    assert error(frames[5].to_ndarray(format="rgb24"), TRUTH[5]).mean() < 8


@pytest.mark.parametrize("suffix", [".gif", ".webp", ".png"])
def test_one_that_is_cut_short_leaves_nothing(tmp_path, suffix):
    source = saved(tmp_path / f"in{suffix}", TRUTH)
    source.write_bytes(source.read_bytes()[: source.stat().st_size * 5 // 8])
    with pytest.raises(unhole.UnholeError, match="Cannot read"):
        unhole.inpaint_file(source, HOLE, tmp_path / f"out{suffix}", "telea")
    assert list(tmp_path.iterdir()) == [source]
