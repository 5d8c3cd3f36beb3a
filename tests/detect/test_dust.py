import cv2
import numpy as np
import pytest
from skimage import data

import unhole

ROWS, COLUMNS = np.mgrid[:400, :600]
SKY = np.dstack([110 + ROWS * 0.1, 155 + ROWS * 0.08, 220 + COLUMNS * 0.02])


def grainy(image):
    return (image + np.random.default_rng(0).normal(0, 1.5, image.shape)).clip(0, 255).astype(np.uint8)


@pytest.mark.parametrize("radius", [3, 6, 11, 20])
@pytest.mark.parametrize("depth", [0.05, 0.3])
def test_a_soft_spot_is_marked_closely_and_removed(radius, depth):
    distance = np.hypot(ROWS - 190.3, COLUMNS - 280.6)
    dusty = grainy(SKY * (1 - depth / 2 * (1 - np.tanh(2 * (distance / radius - 1))))[..., None])
    found = unhole.find_mask(dusty, "dust")
    assert found[distance < 1.2 * radius].all()
    assert not found[distance > 3 * radius + 2].any()
    assert abs((unhole.inpaint(dusty, find="dust") - SKY)[distance < radius].mean()) < 3


@pytest.mark.filterwarnings("ignore::unhole.UnholeWarning")
def test_birds_wires_stars_and_textures_are_no_dust():
    scene = SKY.copy()
    cv2.polylines(scene, [np.array([(90, 95), (100, 100), (110, 94)])], False, (40, 40, 40), 2)
    cv2.line(scene, (0, 300), (600, 340), (100, 120, 160), 2)
    cv2.circle(scene, (300, 100), 6, (30, 30, 30), -1)
    cv2.circle(scene, (450, 100), 5, (255, 255, 255), -1)
    for image in grainy(scene), data.grass(), data.astronaut(), data.rocket(), SKY[:3, :5].astype(np.uint8):
        assert not unhole.find_mask(image, "dust").any()
