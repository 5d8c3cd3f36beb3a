"""Find the shifts that carry a hole's surroundings onto something like them, all at once by Fourier transform."""

import cv2
import numpy as np

from unhole.geometry import where
from unhole.pipeline.repeats.scene import Scene, pattern
from unhole.pixels import channel_mean, reduced, resize, touched

MOST_SHIFTS = 8
LEAST_SCORE = 0.15  # correlation, times the root of the share of the hole that the shift can fill
LEAST_COVER = 0.2  # of the hole, that a shift must bring onto known pixels
FILL_WEIGHT = 0.5  # of the first fill as evidence, beside the ring
DOUBT = 0.15  # of the evidence's energy, counted as mismatch: a small overlap matches by chance
PADDING = 1.7  # times each side; the few shifts that then wrap round overlap too little to matter
COARSEST = 4  # pixels: sigma of the shading that is ignored
APART = 3  # pixels between two peaks


def best_shifts(scene: Scene, side: int) -> np.ndarray:
    """N×2, as x and y in the scene's pixels, the best first. They are sought on a copy of about `side` squared."""
    shape = reduced(scene.hole.shape, max(1, scene.hole.size**0.5 / side))
    image, hole = pattern(resize(scene.image, shape), 0, COARSEST), touched(scene.hole, shape)
    known = ~touched(~scene.known, shape)
    weight = np.where(hole, np.float32(FILL_WEIGHT), touched(scene.ring, shape) & known)
    padded = [cv2.getOptimalDFTSize(int(PADDING * length) + 1) for length in shape]

    def spectrum(plane: np.ndarray) -> np.ndarray:
        room = np.zeros(padded, np.float32)
        room[: shape[0], : shape[1]] = plane
        return cv2.dft(room, nonzeroRows=shape[0])

    def correlation(*pairs: tuple[np.ndarray, np.ndarray]) -> np.ndarray:
        total = np.sum([cv2.mulSpectrums(there, here, 0, conjB=True) for here, there in pairs], 0)
        return np.fft.fftshift(cv2.idft(total, flags=cv2.DFT_SCALE | cv2.DFT_REAL_OUTPUT))

    energy, seen, planes = channel_mean(image * image), spectrum(known), image.transpose(2, 0, 1)
    shared = correlation(*((spectrum(plane * weight), spectrum(plane * known)) for plane in planes)) / len(planes)
    total = correlation((spectrum(energy * weight), seen), (spectrum(weight), spectrum(energy * known)))
    cover = (correlation((spectrum(hole), seen)) / int(hole.sum())).clip(0, 1)
    score = (
        2 * shared / (total + DOUBT * float((energy * weight).sum()) + 1e-3) * np.sqrt(cover) * (cover > LEAST_COVER)
    )
    peaks = (score >= cv2.dilate(score, np.ones((2 * APART + 1,) * 2, np.uint8))) & (score > LEAST_SCORE)
    best = np.column_stack(where(peaks))[np.argsort(-score[peaks], kind="stable")[:MOST_SHIFTS]]
    return ((best - np.array(padded) // 2) * np.divide(scene.hole.shape, shape))[:, ::-1]
