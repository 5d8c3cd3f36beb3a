"""Run an exported network with ONNX Runtime.

The file's inputs are float32 and (1, channels, height, width). It takes those that it needs of:

- `image`: RGB from -1 to 1
- `hole`: 0 or 1
- `sketch`: in the hole, 1 on guide lines, and -1 where the user wants no edge
- `noise`: standard normal
- `contours`: 1 on the Canny edges outside the hole
- `grey`: the image's brightness, from -1 to 1

Its output `painted` is the image. Others are optional: `edges`, from 0 to 1, and `attention`, `targets` and `sources`,
as in `Attention`, over cells of 8 × 8 pixels. Its metadata holds its `Traits` as JSON.

A network for another task names that in its metadata. One for `scratches` or `strokes` gives `marked`, as logits;
one for `colour` gives `chroma`, Cb and Cr, at any size.
"""

import functools
import json
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import Any

import numpy as np
import onnxruntime

from unhole.errors import UnholeError
from unhole.methods.base import Attention, Request, Result, Traits
from unhole.methods.canny import canny
from unhole.methods.downloaded import Foreign
from unhole.methods.sessions import session
from unhole.pixels import LUMA

TRAITS_KEY, TASK_KEY, FORMAT_KEY, FORMAT = "unhole.traits", "unhole.task", "unhole.format", "1"
TASKS = {"fill": "fills holes", "scratches": "finds scratches", "strokes": "finds lettering", "colour": "colourises"}


class Network:
    def __init__(self, session: onnxruntime.InferenceSession, path: Path) -> None:
        self.session, metadata = session, session.get_modelmeta().custom_metadata_map
        if FORMAT_KEY not in metadata:
            raise UnholeError(f"{path} was not exported by unhole, and its inputs are not those of LaMa or MI-GAN.")
        if metadata[FORMAT_KEY] != FORMAT:
            raise UnholeError(f"{path} has format {metadata[FORMAT_KEY]}, which needs a newer unhole.")
        self.traits, self.task = Traits(**json.loads(metadata[TRAITS_KEY])), metadata.get(TASK_KEY, "fill")

    def fill(self, request: Request) -> Result:
        return result(self.run(request))

    def run(self, request: Request) -> dict[str, np.ndarray]:
        values = self.session.run(None, inputs(request, [node.name for node in self.session.get_inputs()]))
        return {node.name: value for node, value in zip(self.session.get_outputs(), values, strict=True)}


def inputs(request: Request, names: Sequence[str]) -> dict[str, np.ndarray]:
    def sketch() -> np.ndarray:
        lines = np.zeros_like(request.hole) if request.sketch is None else request.sketch
        return np.where(lines, 1, -int(request.redraw)) * request.hole

    shape = request.hole.shape
    makers: dict[str, Callable[[], np.ndarray]] = {
        "image": lambda: 2 * np.ascontiguousarray(request.image.transpose(2, 0, 1)) - 1,
        "hole": lambda: request.hole,
        "sketch": sketch,
        "noise": lambda: np.random.default_rng(request.seed).standard_normal(shape, np.float32),
        "contours": lambda: canny(request.image, request.hole),
        "grey": lambda: 2 * request.image @ LUMA - 1,
    }
    return {name: makers[name]().astype(np.float32, copy=False).reshape(1, -1, *shape) for name in names}


def result(outputs: dict[str, np.ndarray]) -> Result:
    image = np.ascontiguousarray((0.5 * outputs["painted"][0] + 0.5).transpose(1, 2, 0))
    grid, attention = (image.shape[0] // 8, image.shape[1] // 8), None
    if "attention" in outputs:
        attention = Attention(grid, outputs["targets"], outputs["sources"], outputs["attention"])
    return Result(image, attention, outputs["edges"][0, 0] > 0.5 if "edges" in outputs else None)


def load(path: Path, task: str | None = None) -> Any:
    """The `Network` in a file, or a `Foreign` one, kept in memory until the file changes."""
    if not path.is_file():
        raise UnholeError(f"Cannot load the network {path}: there is no such file.")
    network = _load(path.resolve(), path.stat().st_mtime_ns)
    if task and network.task != task:
        raise UnholeError(f"{path} holds a network that {TASKS[network.task]}, not one that {TASKS[task]}.")
    return network


@functools.lru_cache(maxsize=6)
def _load(path: Path, modified: int) -> Network | Foreign:
    loaded = session(path)
    return Foreign.recognised(loaded) or Network(loaded, path)
