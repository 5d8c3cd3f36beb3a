"""Random changes to a batch of pictures from -1 to 1, made on the device."""

import math

import torch
import torch.nn.functional as F
from torch import Tensor


def varied(image: Tensor) -> Tensor:
    """With random saturation, gamma, exposure and tint. A few turn grey, swap channels or gain grain."""

    def jitter(spread: float, channels: int = 1) -> Tensor:
        return torch.exp((2 * chance(image, channels) - 1) * spread)

    image = 0.5 * torch.where(chance(image) < 0.08, image.flip(1), image) + 0.5
    grey = image.mean(1, keepdim=True)
    image = grey + (image - grey) * jitter(0.3) * (chance(image) > 0.06)
    image = image.clamp_min(0) ** jitter(0.25) * jitter(0.15) * jitter(0.06, 3)
    grain = (0.8 * torch.randn_like(grey) + 0.4 * torch.randn_like(image)) * 0.025 * chance(image)
    return 2 * (image + grain * (chance(image) < 0.1)).clamp(0, 1) - 1


def ruled(image: Tensor, share: float = 0.1) -> Tensor:
    """With straight bands in perspective over this share of the pictures: wires, slats, joints and kerbs to continue.

    Two in five of those get a second family of bands, across the first.
    """
    chosen, heading = chance(image) < share, 2 * math.pi * chance(image)
    heading = torch.where(chance(image) < 0.6, math.pi / 2 * (4 * chance(image)).floor(), heading)  # level or upright
    other = _others(image) / 2 + 0.5
    mean, image = other.mean((2, 3), keepdim=True), image / 2 + 0.5
    for turn, wanted in ((0, chosen), (math.pi / 2, chosen & (chance(image) < 0.4))):
        kind, shade = chance(image), chance(image)
        solid = other.lerp(2 * shade * mean, 0.85 * (kind > 0.6))  # another picture, or nearly its flat colour
        paint = torch.where(kind < 0.3, 0.8 * shade * image, solid)  # or a shadow
        angle = heading + turn + 0.8 * (2 * chance(image) - 1) ** 3
        image = image.lerp(paint.clamp(0, 1), _bands(image, angle) * wanted)
    return 2 * image - 1


def _bands(image: Tensor, angle: Tensor) -> Tensor:
    """How much of each pixel is covered by bands that lie 9 to 450 pixels apart, and meet at a point out of view."""
    side = image.shape[2]
    x = torch.arange(side, device=image.device) - side / 2
    y = x[:, None]
    across, along = x * angle.cos() + y * angle.sin(), y * angle.cos() - x * angle.sin()
    nearness = 1 + 0.9 * (2 * chance(image) - 1) * along / side
    period = 9 * 50 ** chance(image)
    width = (0.55 * 0.04 ** chance(image) * period).clamp_min(1.2)
    off_centre = ((across / nearness / period + chance(image)) % 1 - 0.5).abs() * period
    return ((width / 2 - off_centre) * nearness / (1 + chance(image)) + 0.5).clamp(0, 1)


def rimmed(image: Tensor, hole: Tensor, share: float = 0.12) -> Tensor:
    """In this share of the pictures, the rim of a removed thing lies in patches up to 2 pixels outside the hole.

    That is what a tight mask leaves. A network that has never seen it paints the thing back from its rim.
    """
    hard, soft = F.max_pool2d(hole, 3, 1, 1), F.avg_pool2d(hole, 5, 1, 2).sqrt()
    rim = torch.where(chance(image) < 0.6, hard, soft) * (1 - hole)
    rim = rim * (3 * mottled(hole, 12) - 1.5 * chance(image)).clamp(0, 1)
    return image.lerp(_others(image), rim * (0.3 + 0.7 * chance(image)) * (chance(image) < share))


def chance(image: Tensor, channels: int = 1) -> Tensor:
    """A number from 0 to 1 for each picture."""
    return torch.rand(len(image), channels, 1, 1, device=image.device)


def mottled(hole: Tensor, count: int) -> Tensor:
    """Smooth random fields from 0 to 1, with so many patches to a side."""
    coarse = torch.rand(len(hole), 1, count, count, device=hole.device)
    return F.interpolate(coarse, size=hole.shape[2:], mode="bilinear")


def _others(image: Tensor) -> Tensor:
    """Another picture for each; upside down, so that it differs in a batch of one too."""
    return image.roll(1, 0).flip(2, 3)
