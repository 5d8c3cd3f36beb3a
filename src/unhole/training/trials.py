"""Try a network on one sample, in the way that its task asks."""

from collections.abc import Callable

import cv2
import numpy as np
import torch

from unhole.evaluation.metrics import pixel_scores
from unhole.jobs import chroma
from unhole.methods import neural
from unhole.methods.base import Request
from unhole.networks.recipe import Network
from unhole.pixels import resize

Outputs = dict[str, np.ndarray]
Trial = tuple[list[np.ndarray], dict[str, float]]  # RGB uint8 panels to look at, and scores


def request_for(net: Network, image: np.ndarray, hole: np.ndarray) -> Request:
    """Only a network that fills is kept from seeing what the sample marks."""
    return Request.of(image, hole & (net.task == "fill"))


@torch.no_grad()
def trial(net: Network, image: np.ndarray, hole: np.ndarray) -> Trial:
    device, feed = next(net.parameters()).device, neural.inputs(request_for(net, image, hole), net.inputs)
    outputs = net.infer(**{name: torch.from_numpy(value).to(device) for name, value in feed.items()})
    return JUDGES[net.task]({name: value.cpu().numpy() for name, value in outputs.items()}, image, hole)


def _filled(outputs: Outputs, truth: np.ndarray, hole: np.ndarray) -> Trial:
    result = neural.result(outputs)
    filled, edges = result.over(truth, hole), [] if result.edges is None else [_panel(result.edges)]
    scores = pixel_scores(filled, truth, hole)
    panels = [np.where(hole[..., None], np.uint8(255), truth), *edges, filled, truth]
    return panels, {name: scores[name] for name in ("psnr", "ssim")}


def _found(outputs: Outputs, image: np.ndarray, truth: np.ndarray) -> Trial:
    found = outputs["marked"][0, 0] > 0
    scores = {"false": float((found & ~truth).mean())}
    if truth.any():
        scores["f1"] = 2 * int((found & truth).sum()) / int(found.sum() + truth.sum())
    return [image, _panel(found), _panel(truth)], scores


def _coloured(outputs: Outputs, truth: np.ndarray, hole: np.ndarray) -> Trial:
    luma, wanted = chroma.split(truth / np.float32(255))
    given = resize(outputs["chroma"][0].transpose(1, 2, 0), luma.shape, cv2.INTER_LINEAR)
    error = float(np.linalg.norm(given - wanted, axis=2).mean())
    return [_panel(luma), _panel(chroma.joined(luma, given)), truth], {"chroma error": 255 * error}


def _panel(values: np.ndarray) -> np.ndarray:
    return np.broadcast_to(np.atleast_3d(np.rint(255 * values.clip(0, 1)).astype(np.uint8)), (*values.shape[:2], 3))


JUDGES: dict[str, Callable[[Outputs, np.ndarray, np.ndarray], Trial]] = {
    "fill": _filled,
    "scratches": _found,
    "strokes": _found,
    "colour": _coloured,
}
