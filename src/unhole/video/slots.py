"""Frames made ready to be filled: each with its region, and with the motion from the one before."""

import collections
import itertools
from collections.abc import Iterable, Iterator
from concurrent.futures import Future, ThreadPoolExecutor
from dataclasses import dataclass

import numpy as np

from unhole import threads
from unhole.errors import UnholeError
from unhole.geometry import Box
from unhole.images import Picture
from unhole.images.picture import COLOUR_CHANNELS, NO_DATA
from unhole.pipeline.marks import Marks
from unhole.video.motion import Glance, Link, link
from unhole.video.regions import Region
from unhole.video.trails import Trails

LAG = 3  # frames whose motion is being found


@dataclass
class Slot:
    number: int
    picture: Picture
    pixels: np.ndarray  # the picture's, in a type that the compiled loops take
    marks: Marks
    region: Region
    light: np.ndarray  # each channel's gain since the shot began
    before: Link | None = None  # from the previous frame
    future: Trails | None = None

    @property
    def bytes(self) -> int:
        """With the decoder's copy, the masks and the trails."""
        return 3 * self.pixels.nbytes // 2 + self.region.hole.size + 32 * len(self.region.places)


def linked(frames: Iterable[tuple[Picture, Marks]]) -> Iterator[Slot]:
    """Motion is found on other threads, and only near holes: not between two frames that have none."""
    queue: collections.deque[tuple[Slot, Future[Link | None] | None]] = collections.deque()
    last: Slot | None = None
    glance: Future[Glance] | None = None
    light = np.ones(1)

    def moved(a: Future[Glance], b: Future[Glance], near: Box) -> Link | None:
        return link(a.result(), b.result(), near)

    with ThreadPoolExecutor(min(threads.count(), LAG)) as pool:
        for slot in itertools.chain(_slots(frames), [None]):
            if last and slot and (boxes := [one.region.box for one in (last, slot) if one.region.box.area]):
                earlier, glance = glance or pool.submit(_glance, last), pool.submit(_glance, slot)
                queue.append((slot, pool.submit(moved, earlier, glance, boxes[0].joined(boxes[-1]))))
            elif slot:
                glance = None
                queue.append((slot, None))
            last = slot
            while len(queue) > (LAG if slot else 0):
                ready, motion = queue.popleft()
                ready.before = motion.result() if motion else None
                light = ready.light = light * ready.before.gain if ready.before else ready.light
                yield ready


def _slots(frames: Iterable[tuple[Picture, Marks]]) -> Iterator[Slot]:
    last: Slot | None = None
    for number, (picture, marks) in enumerate(frames):
        pixels = picture.pixels
        if last and (pixels.shape, pixels.dtype) != (last.picture.pixels.shape, last.picture.pixels.dtype):
            kinds = ["×".join(map(str, one.shape)) + f" {one.dtype}" for one in (pixels, last.picture.pixels)]
            raise UnholeError(f"Frame {number + 1} is {kinds[0]}, but those before it are {kinds[1]}.")
        pixels, unread = _workable(pixels, marks)
        if last and unread is last.region.unread and np.array_equal(marks.hole, last.region.hole):
            region = last.region
        else:
            region = Region.of(marks.hole.copy(), unread)  # the caller may use its array again
        last = Slot(number, picture, pixels, marks._replace(hole=region.hole), region, np.ones(pixels.shape[2]))
        yield last


def _workable(pixels: np.ndarray, marks: Marks) -> tuple[np.ndarray, np.ndarray | None]:
    """The pixels in one of three types, and those outside the hole that must not be read."""
    if pixels.dtype in (np.uint8, np.uint16):
        return np.require(pixels, requirements=["C", "W"]), marks.avoid
    valid = np.abs(pixels, dtype=np.float64) < NO_DATA
    gaps = ~valid.all(2) & ~marks.hole
    unread = marks.avoid if not gaps.any() else gaps if marks.avoid is None else gaps | marks.avoid
    return np.ascontiguousarray(np.where(valid, pixels, 0), np.float32), unread


def _glance(slot: Slot) -> Glance:
    colours = COLOUR_CHANNELS.get(slot.picture.colour) or slot.pixels.shape[2]
    return Glance.of(slot.pixels, slot.region.hidden, colours)
