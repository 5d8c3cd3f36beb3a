"""A vision transformer with the dimensions of DINOv2-small (Oquab et al. 2023), whose weights start it off."""

import torch
import torch.nn.functional as F
from torch import Tensor, nn

from unhole.networks.layers.basic import to_grid, to_tokens

WIDTH, HEADS, GRID = 384, 6, 37


class Block(nn.Module):
    def __init__(self) -> None:
        super().__init__()
        self.norm1, self.norm2 = nn.LayerNorm(WIDTH, 1e-6), nn.LayerNorm(WIDTH, 1e-6)
        self.qkv, self.proj = nn.Linear(WIDTH, 3 * WIDTH), nn.Linear(WIDTH, WIDTH)
        self.fc1, self.fc2 = nn.Linear(WIDTH, 4 * WIDTH), nn.Linear(4 * WIDTH, WIDTH)
        self.gain1, self.gain2 = nn.Parameter(torch.ones(WIDTH)), nn.Parameter(torch.ones(WIDTH))

    def forward(self, x: Tensor) -> Tensor:
        q, k, v = (
            t.unflatten(2, (HEADS, WIDTH // HEADS)).transpose(1, 2) for t in self.qkv(self.norm1(x)).split(WIDTH, 2)
        )
        x = x + self.gain1 * self.proj(F.scaled_dot_product_attention(q, k, v).transpose(1, 2).flatten(2))
        return x + self.gain2 * self.fc2(F.gelu(self.fc1(self.norm2(x))))


class Transformer(nn.Module):
    """Maps a grid of tokens to the grids after the blocks in `taps`."""

    def __init__(self, taps: tuple[int, ...]) -> None:
        super().__init__()
        self.taps = taps
        self.cls = nn.Parameter(torch.zeros(1, 1, WIDTH))
        self.blocks = nn.ModuleList(Block() for _ in range(taps[-1] + 1))

    def forward(self, grid: Tensor) -> list[Tensor]:
        x = torch.cat([self.cls.expand(grid.shape[0], -1, -1), to_tokens(grid)], 1)
        taps = []
        for index, block in enumerate(self.blocks):
            x = block(x)
            if index in self.taps:
                taps.append(to_grid(F.layer_norm(x[:, 1:], (WIDTH,)), grid))
        return taps
