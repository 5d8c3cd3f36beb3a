"""Hold `auto` to its scores on real photographs from scikit-image, so that a changed threshold cannot pass unseen.

Processors round the network's arithmetic differently, which the tolerances allow for. After a change that is meant,
and that the benchmarks show to be no worse, `python tests/pipeline/test_quality.py` prints the table anew.
"""

import cv2
import numpy as np
import pytest
from skimage import data
from skimage.metrics import structural_similarity

import unhole

# The photograph, how much it is enlarged, and an ellipse as x, y and half-axes before that.
CASES = {
    "fur": ("chelsea", 1, (90, 200, 45, 60)),
    "saucer": ("coffee", 1, (440, 280, 50, 40)),
    "flag": ("astronaut", 1, (60, 160, 35, 70)),
    "grass": ("grass", 1, (150, 330, 60, 60)),
    "bricks": ("brick", 1, (256, 256, 90, 110)),
    "tripod": ("camera", 1, (300, 420, 70, 12)),
    "table": ("coffee", 3, (520, 120, 50, 70)),
    "gantry": ("rocket", 3, (90, 300, 40, 60)),
}
# In the hole: the mean error in levels, SSIM, and fine detail over the original's.
SCORES = {
    "fur": (19.57, 0.542, 0.80),
    "saucer": (7.49, 0.688, 0.68),
    "flag": (32.52, 0.551, 0.98),
    "grass": (35.81, 0.086, 0.96),
    "bricks": (9.50, 0.792, 1.05),
    "tripod": (15.22, 0.516, 0.84),
    "table": (8.40, 0.779, 0.77),
    "gantry": (7.80, 0.803, 0.85),
}


def scores(name):
    photograph, zoom, ellipse = CASES[name]
    image = cv2.resize(getattr(data, photograph)(), None, fx=zoom, fy=zoom, interpolation=cv2.INTER_LANCZOS4)
    x, y, wide, tall = (zoom * number for number in ellipse)
    hole = cv2.ellipse(np.zeros(image.shape[:2], np.uint8), (x, y), (wide, tall), 0, 0, 360, 1, -1) > 0
    truth, result = (np.atleast_3d(one).mean(2) for one in (image, unhole.inpaint(image, hole)))
    similarity = structural_similarity(truth, result, data_range=255, full=True)[1]
    detail, wanted = (np.abs(one - cv2.GaussianBlur(one, (0, 0), 1.5))[hole].mean() for one in (result, truth))
    return float(np.abs(result - truth)[hole].mean()), float(similarity[hole].mean()), float(detail / wanted)


@pytest.mark.parametrize("name", CASES)
def test_auto_keeps_its_scores(name):
    (error, similarity, detail), stored = scores(name), SCORES[name]
    assert error == pytest.approx(stored[0], rel=0.08)
    assert similarity == pytest.approx(stored[1], abs=0.025)
    assert detail == pytest.approx(stored[2], rel=0.08)


if __name__ == "__main__":
    for name in CASES:
        print('    "{}": ({:.2f}, {:.3f}, {:.2f}),'.format(name, *scores(name)))
