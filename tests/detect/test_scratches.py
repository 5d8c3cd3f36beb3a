import cv2
import numpy as np
import pytest
from scenes import cracked
from skimage import data

import unhole
from unhole import UnholeError
from unhole.detect import pyramid, verdict
from unhole.geometry import dilate

pytestmark = pytest.mark.filterwarnings("ignore::unhole.UnholeWarning")


def as_print(image):
    grey = image if image.ndim == 2 else cv2.cvtColor(image, cv2.COLOR_RGB2GRAY)
    return (grey + np.random.default_rng(0).normal(0, 3, grey.shape)).clip(0, 255).astype(np.uint8)


def f1(found, truth):
    return 2 * (found & truth).sum() / (found.sum() + truth.sum())


@pytest.mark.parametrize("width", [3, 9, 25])
@pytest.mark.parametrize(("image", "level"), [(data.chelsea(), 245), (data.chelsea()[..., 1], 10)])
def test_light_and_dark_cracks_are_found(image, level, width):
    spoiled, crack = cracked(image, width, level)
    assert f1(unhole.find_scratches(spoiled), crack) > 0.8


@pytest.mark.parametrize(("image", "level"), [(data.chelsea(), 245), (data.chelsea()[..., 1], 10)])
def test_a_hairline_is_found_and_marked_thinly(image, level):
    spoiled, crack = cracked(image, 1, level)
    found = unhole.find_scratches(spoiled)
    assert found[crack].mean() > 0.8
    assert found[dilate(crack, 4)].sum() < 1.5 * crack.sum()


@pytest.mark.parametrize("name", ["astronaut", "chelsea", "coffee", "camera", "rocket", "grass", "brick", "text"])
def test_whiskers_lamps_towers_and_handwriting_are_left_alone(name):
    image = getattr(data, name)()
    assert not unhole.find_scratches(image).any()
    assert not unhole.find_scratches(as_print(image)).any()


def test_a_finer_scan_gets_the_same_marks():
    spoiled, _ = cracked(as_print(data.coffee()), 5)
    small, large = (
        unhole.find_scratches(cv2.resize(spoiled, None, None, zoom, zoom, cv2.INTER_CUBIC)) for zoom in (1, 5)
    )
    assert large.mean() == pytest.approx(small.mean(), rel=0.3)
    assert f1(large[2::5, 2::5], small) > 0.8


@pytest.mark.parametrize("turned", [False, True])
def test_translucent_film_scratches_lose_their_contrast(turned):
    clean = as_print(data.astronaut())
    spoiled, (rows, columns), lines = clean.astype(float), np.indices(clean.shape), []
    for place, slant, width, opacity, level in (90, 0, 1, 0.3, 255), (230, 0.01, 2, 0.2, 0), (330, 0, 3, 0.15, 255):
        lines.append(cover := (width / 2 + 0.5 - np.abs(columns - place - slant * rows)).clip(0, 1))
        spoiled += opacity * cover * (level - spoiled)
    turn = np.transpose if turned else np.asarray
    restored = turn(unhole.restore(turn(spoiled.round().astype(np.uint8)), denoise=False, fading=False))
    for cover in lines:
        assert abs(((restored - clean.astype(float)) * cover).sum()) < 0.2 * abs(((spoiled - clean) * cover).sum())


def test_a_doubtful_lump_on_a_crack_is_spared():
    scores = np.full((512, 512), -4, np.float32)
    scores[200:240, 200:250], scores[218:222] = 3, 6
    believed = verdict.believed(scores, 1.0)
    assert believed[218:222, :190].all()
    assert not believed[200:215].any()


def test_more_is_marked_at_a_higher_sensitivity():
    image = as_print(data.rocket())
    low, normal, high = (unhole.find_mask(image, f"scratches:{level}").sum() for level in ("low", "normal", "high"))
    assert low <= normal < high
    changed = unhole.restore(image, sensitivity="high", denoise=False, fading=False) != image
    assert changed.any()
    with pytest.raises(UnholeError, match="not dust"):
        unhole.restore(image, find="dust", sensitivity="high")


def test_tiles_and_depth_make_little_difference(monkeypatch):
    spoiled, _ = cracked(data.chelsea(), 5)
    whole = unhole.find_scratches(spoiled)
    assert np.array_equal(unhole.find_scratches(spoiled * np.uint16(257)), whole)
    monkeypatch.setattr(pyramid, "TILE", 160)
    assert f1(unhole.find_scratches(spoiled), whole) > 0.95
