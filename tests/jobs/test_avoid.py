"""What is avoided never changes, and is never copied from, in any job."""

import numpy as np
import pytest
from PIL import Image
from scenes import disc, photo

import unhole

SHAPE = 96, 128
AVOID = np.zeros(SHAPE, bool)
AVOID[20:70, 90:] = True


def faded():
    noise = np.random.default_rng(0).normal(0, 6, (*SHAPE, 3))
    return (photo(SHAPE) * 0.4 + 90 + noise).astype(np.uint8)


@pytest.mark.parametrize("mode", ["RGB", "L", "P"])
def test_no_step_of_restoring_changes_it(mode):
    image, damage = Image.fromarray(faded()).convert(mode), np.zeros(SHAPE, bool)
    damage[40:43] = True
    before, after = (np.asarray(one.convert("RGB")) for one in (image, unhole.restore(image, damage, avoid=AVOID)))
    assert np.array_equal(after[AVOID], before[AVOID])
    assert (after != before).any(2)[~AVOID].mean() > 0.8


def test_it_stays_grey_when_the_rest_is_colourised():
    grey = photo(SHAPE)[..., 1]
    result = unhole.colorize(grey, avoid=AVOID)
    assert (result[AVOID] == grey[AVOID, None]).all()
    assert np.array_equal(result[~AVOID], unhole.colorize(grey)[~AVOID])


@pytest.mark.parametrize(
    "job",
    [
        lambda image: unhole.extend(image, left=9, right=30, avoid=AVOID),
        lambda image: unhole.restore(image, disc(SHAPE, 30) & ~AVOID, denoise=False, fading=False, avoid=AVOID),
    ],
)
def test_it_is_not_copied_from(job):
    image = photo(SHAPE)
    other = np.where(AVOID[..., None], np.uint8([255, 0, 255]), image)
    differs = (job(image) != job(other)).any(2)
    assert differs.sum() == AVOID.sum()
