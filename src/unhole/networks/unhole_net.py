"""The default network: edge repair, then a U-Net decoder with feature self-arrangement.

Images are float RGB in [-1, 1]; `hole` is 1 where pixels are missing. Height and width are multiples of 32.
"""

import dataclasses
from typing import NamedTuple

import torch
import torch.nn.functional as F
from torch import Tensor, nn

from unhole.methods.base import Traits
from unhole.methods.registry import AUTO
from unhole.networks.layers.basic import conv, normed, pack, push_pull, standardised, to_grid, to_tokens, unpack
from unhole.networks.layers.residual import Residual, SpectralStack, dft_matrices
from unhole.networks.layers.transformer import GRID, WIDTH, Transformer
from unhole.networks.recipe import Network, Options

CELL = 8  # pixels to a side of the cells that are rearranged
MAX_SIDE = GRID // 2 * 32  # the position table has no room for more


class Cells(NamedTuple):
    """Flat indices of the cells that fetch features, and of those that they may fetch from."""

    targets: Tensor
    sources: Tensor


class Encoder(nn.Module):
    """Features at strides 2, 4 and 8."""

    def __init__(self) -> None:
        super().__init__()
        self.stem = nn.Sequential(conv(8, 48, 4, 2), nn.LeakyReLU(0.1), normed(48, 48, 3), nn.LeakyReLU(0.1))
        self.down4 = nn.Sequential(normed(48, 96, 3, 2), Residual(96))
        self.down8 = nn.Sequential(normed(96, 192, 3, 2), Residual(192))

    def forward(self, filled: Tensor, hole: Tensor, sketch: Tensor) -> tuple[Tensor, Tensor, Tensor]:
        e2 = self.stem(torch.cat([filled, filled * (1 - hole), hole, sketch], 1))
        e4 = self.down4(e2)
        return e2, e4, self.down8(e4)


class SelfArrangement(nn.Module):
    """Each decoder cell fetches `values` from the known cells most like what belongs there."""

    def __init__(self) -> None:
        super().__init__()
        self.query, self.key = normed(192, 96, 3), normed(2 * 192, 96)
        self.log_sharpness = nn.Parameter(torch.tensor(2.7))

    def forward(
        self, d8: Tensor, e8: Tensor, values: Tensor, missing: Tensor, cells: Cells | None
    ) -> tuple[Tensor, Tensor]:
        """The moved values, and the (batch, cell, source cell) scores that chose them.

        `values` are tokens, and `missing` is each cell's share of hole. With `cells`, only its targets fetch.
        """
        query, key = to_tokens(self.query(d8)).float(), to_tokens(self.key(torch.cat([d8, e8], 1))).float()
        penalty, offered = 40 * missing.flatten(2), values
        if cells is not None:
            query, penalty = query[:, cells.targets], penalty[:, :, cells.sources]
            key, offered = key[:, cells.sources], values[:, cells.sources]
        with torch.autocast(d8.device.type, enabled=False):
            scores = (F.normalize(query, dim=2) * self.log_sharpness.exp()) @ F.normalize(key, dim=2).transpose(
                1, 2
            ) - penalty
        moved = _attention(scores) @ offered
        if cells is not None:
            moved = values[0].index_put((cells.targets,), moved[0])
        return to_grid(moved, d8), scores


