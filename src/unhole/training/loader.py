"""Batches. Each depends on the seed, the step and the process alone, so a run can resume with no loader state."""

import contextlib
import heapq
import itertools
import zlib
from collections.abc import Iterator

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
        self.sources, self.settings, self.masks, self.room = sources, settings, Masks(settings.masks), room
        self.recipe, self.size = settings.design.recipe, settings.design.size
        self.kept: dict[int, np.ndarray] = {}
        self.bad: set[int] = set()

    def __getitem__(self, key: tuple[int, int, int]) -> Batch:
        step, process, count = key
        rng = np.random.default_rng([self.settings.seed, step, process])
        examples = [self._example(rng) for _ in range(count)]
        return {name: torch.from_numpy(np.stack([example[name] for example in examples])) for name in examples[0]}

    def samples(self) -> Batch:
        """A fixed batch of pictures and holes."""
        batch = self[0, 1 << 20, SAMPLES]
        return {name: batch[name] for name in ("image", "hole")}

    def _example(self, rng: np.random.Generator) -> dict[str, np.ndarray]:
        if rng.random() < self.recipe.graphics:
            image = graphic(self.size, rng)
        else:
            image = np.ascontiguousarray(random_square(self._picture(rng), self.size, rng, whole=self.settings.whole))
        hole = self.masks.make(int(rng.integers(len(self.masks))), (self.size, self.size), rng)
        image, hole = self.recipe.example(image, hole, rng)
        return {"image": image, "hole": hole, **self.recipe.annotate(image, hole)}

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
