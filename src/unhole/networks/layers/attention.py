"""Ways to fill a hole in a feature map with known features."""

import torch
import torch.nn.functional as F
from torch import Tensor

from unhole.networks.layers.basic import to_grid, to_tokens

BARRED = 1e4  # taken from the score of what may not be a source
CHUNK = 4096  # queries matched at a time


def nearest_known(queries: Tensor, sources: Tensor, hole: Tensor) -> Tensor:
    """For each cell of `queries`, the flat index of the known cell of `sources` with the greatest cosine."""
    with torch.no_grad(), torch.autocast(queries.device.type, enabled=False):
        keys, bar = F.normalize(sources.float().flatten(2), dim=1, eps=1e-8), BARRED * hole.flatten(2)
        tokens = F.normalize(to_tokens(queries).float(), dim=2, eps=1e-8)
        chunks = [tokens] if torch.jit.is_tracing() else tokens.split(CHUNK, 1)
        return torch.cat([(chunk @ keys - bar).argmax(2) for chunk in chunks], 1)


def self_arrangement(encoded: Tensor, decoded: Tensor, hole: Tensor) -> Tensor:
    """The feature self-arrangement module (FSM), which has no parameters.

    Each cell of the hole gets a copy of the known `encoded` vector that is most like its `decoded` one. Known cells
    get zero, and so do all if none is known.
    """
    known = to_tokens(encoded * (1 - hole).to(encoded.dtype))
    chosen = nearest_known(decoded, encoded, hole)
    return to_grid(known.gather(1, chosen[:, :, None].expand_as(known)), encoded) * hole.to(encoded.dtype)


def patch_weights(features: Tensor, hole: Tensor, size: int, sharpness: float = 10) -> Tensor:
    """(batch, cell, source cell) weights, by the likeness of the patches round them. Each row sums to 1.

    Only patches free of hole are sources; if there is none, those with the least.
    """
    patches = F.unfold(features, size, padding=size // 2)
    missing = F.avg_pool2d(hole, size, 1, size // 2).flatten(2)
    scores = patches.transpose(1, 2) @ F.normalize(patches, dim=1, eps=1e-4)
    return (sharpness * scores.float()).masked_fill(missing > missing.amin(2, keepdim=True), -(BARRED**2)).softmax(2)


def transfer_patches(weights: Tensor, features: Tensor) -> Tensor:
    """Rebuild a map of twice the weights' resolution from its own overlapping 4 × 4 patches."""
    n, c, h, w = features.shape
    patches = F.unfold(features, 4, padding=1, stride=2) @ weights.transpose(1, 2).to(features.dtype)
    paste = torch.eye(16, dtype=patches.dtype, device=patches.device).view(16, 1, 4, 4) / 4
    return F.conv_transpose2d(patches.reshape(-1, 16, h // 2, w // 2), paste, stride=2, padding=1).reshape(n, c, h, w)
