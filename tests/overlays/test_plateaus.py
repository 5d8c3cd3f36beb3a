import numpy as np

from unhole.overlays.plateaus import evened


def square():
    matte = np.zeros((80, 80, 4), np.float32)
    matte[20:60, 20:60] = 0.4
    return matte


def test_noise_goes_from_an_even_logo_but_a_spot_of_colour_stays():
    clean = square()
    clean[24:32, 24:32, 1:3] = 0
    noisy = (clean + np.random.default_rng(0).normal(0, 0.015, (80, 80, 1))).clip(0).astype(np.float32)
    result = evened(noisy)
    assert np.abs(result - clean).mean() < 0.4 * np.abs(noisy - clean).mean()
    assert np.abs(result - clean)[24:32, 24:32].max() < 0.06


def test_a_shadow_or_a_gradient_stays():
    shadowed, graded = square(), square() * np.linspace(0.3, 1.5, 80, dtype=np.float32)[:, None]
    shadowed[14:66, 14:66, 3] = np.maximum(shadowed[14:66, 14:66, 3], 0.12)
    assert all(np.array_equal(evened(matte), matte) for matte in (shadowed, graded))
