"""Batches. Each depends on the seed, the step and the process alone, so a run can resume with no loader state."""

import contextlib
import heapq
import itertools
import zlib
from collections.abc import Callable, Iterator

import cv2
import numpy as np
import torch
from torch.utils.data import DataLoader, Dataset

from unhole.data.graphics import graphic
from unhole.data.masks import Masks
from unhole.data.pictures import load_rgb, random_square
from unhole.data.sources import Source
from unhole.errors import UnholeError
from unhole.networks.recipe import Batch
from unhole.training.settings import Settings

SAMPLES = 32  # for validation, sample sheets and calibration
CACHE = 4 << 30  # bytes of decoded pictures kept, over all of a process's workers
ROOMY, TRIES = 0.85, 8  # the share of a larger step's side that a picture must have, and the draws to find one


def split(sources: list[Source]) -> tuple[list[Source], list[Source]]:
    """Pictures to learn from, and a twentieth, up to `SAMPLES`, held out by the hash of their names."""
    held = heapq.nsmallest(min(SAMPLES, len(sources) // 20), sources, _rank)
    return sorted(set(sources) - set(held), key=lambda source: (source.name, source.offset, source.path)), held


def landmarks(sources: list[Source]) -> list[int]:
    """Checksums of a few pictures, most of which stay the same when pictures are added or taken away."""
    sums = []
    for source in heapq.nsmallest(16, sources, _rank):
        with contextlib.suppress(OSError):
            sums.append(zlib.crc32(source.read()))
    return sums


def _rank(source: Source) -> int:
    return zlib.crc32(source.stem.encode(errors="replace"))


class Examples(Dataset):
    """Indexed by (step, process, count). A batch holds uint8 planes, which are quick to send."""

    def __init__(self, sources: list[Source], settings: Settings, room: int = CACHE) -> None:
        self.sources, self.settings, self.room = sources, settings, room
        self.recipe, self.size = settings.design.recipe, settings.design.size
        self.masks = Masks(settings.masks, self.recipe.mixture)
        self.larger_side, self.larger_share, self.larger_masks = self.size, 0.0, self.masks
        if larger := self.recipe.larger:
            multiple = self.recipe.multiple
            self.larger_side = min(larger.limit, round(self.size * larger.scale / multiple) * multiple)
            self.larger_share = larger.share if self.larger_side > self.size else 0.0
            self.larger_masks = self.masks if self.masks.files else Masks(settings.masks, larger.mixture)
        self.kept: dict[int, np.ndarray] = {}
        self.bad: set[int] = set()

    def __getitem__(self, key: tuple[int, int, int]) -> Batch:
        step, process, count = key
        rng = np.random.default_rng([self.settings.seed, step, process])
        # The processes take their larger steps together, so that none waits for another to compile.
        larger = np.random.default_rng([self.settings.seed, step, 0, 2]).random() < self.larger_share
        if larger and (spare := self._roomy_picture(rng)) is not None:

            def picture() -> np.ndarray:
                return spare if (found := self._roomy_picture(rng)) is None else found

            return self._batch(-(-count // 2), self.larger_side, picture, self.larger_masks, rng)
        return self._batch(count, self.size, lambda: self._picture(rng), self.masks, rng)

    def usual(self, count: int) -> Batch:
        """A fixed batch at the run's own size."""
        rng = np.random.default_rng([self.settings.seed, 0, 1 << 20])  # no step's
        return self._batch(count, self.size, lambda: self._picture(rng), self.masks, rng)

    def samples(self) -> Batch:
        """Fixed pictures and holes."""
        batch = self.usual(SAMPLES)
        return {name: batch[name] for name in ("image", "hole")}

    def _batch(
        self, count: int, side: int, picture: Callable[[], np.ndarray], masks: Masks, rng: np.random.Generator
    ) -> Batch:
        examples = []
        for _ in range(count):
            if rng.random() < self.recipe.graphics:
                image = graphic(side, rng)
            else:
                image = np.ascontiguousarray(random_square(picture(), side, rng, whole=self.settings.whole))
            hole = masks.make(int(rng.integers(len(masks))), (side, side), rng)
            image, hole = self.recipe.example(image, hole, rng)
            examples.append({"image": image, "hole": hole, **self.recipe.annotate(image, hole)})
        return {name: torch.from_numpy(np.stack([example[name] for example in examples])) for name in examples[0]}

    def _roomy_picture(self, rng: np.random.Generator) -> np.ndarray | None:
        """One that fills a larger step's side, if a few tries find any. Enlarged pictures would teach blur."""
        pictures = (self._picture(rng) for _ in range(TRIES))
        return next((picture for picture in pictures if min(picture.shape[:2]) >= ROOMY * self.larger_side), None)

    def _picture(self, rng: np.random.Generator) -> np.ndarray:
        while len(self.bad) < len(self.sources):
            index = int(rng.integers(len(self.sources)))
            if index in self.kept:
                return self.kept[index]
            if index in self.bad or (picture := load_rgb(self.sources[index])) is None:
                self.bad.add(index)
                continue
            if picture.nbytes <= self.room:
                self.kept[index], self.room = picture, self.room - picture.nbytes
            return picture
        raise UnholeError("None of the pictures can be read.")


def batches(examples: Examples, first: int, process: int, count: int, workers: int, pinned: bool) -> Iterator[Batch]:
    """From step `first`, without end."""
    keys = ((step, process, count) for step in itertools.count(first))
    return iter(
        DataLoader(examples, None, sampler=keys, num_workers=workers, pin_memory=pinned, worker_init_fn=_one_thread)
    )


def on_device(batch: Batch, device: torch.device) -> Batch:
    """As a recipe takes it."""
    planes = {name: value.to(device, non_blocking=True).float() for name, value in batch.items()}
    image = planes.pop("image").permute(0, 3, 1, 2) / 127.5 - 1
    return {"image": image} | {name: value[:, None] for name, value in planes.items()}


def _one_thread(worker: int) -> None:
    cv2.setNumThreads(0)
