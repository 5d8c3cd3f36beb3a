"""Score `unblend` beside filling, on photographs that are given a see-through logo.

python benchmarks/overlays.py PICTURES... [--count N] [--cases NAME...] [--sheets FOLDER]
"""

import argparse
import io
import time
import warnings
from pathlib import Path

import numpy as np
from PIL import Image, ImageDraw, ImageFont

import unhole
from unhole.data.pictures import load_rgb
from unhole.data.sources import find_pictures
from unhole.geometry import dilate

CASES = {  # what differs from a white logo at 35%, at one distance from a corner, in JPEG of quality 90
    "fixed": {},
    "lossless": {"quality": None},
    "quality-75": {"quality": 75},
    "coloured": {"inks": ((220, 30, 30), (20, 60, 200))},
    "grey": {"inks": ((128, 128, 128),) * 2},
    "faint": {"opacity": 0.15},
    "opaque": {"opacity": 1},
    "moved": {"moves": True},
    "scaled": {"moves": True, "scales": (0.7, 1.3)},
    "clean": {"opacity": 0},
}


def logo(inks, opacity):
    pen = ImageDraw.Draw(sheet := Image.new("RGBA", (800, 360), (*inks[0], 0)))
    pen.ellipse((10, 40, 290, 320), inks[0])
    pen.regular_polygon((150, 180, 90), 3, 30, (*inks[0], 0))
    pen.text((310, 180), "Studio\nNorth", inks[1], ImageFont.load_default(150), "lm", stroke_width=3)
    sheet.putalpha(sheet.getchannel("A").point(lambda level: round(level * opacity)))
    return sheet


def marked(image, rng, inks=((255, 255, 255),) * 2, opacity=0.35, quality=90, moves=False, scales=(1, 1)):
    """The picture with the logo, and the pixels that this covers."""
    scale, (height, width) = rng.uniform(*scales), image.shape[:2]
    mark = logo(inks, opacity).resize((round(160 * scale), round(72 * scale)), Image.LANCZOS)
    room = np.array([width - mark.width, height - mark.height])
    sheet = Image.new("RGBA", (width, height))
    sheet.paste(mark, tuple((rng.integers(room) if moves else room - 30).tolist()))
    picture = Image.alpha_composite(Image.fromarray(image).convert("RGBA"), sheet).convert("RGB")
    picture.save(file := io.BytesIO(), "JPEG" if quality else "PNG", quality=quality)
    return Image.open(file), np.asarray(sheet)[..., 3] >= 25 * opacity


def psnr(results, truths, masks):
    """The mean over the pictures."""
    errors = [np.mean((np.asarray(a, float) - b)[m] ** 2) for a, b, m in zip(results, truths, masks, strict=True)]
    return np.mean(10 * np.log10(255**2 / np.maximum(errors, 0.1)))


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("pictures", nargs="+")
    parser.add_argument("--count", type=int, default=24)
    parser.add_argument("--cases", nargs="+", choices=CASES, default=CASES)
    parser.add_argument("--no-fill", action="store_true", help="Leave out the comparison with filling.")
    parser.add_argument("--sheets", type=Path, help="Where to leave the results, to look at.")
    options = parser.parse_args()
    warnings.simplefilter("ignore", unhole.UnholeWarning)
    truths = [load_rgb(path) for path in find_pictures(options.pictures)[: options.count]]
    for name in options.cases:
        rng = np.random.default_rng(1)
        spoiled, masks = zip(*(marked(image, rng, **CASES[name]) for image in truths), strict=True)
        began, results = time.process_time(), unhole.unblend(spoiled)
        seconds, missed = time.process_time() - began, sum(map(np.array_equal, results, spoiled))
        scores = {"marked": spoiled, "unblend": results}
        if not options.no_fill:
            scores["fill"] = [unhole.inpaint(one, dilate(mask, 1)) for one, mask in zip(spoiled, masks, strict=True)]
        cells = "  ".join(f"{key} {psnr(value, truths, masks):.1f} dB" for key, value in scores.items())
        print(f"{name:11}{cells}  not found in {missed}  {seconds:.1f} s of CPU", flush=True)
        if options.sheets:
            options.sheets.mkdir(exist_ok=True)
            for number, result in enumerate(results):
                result.save(options.sheets / f"{name}-{number:02}.png")
