"""Pictures and masks for tests."""

import cv2
import numpy as np
from PIL import Image, ImageDraw, ImageFont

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
