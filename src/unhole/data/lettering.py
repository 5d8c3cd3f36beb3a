"""Write over a photograph as captions, subtitles, date stamps and watermarks do, in this machine's fonts."""

import functools
import string
from collections import defaultdict

import cv2
import numpy as np
from matplotlib import font_manager, ft2font
from numpy.random import Generator
from PIL import Image, ImageDraw, ImageFont

from unhole.data.ageing import aged, paint, scanned, to_bytes

SIZES = 11, 64  # of the type, in pixels
TOUCHED = 0.1  # a pixel counts as lettering once this share of it is covered
LEAST_CONTRAST = 0.06
ALPHABETS = [string.ascii_lowercase + "eeaaiiontrls", string.ascii_uppercase, string.digits * 2 + ":/-.,'©@&!?"]
HAN = range(0x4E00, 0x9FA0)
INKS = np.array([(1, 1, 1), (0, 0, 0), (1, 0.9, 0.1), (1, 0.5, 0.08), (0.9, 0.1, 0.1)], np.float32)
NONE = np.zeros(3, np.float32)


def lettered(image: np.ndarray, rng: Generator) -> tuple[np.ndarray, np.ndarray]:
    """An RGB uint8 photograph with some lines of text, and the pixels of their strokes, outlines and shadows."""
    picture = aged(image, rng) if rng.random() < 0.3 else image / np.float32(255)
    cover = np.zeros(image.shape[:2], np.float32)
    if rng.random() < 0.18:  # paper, or a subtitle's band, which are not lettering
        band = picture[rng.integers(len(picture)) * rng.integers(2) :]
        band += min(1, rng.uniform(0.4, 1.4)) * (_ink(rng) - band)
    for _ in range(rng.choice(3, p=(0.08, 0.8, 0.12))):
        body, outlined, size = _glyphs(cover.shape, rng)
        opacity, ink = 1.0 if rng.random() < 0.65 else rng.uniform(0.2, 0.9), _ink(rng)
        opposite = NONE + (ink.mean() < 0.35) if rng.random() < 0.85 else _ink(rng)
        layers = [(body, ink, opacity)] if outlined is body else [(outlined, opposite, opacity), (body, ink, opacity)]
        if rng.random() < 0.4:
            shift = np.ceil(rng.uniform(-0.02, 0.1, 2) * size) if rng.random() < 0.5 else np.full(2, 1 + size // 24)
            shadow = cv2.warpAffine(outlined, np.column_stack([np.eye(2), shift]), cover.shape[::-1])
            if rng.random() < 0.5:
                shadow = cv2.GaussianBlur(shadow, (0, 0), 0.4 + 0.14 * rng.random() ** 1.5 * size)
            layers.insert(0, (shadow, NONE if rng.random() < 0.9 else ink, opacity * min(1, rng.uniform(0.4, 1.3))))
        written = picture.copy()
        for layer, colour, strength in layers:
            paint(written, colour, layer * np.float32(strength))
        if (solid := outlined > 0.5).any() and np.abs(written[solid] - picture[solid]).mean() > LEAST_CONTRAST:
            picture, cover = written, np.max([cover, *(layer for layer, _, _ in layers)], 0)
    if rng.random() < 0.6:
        picture, cover = scanned(picture, cover, rng)
    return to_bytes(picture), cover > TOUCHED


def _ink(rng: Generator) -> np.ndarray:
    if rng.random() < 0.25:
        return rng.random(rng.choice([1, 3]), np.float32) + NONE
    return INKS[rng.choice(len(INKS), p=(0.5, 0.24, 0.1, 0.1, 0.06))]


def _glyphs(shape: tuple[int, ...], rng: Generator) -> tuple[np.ndarray, np.ndarray, int]:
    """How much of each pixel some lines cover, without and with their outline, and the type's size."""
    size, families = round(SIZES[0] * (SIZES[1] / SIZES[0]) ** rng.random()), _families()
    path, han = (family := families[rng.integers(len(families))])[rng.integers(len(family))]
    font, lines = _font(path, size), rng.choice([1, 1, 2, 3])
    text = "\n".join(_words(2 * shape[1] // size + 1, han, rng) for _ in range(lines))
    centre, smooth = rng.uniform(0.2, 0.8, 2) * shape[::-1], rng.random() < 0.92
    angle = rng.choice([0, rng.uniform(-45, 45), rng.uniform(-180, 180)], p=(0.75, 0.2, 0.05))
    turn = cv2.getRotationMatrix2D(centre.tolist(), angle, 1)

    def drawn(outline: int) -> np.ndarray:
        pen = ImageDraw.Draw(canvas := Image.new("L", (shape[1], shape[0])))
        pen.fontmode = "L" if smooth else "1"
        pen.text(centre.tolist(), text, 255, font, "mm", stroke_width=outline)
        return cv2.warpAffine(np.asarray(canvas), turn, canvas.size) / np.float32(255)

    body = drawn(0)
    return body, drawn(int(np.ceil(rng.uniform(0.02, 0.1) * size))) if rng.random() < 0.3 else body, size


def _words(length: int, han: bool, rng: Generator) -> str:
    if han and rng.random() < 0.7:
        return "".join(chr(HAN[index]) for index in rng.integers(len(HAN), size=length // 2 + 1))
    alphabet = ALPHABETS[rng.choice(3, p=(0.5, 0.25, 0.25))] + "    "
    return "".join(alphabet[index] for index in rng.integers(len(alphabet), size=length)).replace("  ", " ")


@functools.lru_cache(maxsize=512)
def _font(path: str, size: int) -> ImageFont.FreeTypeFont:
    return ImageFont.truetype(path, size, layout_engine=ImageFont.Layout.BASIC)


@functools.cache
def _families() -> list[list[tuple[str, bool]]]:
    """The files of each family that has Latin letters, and whether each has Chinese too. Matplotlib brings some."""
    families = defaultdict(list)
    for entry in sorted(font_manager.fontManager.ttflist, key=lambda entry: str(entry.fname)):
        face = ft2font.FT2Font(entry.fname)
        symbols = entry.name.startswith(("cm", "Last Resort"))  # Matplotlib's, for formulas and missing glyphs
        if face.scalable and not symbols and all(face.get_char_index(ord(letter)) for letter in "aZ1"):
            families[entry.name[:4]].append((str(entry.fname), bool(face.get_char_index(HAN[0]))))
    return list(families.values())
