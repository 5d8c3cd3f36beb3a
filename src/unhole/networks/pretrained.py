"""Frozen feature networks from the Hugging Face hub, for losses and metrics. They take images from -1 to 1."""

import itertools
from collections.abc import Sequence
from pathlib import Path

import huggingface_hub
import safetensors
import safetensors.torch
import torch
import torch.nn.functional as F
from torch import Tensor, nn

from unhole.errors import UnholeError
from unhole.networks.layers.basic import conv, convolutions, standardised
from unhole.networks.layers.transformer import GRID, WIDTH, Transformer

VGG, DINO = "timm/vgg16.tv_in1k", "facebook/dinov2-small"
VGG_STAGES = ((64, 2), (128, 2), (256, 3), (512, 3), (512, 3))
VGG_LAYERS = (0, 2, 5, 7, 10, 12, 14, 17, 19, 21, 24, 26, 28)  # the convolutions' numbers in the published file
VGG19 = "timm/vgg19.tv_in1k"
VGG19_STAGES = ((64, 2), (128, 2), (256, 4), (512, 4), (512, 4))
VGG19_LAYERS = (0, 2, 5, 7, 10, 12, 14, 16, 19, 21, 23, 25, 28, 30, 32, 34)
DINO_PATCH = 14


class Vgg(nn.Module):
    """VGG16's last activation at each of its first `stages` resolutions, or VGG19's."""

    def __init__(self, stages: int = len(VGG_STAGES), *, vgg19: bool = False) -> None:
        super().__init__()
        repository, plan, numbers = (VGG19, VGG19_STAGES, VGG19_LAYERS) if vgg19 else (VGG, VGG_STAGES, VGG_LAYERS)
        self.stages, cin = nn.ModuleList(), 3
        for width, depth in plan[:stages]:
            layers = nn.Sequential(nn.MaxPool2d(2)) if self.stages else nn.Sequential()
            for _ in range(depth):
                layers.extend([conv(cin, width), nn.ReLU(inplace=True)])
                cin = width
            self.stages.append(layers)
        with safetensors.safe_open(download(repository), "pt") as file:
            for layer, n in zip(convolutions(self), numbers, strict=False):
                layer.load_state_dict({part: file.get_tensor(f"features.{n}.{part}") for part in ("weight", "bias")})
        _freeze(self)

    def forward(self, image: Tensor) -> list[Tensor]:
        x = standardised(image).contiguous(memory_format=torch.channels_last)
        return [x := stage(x) for stage in self.stages]


class VggTaps(nn.Module):
    """Activations by VGG19's names, such as "relu3_2", shallowest first. VGG16 gives a third where it has no fourth.

    With `raw`, it is fed values from 0 to 1, and not the standardised ones that it learned from.
    """

    def __init__(self, names: Sequence[str], *, vgg19: bool, raw: bool = False) -> None:
        super().__init__()
        places = [(int(name[4]) - 1, int(name[6])) for name in names]
        stages = Vgg(places[-1][0] + 1, vgg19=vgg19).stages
        layers = [layer for stage in stages for layer in stage.children()]
        relus = [[layer for layer in stage.children() if isinstance(layer, nn.ReLU)] for stage in stages]
        ends = [layers.index(relus[stage][:depth][-1]) + 1 for stage, depth in places]
        self.parts = nn.ModuleList(nn.Sequential(*layers[a:b]) for a, b in itertools.pairwise([0, *ends]))
        self.raw = raw

    def forward(self, image: Tensor) -> list[Tensor]:
        x = (0.5 * image + 0.5 if self.raw else standardised(image)).contiguous(memory_format=torch.channels_last)
        return [x := part(x) for part in self.parts]


class Dino(nn.Module):
    """DINOv2-small's tokens after the blocks in `taps`, for square images of `cells` patches a side."""

    def __init__(self, cells: int, taps: tuple[int, ...]) -> None:
        super().__init__()
        self.patch, self.transformer = conv(3, WIDTH, DINO_PATCH, DINO_PATCH), Transformer(taps)
        self.position = nn.Parameter(torch.zeros(1, WIDTH, cells, cells))
        weights = dino_weights(taps[-1] + 1)
        self.load_state_dict(weights | {"position": F.interpolate(weights["position"], size=cells, mode="bicubic")})
        _freeze(self)

    def forward(self, image: Tensor) -> list[Tensor]:
        return self.transformer(self.patch(standardised(image)) + self.position)


def dino_weights(blocks: int) -> dict[str, Tensor]:
    """The first blocks of DINOv2-small, under the names `patch`, `position` and `transformer`."""
    source = safetensors.torch.load_file(download(DINO))
    table = source["embeddings.position_embeddings"]
    weights = {
        "transformer.cls": source["embeddings.cls_token"] + table[:, :1],
        "position": table[:, 1:].mT.reshape(1, WIDTH, GRID, GRID),
    }
    names = {"norm1": "norm1", "norm2": "norm2", "proj": "attention.output.dense", "fc1": "mlp.fc1", "fc2": "mlp.fc2"}
    for part in ("weight", "bias"):
        weights[f"patch.{part}"] = source[f"embeddings.patch_embeddings.projection.{part}"]
        for index in range(blocks):
            ours, theirs = f"transformer.blocks.{index}", f"encoder.layer.{index}"
            weights |= {f"{ours}.{a}.{part}": source[f"{theirs}.{b}.{part}"] for a, b in names.items()}
            weights |= {f"{ours}.gain{n}": source[f"{theirs}.layer_scale{n}.lambda1"] for n in (1, 2)}
            roles = ("query", "key", "value")
            weights[f"{ours}.qkv.{part}"] = torch.cat(
                [source[f"{theirs}.attention.attention.{role}.{part}"] for role in roles]
            )
    return weights


def download(repository: str) -> Path:
    try:
        return Path(huggingface_hub.hf_hub_download(repository, "model.safetensors"))
    except OSError as error:
        raise UnholeError(f"This needs {repository} from the Hugging Face hub, which failed: {error}") from error


def _freeze(module: nn.Module) -> None:
    """Turn parameters into buffers that no optimiser sees and no checkpoint keeps."""
    for layer in module.modules():
        for name, value in list(layer.named_parameters(recurse=False)):
            delattr(layer, name)
            layer.register_buffer(name, value.detach(), persistent=False)
