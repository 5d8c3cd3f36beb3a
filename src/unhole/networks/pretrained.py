"""Frozen feature networks from the Hugging Face hub, for losses and metrics. They take images from -1 to 1."""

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
DINO_PATCH = 14


class Vgg(nn.Module):
    """VGG16's last activation at each of its first `stages` resolutions."""

    def __init__(self, stages: int = len(VGG_STAGES)) -> None:
        super().__init__()
        self.stages, cin = nn.ModuleList(), 3
        for width, depth in VGG_STAGES[:stages]:
            layers = nn.Sequential(nn.MaxPool2d(2)) if self.stages else nn.Sequential()
            for _ in range(depth):
                layers.extend([conv(cin, width), nn.ReLU(inplace=True)])
                cin = width
            self.stages.append(layers)
        with safetensors.safe_open(_download(VGG), "pt") as file:
            for layer, n in zip(convolutions(self), VGG_LAYERS, strict=False):
                layer.load_state_dict({part: file.get_tensor(f"features.{n}.{part}") for part in ("weight", "bias")})
        _freeze(self)

    def forward(self, image: Tensor) -> list[Tensor]:
        x = standardised(image).contiguous(memory_format=torch.channels_last)
        return [x := stage(x) for stage in self.stages]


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
    source = safetensors.torch.load_file(_download(DINO))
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


def _download(repository: str) -> Path:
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
