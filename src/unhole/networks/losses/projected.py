"""Perceptual losses and a projected discriminator, both on frozen VGG16 and DINOv2 features."""

import safetensors.torch
import torch
import torch.nn.functional as F
from torch import Tensor, nn

from unhole.networks.layers.transformer import WIDTH
from unhole.networks.losses.perceptual import Lpips
from unhole.networks.pretrained import DINO_PATCH, Dino, Vgg
from unhole.runtime import WEIGHTS


class Head(nn.Module):
    """A patch discriminator of weight-normalised convolutions. Its layers are (channels, kernel, stride)."""

    def __init__(self, cin: int, *layers: tuple[int, int, int]) -> None:
        super().__init__()
        self.strides, self.weights, self.biases = [], nn.ParameterList(), nn.ParameterList()
        for cout, size, stride in (*layers, (8, 1, 1)):
            self.weights.append(torch.empty(cout, cin, size, size))
            self.biases.append(torch.empty(cout))
            self.strides.append(stride)
            cin = cout

    def forward(self, x: Tensor, learn: bool) -> Tensor:
        for index, (weight, bias, stride) in enumerate(zip(self.weights, self.biases, self.strides, strict=True)):
            weight, bias = (weight, bias) if learn else (weight.detach(), bias.detach())
            weight = weight * weight.square().sum((1, 2, 3), keepdim=True).rsqrt()
            x = F.conv2d(F.leaky_relu(x, 0.2) if index else x, weight, bias, stride, weight.shape[2] // 2)
        return x.float().mean(1, keepdim=True)


class ProjectedCritic(nn.Module):
    """For square images whose side is a multiple of 14. Its heads start as the shipped network's run left them."""

    def __init__(self, side: int) -> None:
        super().__init__()
        self.vgg, self.dino, self.lpips = Vgg(), Dino(side // DINO_PATCH, taps=(3, 7, 11)), Lpips(floor=1e-6)
        self.heads = nn.ModuleList(
            [
                Head(128, (128, 3, 2), (128, 3, 2)),
                Head(256, (192, 3, 2), (192, 3, 1)),
                *(Head(cin, (192, 1, 1), (192, 3, 1)) for cin in (512, WIDTH, WIDTH, WIDTH)),
            ]
        )
        kept = safetensors.torch.load_file(WEIGHTS / "unhole-net-critic.safetensors")
        self.heads.load_state_dict({name: kept[name] * kept.get(f"{name}.step", 1) for name in self.heads.state_dict()})

    def forward(self, fake: Tensor, real: Tensor, hole: Tensor) -> dict[str, Tensor]:
        """Terms with one value an image, and `critic`, which alone reaches the heads' weights."""
        with torch.no_grad():
            vgg_real, dino_real = self.vgg(real), self.dino(real)
        vgg_fake, dino_fake = self.vgg(fake), self.dino(fake)
        gaps = [(a.float() - b.float()).square().mean((1, 2, 3)) for a, b in zip(dino_fake, dino_real, strict=True)]
        fakes = [torch.log1p(x) for x in vgg_fake[1:4]] + dino_fake
        reals = [torch.log1p(x) for x in vgg_real[1:4]] + dino_real
        fooled, judged = [], []
        for head, x, y in zip(self.heads, fakes, reals, strict=True):
            logits = head(x, learn=False)
            stride, rest = divmod(hole.shape[2], logits.shape[2])  # MPS has no adaptive pooling for uneven sides
            inside = F.avg_pool2d(hole, stride + rest, stride).sqrt()
            fooled.append((F.softplus(-logits) * inside).mean((1, 2, 3)))
            hinge = F.relu(1 + head(x.detach(), learn=True)) + F.relu(1 - head(y, learn=True))
            judged.append((hinge * inside).sum() / inside.sum().clamp_min(1))
        return {
            "lpips": self.lpips(vgg_fake, vgg_real),
            "dino": torch.stack(gaps).sum(0) / 6,
            "fool_vgg": torch.stack(fooled[:3]).sum(0),
            "fool_dino": torch.stack(fooled[3:]).sum(0),
            "critic": torch.stack(judged).sum(),
        }
