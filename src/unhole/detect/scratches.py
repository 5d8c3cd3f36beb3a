"""Scratches, cracks and dust, by a small network that reads the scan at its own resolution."""

from collections.abc import Callable
from pathlib import Path

import numpy as np

from unhole.detect.marking import marked
from unhole.images import Picture
from unhole.images.tones import as_rgb
from unhole.methods import neural
from unhole.methods.registry import WEIGHTS

LEAST, SURE = -0.3, 2.0  # logits: a mark is followed while it is fairly likely, if some of it is beyond doubt


def finder(model: str = "") -> Callable[[Picture], np.ndarray]:
    """`model` is the path of an exported detector of the user's own."""
    network = neural.load(Path(model) if model else WEIGHTS / "scratch-net.onnx", "scratches")
    return lambda picture: marked(network, as_rgb(picture), LEAST, SURE)
