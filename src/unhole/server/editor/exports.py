"""Pictures made from a document, other than the edited picture itself."""

import numpy as np

from unhole.images import Picture
from unhole.images.codings import white
from unhole.images.metadata import Metadata
from unhole.jobs.find import as_mask
from unhole.server.editor.sheet import Sheet
from unhole.server.editor.step import HOLE


def layer(sheet: Sheet, filled: np.ndarray) -> Picture:
    """The fills alone, on a transparent ground, with the picture's depth and profile."""
    picture, (height, width, channels) = sheet.picture, sheet.pixels.shape
    alpha = channels if picture.alpha is None else picture.alpha
    samples = np.zeros((height, width, max(channels, alpha + 1)), sheet.pixels.dtype)
    samples[filled, alpha] = white(samples.dtype)
    samples[filled, :channels] = sheet.pixels[filled]
    metadata = Metadata(icc=picture.metadata.icc, dpi=picture.metadata.resolution, cicp=picture.metadata.cicp)
    return Picture.of(samples, channels=(picture.colour, alpha), metadata=metadata)


def mask(sheet: Sheet, filled: np.ndarray) -> Picture:
    """White where the picture has been filled, or is marked to be."""
    return as_mask(filled | (sheet.marks & HOLE > 0)).source
