"""Undo an overlay in every frame that bears it, and fill its opaque parts steadily."""

import collections
from collections.abc import Iterator, Sequence

import numpy as np

from unhole.errors import warn
from unhole.images import Edit, Picture
from unhole.jobs.marks import read_mark
from unhole.jobs.remove import Remove
from unhole.jobs.unblend import Unblend, shown
from unhole.overlays.layers import Layer
from unhole.overlays.locating import SURE, evidence, locate, settled
from unhole.pipeline.marks import Marks
from unhole.video.filling import filled


def unblended(
    pictures: Iterator[Picture], job: Unblend, samples: Sequence[np.ndarray], max_pixels: int
) -> Iterator[Edit]:
    """`samples` are some of the frames. An overlay that lies still in those keeps its place, so that nothing flickers.

    One that moves is looked for in each frame.
    """
    matte, still, moves = job.overlay, [], False
    if matte is not None:
        found = [locate(matte, rgb) for rgb in samples]
        places = settled(found, matte.shape)
        still = [Layer.of(matte, place, samples[0].shape) for place in places]
        moves = not places and any(found)
    if not (still or moves):
        what = "The frames share no mark over a changing scene" if matte is None else "The overlay was not found"
        warn(f"{what}, so the video is unchanged.")
    waiting: collections.deque[tuple[Picture, np.ndarray]] = collections.deque()

    def frames() -> Iterator[tuple[Picture, Marks]]:
        avoid = None
        for picture in pictures:
            avoid = read_mark(job.avoid, "avoid mask", picture, max_pixels) if avoid is None else avoid
            rgb = shown(picture)
            layers = job.layers(rgb) if moves else [layer for layer in still if evidence(layer, rgb) > -SURE / 2]
            work, changed, marks = job.undone(picture, layers, avoid)
            waiting.append((picture, changed))
            yield work, marks

    if moves or any(layer.opaque.any() for layer in still):
        results = (edit.pixels for edit in filled(frames(), Remove(seed=job.seed)))
    else:
        results = (work.pixels for work, _ in frames())
    for pixels in results:
        picture, changed = waiting.popleft()
        yield Edit(picture, pixels, changed)
