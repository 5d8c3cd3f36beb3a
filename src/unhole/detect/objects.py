"""The object under a click or inside a rectangle, by Segment Anything 2 (Ravi et al. 2024). Needs the select extra."""

import math

import cv2
import numpy as np
import torch
from transformers import Sam2Config, Sam2Model

from unhole.detect.published import as_batch, loading, quickly
from unhole.errors import UnholeError
from unhole.geometry import Box

SIDE = 1024  # of the square to which the network's input is stretched
CRUMB = 0.05  # of the largest part's area: smaller parts and gaps are noise
Embedding = list[torch.Tensor]
Point = tuple[float, float]


class Selector:
    def __init__(self, model: str) -> None:
        """`model` is a folder, or a name on the Hugging Face hub, from which it is downloaded once."""
        with loading(model, "outlines objects") as cached:
            # The published files describe the video model. Its picture half is read from them.
            given = Sam2Config.get_config_dict(model, local_files_only=cached)[0]
            config = Sam2Config.from_dict(given | {"model_type": Sam2Config.model_type})
            self.model = Sam2Model.from_pretrained(model, config=config, use_safetensors=True, local_files_only=cached)
        self.model.eval()

    @torch.inference_mode()
    def embed(self, rgb: np.ndarray) -> Embedding:
        """The slow part, which serves any number of selections."""
        with quickly():
            return [level.float() for level in self.model.get_image_embeddings(as_batch(rgb, (SIDE, SIDE)))]

    @torch.inference_mode()
    def readings(self, embedding: Embedding, places: np.ndarray) -> np.ndarray:
        """Logits over the whole picture, best first: three for one point, or one for a rectangle's two corners.

        `places` are rows of x and y, as shares of the picture's sides.
        """
        given = torch.tensor(places * SIDE, dtype=torch.float32)
        if is_box := len(places) == 2:
            prompt = {"input_boxes": torch.cat([given.amin(0), given.amax(0)]).view(1, 1, 4)}
        else:
            prompt = {"input_points": given.view(1, 1, 1, 2), "input_labels": torch.ones(1, 1, 1, dtype=torch.int)}
        found = self.model(image_embeddings=embedding, multimask_output=not is_box, **prompt)
        return found.pred_masks[0, 0, found.iou_scores[0, 0].argsort(descending=True)].numpy()

    def select(
        self, embedding: Embedding, shape: tuple[int, int], point: Point, corner: Point | None = None
    ) -> tuple[Box, np.ndarray]:
        """A box in a picture of this shape, and the object's pixels in it. With `corner`, the two span a rectangle."""
        logits = _tidied(self.readings(embedding, np.divide([point, corner] if corner else [point], shape[::-1]))[0])
        if not (logits > 0).any():
            raise UnholeError("No object was found there. Drag a box round it, or paint over it.")
        return enlarged(logits, shape)


def _tidied(logits: np.ndarray) -> np.ndarray:
    """Without crumbs outside the object, or pinholes in it."""
    for sign in (1, -1):
        _, labels, stats, _ = cv2.connectedComponentsWithStats((sign * logits > 0).view(np.uint8))
        areas = stats[:, cv2.CC_STAT_AREA]
        if sign == 1:
            least = CRUMB * areas[1:].max(initial=0)
        logits = np.where((labels > 0) & (areas[labels] < least), -logits, logits)
    return logits


def enlarged(logits: np.ndarray, shape: tuple[int, int]) -> tuple[Box, np.ndarray]:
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
