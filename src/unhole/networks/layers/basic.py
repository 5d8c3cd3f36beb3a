"""Convolutions and changes of resolution. Tensors are (batch, channels, height, width)."""

from typing import Literal

import torch
import torch.nn.functional as F
from torch import Tensor, nn

Padding = Literal["zeros", "reflect"]


def conv(
    cin: int,
    cout: int,
    size: int = 3,
    stride: int = 1,
    dilation: int = 1,
    *,
    bias: bool = True,
    padding: Padding = "zeros",
) -> nn.Conv2d:
    """A convolution padded so that the output is the input's size over `stride`."""
    margin = (dilation * (size - 1) - stride + 2) // 2
    return nn.Conv2d(cin, cout, size, stride, margin, dilation, bias=bias, padding_mode=padding)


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
    levels = [(blanked(image, hole, 0), 1 - hole)]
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


def dilated(cin: int, cout: int, dilation: int, *, bias: bool = True, padding: Padding = "zeros") -> nn.Conv2d:
    return conv(cin, cout, dilation=dilation, bias=bias, padding=padding)


def doubling(cin: int, cout: int, *, bias: bool = True) -> nn.ConvTranspose2d:
    """A transposed convolution to twice the size."""
    return nn.ConvTranspose2d(cin, cout, 4, 2, 1, bias=bias)


def instance_norm(channels: int, *, affine: bool) -> nn.Module:
    """As one group a channel, which unlike `nn.InstanceNorm2d` keeps channels last."""
    return nn.GroupNorm(channels, channels, affine=affine)


def instance_normed(*layers: nn.Conv2d | nn.ConvTranspose2d) -> list[nn.Module]:
    """Each layer, followed by instance norm with no parameters, and ReLU."""
    blocks = ((layer, instance_norm(layer.out_channels, affine=False), nn.ReLU(inplace=True)) for layer in layers)
    return [part for block in blocks for part in block]


def batch_normed(layer: nn.Conv2d | nn.ConvTranspose2d, slope: float = 0) -> nn.Sequential:
    """The layer, batch norm, and a ReLU that leaks by `slope`."""
    return nn.Sequential(layer, nn.BatchNorm2d(layer.out_channels), nn.LeakyReLU(slope, inplace=True))


def freeze_batch_norm(module: nn.Module, frozen: bool) -> None:
    for norm in module.modules():
        if isinstance(norm, nn.BatchNorm2d):
            norm.train(not frozen).requires_grad_(not frozen)


def convolutions(module: nn.Module) -> list[nn.Conv2d | nn.ConvTranspose2d]:
    return [layer for layer in module.modules() if isinstance(layer, nn.Conv2d | nn.ConvTranspose2d)]


def gaussian_start(module: nn.Module) -> None:
    """Draw the weights of every convolution from N(0, 0.02²), as is usual for GANs."""
    for layer in convolutions(module):
        nn.init.normal_(layer.weight, 0, 0.02)
        if layer.bias is not None:
            nn.init.zeros_(layer.bias)


def normalise_spectra(module: nn.Module) -> None:
    """Put spectral norm on every convolution."""
    for layer in convolutions(module):
        nn.utils.parametrizations.spectral_norm(layer)


def blanked(image: Tensor, hole: Tensor, value: float) -> Tensor:
    """With one value in the hole, whatever was there, even NaN."""
    return image.masked_fill(hole > 0, value)


def mean_filled(image: Tensor, hole: Tensor) -> Tensor:
    """With the mean colour that Context Encoder's authors use in the hole."""
    return composite(image.new_tensor([117, 104, 123]).view(1, 3, 1, 1) / 127.5 - 1, image, hole)


def levelled(painted: Tensor, image: Tensor, hole: Tensor) -> Tensor:
    """With the picture's own mean colour and contrast outside the hole. Instance norms take long to learn those."""
    count = (1 - hole).sum((2, 3), keepdim=True).clamp_min(1)

    def moments(x: Tensor) -> tuple[Tensor, Tensor]:
        mean = blanked(x, hole, 0).sum((2, 3), keepdim=True) / count
        return mean, (blanked(x - mean, hole, 0).square().sum((1, 2, 3), keepdim=True) / count + 1e-4).sqrt()

    (mean, contrast), (true_mean, true_contrast) = moments(painted), moments(image)
    return (painted - mean) * (true_contrast / contrast).clamp_max(2) + true_mean


def composite(painted: Tensor, image: Tensor, hole: Tensor) -> Tensor:
    return torch.where(hole > 0, painted, image)


def shrunk(hole: Tensor, factor: int) -> Tensor:
    """The hole on a coarser grid, by the pixel nearest to each cell's centre."""
    return hole[:, :, factor // 2 :: factor, factor // 2 :: factor]


def touched(hole: Tensor, factor: int) -> Tensor:
    """The cells of a coarser grid that hold any of the hole."""
    return F.max_pool2d(hole, factor)


def stretched(x: Tensor, like: Tensor) -> Tensor:
    """Bilinearly, to the size of `like`."""
    return F.interpolate(x, like.shape[2:], mode="bilinear")


def box_resized(x: Tensor, side: int) -> Tensor:
    """To a square without aliasing: up to the next multiple of `side`, then the mean of each box."""
    n, c, h, w = x.shape
    h, w = (h + side - 1) // side, (w + side - 1) // side
    return F.interpolate(x, (h * side, w * side), mode="bilinear").reshape(n, c, side, h, side, w).mean((3, 5))


def imagenet_scale(like: Tensor) -> tuple[Tensor, Tensor]:
    """The mean and deviation of ImageNet's colours, for images from -1 to 1."""
    mean, deviation = like.new_tensor([[-0.030, -0.088, -0.188], [0.458, 0.448, 0.450]]).view(2, 1, 3, 1, 1)
    return mean, deviation


def standardised(image: Tensor) -> Tensor:
    mean, deviation = imagenet_scale(image)
    return (image - mean) / deviation
