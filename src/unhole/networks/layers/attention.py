"""Ways to fill a hole in a feature map with known features."""

import torch
import torch.nn.functional as F
from torch import Tensor

from unhole.networks.layers.basic import pack, to_grid, to_tokens, unpack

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


def source_weights(scores: Tensor, missing: Tensor) -> Tensor:
    """A softmax of (batch, cell, source cell) scores over the sources free of hole; failing any, those with least."""
    missing = missing.flatten(2)
    return scores.float().masked_fill(missing > missing.amin(2, keepdim=True), -(BARRED**2)).softmax(2)


def patch_weights(features: Tensor, hole: Tensor, size: int, sharpness: float = 10, *, spread: bool = False) -> Tensor:
    """(batch, cell, source cell) weights, by the likeness of the patches round them. Each row sums to 1.

    With `spread`, neighbouring cells are drawn to neighbouring sources.
    """
    patches = F.unfold(features, size, padding=size // 2)
    scores = (patches.transpose(1, 2) @ F.normalize(patches, dim=1, eps=1e-4)).float()
    scores = propagated(scores, features) if spread else scores
    return source_weights(sharpness * scores, F.avg_pool2d(hole, size, 1, size // 2))


def propagated(scores: Tensor, like: Tensor) -> Tensor:
    """Add to each pair's score those of the pairs one cell to its left and right, and then above and below."""
    n, _, h, w = like.shape
    s = scores.reshape(n, h, w, h, w)
    wide = F.pad(s, (1, 1, 0, 0, 1, 1))
    s = s + wide[:, :, :-2, :, :-2] + wide[:, :, 2:, :, 2:]
    tall = F.pad(s, (0, 0, 1, 1, 0, 0, 1, 1))
    return (s + tall[:, :-2, :, :-2] + tall[:, 2:, :, 2:]).reshape(n, h * w, h * w)


def transfer_patches(weights: Tensor, features: Tensor, stride: int = 2) -> Tensor:
    """Rebuild a map of `stride` times the weights' resolution from its own overlapping patches.

    Their side is twice the stride, or 3 for a stride of 1.
    """
    if stride > 2:
        return unpack(transfer_patches(weights, pack(features, stride // 2)), stride // 2)
    (n, c, h, w), size = features.shape, stride + 2
    patches = F.unfold(features, size, padding=1, stride=stride) @ weights.transpose(1, 2).to(features.dtype)
    paste = torch.eye(size**2, dtype=patches.dtype, device=patches.device).view(-1, 1, size, size)
    patches = patches.reshape(-1, size**2, h // stride, w // stride)
    return F.conv_transpose2d(patches, paste * (stride / size) ** 2, stride=stride, padding=1).reshape(n, c, h, w)


def cell_scores(queries: Tensor, keys: Tensor) -> Tensor:
    """(batch, cell, source cell) dot products of single cells."""
    return to_tokens(queries) @ keys.flatten(2)


def transfer_cells(weights: Tensor, values: Tensor, like: Tensor) -> Tensor:
    """Weighted sums of single cells, on the grid of `like`."""
    return to_grid(weights.to(values.dtype) @ to_tokens(values), like)
