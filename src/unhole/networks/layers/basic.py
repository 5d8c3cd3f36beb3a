"""Convolutions and changes of resolution. Tensors are (batch, channels, height, width)."""

import torch.nn.functional as F
from torch import Tensor, nn


def conv(cin: int, cout: int, size: int = 3, stride: int = 1) -> nn.Conv2d:
    """A convolution padded so that the output is the input's size over `stride`."""
    return nn.Conv2d(cin, cout, size, stride, (size - stride + 1) // 2)


def normed(cin: int, cout: int, size: int = 1, stride: int = 1) -> nn.Sequential:
    return nn.Sequential(conv(cin, cout, size, stride), nn.BatchNorm2d(cout))


def pack(x: Tensor, side: int) -> Tensor:
    """Stack each `side` × `side` block of pixels into one, pixel after pixel: a plain copy when channels are last."""
    n, c, h, w = x.shape
    h, w = h // side, w // side
    x = x.permute(0, 2, 3, 1).reshape(n * h, side, w, side * c).transpose(1, 2)
    return x.reshape(n, h, w, -1).permute(0, 3, 1, 2)


def unpack(x: Tensor, side: int) -> Tensor:
    """The inverse of `pack`."""
    n, _, h, w = x.shape
    x = x.permute(0, 2, 3, 1).reshape(n * h, w, side, -1).transpose(1, 2)
    return x.reshape(n, h * side, w * side, -1).permute(0, 3, 1, 2)


def to_tokens(grid: Tensor) -> Tensor:
    """(batch, channels, height, width) to (batch, cells, channels)."""
    return grid.permute(0, 2, 3, 1).flatten(1, 2)


def to_grid(tokens: Tensor, like: Tensor) -> Tensor:
    """The inverse of `to_tokens`, at the size of `like`."""
    return tokens.reshape(like.shape[0], like.shape[2], like.shape[3], -1).permute(0, 3, 1, 2)


def push_pull(image: Tensor, hole: Tensor) -> Tensor:
    """Fill the hole smoothly from a pyramid of known pixels. What lies under it, even NaN, is ignored."""
    levels = [(image.masked_fill(hole > 0, 0), 1 - hole)]
    for _ in range(5):
        levels.append((F.avg_pool2d(levels[-1][0], 2), F.avg_pool2d(levels[-1][1], 2)))
    colour, weight = levels[-1]
    fill = colour.mean((2, 3), keepdim=True) / weight.mean((2, 3), keepdim=True).clamp_min(1e-6)
    for depth, (colour, weight) in enumerate(reversed(levels)):
        if depth:
            fill = F.interpolate(fill, scale_factor=2.0, mode="bilinear")
        trust = (4 * weight).clamp_max(1)
        fill = trust / weight.clamp_min(1e-6) * colour + (1 - trust) * fill
    return fill
