"""Residual blocks, with an optional Fourier branch."""

import math

import torch
import torch.nn.functional as F
from torch import Tensor, nn

from unhole.networks.layers.basic import conv, normed


def dft_matrices(height: int, width: int, like: Tensor) -> tuple[Tensor, Tensor]:
    """A real 2-D Fourier transform as two matrices, which every ONNX runtime can apply."""

    def waves(count: int, length: int) -> tuple[Tensor, Tensor]:
        steps = torch.arange(length, device=like.device, dtype=torch.float32)
        angle = steps[:count, None] * steps * (2 * math.pi / length)
        return angle.cos() / length**0.5, angle.sin() / length**0.5

    cos, sin = waves(width // 2, width)
    across = torch.cat([cos, -sin])
    cos, sin = waves(height, height)
    down = torch.stack([torch.stack([cos, sin], 2), torch.stack([-sin, cos], 2)], 1).reshape(2 * height, 2 * height)
    return across.to(like.dtype), down.to(like.dtype)


class Spectral(nn.Module):
    """A pointwise layer on the spectrum: sees the whole window, and continues repeating patterns."""

    def __init__(self, channels: int) -> None:
        super().__init__()
        half = channels // 2
        self.narrow, self.mix, self.widen = normed(channels, half), normed(channels, channels), conv(half, channels, 1)

    def forward(self, x: Tensor, dft: tuple[Tensor, Tensor]) -> Tensor:
        x = F.relu(self.narrow(x))
        n, c, h, w = x.shape
        across, down = dft
        z = down @ (across @ x.permute(0, 2, 3, 1)).reshape(n, 2 * h, -1)
        z = z.reshape(n, h, 2, w // 2, c).transpose(2, 3).reshape(n, h, w // 2, 2 * c)
        z = F.relu(self.mix(z.permute(0, 3, 1, 2))).permute(0, 2, 3, 1)
        z = z.reshape(n, h, w // 2, 2, c).transpose(2, 3).reshape(n, 2 * h, -1)
        return self.widen(((2 * across.T) @ (down.T @ z).reshape(n, h, w, c)).permute(0, 3, 1, 2))


class Residual(nn.Module):
    def __init__(self, channels: int, dilation: int = 1, spectral: bool = False) -> None:
        super().__init__()
        self.a = nn.Conv2d(channels, channels, 3, padding=dilation, dilation=dilation, bias=False)
        self.norm = nn.BatchNorm2d(channels)
        self.spectral = Spectral(channels) if spectral else None
        self.b = conv(channels, channels)

    def forward(self, x: Tensor, dft: tuple[Tensor, Tensor] | None = None) -> Tensor:
        y = self.norm(self.a(x))
        if self.spectral is not None:
            y = y + self.spectral(x, dft)
        return x + self.b(F.leaky_relu(y, 0.1))


class SpectralStack(nn.ModuleList):
    """A pointwise layer, then one spectral residual block for each dilation."""

    def __init__(self, cin: int, channels: int, dilations: tuple[int, ...]) -> None:
        super().__init__([normed(cin, channels), *(Residual(channels, d, spectral=True) for d in dilations)])

    def forward(self, x: Tensor, dft: tuple[Tensor, Tensor]) -> Tensor:
        first, *blocks = self
        x = first(x)
        for block in blocks:
            x = block(x, dft)
        return x
