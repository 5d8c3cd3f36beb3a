"""Dense flow between two pictures with holes, which neither mislead it nor are left without.

OpenCV's DIS (Kroeger et al. 2016) makes the first guess. It knows nothing of holes, so a variational model (Brox et al.
2004) refines that with no data term where either picture is hidden. There its smoothness term completes the flow.
"""

import cv2
import numpy as np

from unhole.geometry import dilate
from unhole.kernels import kernel
from unhole.methods.smooth.push_pull import push_pull
from unhole.pixels import resize

NOISE = 1.0  # levels of 255: a difference that motion need not explain
UNSURE = 2  # pixels round a hole, in which it spoils the first guess
SMOOTH = 4.0  # the weight of the flow's total variation, against a level of difference
SOFT = 0.2  # the slope of the flow below which it is smoothed as a membrane is
LEVELS, WARPS, SWEEPS = 3, 2, 8
FINEST = 40_000  # pixels, at most, that are refined
WORTH = 1.1, 1.3  # how many times smaller the error must be, for the flow to count at all, and in full


def guessed(here: np.ndarray, there: np.ndarray, finest: int) -> np.ndarray:
    finder = cv2.DISOpticalFlow.create(cv2.DISOPTICAL_FLOW_PRESET_FAST)
    finder.setFinestScale(finest)
    finder.setVariationalRefinementIterations(0)
    room = [(0, max(0, 48 - side)) for side in here.shape]  # its pyramid needs that much
    flow = finder.calc(np.pad(here, room, "edge"), np.pad(there, room, "edge"), None)  # type: ignore[call-overload]
    return np.asarray(flow)[: len(here), : here.shape[1]]


def pulled(image: np.ndarray, flow: np.ndarray, how: int = cv2.INTER_CUBIC) -> np.ndarray:
    """The later picture, laid on the earlier."""
    return cv2.remap(image, flow, None, how | cv2.WARP_RELATIVE_MAP, None, cv2.BORDER_REPLICATE)


def completed(here: np.ndarray, there: np.ndarray, hidden: tuple[np.ndarray, np.ndarray]) -> np.ndarray | None:
    """The flow between two pictures of bytes, perhaps at a smaller size. None if nothing moves."""
    either = hidden[0] | hidden[1]

    def error(other: np.ndarray) -> np.ndarray:
        return cv2.blur(np.where(either, np.float32(0), cv2.absdiff(here, other)), (11, 11))

    if min(here.shape) < 16 or (before := error(there)).max() < 2 * NOISE:
        return None
    flow, known = guessed(here, np.where(either, here, there), 1), (~dilate(either, UNSURE)).astype(np.float32)
    stack = np.dstack([here, there, *hidden]).astype(np.float32)
    shapes = [(-(-len(here) >> level), -(-here.shape[1] >> level)) for level in range(6)]
    shapes = [shape for shape in shapes if shape[0] * shape[1] <= FINEST][:LEVELS][::-1]
    share = resize(known, shapes[0])
    flow = push_pull(resize(flow * known[..., None], shapes[0]) / np.maximum(share, 1e-6)[..., None], share)
    for shape in shapes:
        zoom = np.float32(shape[1] / here.shape[1])
        flow = _refined(resize(stack, shape), resize(flow, shape, cv2.INTER_LINEAR) * zoom) / zoom
    after = error(pulled(there, resize(flow, here.shape, cv2.INTER_LINEAR)))
    worth = np.clip(((before + NOISE / 2) / (after + NOISE / 2) - WORTH[0]) / (WORTH[1] - WORTH[0]), 0, 1)
    if not (worth * known).any():
        return None
    share = resize(known, shapes[0])
    worth = push_pull((resize(worth * known, shapes[0]) / np.maximum(share, 1e-6))[..., None], share)
    return flow * resize(cv2.dilate(worth, np.ones((3, 3), np.uint8)), flow.shape, cv2.INTER_LINEAR)[..., None]


def _refined(stack: np.ndarray, flow: np.ndarray) -> np.ndarray:
    here, there, *hidden = cv2.split(stack)
    for _ in range(WARPS):
        moved = pulled(there, flow)
        known = 1 - cv2.dilate(cv2.max(hidden[0], pulled(hidden[1], flow, cv2.INTER_LINEAR)), np.ones((3, 3), np.uint8))
        _relax(here, moved, known, SMOOTH, SOFT, SWEEPS, flow)
    return flow


@kernel
def _relax(
    here: np.ndarray, moved: np.ndarray, known: np.ndarray, smooth: float, soft: float, sweeps: int, flow: np.ndarray
) -> None:
    """Over-relaxed Gauss-Seidel sweeps on the model, linearised round the flow so far."""
    height, width = here.shape
    links, rules = np.zeros((height + 2, width + 2, 2), np.float32), np.zeros((height, width, 5), np.float32)
    field = np.zeros((height + 2, width + 2, 2), np.float32)
    for y in range(height):
        for x in range(width):
            right, below, slope = min(x + 1, width - 1), min(y + 1, height - 1), soft * soft
            for c in range(2):
                field[y + 1, x + 1, c] = flow[y, x, c]
                slope += (flow[y, right, c] - flow[y, x, c]) ** 2 + (flow[below, x, c] - flow[y, x, c]) ** 2
            weight = smooth / np.sqrt(slope)
            links[y + 1, x + 1, 0], links[y + 1, x + 1, 1] = weight * (right - x), weight * (below - y)
            left, above = max(x - 1, 0), max(y - 1, 0)
            gx = (here[y, right] - here[y, left] + moved[y, right] - moved[y, left]) / 4
            gy = (here[below, x] - here[above, x] + moved[below, x] - moved[above, x]) / 4
            miss = moved[y, x] - here[y, x]
            data = known[y, x] ** 2 / np.sqrt(miss * miss + 4 * NOISE**2)
            total = links[y + 1, x + 1, 0] + links[y + 1, x + 1, 1] + links[y + 1, x, 0] + links[y, x + 1, 1]
            a, b, d = data * gx * gx + total, data * gx * gy, data * gy * gy + total
            rest, per = data * (gx * flow[y, x, 0] + gy * flow[y, x, 1] - miss), 1 / (a * d - b * b + 1e-9)
            rules[y, x, 0], rules[y, x, 1], rules[y, x, 2] = d * per, -b * per, a * per
            rules[y, x, 3], rules[y, x, 4] = gx * rest, gy * rest
    over = np.float32(1.7)
    for sweep in range(2 * sweeps):
        for y in range(height):
            for x in range((y + sweep) & 1, width, 2):
                e, s, w, n = links[y + 1, x + 1, 0], links[y + 1, x + 1, 1], links[y + 1, x, 0], links[y, x + 1, 1]
                u = e * field[y + 1, x + 2, 0] + s * field[y + 2, x + 1, 0] + w * field[y + 1, x, 0]
                v = e * field[y + 1, x + 2, 1] + s * field[y + 2, x + 1, 1] + w * field[y + 1, x, 1]
                u += n * field[y, x + 1, 0] + rules[y, x, 3]
                v += n * field[y, x + 1, 1] + rules[y, x, 4]
                field[y + 1, x + 1, 0] += over * (rules[y, x, 0] * u + rules[y, x, 1] * v - field[y + 1, x + 1, 0])
                field[y + 1, x + 1, 1] += over * (rules[y, x, 1] * u + rules[y, x, 2] * v - field[y + 1, x + 1, 1])
    for y in range(height):
        for x in range(width):
            flow[y, x, 0], flow[y, x, 1] = field[y + 1, x + 1, 0], field[y + 1, x + 1, 1]
