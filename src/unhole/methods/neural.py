"""Fill a window with an exported network.

The file's inputs are float32 and (1, channels, height, width). It takes those that it needs of:

- `image`: RGB from -1 to 1
- `hole`: 0 or 1
- `sketch`: in the hole, 1 on guide lines, and -1 where the user wants no edge
- `noise`: standard normal
- `contours`: 1 on the Canny edges outside the hole
- `grey`: the image's brightness, from -1 to 1

Its output `painted` is the image. Others are optional: `edges`, from 0 to 1, and `attention`, `targets` and `sources`,
which number cells of 8 × 8 pixels row by row. Its metadata holds its `Traits` as JSON.

A network for another task names that in its metadata. One for `scratches` or `strokes` gives `marked`, as logits;
one for `colour` gives `chroma`, Cb and Cr, at any size.
"""

from collections.abc import Callable, Sequence
from pathlib import Path

import numpy as np

from unhole.errors import UnholeError
from unhole.methods.base import Attention, Request, Result, Traits
from unhole.methods.canny import canny
from unhole.methods.downloaded import Foreign
from unhole.pixels import LUMA
from unhole.runtime import models


class Network:
    def __init__(self, model: models.Model) -> None:
        if models.FORMAT_KEY not in model.metadata:
            raise UnholeError(
                f"{model.path} was not exported by unhole, and its inputs are not those of LaMa or MI-GAN."
            )
        self.model, self.traits = model, Traits(**model.traits)

    def fill(self, request: Request) -> Result:
        return result(self.model.run(inputs(request, self.model.inputs)))


def inputs(request: Request, names: Sequence[str]) -> dict[str, np.ndarray]:
    def sketch() -> np.ndarray:
        lines = np.zeros_like(request.hole) if request.sketch is None else request.sketch
        return np.where(lines, 1, -int(request.redraw)) * request.hole

    shape = request.hole.shape
    makers: dict[str, Callable[[], np.ndarray]] = {
        "image": lambda: models.as_input(request.image),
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
        places = ((np.column_stack(np.divmod(outputs[name], grid[1])) + 0.5) / grid for name in ("targets", "sources"))
        attention = Attention(next(places), next(places), outputs["attention"])
    return Result(image, attention, outputs["edges"][0, 0] > 0.5 if "edges" in outputs else None)


def load(path: Path) -> Network | Foreign:
    """The network in a file, which must be one that fills holes."""
    model = models.load(path, "fill")
    return Foreign.recognised(model.session) or Network(model)
