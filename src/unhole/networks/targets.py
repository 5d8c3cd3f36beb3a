"""What the default network learns from, made on the device: contours, guide lines, good sources."""

import torch
import torch.nn.functional as F
from torch import Tensor

from unhole.networks.variations import chance, mottled


def sketch_and_edges(image: Tensor, hole: Tensor) -> tuple[Tensor, Tensor]:
    """Guide lines for one picture in seven, from some of its strong edges; and a soft map of all its edges."""
    strength = ridges(image)
    drawn = (mottled(hole, 5) > 0.6 * chance(image)) & (chance(image) < 0.15)
    sketch = (strength > 0.12 + 0.2 * chance(image)) & drawn
    sketch = torch.where(chance(image) < 0.5, F.max_pool2d(sketch.float(), 3, 1, 1), sketch)
    return sketch * hole, F.max_pool2d(((strength - 0.06) / 0.08).clamp(0, 1), 3, 1, 1)


def ridges(image: Tensor) -> Tensor:
    """The size of the gradient at a blur of 1.6, kept only along its crests: Canny without thresholds."""
    height, width = image.shape[2:]
    taps = (-torch.arange(-4.0, 5.0, device=image.device).square() / (2 * 1.6**2)).softmax(0)
    grey = F.pad(image.mean(1, keepdim=True), (6, 6, 6, 6), "replicate")
    for axis in (2, 3):
        grey = (grey.unfold(axis, len(taps), 1) * taps).sum(4)
    gx, gy = grey[:, :, 1:-1, 2:] - grey[:, :, 1:-1, :-2], grey[:, :, 2:, 1:-1] - grey[:, :, :-2, 1:-1]
    size = torch.hypot(gx, gy)

    def at(field: Tensor, dy: int = 0, dx: int = 0) -> Tensor:
        return field[:, :, 1 + dy : 1 + dy + height, 1 + dx : 1 + dx + width]

    def across(dy: int, dx: int) -> Tensor:
        return torch.maximum(at(size, dy, dx), at(size, -dy, -dx))

    gx, gy = at(gx), at(gy)
    rival = torch.where(gx * gy > 0, across(1, 1), across(1, -1))
    rival = torch.where(gy.abs() > 2.414 * gx.abs(), across(1, 0), rival)
    rival = torch.where(gx.abs() > 2.414 * gy.abs(), across(0, 1), rival)
    return at(size) * (at(size) >= rival)


def best_sources(image: Tensor, hole: Tensor) -> Tensor:
    """For each 8 × 8 cell, a distribution over the known cells that truly resemble it in colour and texture.

    It is built from pixels: a target made of the network's own keys lets its attention go flat.
    """
    half = F.avg_pool2d(image, 2)
    patches = F.unfold(F.pad(half - half.mean((2, 3), keepdim=True), (2, 2, 2, 2), "replicate"), 8, stride=4)
    contrast = patches.unflatten(1, (3, 64)).var(2).mean(1, keepdim=True).sqrt()
    grey = image.mean(1, keepdim=True)
    slopes = torch.cat([F.pad(grey.diff(dim=3), (0, 1)), F.pad(grey.diff(dim=2), (0, 0, 0, 1))], 1)
    grain = F.avg_pool2d(slopes.square(), 8).sqrt().flatten(2)
    aligned = torch.zeros_like(patches[:, :5])  # 200 channels in all, a multiple of 8, which GPUs multiply faster
    points = torch.cat([patches / 192**0.5, 1.2 * contrast, 0.7 * grain, aligned], 1)
    size = points.square().sum(1, keepdim=True)
    distance = (size + size.mT - 2 * points.mT @ points).clamp_min(0) + 100 * (F.avg_pool2d(hole, 8).flatten(2) > 0.1)
    return (-distance / (0.2 * (distance.amin(2, keepdim=True) + 1e-3))).softmax(2)
