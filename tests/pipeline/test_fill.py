import numpy as np
import pytest
from scenes import disc, page, texture

import unhole


@pytest.mark.filterwarnings("ignore::unhole.UnholeWarning")
@pytest.mark.parametrize("seed", range(60))
def test_any_picture_and_mask_give_a_finite_fill_that_ignores_what_was_there(seed):
    rng = np.random.default_rng(seed)
    shape = tuple(int(rng.integers(2, rng.choice([8, 60, 300]))) for _ in range(2))
    y, x = np.indices(shape)
    plane = [texture(shape)[..., 0], (x + y) / sum(shape), (x // 3 + y // 4) % 2, page(shape)[..., 0] / 255][seed % 4]
    kind, white = [("u1", 255), ("u2", 65535), ("i2", -32768), ("f4", 1), ("f8", 1e12)][seed % 5]
    image = np.dstack([white * plane * rng.choice([1, 1, 0.5, 0]) for _ in range(rng.integers(1, 6))]).astype(kind)
    hole = texture(shape, seed, [rng.choice([1, 4, 32])])[..., 0] > rng.uniform(0.4, 0.6)
    hole[0, :2] = False, True
    result = unhole.inpaint(image, hole)
    assert np.array_equal(result[~hole], image[~hole])
    assert np.isfinite(result).all()
    assert np.array_equal(unhole.inpaint(np.where(hole[..., None], image[::-1], image), hole), result)


def test_a_float_fourth_channel_is_alpha_only_if_what_is_known_of_it_could_be():
    image, hole = np.dstack([texture((40, 40)), np.indices((40, 40))[1] // 20]).astype("f4"), disc((40, 40), 6)
    recoloured, spoiled = image.copy(), np.where(hole[..., None], np.float32(7), image)
    recoloured[:, :20, :3] = 1
    assert np.array_equal(unhole.inpaint(spoiled, hole), unhole.inpaint(image, hole))
    assert np.array_equal(unhole.inpaint(recoloured, hole)[hole], unhole.inpaint(image, hole)[hole])
    bands = np.float32([1, 1, 1, 500])
    assert unhole.inpaint(recoloured * bands, hole)[20, 16, :3].min() > 0.9
