"""How well people and wires are found.

python benchmarks/finders.py people PennFudanPed --every 4     # with the folders PNGImages and PedMasks
python benchmarks/finders.py far PennFudanPed --every 8        # the same people, made small
python benchmarks/finders.py empty FOLDER --find people        # pictures in which nothing should be found
python benchmarks/finders.py wires FOLDER                      # pictures with sky along the top, to draw wires on
python benchmarks/finders.py time PICTURE --find people        # enlarged to 12 megapixels
"""

import argparse
import functools
import time
from pathlib import Path

import cv2
import numpy as np
from PIL import Image

import unhole
from unhole.geometry import Box, dilate


def read(path: Path) -> np.ndarray:
    return np.asarray(Image.open(path).convert("RGB"))


def pictures(folder: Path, every: int) -> list[Path]:
    return sorted(folder.iterdir())[::every]


def distant(image: np.ndarray, labels: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """On a blurred, larger copy of itself, so that its tallest person is a fifteenth of the frame."""
    side = 15 * max(Box.around(labels == number).shape[0] for number in np.unique(labels)[1:])
    frame = cv2.resize(cv2.resize(image, (6, 4), interpolation=cv2.INTER_AREA), (4 * side // 3, side))
    area = Box(0, 0, *frame.shape[:2]).sized(*labels.shape, frame.shape).slices
    frame[area], (wider := np.zeros(frame.shape[:2], np.uint8))[area] = image, labels
    return frame, wider


def people(place: Path, every: int, find: str, far: bool = False) -> None:
    covered = []
    for path in pictures(place / "PNGImages", every):
        labels = np.asarray(Image.open(place / "PedMasks" / f"{path.stem}_mask.png"))
        image, labels = distant(read(path), labels) if far else (read(path), labels)
        found = unhole.find_mask(image, "people")
        persons = [labels == number for number in np.unique(labels)[1:]]
        covered += [found[one].mean() for one in persons if Box.around(one).shape[0] > len(labels) / 20]
    shares = ", ".join(f"{np.mean(np.array(covered) >= least):.1%} by {least:.0%}" for least in (0.5, 0.9, 0.99))
    print(f"Of {len(covered)} people, the mask covers {shares}")


def empty(place: Path, every: int, find: str) -> None:
    marked = [path.name for path in pictures(place, every) if unhole.find_mask(read(path), find).any()]
    print(f"Something was found in {len(marked)} of {len(pictures(place, every))}:", *marked)


def strung(image: np.ndarray, random: np.random.Generator) -> tuple[np.ndarray, np.ndarray]:
    """With one to four sagging wires across its top quarter, saved as a JPEG; and where they are."""
    (height, width), cover = image.shape[:2], np.zeros(np.multiply(image.shape[:2], 4), np.uint8)
    along, (left, right), sag = np.linspace(0, 1, 200), random.uniform(0.01, 0.1, 2), random.uniform(0, 0.05)
    thickness = max(3, round(4 * width * random.uniform(0.0006, 0.003)))
    for _ in range(random.integers(1, 5)):
        down = left + (right - left) * along + 4 * sag * along * (1 - along)
        points = np.rint(64 * np.column_stack([along * width, down * height])).astype(np.int32)
        cv2.polylines(cover, [points], False, 255, thickness, shift=4)
        left, right = np.add((left, right), random.uniform(0.015, 0.035, 2))
    alpha = cv2.GaussianBlur(cv2.resize(cover, (width, height), interpolation=cv2.INTER_AREA) / 255, (0, 0), 0.6)
    drawn = image + alpha[..., None] * (random.uniform(10, 70) - image)
    saved = cv2.imencode(".jpg", drawn.round().astype(np.uint8), [cv2.IMWRITE_JPEG_QUALITY, 90])[1]
    return cv2.imdecode(saved, cv2.IMREAD_COLOR), alpha > 0.2


def wires(place: Path, every: int, find: str) -> None:
    recalls, strays = [], []
    for seed, path in enumerate(pictures(place, every)):
        image, truth = strung(read(path), np.random.default_rng(seed))
        found = unhole.find_mask(image, "wires")
        recalls.append(found[truth].mean())
        strays.append(np.mean(found & ~dilate(truth, 6)))
    print(f"On {len(recalls)} pictures: recall {np.mean(recalls):.1%}, median {np.median(recalls):.1%}")
    print(f"Marked elsewhere: {np.mean(strays):.3%} of the pixels")


def timed(place: Path, every: int, find: str) -> None:
    image, seconds = cv2.resize(read(place), (4243, 2828), interpolation=cv2.INTER_CUBIC), []
    for _ in range(4):
        began = time.perf_counter()
        unhole.find_mask(image, find)
        seconds.append(time.perf_counter() - began)
    print(f"With loading {seconds[0]:.1f} s, then a median of {np.median(seconds[1:]):.1f} s")


if __name__ == "__main__":
    measures = {
        "people": people,
        "far": functools.partial(people, far=True),
        "empty": empty,
        "wires": wires,
        "time": timed,
    }
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("measure", choices=measures)
    parser.add_argument("place", type=Path)
    parser.add_argument("--every", type=int, default=1)
    parser.add_argument("--find", default="people")
    given = vars(parser.parse_args())
    measures[given.pop("measure")](**given)
