"""The object under a click or inside a rectangle, by Segment Anything 2 (Ravi et al. 2024). Needs the select extra."""

import math

import cv2
import numpy as np
import torch
from transformers import Sam2Config, Sam2Model

from unhole.errors import UnholeError
from unhole.geometry import Box
from unhole.pixels import resize

SIDE = 1024  # of the square to which the network's input is stretched
MEAN, DEVIATION = np.array([[0.485, 0.456, 0.406], [0.229, 0.224, 0.225]], np.float32)
CRUMB = 0.05  # of the largest part's area: smaller parts and gaps are noise
Embedding = list[torch.Tensor]
Point = tuple[float, float]


class Selector:
    def __init__(self, model: str) -> None:
        """`model` is a folder, or a name on the Hugging Face hub, from which it is downloaded once."""
        try:
            # The published files describe the video model. Its picture half is read from them.
            config = Sam2Config.from_dict(Sam2Config.get_config_dict(model)[0] | {"model_type": Sam2Config.model_type})
            self.model = Sam2Model.from_pretrained(model, config=config, use_safetensors=True).eval()
        except (OSError, ValueError) as error:
            raise UnholeError(f"Cannot load {model}, the model for click-to-select: {error}") from error

    @torch.inference_mode()
    def embed(self, rgb: np.ndarray) -> Embedding:
        """The slow part, which serves any number of selections. Transformers' own processor needs torchvision."""
        square = resize(rgb, (SIDE, SIDE), cv2.INTER_AREA if min(rgb.shape[:2]) > SIDE else cv2.INTER_LINEAR)
        values = (square / np.float32(255) - MEAN) / DEVIATION
        return self.model.get_image_embeddings(torch.from_numpy(values).permute(2, 0, 1)[None])

    @torch.inference_mode()
    def select(
        self, embedding: Embedding, shape: tuple[int, int], point: Point, corner: Point | None = None
    ) -> tuple[Box, np.ndarray]:
        """A box in a picture of this shape, and the object's pixels in it. With `corner`, the two span a rectangle."""
        places = torch.tensor([point, corner or point]) * SIDE / torch.tensor(shape[::-1])
        if corner:
            prompt = {"input_boxes": torch.cat([places.amin(0), places.amax(0)]).view(1, 1, 4)}
        else:
            prompt = {"input_points": places[0].view(1, 1, 1, 2), "input_labels": torch.ones(1, 1, 1, dtype=torch.int)}
        found = self.model(image_embeddings=embedding, multimask_output=not corner, **prompt)
        logits = _tidied(found.pred_masks[0, 0, found.iou_scores.argmax()].numpy())
        if not (logits > 0).any():
            raise UnholeError("No object was found there. Drag a box round it, or paint over it.")
        return _enlarged(logits, shape)


def _tidied(logits: np.ndarray) -> np.ndarray:
    """Without crumbs outside the object, or pinholes in it."""
    for sign in (1, -1):
        _, labels, stats, _ = cv2.connectedComponentsWithStats((sign * logits > 0).view(np.uint8))
        areas = stats[:, cv2.CC_STAT_AREA]
        if sign == 1:
            least = CRUMB * areas[1:].max(initial=0)
        logits = np.where((labels > 0) & (areas[labels] < least), -logits, logits)
    return logits


def _enlarged(logits: np.ndarray, shape: tuple[int, int]) -> tuple[Box, np.ndarray]:
    """Only the part round the object is brought to the picture's size.

    The outline is uncertain by about one of the network's cells, and a rim that is left behind does more harm than
    a wider hole, so it errs outwards.
    """
    logits = (logits + cv2.dilate(logits, cv2.getStructuringElement(cv2.MORPH_CROSS, (3, 3)))) / 2
    cells, (tall, wide) = Box.around(logits > 0).grown(1, logits.shape), np.divide(shape, logits.shape)
    edges = int(cells.top * tall), int(cells.left * wide), math.ceil(cells.bottom * tall), math.ceil(cells.right * wide)
    box = Box(*edges).grown(0, shape)
    back = np.array([[1 / wide, 0, (box.left + 0.5) / wide - 0.5], [0, 1 / tall, (box.top + 0.5) / tall - 0.5]])
    flags = cv2.INTER_LINEAR | cv2.WARP_INVERSE_MAP
    return box, cv2.warpAffine(logits, back, box.shape[::-1], flags=flags, borderMode=cv2.BORDER_REPLICATE) > 0
