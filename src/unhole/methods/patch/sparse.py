"""After B. Shen, W. Hu, Y. Zhang and Y.-J. Zhang, "Image inpainting via sparse representation", 2009.

The dictionary is the picture's own patches. The known part of each patch of the front is coded by orthogonal matching
pursuit, and the same code gives its missing part.
"""

from typing import Annotated

import numpy as np

from unhole.methods.base import Request, Result
from unhole.methods.options import Range
from unhole.methods.patch.front import Matches, PatchSide, fill_from_front
from unhole.pixels import within_known

RIDGE = 0.05  # an atom with less than this share of its energy in the known part would be scaled up wildly


def fill(
    request: Request,
    *,
    patch: PatchSide = 9,
    candidates: Annotated[int, Range(1, 64)] = 16,
    atoms: Annotated[int, Range(1, 32)] = 3,
) -> Result:
    """Each patch is a flat colour plus a sum of at most `atoms` of its best `candidates`."""

    def code(matches: Matches) -> np.ndarray:
        count, channels = len(matches.patches), matches.target.shape[2]
        stack = np.concatenate([matches.patches, matches.target[None]]).reshape(count + 1, -1, channels)
        stack, known = np.ascontiguousarray(stack.transpose(0, 2, 1)), matches.known.ravel().astype(np.float32)
        means = (stack @ (known / known.sum()))[..., None]
        shapes = (stack - means).reshape(count + 1, -1)
        coded = pursue(shapes[:-1], shapes[-1], np.tile(known > 0, channels), atoms).reshape(channels, -1) + means[-1]
        return coded.T.reshape(matches.target.shape)

    return Result(within_known(fill_from_front(request, patch, candidates, code).image, request.hole))


def pursue(dictionary: np.ndarray, signal: np.ndarray, known: np.ndarray, count: int) -> np.ndarray:
    """The sum of at most `count` rows of the dictionary that fits the signal where `known` is true."""
    seen = dictionary[:, known].astype(float)
    gram, overlap = seen @ seen.T, seen @ signal[known]
    floor = RIDGE * np.einsum("ij,ij->i", dictionary, dictionary) + 1e-20
    mixes, code = np.eye(len(gram)), np.zeros(len(gram))  # each atom, less its part along those chosen, as a mixture
    for _ in range(count):
        energy = np.maximum(gram.diagonal(), floor)
        best = np.argmax(overlap**2 / energy)
        along, amount = gram[best] / energy[best], overlap[best] / energy[best]
        code += amount * mixes[best]
        overlap -= amount * gram[best]
        mixes -= along[:, None] * mixes[best]
        gram -= along[:, None] * gram[best] * (2 - along[best])
    return code.astype(dictionary.dtype) @ dictionary
