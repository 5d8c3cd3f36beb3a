"""What the default network learns from, made on the device: varied colours, contours, guide lines, good sources."""

import torch
import torch.nn.functional as F
from torch import Tensor


def varied(image: Tensor) -> Tensor:
    """With random saturation, gamma, exposure and tint. A few turn grey, swap channels or gain grain."""

    def jitter(spread: float, channels: int = 1) -> Tensor:
        return torch.exp((2 * _chance(image, channels) - 1) * spread)

    image = 0.5 * torch.where(_chance(image) < 0.08, image.flip(1), image) + 0.5
    grey = image.mean(1, keepdim=True)
    image = grey + (image - grey) * jitter(0.3) * (_chance(image) > 0.06)
    image = image.clamp_min(0) ** jitter(0.25) * jitter(0.15) * jitter(0.06, 3)
    grain = (0.8 * torch.randn_like(grey) + 0.4 * torch.randn_like(image)) * 0.025 * _chance(image)
    return 2 * (image + grain * (_chance(image) < 0.1)).clamp(0, 1) - 1


def sketch_and_edges(image: Tensor, hole: Tensor) -> tuple[Tensor, Tensor]:
    """Guide lines for one picture in seven, from some of its strong edges; and a soft map of all its edges."""
    strength = ridges(image)
    patches = F.interpolate(torch.rand_like(hole[:, :, :5, :5]), size=hole.shape[2:], mode="bilinear")
    sketch = (strength > 0.12 + 0.2 * _chance(image)) & (patches > 0.6 * _chance(image)) & (_chance(image) < 0.15)
    sketch = torch.where(_chance(image) < 0.5, F.max_pool2d(sketch.float(), 3, 1, 1), sketch)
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


def _chance(image: Tensor, channels: int = 1) -> Tensor:
    return torch.rand(len(image), channels, 1, 1, device=image.device)
