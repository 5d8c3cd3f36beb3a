"""Try again: other fills of the last hole, to choose from."""

import time
from dataclasses import dataclass, field

import numpy as np

from unhole.errors import UnholeError, warn
from unhole.geometry import Box, inside
from unhole.methods import registry
from unhole.pixels import put_back
from unhole.server.editor import filling, recent, thumbnails
from unhole.server.editor.document import Changes, Document, combined
from unhole.server.editor.step import AVOID, Fill, Kind, Step, extent
from unhole.server.editor.working import WorkingCopy

OTHERS, MOST_TRIES = 3, 6
# Mean differences between two fills, in levels of 255: one that is seen at a glance, and one that cannot be seen.
CLEAR, UNSEEN = 4.0, 0.5
CONTEXT = 0.1  # of a hole's longer side, shown round it in a preview


@dataclass
class Offer:
    """The present fill comes first, and has no step."""

    steps: list[Step | None]
    previews: list[bytes]
    seed: int  # the last one tried
    revision: int  # of the document; any other change ends the offer
    chosen: int = 0
    serial: int = field(default_factory=lambda: time.time_ns() // 1000)


def standing_offer(document: Document) -> Offer | None:
    if document.offer and document.offer.revision != document.revision:
        document.offer = None
    return document.offer


def make_offer(document: Document, filler: filling.Filler) -> None:
    """Work out other fills. No step is made until one is chosen."""
    working, earlier = document.working, standing_offer(document)
    if not (last := recent.last_fill(document.history)):
        raise UnholeError("Nothing has been filled since the picture was opened, restored or colourised.")
    if not (hole := last.hole & ~working.marked_with(AVOID, last.box)).any():
        raise UnholeError("All of the last fill is protected.")
    seeded, seed, fills = registry.uses_seed(filler.traits), max(last.seed, earlier.seed if earlier else 0), []
    for _ in range(MOST_TRIES if seeded else 1):
        seed += 1
        if last.margins is None:
            fills.append(filling.removed(working, last.box, hole, filler, seed))
        else:
            fills.append(filling.extended(working, last.margins, hole, filler, seed))
        if len(_distinct(working, fills, CLEAR)) == OTHERS:
            break
    others = sorted(_distinct(working, fills, UNSEEN if seeded else 0), key=lambda fill: fill.seed)
    if not seeded:
        advice = "has no seed, so it gives only one fill. For others, choose another method or change its options."
        warn(f"{filler.method} {advice}")
    elif not others:
        advice = "For another, draw a Guide, protect what is being copied, or choose another method."
        warn(f"Every try gave the same fill. {advice}")
    steps = [Step(last.box, np.zeros(last.box.shape, np.uint8), fill, kind=Kind.REFILL) for fill in others]
    previews = [_preview(working, last.box, hole, values) for values in (fills[0].before, *(f.after for f in others))]
    document.offer = Offer([None, *steps], previews, seed, document.revision) if others else None


def choose(document: Document, index: int) -> Changes:
    """Show one of the offered fills. However often the choice changes, it is one step."""
    if not (offer := standing_offer(document)) or index >= len(offer.steps):
        raise UnholeError("The picture has changed since these fills were made. Press Try again for new ones.")
    changes = document.undo() if offer.chosen else {}
    if step := offer.steps[index]:
        changes = combined(changes, document.commit(step))
    offer.chosen, offer.revision = index, document.revision
    return changes


def _distinct(working: WorkingCopy, fills: list[Fill], least: float) -> list[Fill]:
    """Up to OTHERS fills, each the farthest from the present one and from those taken, and farther than `least`."""

    def levels(values: np.ndarray) -> np.ndarray:
        return working.colours.to_bytes(values[None, :: 1 + len(values) // 100_000]).astype(np.int16)

    seen, taken = [levels(fill.after) for fill in fills], list[Fill]()
    distances = np.array([np.abs(other - levels(fills[0].before)).mean() for other in seen])
    while len(taken) < OTHERS and distances[best := int(distances.argmax())] > least:
        taken.append(fills[best])
        distances = np.minimum(distances, [np.abs(other - seen[best]).mean() for other in seen])
    return taken


def _preview(working: WorkingCopy, box: Box, hole: np.ndarray, values: np.ndarray) -> bytes:
    tight = extent(hole, box)
    shown = tight.grown(round(CONTEXT * max(tight.shape)) + 4, working.box.shape)
    pixels = working.pixels[shown.slices].copy()
    put_back(pixels[inside(tight, shown)], hole[inside(tight, box)], values)
    return thumbnails.of_pixels(pixels, working.colours)
