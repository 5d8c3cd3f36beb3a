"""One level of a pyramid on which a field of matches and the hole's content are improved in turn."""

import cv2
import numpy as np

from unhole.geometry import Box, depth, dilate
from unhole.kernels import kernel
from unhole.methods.patch.field import RAMP, Field, clean_corners, sources_needed
from unhole.methods.patch.search import PATCH
from unhole.methods.smooth.push_pull import push_pull
from unhole.methods.smooth.pyramid import Level, doubled
from unhole.pixels import put

SMALLEST = 12  # side of a level with enough patches on it
TEXTURE_BOOST = 1.05  # votes wear texture down, so it is held to this many times what lies round the hole
RIM_FIRST = 1.5  # a patch's vote counts this many times as much as one a pixel deeper in the hole
_WINDOW = np.repeat(np.outer(RAMP, RAMP), 4).astype(np.float32)


class Stage:
    """`level` holds features. Up to the share `tolerance` of a source may be in the hole, as it is filled so far."""

    def __init__(self, level: Level, stride: int, tolerance: float, coarse: "Stage | None") -> None:
        self.hole, box = level.hole, Box.around(level.hole).grown(3, level.hole.shape)
        self.field = Field(dilate(self.hole[box.slices], 1), box, _sources(self.hole, tolerance), stride)
        self.features = cv2.convertScaleAbs(level.image)
        smooth = push_pull(level.image[box.slices], ~self.hole[box.slices])
        self.texture = cv2.convertScaleAbs(smooth[..., 3], alpha=TEXTURE_BOOST)
        if coarse is None:
            put(self.features[box.slices], cv2.convertScaleAbs(smooth), self.hole[box.slices])
        else:
            put(self.features, doubled(coarse.features, self.hole.shape), self.hole)
            self.field.inherit(coarse.field)
        rows, cols = self.field.corners()
        self.inside = depth(self.hole)[np.ix_(rows + PATCH // 2, cols + PATCH // 2)]

    def repaint(self) -> None:
        """Each pixel of the hole becomes a mean of what the sources offer; good matches and those near the rim lead."""
        field, area = self.field, self.field.box.slices
        misfit = field.costs / (0.6 * np.percentile(field.costs[field.active], 75) + 1)
        weights = np.exp(-np.minimum(misfit, 10) - np.log(RIM_FIRST) * np.minimum(self.inside, 40)) * field.active
        total, share = np.zeros((2, *self.features.shape), np.float32)
        _gather(
            self.features.ravel(), self.hole.shape[1], *field.corners(), field.offsets,
            weights.astype(np.float32), _WINDOW, total.ravel(), share.ravel(),
        )  # fmt: skip
        mean = cv2.divide(total[area], share[area], dtype=cv2.CV_8U)
        np.maximum(mean[..., 3], self.texture, out=mean[..., 3])
        cv2.copyTo(mean, self.hole[area].view(np.uint8), self.features[area])


def _sources(hole: np.ndarray, tolerance: float) -> np.ndarray:
    """The corners of the patches with little enough hole in them. If they are too few, the next best are added."""
    count = cv2.boxFilter(hole.view(np.uint8), -1, (PATCH, PATCH), anchor=(0, 0), normalize=False)
    whole, needed = clean_corners(np.zeros_like(hole)), sources_needed(hole)
    usable = whole & (count <= int(tolerance * PATCH**2))
    if np.count_nonzero(usable) >= needed:
        return usable
    return whole & (count <= np.searchsorted(np.bincount(count[whole]).cumsum(), needed))


@kernel
def _gather(
    features: np.ndarray, width: int, rows: np.ndarray, cols: np.ndarray, offsets: np.ndarray,
    weights: np.ndarray, window: np.ndarray, total: np.ndarray, share: np.ndarray,
) -> None:  # fmt: skip
    """Add each patch's source, times its weight and `window`, into `total`. Rows of fixed length are vectorised."""
    for i in range(len(rows)):
        for j in range(len(cols)):
            for row in range(PATCH if weights[i, j] > 0 else 0):
                at, weight = (rows[i] + row) * width + cols[j], weights[i, j]
                target, source = np.uint64(4 * at), np.uint64(4 * (at + offsets[i, j, 0] * width + offsets[i, j, 1]))
                for k in range(np.uint64(4 * PATCH)):
                    part = weight * window[np.uint64(4 * PATCH * row) + k]
                    total[target + k] += part * features[source + k]
                    share[target + k] += part
