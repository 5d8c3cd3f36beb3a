"""Fill the holes of a stream of frames: from the frames that saw the place, or else once by the job, carried along."""

import collections
import dataclasses
import itertools
from collections.abc import Iterable, Iterator
from typing import Any, NamedTuple

import numpy as np

from unhole.geometry import Box
from unhole.images import Edit, Picture
from unhole.images.codings import white
from unhole.jobs.find import Find
from unhole.jobs.remove import Remove
from unhole.pipeline.marks import Marks
from unhole.pixels import put
from unhole.video import grain, trails
from unhole.video.blending import Layer, blend, misfit
from unhole.video.motion import Link
from unhole.video.regions import REACH
from unhole.video.slots import Slot, linked
from unhole.video.trails import BARRED, CLEAR, NONE, Trails

AHEAD, STEP = 40, 20  # frames through which the future is searched, and that are filled after each search
FEWEST = 9  # frames that are held, whatever their size
MEMORY = 768 * 2**20  # bytes of frames that are held ahead; a quarter as much is kept of the past
SOURCES = 96  # of the past, at most
INVENTED = 150  # steps that an invented pixel counts as having taken
PATIENCE = 6  # frames for which a fill that no longer fits is not made anew
INERTIA = 0.7  # the most that the last frame counts in a fill
SLIP = 0.5  # how much its own misfit, against the fill's error, takes from that
UNSURE = 0.5, 2.5  # errors at which it starts to count, and counts that much
STALE = 0.5  # trust, below which a pixel no longer fits
WORN = 0.1  # of a hole: with more that does not fit, where a deep pixel counts four times, the job runs again
STRAIN = 2.0  # pixels of flow, after which a carried fill is bent or holds a part of what passed


class _Source(NamedTuple):
    pixels: np.ndarray
    box: Box
    light: np.ndarray


def filled(frames: Iterable[tuple[Picture, Marks]], job: Remove) -> Iterator[Edit]:
    """One edit a frame, in order. The pictures are not changed."""
    shot = _Shot(job)
    for slot in linked(frames):
        if slot.before is None:
            yield from shot.drained()
            shot = _Shot(job)
        yield from shot.add(slot)
    yield from shot.drained()


