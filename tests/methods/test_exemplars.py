"""What sets each patch method apart from its simpler neighbour."""

import itertools

import numpy as np
import pytest
from numpy.lib.stride_tricks import sliding_window_view
from scenes import box, disc, error, fine_energy, photo, texture

import unhole
from unhole.methods.patch import front, mrf
from unhole.methods.patch.field import clean_corners
from unhole.methods.patch.messages import best_labels
from unhole.methods.patch.nearest import Searcher, bell
from unhole.methods.patch.nonlocal_texture import trimmed_mean
from unhole.methods.patch.sparse import pursue
from unhole.methods.patch.stage import Stage
from unhole.methods.patch.structure_texture import cartoon
from unhole.methods.patch.synthesis import described
from unhole.methods.smooth.nodes import Nodes
from unhole.methods.smooth.pyramid import Level

SHAPE = (96, 96)
Y, X = np.indices(SHAPE)
HOLE = disc(SHAPE, 14)
TILING = np.tile(photo((13, 17)), (8, 6, 1))[:96, :96]
COPIERS = ["patchmatch", "criminisi", "two-phase", "mrf", "nonlocal-texture", "sparse"]


def noise(shape, seed=0):
    return np.random.default_rng(seed).integers(0, 256, shape, np.uint8)


def twins(middles, lefts):
    """Noise with a 3 px hole, whose surroundings are repeated further left with other values in the middle."""
    image = noise((21, 90))
    for middle, left in zip(middles, lefts, strict=True):
        image[3:18, left : left + 15] = image[3:18, 73:88]
        image[9:12, left + 6 : left + 9] = middle
    return image, box(image.shape, (9, 12), (79, 82))


@pytest.mark.parametrize("method", COPIERS)
def test_a_tiling_is_recovered(method):
    assert error(unhole.inpaint(TILING, HOLE, method), TILING)[HOLE].mean() < 0.5


@pytest.mark.parametrize("method", [*COPIERS, "structure-texture"])
@pytest.mark.filterwarnings("ignore::unhole.UnholeWarning")
def test_a_mask_that_leaves_no_whole_patch_is_still_filled(method):
    image, hole = photo((40, 40)), noise((40, 40)) < 180
    assert error(unhole.inpaint(image * ~hole[..., None], hole, method), image)[hole].mean() < 20


@pytest.mark.parametrize("size", [3, 9, 17])
def test_the_exact_search_agrees_with_brute_force(size):
    features, trust = noise((30, 34, 4)), noise((30, 34), 1) // 64
    usable = clean_corners(box(trust.shape, (0, 3), (0, 3)), size)
    (costs,), (found,) = Searcher(features, trust, usable, bell(size)).nearest(np.array([[2, 1]]), 4, 40)
    patches, weights = sliding_window_view(features.astype(int), (size, size), (0, 1)), trust[2:, 1:][:size, :size]
    expected = (np.square(patches - patches[2, 1]).sum(2) * weights * bell(size)).sum((2, 3))
    assert np.array_equal(expected[tuple(found.T)], np.sort(expected[usable[: 31 - size, : 35 - size]])[:4])
    assert np.allclose(costs, expected[tuple(found.T)] / (3 * (weights * bell(size)).sum()))


@pytest.mark.parametrize("deepest", [72, 8])
def test_criminisi_copies_only_known_colours_even_from_a_reduced_search(monkeypatch, deepest):
    monkeypatch.setattr(front, "DEEPEST", deepest)
    image = photo((95, 97))
    hole = disc(image.shape, 14) | box(image.shape, (90, 95), (88, 97))
    result = unhole.inpaint(image, hole, "criminisi")
    assert set(map(tuple, result[hole])) <= set(map(tuple, image[~hole]))


def test_criminisi_continues_an_edge_before_the_flat_parts_close_over_it():
    line = np.where(abs(Y - 48) < 2, 220, 40).astype(np.uint8)
    assert np.array_equal(unhole.inpaint(line, box(SHAPE, (38, 58), (18, 78)), "criminisi"), line)


def test_two_phase_takes_the_nearer_of_two_like_sources():
    image, hole = twins([10, 240], [30, 55])
    image[3:18, 55:70] ^= 1  # the nearer is very slightly the worse
    assert (unhole.inpaint(image, hole, "criminisi")[hole] == 10).all()
    assert (unhole.inpaint(image, hole, "two-phase")[hole] == 241).all()


@pytest.mark.parametrize("options", [{"candidates": 1}, {"nearness": 0}])
def test_without_its_second_phase_it_is_criminisi(options):
    image = photo(SHAPE)
    assert np.array_equal(unhole.inpaint(image, HOLE, "two-phase", **options), unhole.inpaint(image, HOLE, "criminisi"))


def test_trimming_runs_from_the_mean_to_the_median():
    values = noise((5, 20)).astype(float)
    assert np.allclose(trimmed_mean(values, 0), values.mean(0))
    assert np.allclose(trimmed_mean(values, 0.5), np.median(values, 0))


