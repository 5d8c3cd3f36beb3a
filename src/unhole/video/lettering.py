"""Steady the text that is found in frames, and spare the finder most of them.

The finder runs on some frames. A line that it found stays marked, with the same strokes, in the frames on either side
that still show it. The frames between are searched too where a line moves or changes, or sharp edges appear and stay.
"""

from collections.abc import Callable, Iterator
from dataclasses import dataclass, field

import cv2
import numpy as np

from unhole.geometry import Box, components
from unhole.images import Picture
from unhole.images.tones import as_rgb
from unhole.pipeline.marks import Marks
from unhole.pixels import resize

GAP = 24  # frames between searches, at most
MEMORY = 256 * 2**20  # bytes of frames that wait
HELD, GONE = 0.75, 0.5  # correlations of a line's edges with those that it had when it was found
SHARP, SAME = 60, 14  # levels of 255: by which a letter's edge stands out, and between two frames of it
NEW = 0.0002  # of a frame: this many new sharp edges may be a word
Finder = Callable[[Picture], np.ndarray]


class _Line:
    def __init__(self, box: Box, strokes: np.ndarray, grey: np.ndarray) -> None:
        self.box, self.strokes = box, strokes
        self.weight = cv2.erode(strokes.view(np.uint8), np.ones((2, 2), np.uint8)).astype(np.float32)
        self.edges = self._edges(grey)
        self.cuts = np.linspace(0, box.shape[1], max(1, box.shape[1] // box.shape[0]), endpoint=False).astype(int)
        self.energy = self._sums(self.edges, self.edges)

    def likeness(self, grey: np.ndarray) -> tuple[float, float]:
        """Of the whole line, and of its least alike part of about two letters."""
        edges = self._edges(grey)
        shared, energy = self._sums(edges, self.edges), self._sums(edges, edges)
        parts = (shared / np.sqrt(energy * self.energy + 1))[self.energy >= self.energy.mean() / 4]
        return float(shared.sum() / np.sqrt(energy.sum() * self.energy.sum() + 1)), float(parts.min())

    def _edges(self, grey: np.ndarray) -> list[np.ndarray]:
        return [cv2.Sobel(grey[self.box.slices], cv2.CV_32F, *axis) * self.weight for axis in ((1, 0), (0, 1))]

    def _sums(self, a: list[np.ndarray], b: list[np.ndarray]) -> np.ndarray:
        return np.add.reduceat((a[0] * b[0] + a[1] * b[1]).sum(0, float), self.cuts)


@dataclass
class _Frame:
    picture: Picture
    marks: Marks
    grey: np.ndarray
    small: np.ndarray
    lines: list[_Line] = field(default_factory=list)
    searched: bool = False
    doubtful: bool = False

    @classmethod
    def of(cls, picture: Picture, marks: Marks) -> "_Frame":
        grey = cv2.cvtColor(as_rgb(picture), cv2.COLOR_RGB2GRAY)
        factor = max(1, min(grey.shape) // 360)
        return cls(picture, marks, grey, resize(grey, (len(grey) // factor, grey.shape[1] // factor)))

    def hole(self, start: np.ndarray) -> np.ndarray:
        hole = start.copy() if self.lines else start
        for line in self.lines:
            hole[line.box.slices] |= line.strokes
        return hole


def steadied(frames: Iterator[tuple[Picture, Marks]], finder: Finder) -> Iterator[tuple[Picture, Marks]]:
    """The frames, with the text added to their holes."""
    run: list[_Frame] = []
    for picture, marks in frames:
        run.append(_Frame.of(picture, marks._replace(hole=marks.hole.copy())))
        if len(run) > min(GAP, max(2, MEMORY // (2 * picture.pixels.nbytes))):
            _settle(run, finder)
            yield from map(_finished, run[:-1])
            run = run[-1:]
    if run:
        _settle(run, finder)
        yield from map(_finished, run)


def _finished(frame: _Frame) -> tuple[Picture, Marks]:
    return frame.picture, frame.marks._replace(hole=frame.hole(frame.marks.hole))


def _settle(run: list[_Frame], finder: Finder) -> None:
    if run[0].searched:
        for line in run[0].lines:
            _follow(line, run[0], run[1:])
    for place in (0, len(run) - 1):
        _search(run, place, finder)
    spans = [(0, len(run) - 1)]
    while spans:
        first, last = spans.pop()
        wanted = [place for place in range(first + 1, last) if run[place].doubtful]
        wanted = wanted or _with_new_edges(run, first, last)
        if wanted:
            _search(run, middle := wanted[len(wanted) // 2], finder)
            spans += [(first, middle), (middle, last)]


def _search(run: list[_Frame], place: int, finder: Finder) -> None:
    if (frame := run[place]).searched:
        return
    frame.searched, found = True, finder(frame.picture)
    known = frame.hole(np.zeros_like(found))
    gap = max(3, min(found.shape) // 25)
    labels, boxes = components(cv2.dilate(found.view(np.uint8), np.ones((3, gap), np.uint8)).view(bool))
    for label, box in enumerate(boxes, 1):
        strokes = (labels[box.slices] == label) & found[box.slices]
        if np.count_nonzero(strokes & ~known[box.slices]) <= np.count_nonzero(strokes) / 50:
            continue  # it is known, and keeps its outline
        line = _Line(box, strokes, frame.grey)
        frame.lines.append(line)
        sides = [side for side in (run[place + 1 :], run[:place][::-1]) if side]
        if not sum(_follow(line, frame, side) for side in sides):  # it moves fast
            for side in sides:
                side[0].doubtful = True


def _follow(line: _Line, start: _Frame, frames: list[_Frame]) -> int:
    """Mark the line in the frames that go on showing it, and count those."""
    before = line.likeness(start.grey)[0]
    for count, frame in enumerate(frames):
        whole, least = line.likeness(frame.grey)
        if whole < HELD or least < GONE:
            frame.doubtful |= whole > GONE or before - whole < HELD - GONE
            return count
        if line not in frame.lines:
            frame.lines.append(line)
        before = whole
    return len(frames)


def _with_new_edges(run: list[_Frame], first: int, last: int) -> list[int]:
    """The frames between two that were searched, with sharp, still edges that neither has and no line covers."""

    square = np.ones((3, 3), np.uint8)

    def edges(frame: _Frame) -> np.ndarray:
        return cv2.morphologyEx(frame.small, cv2.MORPH_GRADIENT, square)

    if last - first < 2:
        return []
    seen, places = cv2.dilate(cv2.max(edges(run[first]), edges(run[last])), square), []
    for place in range(first + 1, last):
        frame, following = run[place : place + 2]
        steady = cv2.dilate(cv2.absdiff(frame.small, following.small), square[:2, :2]) < SAME
        new = (cv2.subtract(cv2.min(edges(frame), edges(following)), seen) > SHARP) & steady
        factor = len(frame.grey) // len(frame.small)
        for line in frame.lines:
            new[Box(*(side // factor for side in line.box)).grown(2, new.shape).slices] = False
        places += [place] * bool(np.count_nonzero(new) > max(NEW * new.size, 20))
    return places
