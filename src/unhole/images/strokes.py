"""Tell what is painted in a mask from its background, its soft edges and its noise."""

import numpy as np

from unhole.errors import UnholeError
from unhole.images.codings import white
from unhole.images.picture import COLOUR_CHANNELS, Picture

NOISE = 32  # of 255: anything fainter is a stroke only in a mask that has no noise
CELL = 8  # pixels: the side of a JPEG block, within which an edge rings
PRINT = 20  # separate dark marks on white, beyond which they are a page's print and not strokes
SAMPLE = 20_000  # pixels by which a mask's kind is judged
GRAINY = 0.1  # of the pixels: a grey picture with more that are uneven mid-tones is a photograph
# The rows and columns of the sixteen pixels two steps from one, in order round it.
RING = np.array(
    [[-2] * 4 + [-2, -1, 0, 1] + [2] * 4 + [2, 1, 0, -1], [-2, -1, 0, 1] + [2] * 4 + [2, 1, 0, -1] + [-2] * 4]
)


def marked(picture: Picture, name: str, invert: bool | None) -> np.ndarray:
    """What is brighter than the background, or painted on a transparent one. `invert` only settles doubts."""
    paint = _paint(picture, name, bool(invert))
    if (plain := _two_valued(paint)) and (picture.lossless or plain[1] >= NOISE):
        return plain[0]
    if paint.min() < -1 < 1 < paint.max():  # a classifier's logits
        return paint > 0
    levels = _to_bytes(paint)
    if picture.lossless and _is_labels(paint, levels):
        return paint > 0
    if invert is None and _is_grey_photograph(levels):
        raise UnholeError(
            f"The {name} looks like a grey photograph: check the order of the arguments. If it is a mask, give "
            "--no-invert-mask (invert_mask=False) to remove its light parts, or --invert-mask (True) for its dark ones."
        )
    return _strokes(levels)


def _paint(picture: Picture, name: str, invert: bool) -> np.ndarray:
    """How strongly each pixel is painted, in the picture's own type."""
    pixels = picture.pixels
    if picture.colour == "data":
        raise UnholeError(f"The {name} is neither grey nor colour: it has {pixels.shape[2]} channels of other data.")
    if pixels.dtype.kind == "f" and not np.isfinite(pixels).all():
        raise UnholeError(f"The {name} holds NaN or infinite values.")
    colours = COLOUR_CHANNELS[picture.colour]
    planes = [pixels[..., channel] for channel in range(colours)]
    if picture.colour == "cmyk":
        planes = [white(pixels.dtype) - np.maximum(ink, planes[3]) for ink in planes[:3]]
    brightest = planes[0] if len(planes) == 1 else np.maximum(np.maximum(planes[0], planes[1]), planes[2])

    # A plain array of signed or float numbers may hold alpha from 0 to 255, which counts for a mask.
    channel = colours if picture.format is None and pixels.shape[2] > colours else picture.alpha
    alpha = None if channel is None else pixels[..., channel]
    if alpha is not None and alpha.min() < 0.9 * alpha.max():
        opaque = alpha > alpha.max() / 2
        if opaque.mean() > 0.5:
            shown = _to_bytes(brightest[opaque])
            if _is_photograph(shown):
                if not invert:
                    raise UnholeError(
                        f"The {name} is a photograph with a transparent part, and it is the opaque part that counts. "
                        "Invert it to mark the transparent part."
                    )
            elif np.median(shown) < NOISE and shown.max() > 2 * NOISE:  # strokes on black, with a clear margin
                return brightest * opaque
        return alpha
    if alpha is not None and not alpha.any():
        return brightest if brightest.min() < brightest.max() else alpha
    if len(planes) == 3 and not (np.array_equal(planes[0], planes[1]) and np.array_equal(planes[0], planes[2])):
        levels = _to_bytes(brightest)
        if _is_photograph(levels):
            raise UnholeError(f"The {name} looks like a photograph. Paint it on a black or transparent background.")
        darkest = np.minimum(np.minimum(planes[0], planes[1]), planes[2])
        coloured = levels > np.add(_to_bytes(darkest), 2 * NOISE, dtype=np.uint16)
        if coloured.any() and np.mean((levels > NOISE) & ~coloured) > 0.5:
            return _on_paper(levels, _to_bytes(darkest), coloured)
    return brightest


def _on_paper(brightest: np.ndarray, darkest: np.ndarray, coloured: np.ndarray) -> np.ndarray:
    """Coloured strokes on white, with any black ones, unless those are so many that they are the page's own."""
    import cv2

    paper = np.median(brightest[::4, ::4])
    if not 1 < cv2.connectedComponents(((brightest < paper / 2) & ~coloured).view(np.uint8))[0] <= PRINT + 1:
        return brightest - darkest
    return cv2.subtract(np.full_like(darkest, paper), darkest)


