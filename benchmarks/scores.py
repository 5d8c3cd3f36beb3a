"""How close a fill is to the original. Images are RGB uint8."""

import functools
import importlib.metadata

import cv2
import numpy as np
import torch
import torch.nn.functional as F
from huggingface_hub import hf_hub_download
from safetensors.torch import load_file

VGG_DEPTHS = (2, 2, 3, 3, 3)


def psnr(result, original):
    return cv2.PSNR(result, original)


def detail(result, original, hole):
    """The finest texture in the hole, over the original's: under 1 is soft."""
    greys = [image.mean(2, dtype=np.float32) for image in (result, original)]
    ours, theirs = (np.abs(grey - cv2.GaussianBlur(grey, (0, 0), 1.5))[hole].mean() + 0.05 for grey in greys)
    return float(ours / theirs)


@functools.cache
def _weights():
    vgg = load_file(hf_hub_download("timm/vgg16.tv_in1k", "model.safetensors"))
    numbers = sorted({int(name.split(".")[1]) for name in vgg if name.startswith("features")})
    heads = torch.load(importlib.metadata.distribution("lpips").locate_file("lpips/weights/v0.1/vgg.pth"), "cpu")
    return [(vgg[f"features.{n}.weight"], vgg[f"features.{n}.bias"]) for n in numbers], list(heads.values())


@torch.inference_mode()
def lpips(result, original):
    """Zhang et al. 2018, on VGG16. Lower is better."""
    pair = (np.stack([result, original]) / 255 - (0.485, 0.456, 0.406)) / (0.229, 0.224, 0.225)
    features, (layers, heads), distance = torch.from_numpy(pair).float().permute(0, 3, 1, 2), _weights(), 0.0
    layers = iter(layers)
    for depth, head in zip(VGG_DEPTHS, heads, strict=True):
        for _ in range(depth):
            features = F.conv2d(features, *next(layers), padding=1).relu_()
        ours, theirs = F.normalize(features, dim=1)
        distance += F.conv2d((ours - theirs).square(), head).mean().item()
        features = F.max_pool2d(features, 2)
    return distance
