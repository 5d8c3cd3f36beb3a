"""What the default network is given to learn from, beyond crops of photographs."""

import cv2
import numpy as np
import pytest
import torch
from PIL import Image
from scenes import photo

from unhole.data import graphics, shapes
from unhole.data.masks import SHAPES, Masks
from unhole.data.sources import find_pictures
from unhole.networks import variations
from unhole.networks.losses.weave import repetition, weave
from unhole.training.loader import Examples
from unhole.training.settings import Design, Settings


def examples(folder, network="unhole-net", size=64, masks="mixed"):
    return Examples(
        find_pictures(folder), Settings(Design(network, size=size), "scratch", [], None, masks, False, 1, 0)
    )


def shapes_of(examples, process=0, steps=200):
    return [tuple(examples[step, process, 4]["hole"].shape) for step in range(steps)]


def middle(count, size=96):
    hole = torch.zeros(count, 1, size, size)
    hole[..., 16:-16, 16:-16] = 1
    return hole


@pytest.fixture(scope="module")
def roomy(tmp_path_factory):
    Image.fromarray(photo((500, 500))).save((folder := tmp_path_factory.mktemp("roomy")) / "a.bmp")
    return folder


def test_two_steps_in_five_take_half_as_many_larger_pictures_in_every_process(roomy):
    found = shapes_of(examples(roomy))
    assert set(found) == {(4, 64, 64), (2, 96, 96)}
    assert found.count((2, 96, 96)) / len(found) == pytest.approx(0.4, abs=0.1)
    assert shapes_of(examples(roomy), process=1, steps=20) == found[:20]
    assert examples(roomy).samples()["hole"].shape == (32, 64, 64)


@pytest.mark.parametrize(("size", "sides"), [(256, {256, 352}), (512, {512, 576}), (576, {576}), (32, {32})])
def test_the_larger_side_is_the_pipelines_and_fits_the_network(roomy, size, sides):
    found = shapes_of(examples(roomy, size=size), steps=8)
    assert {side for _, side, _ in found} == sides
    assert all((count == 4) == (side == size) for count, side, _ in found)


def test_small_pictures_are_not_blown_up_for_larger_steps_nor_do_other_networks_take_any(photos, roomy):
    assert set(shapes_of(examples(photos), steps=20)) == {(4, 64, 64)}
    assert set(shapes_of(examples(roomy, "pconv"), steps=20)) == {(4, 64, 64)}


@pytest.mark.parametrize(
    ("network", "masks", "share"), [("unhole-net", "mixed", 0.11), ("unhole-net", "brush", 0), ("pconv", "mixed", 0)]
)
def test_figures_are_among_the_default_networks_mixed_masks_only(roomy, monkeypatch, network, masks, share):
    drawn = []
    monkeypatch.setitem(SHAPES, "figures", lambda *args: drawn.append(shapes.centre(*args)))
    total = sum(count for count, *_ in shapes_of(examples(roomy, network, masks=masks)))
    assert len(drawn) / total == pytest.approx(share, rel=0.3)


def test_figures_have_limbs_and_mostly_stand():
    standing, solidity = [], []
    for seed in range(60):
        hole = Masks("figures").make(0, (256, 256), np.random.default_rng(seed)).astype(np.uint8)
        points = cv2.findNonZero(hole)
        *_, width, height = cv2.boundingRect(points)
        standing.append(height > width)
        solidity.append(hole.sum() / cv2.contourArea(cv2.convexHull(points)))
    assert 0.55 < np.mean(standing) < 0.9
    assert 0.6 < np.median(solidity) < 0.9


def test_comics_have_ink_and_paper_and_some_have_screentone_or_colour():
    comics = [graphics.comic(128, np.random.default_rng(seed)) for seed in range(30)]
    assert all(comic.shape == (128, 128, 3) and comic.min() <= graphics.INK for comic in comics)
    dots = [cv2.connectedComponents((comic[..., 0] < 128).astype(np.uint8))[0] for comic in comics]
    assert 3 < sum(count > 25 for count in dots) < 25
    assert 3 < sum(np.ptp(comic, axis=2).any() for comic in comics) < 25


def test_a_tenth_of_the_pictures_get_bands():
    torch.manual_seed(0)
    image = torch.rand(400, 3, 96, 96) * 2 - 1
    ruled = variations.ruled(image)
    assert ruled.abs().max() <= 1
    assert 0.05 < ((ruled - image).abs().amax((1, 2, 3)) > 1e-5).float().mean() < 0.13


def test_bands_are_straight_and_converge():
    torch.manual_seed(0)
    fanned = 0
    for cover in variations._bands(torch.zeros(30, 3, 128, 128), torch.zeros(30, 1, 1, 1))[:, 0].numpy():
        count, labels = cv2.connectedComponents((cover > 0).astype(np.uint8))
        slopes = []
        for band in (cover * (labels == label) for label in range(1, count)):
            if band.any(1).all() and not band[:, [0, -1]].any():
                centres, rows = band @ np.arange(128) / band.sum(1), np.arange(128)
                line = np.polyfit(rows, centres, 1)
                assert np.abs(np.polyval(line, rows) - centres).max() < 0.6
                slopes.append(line[0])
        fanned += len(slopes) > 1 and np.ptp(slopes) > 0.05
    assert fanned > 8


def test_a_rim_lies_just_outside_some_holes_even_in_a_batch_of_one():
    torch.manual_seed(0)
    image, hole = torch.rand(200, 3, 48, 48), middle(200, 48)
    changed = (variations.rimmed(image, hole) != image).any(1)
    near = torch.zeros(48, 48, dtype=torch.bool)
    near[14:-14, 14:-14], near[16:-16, 16:-16] = True, False
    assert torch.equal(changed.any(0), near)
    assert 0.06 < changed.flatten(1).any(1).float().mean() < 0.18
    assert not torch.equal(variations.rimmed(image[:1], hole[:1], share=1), image[:1])


def test_weave_counts_a_repeated_tile_unless_the_truth_repeats_and_spares_lines():
    torch.manual_seed(0)
    random, hole = torch.rand(2, 3, 96, 96), middle(1)
    tiled = torch.rand(1, 3, 16, 16).repeat(1, 1, 6, 6)
    assert weave(tiled, random[:1], hole) == pytest.approx(hole.mean().item(), rel=0.05)
    assert weave(tiled, tiled, hole) == 0
    assert weave(random[1:], random[:1], hole) < 0.01
    assert weave(torch.where(hole > 0, random[1:], tiled), random[:1], hole) < 0.01
    for line in (torch.eye(96), torch.eye(96).flip(1), torch.eye(96)[48].expand(96, 96), torch.zeros(96, 96)):
        assert repetition(line.expand(1, 3, 96, 96), hole) < 0.1
