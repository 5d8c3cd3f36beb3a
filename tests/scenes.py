"""Pictures and masks for tests."""

import dataclasses

import cv2
import numpy as np
from PIL import Image, ImageDraw, ImageFont

from unhole.pipeline.fill import fill_in_place

SENTENCE = "quick jumpy dogs happily judge a sly grey fox by its gait"


def disc(shape, radius, centre=None):
    y, x = np.ogrid[: shape[0], : shape[1]]
    row, col = centre or (shape[0] // 2, shape[1] // 2)
    return (y - row) ** 2 + (x - col) ** 2 < radius**2


def box(shape, rows, cols):
    mask = np.zeros(shape[:2], bool)
    mask[slice(*rows), slice(*cols)] = True
    return mask


def lettering(shape, size=60):
    sheet = Image.new("L", shape[1::-1])
    place, font = (shape[1] // 2, shape[0] // 2), ImageFont.load_default(size)
    ImageDraw.Draw(sheet).text(place, "Bang!", 255, font, anchor="mm", stroke_width=3)
    return np.asarray(sheet) > 0


def texture(shape, seed=0, scales=(1, 4, 16)):
    """Coloured noise with something at every scale, from 0 to 1."""
    rng, total = np.random.default_rng(seed), 0
    for scale in scales:
        noise = rng.standard_normal((shape[0] // scale + 2, shape[1] // scale + 2, 3), np.float32)
        noise = 0.3 * noise + noise[..., :1]
        total += cv2.resize(noise, None, fx=scale, fy=scale, interpolation=cv2.INTER_CUBIC)[: shape[0], : shape[1]]
    return (0.5 + 0.06 * total).clip(0, 1)


def photo(shape, seed=0):
    return (255 * texture(shape, seed)).round().astype(np.uint8)


def page(shape, paper=(245, 240, 228), leading=18):
    sheet = Image.new("RGB", shape[::-1], paper)
    words, rng = SENTENCE.split(), np.random.default_rng(0)
    for top in range(0, shape[0], leading):
        line = " ".join(rng.choice(words, shape[1] // 20))
        ImageDraw.Draw(sheet).text((3, top), line, (20, 20, 20), ImageFont.load_default(17))
    return np.array(sheet)


def fine_energy(image, where):
    grey = np.atleast_3d(image).mean(2).astype(np.float32)
    return np.abs(grey - cv2.GaussianBlur(grey, (0, 0), 1.5))[where].mean()


def error(a, b):
    return np.abs(a.astype(float) - b)


def fill(picture, marks, method, seed):
    """A copy of the picture's pixels, filled by a method that need not be registered."""
    fill_in_place(result := dataclasses.replace(picture, pixels=picture.pixels.copy()), marks, method, seed)
    return result.pixels


def cracked(image, width, level=245, seed=0):
    """With one jagged line across it, and that line's pixels."""
    columns, crack = np.linspace(0, image.shape[1], 24), np.zeros(image.shape[:2], np.uint8)
    rows = len(image) * (0.25 + 0.5 * columns / columns[-1]) + np.random.default_rng(seed).normal(0, 3, 24).cumsum()
    cv2.polylines(crack, [np.column_stack([columns, rows]).astype(np.int32)], False, 1, width)
    spoiled = image.copy()
    spoiled[crack > 0] = level
    return spoiled, crack > 0


def captioned(image, text="Lake Bled, 1998", place=(30, 30), size=28, ink=(255, 255, 255), outline=0, shadow=0):
    """With a line of text, and the pixels that it covers by a quarter or more."""
    picture, cover, font = Image.fromarray(image), Image.new("L", image.shape[1::-1]), ImageFont.load_default(size)
    for sheet, light, dark in ((picture, ink, (0, 0, 0)), (cover, 255, 255)):
        pen = ImageDraw.Draw(sheet)
        if shadow:
            pen.text((place[0] + shadow, place[1] + shadow), text, dark, font)
        pen.text(place, text, light, font, stroke_width=outline, stroke_fill=dark)
    return np.asarray(picture), np.asarray(cover) >= 64
