"""Rectangles round the things in a picture, by DETR (Carion et al. 2020). Needs the select extra."""

import math
from typing import Any

import numpy as np
import torch
from transformers import DetrConfig, DetrForObjectDetection, ResNetConfig

from unhole.detect.coco import Proposal
from unhole.detect.published import as_batch, loading, quickly

SHORT, LONG = 800, 1333  # the most that the picture's sides were in training
DOUBTFUL = 0.2  # the score under which nothing is proposed


class Detector:
    def __init__(self, model: str) -> None:
        """The published backbone is timm's, which needs torchvision. Transformers' own takes the same weights."""
        backbone = {"backbone": None, "use_timm_backbone": False, "use_pretrained_backbone": False}
        with loading(model, "finds people and things") as cached:
            given = DetrConfig.get_config_dict(model, local_files_only=cached)[0] | backbone
            config = DetrConfig.from_dict(
                given | {"backbone_config": ResNetConfig.from_dict({"out_features": ["stage4"]})}
            )
            loaded: Any = DetrForObjectDetection.from_pretrained(
                model,
                config=config,
                key_mapping=_renamed(),
                use_safetensors=True,
                local_files_only=cached,
                output_loading_info=True,
            )
            self.model, report = loaded
            if report["missing_keys"]:
                raise ValueError("this version of transformers does not read all its weights.")
        self.model.eval().to(memory_format=torch.channels_last)

    @torch.inference_mode()
    def proposals(self, rgb: np.ndarray) -> list[Proposal]:
        height, width = rgb.shape[:2]
        zoom = min(SHORT / min(height, width), math.sqrt(SHORT * LONG / (height * width)))
        with quickly():
            batch = as_batch(rgb, (math.ceil(height * zoom), math.ceil(width * zoom)))
            states = self.model.model(batch).last_hidden_state.float()
        # In bfloat16 a rectangle's corner would be several pixels off.
        scores, labels = self.model.class_labels_classifier(states)[0].softmax(1)[:, :-1].max(1)
        centres, sides = self.model.bbox_predictor(states)[0].sigmoid().split(2, 1)
        corners = torch.cat([centres - sides / 2, centres + sides / 2], 1).clip(0, 1).numpy() * ((width, height) * 2)
        names = self.model.config.id2label
        found = zip(labels.tolist(), scores.tolist(), corners, strict=True)
        return [Proposal(names[label], score, place) for label, score, place in found if score > DOUBTFUL]


def _renamed() -> dict[str, str]:
    names = {
        r"model\.conv1\.": "model.embedder.embedder.convolution.",
        r"model\.bn1\.": "model.embedder.embedder.normalization.",
    }
    for stage in range(4):
        old, new = rf"layer{stage + 1}\.(\d+)\.", rf"encoder.stages.{stage}.layers.\1."
        for index, (short, part) in enumerate((("conv", "convolution"), ("bn", "normalization"))):
            names[rf"{old}downsample\.{index}\."] = f"{new}shortcut.{part}."
            names |= {rf"{old}{short}{layer + 1}\.": f"{new}layer.{layer}.{part}." for layer in range(3)}
    return names
