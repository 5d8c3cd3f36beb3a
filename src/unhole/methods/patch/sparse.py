"""After B. Shen, W. Hu, Y. Zhang and Y.-J. Zhang, "Image inpainting via sparse representation", 2009.

The dictionary is the picture's own patches. The known part of each patch of the front is coded by orthogonal matching
pursuit, and the same code gives its missing part.
"""

import numpy as np

from unhole.methods.base import Request, Result, check_whole
from unhole.methods.patch.front import Matches, fill_from_front
from unhole.pixels import within_known

RIDGE = 0.05  # an atom with less than this share of its energy in the known part would be scaled up wildly


def fill(request: Request, *, patch: int = 9, candidates: int = 24, atoms: int = 3) -> Result:
    """Each patch is a flat colour plus a sum of at most `atoms` of its best `candidates`."""
    check_whole("candidates", candidates, 1, 256)
    check_whole("atoms", atoms, 1, 32)

    def code(matches: Matches) -> np.ndarray:
        count, channels = len(matches.patches), matches.target.shape[2]
        stack = np.concatenate([matches.patches, matches.target[None]]).reshape(count + 1, -1, channels)
        stack, known = np.ascontiguousarray(stack.transpose(0, 2, 1)), matches.known.ravel().astype(np.float32)
        means = (stack @ (known / known.sum()))[..., None]
        shapes = (stack - means).reshape(count + 1, -1)
        coded = pursue(shapes[:-1], shapes[-1], np.tile(known, channels), atoms).reshape(channels, -1) + means[-1]
        return coded.clip(stack[:-1].min() - _slack(means), stack[:-1].max() + _slack(means)).T.reshape(matches.target.shape)

    return Result(within_known(fill_from_front(request, patch, candidates, code).image, request.hole))


def _slack(means):
    return np.abs(means[0] - means[-1])


def pursue(dictionary: np.ndarray, signal: np.ndarray, known: np.ndarray, count: int) -> np.ndarray:
    """The sum of at most `count` rows of the dictionary that fits the signal where `known` is 1."""
    atoms, estimate = dictionary.copy(), np.zeros_like(signal)
    floor = 1e-4 * np.einsum("ij,ij->i", atoms, atoms) + 1e-20
    for _ in range(count):
        seen = atoms * known
        energy, whole = np.einsum("ij,ij->i", seen, seen), np.einsum("ij,ij->i", atoms, atoms)
        energy = np.maximum(np.maximum(energy, RIDGE * whole), floor)
        overlap = seen @ (signal - estimate)
        best = np.argmax(overlap**2 / energy)
        estimate += overlap[best] / energy[best] * atoms[best]
        atoms -= (seen @ seen[best] / energy[best])[:, None] * atoms[best]  # what the others can still add
    return estimate
