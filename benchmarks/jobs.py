"""Score the finders and the colouriser on photographs that they have not learned from.

python benchmarks/jobs.py scratches|text|colour PICTURES... [--count N] [--fonts FOLDER] [--sheets FOLDER]
"""

import argparse
import io
import time
import warnings
from collections import defaultdict
from pathlib import Path

import cv2
import numpy as np
from PIL import Image, ImageDraw, ImageFilter, ImageFont

import unhole
from unhole.data.damage import damaged
from unhole.data.pictures import load_rgb
from unhole.data.sources import find_pictures
from unhole.jobs.chroma import split

PHRASES = ["I never said that, Harry.", "© 2019 J. Okafor Photography", "'98 7 24", "SAMPLE", "www.example.org"]
PHRASES += ["2004/12/31 23:59", "Where are you going?", "Lake Bled, Slovenia"]
STYLES = {  # colour, opacity, outline, shadow, angle
    "caption": ((255, 255, 255), 1, False, False, 0),
    "subtitle": ((255, 255, 255), 1, True, False, 0),
    "shadowed": ((255, 235, 60), 1, False, True, 0),
    "date stamp": ((255, 130, 20), 1, False, False, 0),
    "watermark": ((255, 255, 255), 0.5, False, False, 25),
}


def ruled(image, rng):
    """Lines of one width and tone, drawn without the code that made the training damage."""
    image, truth = image.copy(), np.zeros(image.shape[:2], np.uint8)
    for width in (1, 2, 3, 5, 9, 15, 25):
        line, legs = np.zeros_like(truth), rng.normal(rng.normal(0, 25, 2), 10, (8, 2))
        cv2.polylines(line, [(rng.random(2) * truth.shape[::-1] + legs.cumsum(0)).astype(np.int32)], False, 1, width)
        image[line > 0] = rng.integers(215, 256) if rng.random() < 0.6 else rng.integers(0, 40)
        truth |= line
    return image, truth > 0


def written(image, style, font, rng):
    """One line of text, saved as JPEG, and the pixels that it covers by a quarter or more."""
    colour, opacity, outlined, shadowed, angle = STYLES[style]
    size = max(14, round(min(image.shape[:2]) * rng.uniform(0.03, 0.08)))
    text, place = rng.choice(PHRASES), (rng.uniform(0.4, 0.6) * image.shape[1], rng.uniform(0.2, 0.9) * len(image))
    picture, face = Image.fromarray(image), ImageFont.truetype(font, size)

    def layer(outline=0, shift=0):
        sheet = Image.new("L", picture.size)
        ImageDraw.Draw(sheet).text(np.add(place, shift).tolist(), text, 255, face, "mm", stroke_width=outline)
        return sheet.rotate(angle, Image.BICUBIC, center=place)

    layers = [(layer(1 + size // 20), (0, 0, 0))] if outlined else []
    layers += [(layer(0, 1 + size // 20).filter(ImageFilter.GaussianBlur(size / 40)), (0, 0, 0))] if shadowed else []
    for sheet, ink in (layers := [*layers, (layer(), colour)]):
        picture.paste(ink, mask=sheet.point(lambda level: round(level * opacity)))
    picture.save(file := io.BytesIO(), "JPEG", quality=90)
    return np.asarray(Image.open(file)), np.max([np.asarray(sheet) for sheet, _ in layers], 0) >= 64


def marked(image, found, truth):
    """Green where right, red where marked in error, blue where missed."""
    shown = image.copy()
    shown[found & truth], shown[found & ~truth], shown[~found & truth] = (0, 255, 0), (255, 0, 0), (0, 80, 255)
    return shown


def scratches(pictures, options, rng):
    counts, flagged, sheets = defaultdict(list), [], []
    for image in pictures:
        flagged.append((found := unhole.find_scratches(image)).mean())
        sheets.append(marked(image, found, found & False))
        part = np.ascontiguousarray(image[:640, :640])
        for name, spoil in (("the trainer's kind", damaged), ("ruled lines", ruled)):
            spoiled, truth = spoil(part, rng)
            found = unhole.find_scratches(spoiled)
            counts[name].append((2 * (found & truth).sum(), found.sum() + truth.sum()))
            sheets.append(marked(spoiled, found, truth))
    for name, pairs in counts.items():
        print(f"F1 on {name}: {np.divide(*np.sum(pairs, 0)):.3f}")
    some, over = (np.count_nonzero(np.array(flagged) > share) for share in (0, 0.0005))
    print(f"clean: {some} of {len(flagged)} are marked, {over} over 0.05%; the worst {max(flagged):.2%}")
    return sheets


def text(pictures, options, rng):
    fonts, counts, flagged, sheets = sorted(options.fonts.rglob("*.[ot]tf")), defaultdict(list), [], []
    for number, image in enumerate(pictures):
        flagged.append((own := unhole.find_text(image)).any())  # signs are text too
        style = list(STYLES)[number % len(STYLES)]
        spoiled, truth = written(image, style, rng.choice(fonts), rng)
        found = unhole.find_text(spoiled) & (truth | ~own)
        for name in (style, "all"):
            counts[name].append(((found & truth).sum(), found.sum(), truth.sum()))
        sheets.append(marked(spoiled, found, truth))
    for name, rows in sorted(counts.items()):
        hit, size, area = np.transpose(rows)
        shares = f"{hit.sum() / area.sum():.1%} found (median {np.median(hit / area):.1%})"
        print(f"{name:12}{shares}, mask {size.sum() / area.sum():.2f} times the area")
    print(f"something is found in {sum(flagged)} of {len(flagged)} pictures without added text")
    return sheets


def colour(pictures, options, rng):
    """The tint is the best constant for these very pictures."""
    wanted, given, sheets = [], [], []
    for image in pictures:
        if (chroma := split(image.astype(np.float32))[1][::4, ::4].reshape(-1, 2)).std(0).max() > 2:
            sheets.append(unhole.colorize(cv2.cvtColor(image, cv2.COLOR_RGB2GRAY)))
            wanted.append(chroma)
            given.append(split(sheets[-1].astype(np.float32))[1][::4, ::4].reshape(-1, 2))
    tint = np.mean([chroma.mean(0) for chroma in wanted], 0)
    for name, guesses in {"grey": [0] * len(given), "constant tint": [tint] * len(given), "colorize": given}.items():
        errors = [np.linalg.norm(a - b, axis=1) for a, b in zip(wanted, guesses, strict=True)]
        mean, rms = np.mean([e.mean() for e in errors]), np.mean([np.sqrt((e**2).mean()) for e in errors])
        print(f"{name:14}chroma error: mean {mean:.2f}, RMS {rms:.2f} levels, on {len(errors)} pictures")
    return sheets


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("job", choices=("scratches", "text", "colour"))
    parser.add_argument("pictures", nargs="+")
    parser.add_argument("--count", type=int, default=200)
    parser.add_argument("--fonts", type=Path, help="Fonts that were not installed during training.")
    parser.add_argument("--sheets", type=Path, help="Where to leave the results, to look at.")
    options = parser.parse_args()
    warnings.simplefilter("ignore", unhole.UnholeWarning)
    pictures, began = map(load_rgb, find_pictures(options.pictures)[: options.count]), time.perf_counter()
    sheets = globals()[options.job]((p for p in pictures if p is not None), options, np.random.default_rng(1))
    print(f"{time.perf_counter() - began:.0f} s")
    for number, sheet in enumerate(sheets if options.sheets else []):
        options.sheets.mkdir(exist_ok=True)
        Image.fromarray(sheet).save(options.sheets / f"{number:03}.jpg", quality=92)