class UnholeNet(Network):
    multiple, integer = 32, True

    def __init__(self, options: Options | None = None) -> None:
        super().__init__()
        self.encoder = Encoder()
        self.patch = conv(3, WIDTH, 16, 16)
        self.missing = nn.Parameter(torch.zeros(1, WIDTH, 1, 1))
        self.position = nn.Parameter(torch.zeros(1, WIDTH, GRID, GRID))
        self.transformer = Transformer(taps=(2, 5))
        self.drop = normed(2 * WIDTH, 4 * 192)
        self.coarse = SpectralStack(2 * 192, 192, (1, 2, 4, 1))
        self.edge_up = normed(192, 4 * 32)
        self.edge = nn.Sequential(normed(32 + 96, 32), Residual(32), conv(32, 16))
        self.hint8, self.hint4, self.hint2 = conv(2, 32, 8, 8), conv(2, 16, 4, 4), conv(2, 16, 4, 2)
        self.arrange1, self.arrange2 = SelfArrangement(), SelfArrangement()
        self.refine = SpectralStack(2 * 192 + 32, 192, (1, 2, 1))
        self.value4, self.value2 = conv(96, 48, 1), conv(48, 16, 1)
        self.decode8 = nn.Sequential(normed(2 * 192, 192), Residual(192), conv(192, 4 * 96, 1))
        self.decode4 = nn.Sequential(normed(2 * 96 + 48 + 16, 96), Residual(96), Residual(96), conv(96, 4 * 48, 1))
        self.decode2 = nn.Sequential(normed(2 * 48 + 16 + 16, 48), Residual(48), Residual(48))
        self.to_rgb = conv(48, 4 * 3)

    def forward(
        self,
        image: Tensor,
        hole: Tensor,
        sketch: Tensor,
        noise: Tensor,
        *,
        position: Tensor | None = None,
        sparse: bool = False,
    ) -> dict[str, Tensor]:
        """`sketch` is 1 on guide lines inside the hole; `noise` is one standard normal value a pixel.

        Training passes a random window of the position table, so that other sizes work afterwards. `sparse`, for a
        batch of one, rearranges and decodes only the cells in and round the hole.
        """
        filled, missing = push_pull(image, hole), F.avg_pool2d(hole, CELL)
        cells = _cells(missing) if sparse else None
        e2, e4, e8 = self.encoder(filled, hole, sketch)
        dft = dft_matrices(e8.shape[2], e8.shape[3], e8)
        d8 = self.coarse(torch.cat([self._context(filled, hole, position), e8], 1), dft)

        edge_logits = F.pixel_shuffle(self.edge(torch.cat([F.pixel_shuffle(self.edge_up(d8), 2), e4], 1)), 4)
        hint = torch.cat([edge_logits.sigmoid(), 0.25 * noise], 1)

        m8, first_scores = self.arrange1(d8, e8, to_tokens(e8), missing, cells)
        d8 = self.refine(torch.cat([d8, m8, self.hint8(hint)], 1), dft)
        values = torch.cat([e8, pack(self.value4(e4), 2), pack(self.value2(e2), 4)], 1)
        moved, scores = self.arrange2(d8, e8, to_tokens(values), missing, cells)

        features = [d8, moved, e4, e2, hint]
        if cells is None:
            painted, extra = self._decode(*features), {}
        else:
            rows, cols = cells.targets // d8.shape[3], cells.targets % d8.shape[3]
            top, bottom, left, right = rows.min(), rows.max() + 1, cols.min(), cols.max() + 1
            painted = self._decode(
                *(
                    x[:, :, top * k : bottom * k, left * k : right * k]
                    for x, k in zip(features, (1, 1, 2, 4, CELL), strict=True)
                )
            )
            margins = (left, d8.shape[3] - right, top, d8.shape[2] - bottom)
            painted, extra = F.pad(painted, [CELL * m for m in margins]), cells._asdict()
        return {
            "image": filled + painted,
            "edge_logits": edge_logits,
            "first_scores": first_scores,
            "scores": scores,
            **extra,
        }

    def infer(self, image: Tensor, hole: Tensor, sketch: Tensor, noise: Tensor) -> dict[str, Tensor]:
        out = self(image, hole, sketch, noise, sparse=True)
        attention = _attention(out["scores"])[0]
        return {"painted": out["image"], "attention": attention, "targets": out["targets"], "sources": out["sources"]}

    def traits(self, name: str, size: int) -> Traits:
        return dataclasses.replace(AUTO, name=name, family="network")

    def _context(self, filled: Tensor, hole: Tensor, position: Tensor | None) -> Tensor:
        """The transformer's view of the whole window, at stride 8."""
        if position is None:
            rows, cols = filled.shape[2] // 16, filled.shape[3] // 16
            if not torch.jit.is_tracing() and 16 * max(rows, cols) > MAX_SIDE:
                raise ValueError(f"unhole-net takes sides of at most {MAX_SIDE} pixels, not {tuple(filled.shape[2:])}")
            top, left = (GRID - rows) // 2, (GRID - cols) // 2
            position = self.position[:, :, top : top + rows, left : left + cols]
        taps = self.transformer(self.patch(standardised(filled)) + self.missing * F.avg_pool2d(hole, 16) + position)
        return F.pixel_shuffle(self.drop(torch.cat(taps, 1)), 2)

    def _decode(self, d8: Tensor, moved: Tensor, e4: Tensor, e2: Tensor, hint: Tensor) -> Tensor:
        m8, m4, m2 = moved.split([192, 192, 256], 1)
        x = F.pixel_shuffle(self.decode8(torch.cat([d8, m8], 1)), 2)
        x = F.pixel_shuffle(self.decode4(torch.cat([x, e4, unpack(m4, 2), self.hint4(hint)], 1)), 2)
        x = self.decode2(torch.cat([x, e2, unpack(m2, 4), self.hint2(hint)], 1))
        return 0.1 * F.pixel_shuffle(self.to_rgb(x), 2)


def _cells(missing: Tensor) -> Cells:
    """Cells in or beside the hole fetch. Those far emptier than the fullest would get no weight, so offer nothing."""
    near = F.max_pool2d(missing, 3, 1, 1).flatten() > 0
    return Cells(near.nonzero()[:, 0], (missing.flatten() <= missing.min() + 0.3).nonzero()[:, 0])


def _attention(scores: Tensor) -> Tensor:
    """Sharpened, to copy and not average. The floor keeps out denormal numbers, on which Intel processors crawl."""
    return (3 * scores).softmax(2) + 1e-12
