"""Give a photograph colour. The network sees it small; its colours are then fitted to the full picture's edges."""

from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING

import cv2
import numpy as np

from unhole import threads
from unhole.errors import UnholeError, warn
from unhole.images import MAX_PIXELS, Edit, Picture, Reshape
from unhole.images.tones import Tones, as_rgb, bands
from unhole.jobs import Job, chroma, surfaces
from unhole.jobs.hints import read_hints
from unhole.jobs.marks import read_mark, sparing
from unhole.parameters import Colorizing
from unhole.pixels import channel_mean, resize, times
from unhole.runtime import WEIGHTS
from unhole.toning import TINT, is_toned

if TYPE_CHECKING:
    from unhole.runtime.models import Model

SIDES = 224, 320  # of squares with the areas at which the network sees the picture; its answers are averaged
GUIDE_SIDE, RADIUS, EDGE = 512, 6, 0.03  # of the guided filter: its size, its reach, and the least contrast followed


@dataclass(frozen=True)
class Colorize(Colorizing, Job):
    def __post_init__(self) -> None:
        super().__post_init__()
        self._network()

    def __call__(self, picture: Picture, mask: None = None, max_pixels: int = MAX_PIXELS) -> Edit:
        if picture.colour not in ("grey", "rgb") or picture.pixels.dtype == bool:
            raise UnholeError("Only a grey or RGB photograph can be colourised. Convert this one first.")
        avoid = read_mark(self.avoid, "avoid mask", picture, max_pixels)
        tones, reshape = Tones(picture), Reshape(colours=3 * (picture.colour == "grey" or bool(picture.palette)))
        pixels = reshape.pixels(picture)
        rgb = as_rgb(picture)
        small = resize(rgb, _sized(rgb.shape, min(GUIDE_SIDE, _side(rgb)))) / np.float32(255)
        if not is_toned(small[::4, ::4].reshape(-1, 3), noise=TINT):
            warn("The picture had colours of its own, which are replaced.")
        guide = chroma.split(small)[0]
        dabs = None if self.hints is None else read_hints(self.hints, rgb.shape, small, max_pixels)
        colours = surfaces.evened(guide, _guessed(self._network(), guide))
        fit = _guided(guide, colours if dabs is None else surfaces.spread(guide, colours, *dabs))

        def colour(rows: slice) -> None:
            values = tones.read(picture.pixels[rows])
            luma = values[..., 0] if tones.count == 1 else chroma.split(values)[0]
            slope, level = (_enlarged(part, pixels.shape, rows) for part in fit)
            tones.write(chroma.joined(luma, times(slope, luma) + level), pixels[rows])

        threads.each(colour, bands(pixels.shape))
        return sparing(Edit(picture, pixels, np.ones(pixels.shape[:2], bool), reshape), avoid)

    def _network(self) -> "Model":
        from unhole.runtime import models

        return models.load(Path(self.model or WEIGHTS / "colour-net.onnx"), "colour")


def _guessed(network: "Model", luma: np.ndarray) -> np.ndarray:
    """Chroma at the size of `luma`. A faded print is first given the contrast that the network knows."""
    low, high = np.percentile(luma, (0.3, 99.7))
    gain = min(1 / max(high - low, 1e-3), 1.6)
    grey = ((luma - low) * gain + (1 - gain * (high - low)) * low / max(1 - high + low, 1e-3)).clip(0, 1)
    views = []
    for side in SIDES:
        seen = resize(grey.astype(np.float32), _sized(luma.shape, side, network.traits["multiple"]))
        for way in (1, -1):
            answer = network.run({"grey": 2 * seen[None, None, :, ::way] - 1})["chroma"][0].transpose(1, 2, 0)[:, ::way]
            views.append(resize(np.ascontiguousarray(answer), luma.shape, cv2.INTER_LINEAR))
    mean = np.mean(views, 0)
    agreed, disputed = channel_mean(mean**2), channel_mean(np.var(views, 0))
    return times(mean, agreed / (agreed + disputed + np.float32(1e-9)))  # a blotch seldom shows in every view


def _guided(luma: np.ndarray, colours: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Chroma as a slope times brightness plus a level, place by place (He, Sun and Tang, Guided Image Filtering)."""

    def mean(values: np.ndarray) -> np.ndarray:
        return cv2.blur(values, (2 * max(1, round(RADIUS * _side(luma) / GUIDE_SIDE)) + 1,) * 2)

    brightness, level = mean(luma), mean(colours)
    variance = mean(luma * luma) - brightness**2
    slope = times(mean(times(colours, luma)) - times(level, brightness), 1 / (variance + np.float32(EDGE**2)))
    return mean(slope), mean(level - times(slope, brightness))


def _enlarged(small: np.ndarray, shape: tuple[int, ...], rows: slice) -> np.ndarray:
    """Some rows of an image enlarged to this shape."""
    places = ((np.arange(rows.start, rows.stop) + 0.5) * len(small) / shape[0] - 0.5).clip(0, len(small) - 1)
    above, share = places.astype(int), (places % 1).astype(np.float32)[:, None, None]
    mixed = small[above] * (1 - share) + small[np.minimum(above + 1, len(small) - 1)] * share
    return resize(mixed, (len(mixed), shape[1]), cv2.INTER_LINEAR)


def _side(image: np.ndarray) -> float:
    return float(np.sqrt(image.shape[0] * image.shape[1]))


def _sized(shape: tuple[int, ...], side: float, multiple: int = 1) -> tuple[int, ...]:
    """The same proportions, with the area of a square of this side."""
    zoom = side / np.sqrt(shape[0] * shape[1])
    return tuple(multiple * max(1, round(length * zoom / multiple)) for length in shape[:2])