class _Shot:
    """Frames with no cut between them. A frame is the source 2n, and its filled hole the source 2n + 1."""

    def __init__(self, job: Remove) -> None:
        self.job = job
        self.waiting: collections.deque[Slot] = collections.deque()
        self.last: Slot | None = None  # that was filled
        self.past = Trails.nowhere(0)  # its trails
        self.sources: dict[int, _Source] = {}  # where they end
        self.index: np.ndarray = np.zeros((0, 0), np.int32)
        self.invented = -PATIENCE  # the frame in which the job last ran
        self.reach = AHEAD
        self.shown: _Source | None = None  # the last frame's fill, without grain

    def add(self, slot: Slot) -> Iterator[Edit]:
        self.waiting.append(slot)
        full = len(self.waiting) >= FEWEST and sum(one.bytes for one in self.waiting) > MEMORY
        if not len(slot.region.places):  # every trail ends here
            yield from self.drained()
        elif full or len(self.waiting) >= AHEAD + STEP:
            count = len(self.waiting) * STEP // (AHEAD + STEP)
            self.reach = len(self.waiting) - count
            yield from self._release(count)

    def drained(self) -> Iterator[Edit]:
        return self._release(len(self.waiting))

    def _release(self, count: int) -> Iterator[Edit]:
        onward = Trails.nowhere(len(self.waiting[-1].region.places) if count else 0)
        for later, slot in itertools.pairwise(reversed(self.waiting)):
            assert later.before
            onward = self._through(slot, later.before, later, onward)
            slot.future = onward if slot.number < self.waiting[0].number + count else None
        for _ in range(count):
            yield self._fill(self.waiting.popleft())

    def _through(self, slot: Slot, motion: Link, other: Slot, onward: Trails) -> Trails:
        if self.index.shape != slot.region.hole.shape:
            self.index = np.full(slot.region.hole.shape, CLEAR, np.int32)
        if other.region.barred:
            self.index[other.region.barred] = BARRED
        trails.mark(self.index, other.region.places, True)
        back = other.number < slot.number
        found = trails.extended(slot.region.places, motion, back, self.index, 2 * other.number, onward)
        trails.mark(self.index, other.region.places, False)
        if other.region.barred:
            self.index[other.region.barred] = CLEAR
        return found

    def _fill(self, slot: Slot) -> Edit:
        region, last = slot.region, self.last
        past = Trails.nowhere(len(region.places))
        if last and slot.before and len(region.places):
            past = self._through(slot, slot.before, last, self.past)
            if len(ends := past.ends[past.sources == 2 * last.number]):  # no later trail can reach the rest of it
                (_, left, top), (_, right, bottom) = ends.min(0).tolist(), ends.max(0).tolist()
                box = Box(top, left, bottom + 1, right + 1).grown(REACH, region.hole.shape)
                self.sources[2 * last.number] = _Source(last.pixels[box.slices].copy(), box, last.light)
        result = slot.picture.pixels.copy()
        if len(region.places):
            self._paint(slot, past, result)
        else:
            self.shown = None
        self.last, self.past, slot.future = slot, past, None
        return Edit(slot.picture, result, region.hole)

    def _paint(self, slot: Slot, past: Trails, result: np.ndarray) -> None:
        region, box = slot.region, slot.region.box
        future = slot.future or Trails.nowhere(len(region.places))
        future.sources[future.steps > self.reach] = NONE
        self._drop_bent(slot, past)
        whole = Box(0, 0, *region.hole.shape)
        coming = {2 * one.number: _Source(one.pixels, whole, one.light) for one in self.waiting}
        # The future fades in, so that nothing jumps when it comes into reach.
        fade = np.clip((self.reach + 1 - future.steps) / np.float32(self.reach / 3), 0, 1) ** 3
        layers = [_layer(past, self.sources, slot.light, 1), _layer(future, coming, slot.light, fade)]

        patch, cells = slot.pixels[box.slices].astype(np.float32), region.cells(box)
        flat = patch.reshape(-1, patch.shape[2])
        truth = flat.take(cells[region.ring], 0)
        span = _span(slot, truth)
        values, trust, smooth, error = blend(region.grid, region.ring, truth, layers, span)
        unread = region.hidden[box.slices]
        put(patch, truth.mean(0) if len(truth) else 0, unread)
        covered = np.flatnonzero(unread.ravel().take(cells))
        flat[cells[covered]] = values.take(covered, 0)

        unseen = (layers[0].weight == 0) & (layers[1].weight == 0)
        fresh = self._wanted(slot, unseen, trust)
        if fresh.any():
            self._invent(slot, patch, cells[fresh], result)
            mixed = fresh & (trust > 0)  # `values` holds the smooth fill's share, which the new one takes
            flat[cells[mixed]] = values[mixed] + (1 - trust[mixed, None]) * (flat[cells[mixed]] - smooth[mixed])
            self.invented = slot.number
        renewed = fresh | (~region.inside & (trust < STALE) & fresh.any())
        self._remember(slot, past, patch, renewed, (past.sources == NONE) & ~(unseen & region.inside))
        patch = self._steadied(slot, patch, cells, error, span)
        _store(result[box.slices], self._grained(slot, patch, span), region.hole[box.slices])

    def _steadied(self, slot: Slot, patch: np.ndarray, cells: np.ndarray, error: np.ndarray, span: float) -> np.ndarray:
        """Where the fill is unsure, mix in what the last frame showed. What was fetched well stays sharp."""
        shown, region, patch = self.shown, slot.region, patch.copy()
        share = INERTIA * np.clip((error - UNSURE[0]) / (UNSURE[1] - UNSURE[0]), 0, 1)
        if shown and slot.before and share.any():
            step = trails.extended(region.places, slot.before, True, self.index, 0, self.past)
            (x, y), (top, left, bottom, right) = step.ends[:, 1:].T, shown.box
            step.sources[(x < left) | (x >= right) | (y < top) | (y >= bottom)] = NONE
            before, flat = _layer(step, {0: shown}, slot.light, 1), patch.reshape(-1, patch.shape[2])
            change = flat.take(cells, 0) - before.values
            ring = region.ring[before.weight.take(region.ring) > 0]
            offsets, slip = misfit(region.grid, ring, change.take(ring, 0), span)
            share *= (before.weight > 0) * np.clip(1.25 - SLIP * slip / (error + 0.01), 0, 1)
            mixed = np.flatnonzero((share > 0) & region.inside)
            flat[cells[mixed]] -= share[mixed, None] * (change - offsets).take(mixed, 0)
        self.shown = _Source(patch, region.box, slot.light)
        return patch

    def _drop_bent(self, slot: Slot, past: Trails) -> None:
        """Under a still camera, forget a fill that something has dragged along, once that has passed."""
        if slot.before and not slot.before.speed and slot.number - self.invented >= PATIENCE:
            if not (bent := np.flatnonzero((past.strain > STRAIN) & (past.steps > INVENTED))).size:
                return
            now = trails.extended(slot.region.places[bent], slot.before, True, self.index, 0, past).strain
            if np.mean(now < 0.1) > 0.9 and slot.region.deep[bent].any():
                past.sources[bent] = NONE

    def _wanted(self, slot: Slot, unseen: np.ndarray, trust: np.ndarray) -> np.ndarray:
        """The places for the job to fill. Slivers get a smooth fill, until they add up to something."""
        region = slot.region
        missing, stale = unseen & region.inside, (trust < STALE) & region.inside
        count, size = np.count_nonzero(missing), np.count_nonzero(region.inside)
        rested = slot.number - self.invented >= PATIENCE
        if count > size / (20 if rested else 4) or (count and not len(region.ring)):
            return missing | stale
        return stale & (rested and np.count_nonzero(stale) + 3 * np.count_nonzero(stale & region.deep) > size * WORN)

    def _invent(self, slot: Slot, patch: np.ndarray, cells: np.ndarray, result: np.ndarray) -> None:
        """Run the job on the frame with all that is known of its hole, and put what it makes into the patch."""
        box, hole = slot.region.box, np.zeros_like(slot.region.hole)
        hole[box.slices] = _marked(cells, box)
        _store(result[box.slices], patch, slot.region.hole[box.slices] & ~hole[box.slices])
        plain = Find(avoid=slot.marks.avoid, invert_mask=False, wrap=slot.marks.wrap or "none")
        dataclasses.replace(self.job, hole=plain).in_place(dataclasses.replace(slot.picture, pixels=result), hole)
        put(patch, result[box.slices], hole[box.slices])

    def _remember(self, slot: Slot, past: Trails, patch: np.ndarray, fresh: np.ndarray, orphans: np.ndarray) -> None:
        """Let the filled hole be the source of what is new in it, and of what the oldest sources held."""
        own, places = 2 * slot.number + 1, slot.region.places
        used = _present(past.sources)
        self.sources = {number: source for number, source in self.sources.items() if number in used}
        moved = fresh | orphans
        past.values[moved, 2:] = INVENTED, 0
        if len(self.sources) > SOURCES or sum(one.pixels.nbytes for one in self.sources.values()) > MEMORY / 4:
            moved |= (past.sources != NONE) & (past.sources <= sorted(self.sources)[len(self.sources) // 2])
        if moved.any():
            past.restart(moved, own, places)
            self.sources[own] = _Source(patch, slot.region.box, slot.light)

    def _grained(self, slot: Slot, patch: np.ndarray, span: float) -> np.ndarray:
        """Frozen grain shows only while the camera is nearly still."""
        if self.last and slot.before:
            other, motion = self.last, slot.before.reversed()
        elif self.waiting and self.waiting[0].before:
            other, motion = self.waiting[0], self.waiting[0].before
        else:
            return patch
        if (share := min(2 - 2 * motion.speed, 1)) <= 0:
            return patch
        hidden = slot.region.hidden if other.region is slot.region else slot.region.hidden | other.region.hidden
        tiles = grain.measure(slot.pixels, other.pixels, motion.matrix, hidden, slot.region.box, span)
        rng = np.random.default_rng([int(self.job.seed), slot.number])
        return patch if tiles is None else grain.renewed(patch, tiles, share, rng)


def _present(numbers: np.ndarray) -> set[int]:
    changes = np.flatnonzero(numbers[1:] != numbers[:-1])
    return {*np.unique(numbers[changes]).tolist(), int(numbers[-1])} - {NONE}


def _layer(found: Trails, sources: dict[int, _Source], light: np.ndarray, fade: Any) -> Layer:
    """What the trails lead to, in this frame's light. The nearer a source, the more it counts."""
    values = np.zeros((len(found.ends), len(light)), np.float32)
    order = np.argsort(found.sources, kind="stable")
    for which in np.split(order, 1 + np.flatnonzero(np.diff(found.sources.take(order)))):
        if (number := int(found.sources[which[0]])) != NONE:
            pixels, box, then = sources[number]
            trails.sample(pixels, box.left, box.top, (light / then).astype(np.float32), which, *found, values)
    return Layer(values, (found.sources != NONE) * fade / (found.steps + found.strain + np.float32(1)) ** 1.5)


def _span(slot: Slot, truth: np.ndarray) -> float:
    """The range of a picture's values, or that of measurements round the hole."""
    if slot.pixels.dtype.kind == "u":
        return float(white(slot.pixels.dtype))
    if not len(truth) or (truth.min() >= 0 and truth.max() <= 1):
        return 1.0
    return max(float(np.ptp(truth)), 1e-4 * float(np.abs(truth).max()))


def _marked(cells: np.ndarray, box: Box) -> np.ndarray:
    mask = np.zeros(box.shape, bool)
    mask.ravel()[cells] = True
    return mask


def _store(target: np.ndarray, values: np.ndarray, where: np.ndarray) -> None:
    if target.dtype.kind in "iu":
        values = np.rint(values).clip(np.iinfo(target.dtype).min, np.iinfo(target.dtype).max)
    elif target.dtype.kind == "b":
        values = values > 0.5
    elif (known := target[~where]).size and known.min() >= 0 and known.max() <= 1:  # a picture stays one
        values = values.clip(0, 1)
    put(target, values, np.ascontiguousarray(where))
