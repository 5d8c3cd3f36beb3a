"""MobileNetV3-Large (Howard et al. 2019) for grey pictures, with its batch norms folded into its convolutions."""

from typing import NamedTuple

import safetensors.torch
import torch
import torch.nn.functional as F
from torch import Tensor, nn

from unhole.networks.layers.basic import conv, imagenet_scale
from unhole.networks.pretrained import download

SOURCE = "timm/mobilenetv3_large_100.ra_in1k"


class Shape(NamedTuple):
    size: int
    stride: int
    inner: int
    out: int
    squeezed: int = 0


STAGES = (
    [Shape(3, 1, 16, 16)],
    [Shape(3, 2, 64, 24), Shape(3, 1, 72, 24)],
    [Shape(5, 2, 72, 40, 24), Shape(5, 1, 120, 40, 32), Shape(5, 1, 120, 40, 32)],
    [Shape(3, 2, 240, 80), Shape(3, 1, 200, 80), Shape(3, 1, 184, 80), Shape(3, 1, 184, 80)],
    [Shape(3, 1, 480, 112, 120), Shape(3, 1, 672, 112, 168)],
    [Shape(5, 2, 672, 160, 168), Shape(5, 1, 960, 160, 240), Shape(5, 1, 960, 160, 240)],
)
TAPS = (1, 2, 4, 5)  # the last stage at each resolution


class Bottleneck(nn.Module):
    def __init__(self, cin: int, shape: Shape, activation: nn.Module) -> None:
        super().__init__()
        size, stride, inner, out, squeezed = shape
        self.activation, self.residual = activation, stride == 1 and cin == out
        self.widen = conv(cin, inner, 1) if inner != cin else None
        self.depthwise = nn.Conv2d(inner, inner, size, stride, size // 2, groups=inner)
        self.excite = nn.Sequential(conv(inner, squeezed, 1), nn.ReLU(), conv(squeezed, inner, 1)) if squeezed else None
        self.narrow = conv(inner, out, 1)

    def forward(self, x: Tensor) -> Tensor:
        y = self.activation(self.depthwise(self.activation(self.widen(x)) if self.widen else x))
        if self.excite:
            y = y * F.hardsigmoid(self.excite(y.mean((2, 3), keepdim=True)))
        return x + self.narrow(y) if self.residual else self.narrow(y)


class MobileNet(nn.Module):
    """Its features at the first `levels` of the resolutions 1/4, 1/8, 1/16 and 1/32."""

    def __init__(self, levels: int = len(TAPS)) -> None:
        super().__init__()
        self.taps = TAPS[:levels]
        self.widths = [STAGES[tap][-1].out for tap in self.taps]
        self.stem, self.stages, cin = nn.Conv2d(1, 16, 3, 2, 1), nn.ModuleList(), 16
        for number, shapes in enumerate(STAGES[: self.taps[-1] + 1]):
            self.stages.append(stage := nn.Sequential())
            for shape in shapes:
                stage.append(Bottleneck(cin, shape, nn.ReLU() if number < 3 else nn.Hardswish()))
                cin = shape.out

    def forward(self, grey: Tensor) -> list[Tensor]:
        """From -1 to 1."""
        x = F.hardswish(self.stem(grey)).contiguous(memory_format=torch.channels_last)
        features = [x := stage(x) for stage in self.stages]
        return [features[tap] for tap in self.taps]

    def load_published(self) -> None:
        """The weights learned on ImageNet, from the Hugging Face hub."""
        source, state = safetensors.torch.load_file(download(SOURCE)), {}

        def fold(ours: str, theirs: str, norm: str) -> None:
            gain = source[f"{norm}.weight"] / (source[f"{norm}.running_var"] + 1e-5).sqrt()
            state[f"{ours}.weight"] = source[f"{theirs}.weight"] * gain.view(-1, 1, 1, 1)
            state[f"{ours}.bias"] = source[f"{norm}.bias"] - gain * source[f"{norm}.running_mean"]

        fold("stem", "conv_stem", "bn1")
        mean, deviation = imagenet_scale(state["stem.weight"])
        weight = state["stem.weight"] / deviation
        state["stem.weight"] = weight.sum(1, keepdim=True)
        state["stem.bias"] -= (weight * mean).sum((1, 2, 3))
        for number, shapes in enumerate(STAGES[: len(self.stages)]):
            names = (
                {"widen": "pw", "depthwise": "dw", "narrow": "pwl"} if number else {"depthwise": "dw", "narrow": "pw"}
            )
            for index, shape in enumerate(shapes):
                ours, theirs = f"stages.{number}.{index}", f"blocks.{number}.{index}"
                for order, (part, name) in enumerate(names.items(), 1):
                    fold(f"{ours}.{part}", f"{theirs}.conv_{name}", f"{theirs}.bn{order}")
                for place, name in {0: "reduce", 2: "expand"}.items() if shape.squeezed else ():
                    for part in ("weight", "bias"):
                        state[f"{ours}.excite.{place}.{part}"] = source[f"{theirs}.se.conv_{name}.{part}"]
        self.load_state_dict(state)
