"""A drawn street, with stand-ins for the hub's models that know what is in it."""

import cv2
import numpy as np
from scenes import box, photo

from unhole.detect import models
from unhole.detect.coco import Proposal
from unhole.geometry import Box

SHAPE = 384, 512
SUBJECT, STRANGER = box(SHAPE, (80, 360), (200, 290)), box(SHAPE, (120, 200), (290, 314))
FAR, BAG = box(SHAPE, (130, 190), (60, 80)), box(SHAPE, (160, 180), (80, 96))
CAR, SUITCASE = box(SHAPE, (240, 300), (380, 480)), box(SHAPE, (300, 330), (20, 50))
THINGS = [("person", SUBJECT), ("person", STRANGER), ("person", FAR), ("handbag", BAG), ("car", CAR)]
THINGS += [("suitcase", SUITCASE)]


def drawn(things=THINGS):
    """The first is pure red, as nothing else is."""
    image = photo(SHAPE) // 3 + np.uint8([40, 110, 90])
    for number, (_, mask) in enumerate(things):
        image[mask] = (255, 0, 0) if number == 0 else (10, 10 * number, 60)
        image[mask & (np.arange(SHAPE[0]) % 16 < 4)[:, None]] //= 2
    return image


class Models:
    def __init__(self, monkeypatch, things=THINGS, score=0.99):
        self.things, self.score, self.runs = things, score, 0
        monkeypatch.setattr(models, "installed", lambda: True)
        monkeypatch.setattr(models, "_loaded", lambda name, model: self)

    def proposals(self, rgb):
        return [Proposal(label, self.score, _corners(mask)) for label, mask in self.things]

    def embed(self, rgb):
        self.runs += 1

    def readings(self, embedding, places):
        wanted = (places * SHAPE[::-1]).ravel()
        mask = min((mask for _, mask in self.things), key=lambda mask: abs(_corners(mask) - wanted).sum())
        return 16 * cv2.resize(mask.astype(np.float32), (256, 256), interpolation=cv2.INTER_AREA)[None] - 8


def _corners(mask):
    return np.array(Box.around(mask), float)[[1, 0, 3, 2]]
