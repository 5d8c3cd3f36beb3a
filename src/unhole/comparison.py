"""A labelled sheet of what several methods make of one hole."""

import dataclasses
import math
import time
from collections.abc import Iterable, Iterator

import numpy as np
from PIL import Image, ImageDraw, ImageFont

from unhole import images
from unhole.errors import UnholeError
from unhole.geometry import Box
from unhole.images.colours import Colours
from unhole.jobs.find import Find
from unhole.jobs.remove import Remove
from unhole.pipeline.marks import Marks
from unhole.warming import warm_up

SMALLEST_VIEW = 256  # pixels of the picture along a tile's side, if it has so many
GAP, CAPTION, NARROWEST = 6, 24, 200
PAPER, INK, MARK = (255, 255, 255), (20, 20, 20), (255, 0, 160)

Tile = tuple[Image.Image, str, float | None]  # with its label and its seconds


def tiles(picture: images.Picture, marks: Marks, jobs: Iterable[Remove], size: int) -> Iterator[Tile]:
    """The picture with its hole marked, then each method's fill: cropped round the hole, and no longer than `size`."""
    hole, colours = Box.around(marks.hole), Colours(picture)
    if not hole.area:
        raise UnholeError("The mask is empty, so there is nothing to compare.")
    margin = max(hole.shape) // 4
    height, width = (max(side + 2 * margin, SMALLEST_VIEW) for side in hole.shape)
    view = hole.sized(height, width, marks.hole.shape).slices

    def shown(pixels: np.ndarray, marked: bool = False) -> Image.Image:
        image = colours.to_screen(colours.to_bytes(pixels[view])).convert("RGBA")
        image = Image.alpha_composite(Image.new("RGBA", image.size, "grey"), image).convert("RGB")
        if marked:
            image.paste(MARK, mask=Image.fromarray(marks.hole[view] * np.uint8(150)))
        image.thumbnail((size, size), Image.Resampling.LANCZOS)
        return image

    yield shown(picture.pixels, marked=True), "mask", None
    for job in jobs:
        warm_up(lambda image, hole, job=job: job(images.from_array(image), hole))  # type: ignore[misc]
        start = time.perf_counter()
        filled = dataclasses.replace(job, hole=Find(avoid=marks.avoid))(picture, marks.hole).pixels
        seconds = time.perf_counter() - start
        yield shown(filled), str(job.method), seconds


def draw(tiles: list[Tile]) -> np.ndarray:
    """Tiles of one size in rows, each over its label, as uint8 RGB."""
    width, height = max(tiles[0][0].width, NARROWEST), tiles[0][0].height
    across, down = width + GAP, height + CAPTION + GAP
    rows = math.ceil(len(tiles) / math.ceil(math.sqrt(len(tiles) * down / across)))
    columns = math.ceil(len(tiles) / rows)
    sheet = Image.new("RGB", (GAP + columns * across, GAP + rows * down), PAPER)
    pen, font = ImageDraw.Draw(sheet), ImageFont.load_default(15)
    for number, (image, label, seconds) in enumerate(tiles):
        left, top = GAP + across * (number % columns), GAP + down * (number // columns)
        sheet.paste(image, (left, top))
        pen.text((left, top + height + 4), label, INK, font)
        if seconds is not None:
            pen.text((left + width - GAP, top + height + 4), f"{seconds:.3f} s", INK, font, anchor="ra")
    return np.asarray(sheet)
