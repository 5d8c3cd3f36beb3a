"""Colourise, with the dabs of colour that were painted on the page."""

import math

import numpy as np
from pydantic import Field

from unhole.geometry import Box
from unhole.jobs.colorize import Colorize
from unhole.server.editor import filling
from unhole.server.editor.document import Changes, Document
from unhole.server.editor.shapes import Shape, rasterised
from unhole.server.editor.step import Kind

SIDE = 1024  # the longer one of the picture of hints


class Dab(Shape):
    colour: str = Field(pattern="^#[0-9a-f]{6}$")


def colourise(document: Document, dabs: list[Dab], replaces: int | None, max_pixels: int) -> Changes:
    """If the last step is the job `replaces`, this takes its place: every dab is applied to the grey picture."""
    if again := document.history.done[-1:] == document.history.done_of(Kind.JOB)[-1:] == [replaces]:
        document.undo()
    try:
        working = document.working
        job = Colorize(avoid=working.protected, hints=_hints(dabs, working.box) if dabs else None)
        step = filling.whole(working, job, max_pixels)
    except BaseException:
        if again:
            document.redo()
        raise
    return document.commit(step)


def _hints(dabs: list[Dab], picture: Box) -> np.ndarray:
    zoom = min(1, SIDE / max(picture.shape))
    small = Box(0, 0, *(math.ceil(side * zoom) for side in picture.shape))
    hints = np.zeros((*small.shape, 4), np.uint8)
    for dab in dabs:
        scaled = {"points": np.multiply(dab.points, zoom).tolist(), "size": max(2, dab.size * zoom)}
        box, covered = rasterised(dab.model_copy(update=scaled), small)
        hints[box.slices][covered] = *bytes.fromhex(dab.colour[1:]), 255
    return hints
