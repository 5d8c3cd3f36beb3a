"""Scores that need a pretrained network: LPIPS, and the features for FID."""

import itertools

import numpy as np
import torch
import torch.nn.functional as F
from torch import Tensor

from unhole.geometry import Box
from unhole.networks.devices import torch_device
from unhole.networks.losses.perceptual import Lpips
from unhole.networks.pretrained import DINO, DINO_PATCH, VGG, Dino, Vgg

TILE, REACH = 768, 112  # pixels: VGG sees 98 to either side, and its coarsest cells are 16 wide
CELLS = 16
METHODS = {
    "lpips": f"LPIPS 0.1 on VGG16 ({VGG})",
    "fid": f"Fréchet distance between the mean patch tokens (384 values) of {DINO} at {CELLS * DINO_PATCH} px. "
    "It is not comparable with FID on Inception, nor between different numbers of pictures",
}


class Judge:
    """Holds the networks."""

    def __init__(self, device: str | None = None) -> None:
        self.device = torch_device(device)
        self.vgg, self.distance = Vgg().to(self.device), Lpips().to(self.device)
        self.dino = Dino(CELLS, taps=(11,)).to(self.device)

    @torch.inference_mode()
    def lpips(self, results: list[np.ndarray], truth: np.ndarray, hole: np.ndarray) -> list[dict[str, float]]:
        """For results that differ from the truth only in the hole. Tiles bound the memory, and change nothing."""
        shape = hole.shape
        sums, weights = np.zeros((len(results), 2, 5)), np.zeros(5)
        near = Box.around(hole).grown(REACH, shape, 16)
        for top, left in itertools.product(range(near.top, near.bottom, TILE), range(near.left, near.right, TILE)):
            core = Box(top, left, min(top + TILE, near.bottom), min(left + TILE, near.right))
            seen = core.grown(REACH, shape)
            if not hole[seen.slices].any():
                continue
            real, inner = self.vgg(self._tensor(truth[seen.slices])), core.moved(-seen.top, -seen.left)
            cells = [Box(*(edge >> stage for edge in inner)).slices for stage in range(5)]
            marked = torch.from_numpy(hole[seen.slices]).to(self.device).float()[None]
            shares = [F.avg_pool2d(marked, 1 << stage)[0][cells[stage]] for stage in range(5)]
            weights += [share.sum().item() for share in shares]
            for row, result in zip(sums, results, strict=True):
                for stage, gaps in enumerate(self.distance.maps(self.vgg(self._tensor(result[seen.slices])), real)):
                    gaps = gaps[0][cells[stage]]
                    row[:, stage] += gaps.sum().item(), (gaps * shares[stage]).sum().item()
        counts = [(shape[0] >> stage) * (shape[1] >> stage) for stage in range(5)]
        scores = (sums / np.maximum(np.array([counts, weights]), 1e-9)).sum(2)
        return [{"lpips": whole, "lpips_hole": inside} for whole, inside in scores.tolist()]

    @torch.inference_mode()
    def features(self, image: np.ndarray, hole: np.ndarray) -> np.ndarray:
        """Two rows: the mean token of the whole picture, and of the hole."""
        small = F.interpolate(self._tensor(image), CELLS * DINO_PATCH, mode="bicubic", antialias=True)
        tokens = self.dino(small)[0][0].flatten(1)
        share = F.adaptive_avg_pool2d(torch.from_numpy(hole).float()[None], CELLS).flatten().to(self.device)
        return torch.stack([tokens.mean(1), tokens @ share / share.sum()]).cpu().numpy()

    def _tensor(self, image: np.ndarray) -> Tensor:
        return torch.tensor(image, device=self.device).permute(2, 0, 1)[None] / 127.5 - 1
