"""Deep runs of convolutions with no norm, plain or gated.

Their first weights keep the signal's strength. With PyTorch's own, next to nothing of it crosses twenty layers.
"""

from collections.abc import Callable
from typing import Literal, Self

from torch import Tensor, nn

from unhole.networks.layers.basic import conv

Layer = Callable[[int, int, int, int, int], nn.Module]  # from channels in and out, size, stride and dilation


def elu_conv(cin: int, cout: int, size: int = 3, stride: int = 1, dilation: int = 1) -> nn.Module:
    return nn.Sequential(_started(conv(cin, cout, size, stride, dilation), 1.5), nn.ELU(inplace=True))


class GatedConv(nn.Module):
    """Features, times a learned soft mask (Yu et al. 2019).

    A `full` gate has the features' kernel and channels. A `single` one serves all channels, and a `pointwise` one
    sees one pixel (Yi et al. 2020).
    """

    def __init__(
        self,
        cin: int,
        cout: int,
        size: int = 3,
        stride: int = 1,
        dilation: int = 1,
        *,
        gate: Literal["full", "single", "pointwise"] = "full",
        activation: type[nn.Module] = nn.ELU,
    ) -> None:
        super().__init__()
        self.features, self.activation = _started(conv(cin, cout, size, stride, dilation), 5), activation()
        if gate == "pointwise":
            # PyTorch 2.13 corrupts memory in the backward pass of a strided 1 × 1 convolution with channels last.
            self.gate: nn.Module = nn.Sequential(
                nn.MaxPool2d(1, stride) if stride > 1 else nn.Identity(), conv(cin, cout, 1)
            )
        else:
            self.gate = conv(cin, 1 if gate == "single" else cout, size, stride, dilation)

    def forward(self, x: Tensor) -> Tensor:
        return self.activation(self.features(x)) * self.gate(x).sigmoid()


class Stack(nn.Sequential):
    """Layers of one kind, listed as the papers list them: `Stack(elu_conv, 4).then(32).halve(64).dilate(2, 4)`."""

    def __init__(self, layer: Layer, channels: int, size: int = 3) -> None:
        super().__init__()
        self.layer, self.channels, self.size = layer, channels, size

    def then(self, *widths: int, size: int = 0, stride: int = 1, dilation: int = 1) -> Self:
        for width in widths:
            self.append(self.layer(self.channels, width, size or self.size, stride, dilation))
            self.channels = width
        return self

    def halve(self, width: int, size: int = 0) -> Self:
        return self.then(width, size=size, stride=2)

    def dilate(self, *dilations: int) -> Self:
        for dilation in dilations:
            self.then(self.channels, dilation=dilation)
        return self

    def enlarge(self, mode: str = "nearest", factor: int = 2) -> Self:
        return self.append(nn.Upsample(scale_factor=factor, mode=mode))

    def end(self, cout: int) -> Self:
        """With a plain convolution that has no activation."""
        return self.append(conv(self.channels, cout))


def _started(layer: nn.Conv2d, power: float) -> nn.Conv2d:
    """With weights that multiply the signal's variance by `power`, which the activation and the gate take away."""
    nn.init.normal_(layer.weight, 0, (power / layer.weight[0].numel()) ** 0.5)
    return layer
