"""Pictures made from a document, other than the edited picture itself."""

import numpy as np

from unhole.errors import warn
from unhole.images import Picture
from unhole.images.codings import white
from unhole.images.metadata import Metadata
from unhole.jobs.find import as_mask
from unhole.server.editor.step import HOLE
from unhole.server.editor.working import WorkingCopy

OPAQUE = (
    "Where the picture is transparent the layer is opaque, or what you removed would show through it. "
    "Save the picture itself to keep the transparency."
)


def layer(working: WorkingCopy, filled: np.ndarray) -> Picture:
    """The fills alone, on a transparent ground, with the picture's depth and profile."""
    picture, (height, width, channels) = working.picture, working.pixels.shape
    alpha = channels if picture.alpha is None else picture.alpha
    samples = np.zeros((height, width, max(channels, alpha + 1)), working.pixels.dtype)
    samples[filled, alpha] = white(samples.dtype)
    samples[filled, :channels] = working.pixels[filled]
    if picture.alpha is not None:  # laid over the original, only an opaque pixel hides what was there
        hiding = filled & (picture.pixels[..., alpha] > 0) & (samples[..., alpha] < white(samples.dtype))
        samples[hiding, alpha] = white(samples.dtype)
        if hiding.any():
            warn(OPAQUE)
    metadata = Metadata(icc=picture.metadata.icc, dpi=picture.metadata.resolution, cicp=picture.metadata.cicp)
    return Picture.of(samples, channels=(picture.colour, alpha), metadata=metadata)


def mask(working: WorkingCopy, filled: np.ndarray) -> Picture:
    """White where the picture has been filled, or is marked to be."""
    return as_mask(filled | (working.marks & HOLE > 0)).source
