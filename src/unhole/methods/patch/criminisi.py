"""Criminisi, Pérez and Toyama, "Region filling and object removal by exemplar-based image inpainting", 2004."""

from unhole.methods.base import Request, Result
from unhole.methods.patch.front import PatchSide, fill_from_front


def fill(request: Request, *, patch: PatchSide = 9) -> Result:
    """Each patch of the front is completed from the one known patch that is most like it."""
    return fill_from_front(request, patch, 1, lambda matches: matches.patches[0])