def test_one_wild_candidate_does_not_sway_nonlocal_texture():
    image, hole = twins([255, 100, 110], [26, 41, 56])
    assert (unhole.inpaint(image, hole, "criminisi")[hole] == 255).all()
    assert (unhole.inpaint(image, hole, "nonlocal-texture", candidates=3, trim=0.4)[hole] == 110).all()
    assert (unhole.inpaint(image, hole, "nonlocal-texture", candidates=3, trim=0)[hole] == 155).all()


def test_pursuit_recovers_a_sparse_signal_where_it_is_not_known():
    dictionary = np.random.default_rng(0).standard_normal((40, 200))
    signal, known = 2 * dictionary[3] - dictionary[17] + 0.5 * dictionary[30], np.arange(200) < 120
    assert error(pursue(dictionary, signal * known, known, 3), signal).max() < 1e-9
    assert error(pursue(dictionary, signal * known, known, 2), signal).max() > 0.5


def test_sparse_builds_a_patch_that_the_picture_does_not_hold():
    image, hole = noise((21, 60)) / 255, box((21, 60), (9, 12), (49, 52))
    image[3:18, 43:58] = 0.5 * image[3:18, 3:18] + 0.4 * image[3:18, 22:37] + 0.05
    coded, copied = (error(unhole.inpaint(image, hole, name), image)[hole].mean() for name in ("sparse", "criminisi"))
    assert coded < 0.01 < 0.05 < copied


def test_texture_features_keep_patchmatch_from_spreading_a_smooth_part_over_grain():
    image = np.where(X < 20, 128, 96 + noise(SHAPE) // 4).astype(np.uint8)
    hole = disc(SHAPE, 22, (48, 56))
    kept, lost = (fine_energy(unhole.inpaint(image, hole, "patchmatch", texture=n), hole) for n in (1.5, 0))
    assert kept > 0.8 * fine_energy(image, hole) > lost


def test_the_dominant_offsets_of_a_tiling_are_its_lattice():
    stage = Stage(described(Level(TILING / np.float32(255), HOLE), 2), 4, 0, None)
    offsets = mrf.dominant_offsets(stage, 10, np.random.default_rng(0))
    assert len(offsets) == 10
    assert offsets.any(1).all()
    assert not (offsets % (13, 17)).any()


def test_mrf_recovers_a_wide_pattern_because_its_patches_must_agree(monkeypatch):
    pattern = np.tile(photo((37, 43)), (5, 4, 1))
    hole = disc(pattern.shape, 36)
    together = error(unhole.inpaint(pattern, hole, "mrf"), pattern)[hole].mean()
    monkeypatch.setattr(mrf, "best_labels", lambda links, own, pairs, sweeps: own.argmin(1))
    assert together < 0.5 < 5 < error(unhole.inpaint(pattern, hole, "mrf"), pattern)[hole].mean()


@pytest.mark.parametrize("shape", [(1, 5), (5, 1), (2, 3)])
def test_message_passing_finds_the_least_energy(shape):
    links, rng = Nodes(np.ones(shape, bool), 0).links, np.random.default_rng(0)
    own, pairs = rng.random((len(links), 3), np.float32), rng.random((len(links), 2, 3, 3), np.float32)
    edges = [(i, axis, links[i, 2 * axis + 1]) for i in range(len(links)) for axis in (0, 1)]

    def energy(labels):
        seams = sum(pairs[i, axis, labels[i], labels[j]] for i, axis, j in edges if i != j)
        return own[range(len(links)), labels].sum() + seams

    least = min(map(energy, itertools.product(range(3), repeat=len(links))))
    assert energy(best_labels(links, own, pairs, 20)) == pytest.approx(least)
    assert least < energy(own.argmin(1))


def test_the_cartoon_keeps_edges_and_leaves_stripes():
    step = np.float32(0.25 + 0.5 * (Y > 47))[..., None]
    striped = step + np.float32(0.05 * np.sin(1.5 * X))[..., None]
    assert error(cartoon(Level(striped, box(SHAPE, (0, 1), (0, 1))), 0.3), step).mean() < 0.008


def test_structure_texture_keeps_both_a_slope_and_its_stripes():
    """No known patch has the tone of the band that is missing."""
    image, hole = np.float32(0.1 + Y / 120 + 0.05 * np.sin(np.pi * X / 2.5)), box(SHAPE, (30, 66), (0, 96))
    ours, *others = (
        error(unhole.inpaint(image, hole, name), image)[hole].mean()
        for name in ("structure-texture", "bscb", "patchmatch")
    )
    assert ours < 0.5 * min(others)


@pytest.mark.parametrize(("method", "side"), [("patchmatch", 270), ("nonlocal-tv", 70), ("harmonic", 330)])
def test_one_seed_gives_one_result_on_any_number_of_threads(monkeypatch, method, side):
    image, results = texture((side + 80, side + 80))[..., :2] * 9, []
    hole = box(image.shape, (40, -40), (40, -40))
    if method == "patchmatch":  # a frame, whose field is large enough to be cut into bands
        hole[50:-50, 50:-50] = False
    for threads in "13":
        monkeypatch.setenv("UNHOLE_THREADS", threads)
        results.append(unhole.inpaint(image, hole, method))
    assert np.array_equal(*results)


def test_another_seed_gives_patchmatch_another_fill():
    assert not np.array_equal(*(unhole.inpaint(photo(SHAPE), HOLE, "patchmatch", seed=seed) for seed in (0, 1)))