def _is_labels(paint: np.ndarray, levels: np.ndarray) -> bool:
    """Whether the background is 0, and faint values are laid on as paint is, not as noise or a soft edge is."""
    import cv2

    bright, faint = levels.max() >= NOISE, np.flatnonzero((paint > 0) & (levels < NOISE))
    if np.count_nonzero(paint <= 0) <= (paint.size / 10 if bright else 0):
        return False
    if not len(faint):
        return True
    if bright and cv2.morphologyEx(levels, cv2.MORPH_GRADIENT, np.ones((2, 2), np.uint8)).max() < NOISE / 4:
        return False  # a feather so wide that each of its levels is a flat band
    rows, columns = np.divmod(faint[:: 1 + len(faint) // SAMPLE, None], paint.shape[1])
    own = paint[rows, columns]
    ring = paint[(rows + RING[0]).clip(0, len(paint) - 1), (columns + RING[1]).clip(0, paint.shape[1] - 1)]
    others = np.count_nonzero(np.diff(np.sort(np.hstack([own, ring])), axis=1), axis=1)
    crossings = np.count_nonzero(ring != np.roll(ring, 1, axis=1), axis=1)
    speck = bright & (ring != own).all(axis=1)
    # Round a pixel of a region or of a line lies at most one other value, in at most two stretches.
    return bool(np.mean((others <= 1) & (crossings <= 4) & ~speck) > 0.5)


def _is_grey_photograph(levels: np.ndarray) -> bool:
    """Mostly mid-tones, which are uneven. A soft mask has fewer, and flat grey paint is even."""
    step = 1 + int(np.sqrt(levels.size / SAMPLE))  # at full size, a camera's picture is smooth too
    if (rows := levels[::step, ::step].astype(np.int16)).shape[1] < 3:
        return False
    middle = rows[:, 1:-1]
    inside = np.minimum(middle - rows.min(), rows.max() - middle) / max(np.ptp(rows), 128)  # from black or white
    uneven = np.abs(2 * middle - rows[:, :-2] - rows[:, 2:]) > 2
    return bool(np.mean(inside > 1 / 16) > 0.5 and np.mean(uneven & (inside > 1 / 8)) > GRAINY)


def _is_photograph(levels: np.ndarray) -> bool:
    """Paint has a few levels of brightness; a photograph has many, each rare."""
    counts = np.sort(np.bincount(levels.ravel()[:: 1 + levels.size // 100_000]))
    return bool(counts[-16:].sum() < 0.5 * counts.sum())


def _to_bytes(paint: np.ndarray) -> np.ndarray:
    """Levels from 0 to 255. The largest value tells whether white is 1, 255, 65535 or more."""
    if paint.dtype == np.uint8:
        return np.ascontiguousarray(paint)
    peak = float(paint.max())
    scale = 1.0 if paint.dtype.kind == "f" and peak < 1.5 else 255.0 if peak < 384 else max(peak, 2**14)
    return np.rint(paint * np.float32(255 / scale)).clip(0, 255).astype(np.uint8, order="C")


def _two_valued(paint: np.ndarray) -> tuple[np.ndarray, float] | None:
    """The strokes and their value, if that and zero are the only values. What is blank costs one look."""
    marked, value = np.zeros(paint.shape, bool), 0
    rows = 1 + 2**20 // paint.shape[1]
    for top in range(0, len(paint), rows):
        peaks = paint[top : top + rows].max(axis=0)
        if len(columns := np.flatnonzero(peaks > 0)):
            part, value = np.s_[top : top + rows, columns[0] : columns[-1] + 1], value or peaks.max()
            if np.count_nonzero(np.equal(paint[part], value, out=marked[part])) != np.count_nonzero(paint[part]):
                return None
    return marked, value


def _strokes(levels: np.ndarray) -> np.ndarray:
    """Of a mask with soft edges or noise."""
    import cv2

    counts = cv2.calcHist([levels], [0], None, [256], [0, 256]).ravel()
    lowest, peak = np.flatnonzero(counts)[[0, -1]].tolist()
    if peak - lowest < NOISE:
        return np.full(levels.shape, lowest > 127)
    square = np.ones((3, 3), np.uint8)
    flat = cv2.compare(cv2.dilate(levels, square), cv2.erode(levels, square), cv2.CMP_EQ)
    solid = cv2.calcHist([levels], [0], flat, [256], [0, 256]).ravel() > counts / 2  # levels laid on as flat paint
    common = int(np.searchsorted(counts.cumsum(), levels.size / 10))
    background = common if common < peak / 2 else lowest
    solid[: background + NOISE] = False
    # Each group of strokes is cut at half its own strength. Grouping by cells joins ringing to the edge it came from.
    cells = cv2.dilate(levels, np.ones((CELL, CELL), np.uint8), anchor=(0, 0))[::CELL, ::CELL]
    count, labels = cv2.connectedComponents(cv2.dilate((cells >= background + NOISE).astype(np.uint8), square))
    groups = np.asarray(labels, np.intp)
    peaks = np.zeros(count, int)
    np.maximum.at(peaks, groups, cells)
    cuts = np.where(groups > 0, (peaks[groups] + background) // 2, 255).astype(np.uint8)
    cuts = cuts.repeat(CELL, axis=1).repeat(CELL, axis=0)[: levels.shape[0], : levels.shape[1]]
    return (levels > cuts) | cv2.LUT(levels, solid.astype(np.uint8)).view(bool)
