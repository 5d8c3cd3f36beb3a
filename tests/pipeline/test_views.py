import itertools

import cv2
import numpy as np
import pytest
from scenes import disc, error, texture
from skimage import data

import unhole
from unhole.methods.base import Attention, Request, Result
from unhole.methods.registry import AUTO
from unhole.pipeline.views import View


@pytest.mark.parametrize("side", [160, 700])
def test_each_seed_gives_other_shapes_of_like_quality(side):
    image = cv2.resize(data.astronaut()[200:, 150:462], (side, side), interpolation=cv2.INTER_AREA)
    hole = disc(image.shape, side // 5)
    fills = [cv2.blur(unhole.inpaint(image, hole, seed=seed), (side // 40,) * 2)[hole] for seed in range(7)]
    assert min(error(a, b).mean() for a, b in itertools.combinations(fills, 2)) > 5
    errors = [error(one, image[hole]).mean() for one in fills]
    assert max(errors) < 1.5 * errors[0]


@pytest.mark.parametrize("seed", range(12))
@pytest.mark.parametrize("shape", [(20, 45), (96, 576)])
def test_a_view_is_undone_with_its_attention(seed, shape):
    image, view = texture(shape), View.of(seed)
    image[17, 30] = 2
    shown = view.shown(Request(image, np.zeros(shape, bool)), AUTO).image
    assert all(side % AUTO.multiple == 0 and side <= AUTO.max_side for side in shown.shape[:2])
    places = (np.argwhere(shown[..., 0] == 2) + 0.5) / shown.shape[:2]
    back = view.restored(Result(shown, Attention(places, places, np.eye(len(places)))), shape, AUTO)
    assert np.array_equal(back.image, image)
    assert np.abs(back.attention.targets * shape - (17.5, 30.5)).sum(1).min() < 1e-6
