"""The picture-to-picture network of residual blocks (Johnson et al. 2016), and its parts."""

from collections.abc import Sequence

from torch import Tensor, nn

from unhole.networks.layers.basic import conv, dilated, doubling, gaussian_start, instance_norm, instance_normed


class DilatedResidual(nn.Module):
    def __init__(self, channels: int, dilation: int = 2, *, bias: bool = False) -> None:
        super().__init__()
        self.body = nn.Sequential(
            *instance_normed(dilated(channels, channels, dilation, bias=bias, padding="reflect")),
            dilated(channels, channels, 1, bias=bias, padding="reflect"),
            instance_norm(channels, affine=False),
        )

    def forward(self, x: Tensor) -> Tensor:
        return x + self.body(x)


def descent(cin: int, a: int, b: int, c: int) -> list[nn.Module]:
    """To `c` channels at a quarter of the size."""
    return instance_normed(_wide(cin, a), conv(a, b, 4, 2), conv(b, c, 4, 2))


def ascent(c: int, b: int, a: int, cout: int) -> list[nn.Module]:
    """Back to the full size, with no activation at the end."""
    return [*instance_normed(doubling(c, b), doubling(b, a)), _wide(a, cout)]


def translator(cin: int, widths: Sequence[int], cout: int, *, bias: bool) -> nn.Sequential:
    """Two halvings, eight dilated residual blocks, which have a `bias` or none, and two doublings."""
    a, b, c = widths
    layers = nn.Sequential(
        *descent(cin, a, b, c), *(DilatedResidual(c, bias=bias) for _ in range(8)), *ascent(c, b, a, cout)
    )
    gaussian_start(layers)
    return layers


def _wide(cin: int, cout: int) -> nn.Conv2d:
    return conv(cin, cout, 7, padding="reflect")
