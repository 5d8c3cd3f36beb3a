"""The U-Net of 4 × 4 convolutions that pix2pix (Isola et al. 2017) made usual."""

from dataclasses import dataclass
from typing import Self

import torch
import torch.nn.functional as F
from torch import Tensor, nn

from unhole.errors import UnholeError
from unhole.networks.layers.attention import self_arrangement
from unhole.networks.layers.basic import conv, doubling, gaussian_start, instance_norm, shrunk
from unhole.networks.recipe import Scalable

WIDTHS = (64, 128, 256, 512, 512, 512, 512, 512)
FSM_LEVEL = 3  # so at an eighth of the picture's size


@dataclass(frozen=True)
class Levelled(Scalable):
    levels: int = 0  # of the U-Net; 0 for as many as the size allows, up to 8

    def fitted(self, size: int) -> Self:
        most = min((size & -size).bit_length() - 1, len(WIDTHS))
        if self.levels and not FSM_LEVEL < self.levels <= most:
            raise UnholeError(f"With a size of {size}, levels must be from {FSM_LEVEL + 1} to {most}.")
        return self.replace(levels=self.levels or most)


class UNet(nn.Module):
    """With a skip at every level, and optionally the feature self-arrangement module at one."""

    def __init__(self, cin: int, widths: list[int], fsm: bool = False, cout: int = 3) -> None:
        super().__init__()
        self.fsm, self.down, self.up = fsm, nn.ModuleList(), nn.ModuleList()
        for level, (outer, inner) in enumerate(zip((cin, *widths), widths, strict=False), 1):
            first, last = level == 1, level == len(widths)
            down = nn.Sequential(nn.Identity() if first else nn.LeakyReLU(0.2), conv(outer, inner, 4, 2))
            # The innermost map may be one cell, which instance norm would erase.
            self.down.append(down if first or last else down.append(instance_norm(inner, affine=True)))
            joined = inner * (1 + (not last) + (fsm and level == FSM_LEVEL))
            ending = nn.Tanh() if first else instance_norm(outer, affine=True)
            self.up.append(nn.Sequential(doubling(joined, cout if first else outer), ending))
        gaussian_start(self)

    def encode(self, x: Tensor, levels: int | None = None) -> list[Tensor]:
        x = x.contiguous(memory_format=torch.channels_last)
        return [x := layer(x) for layer in list(self.down)[:levels]]

    def forward(self, x: Tensor, hole: Tensor) -> tuple[Tensor, Tensor]:
        """The painted image, and the decoder's features at the level of the self-arrangement."""
        *skips, x = self.encode(x)
        x = F.relu(x)
        for level in range(len(skips), 0, -1):
            parts = [F.relu(self.up[level](x)), F.relu(skips[level - 1])]
            if level == FSM_LEVEL:
                decoded = parts[0]
                if self.fsm:
                    parts.append(self_arrangement(parts[1], decoded, shrunk(hole, 2**level)))
            x = torch.cat(parts, 1)
        return self.up[0](x).float(), decoded
