"""Score the scratch finder on real cracked prints, at their own size and at five times that.

python benchmarks/prints.py FOLDER [--sensitivity S] [--sheets FOLDER]

FOLDER holds old_w_scratch of github.com/SushmaPyakurel/image-restoration-via-deep-latent-space, from its
commits b18a87e and 1c2fd65 together. prints.json has the main cracks of eight of its pictures, model-labelled without
sight of the finder's marks: lines of x and y in turn, on a grid of 500 by 500. Nothing was trained or tuned on them.
"""

import argparse
import json
import re
import warnings
from pathlib import Path

import cv2
import numpy as np
from PIL import Image

import unhole
from unhole.geometry import dilate

GRID, NEAR = 500, 6  # the lines are only this exact


def score(image, lines, find):
    """The share of the cracks' length that is found, the share of the marks that lie on them, and the marks."""
    truth = np.zeros((GRID, GRID), np.uint8)
    cv2.polylines(truth, [np.reshape(line, (-1, 2)).astype(np.int32) for line in lines], False, 1)
    marks = unhole.find_mask(image, find)
    found = cv2.resize(marks.astype(np.float32), truth.shape, interpolation=cv2.INTER_AREA) > 0.2
    on_cracks = (found & dilate(truth > 0, 2 * NEAR)).sum() / max(found.sum(), 1)
    return dilate(found, NEAR)[truth > 0].mean(), on_cracks, marks


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path)
    parser.add_argument("--sensitivity", default="normal")
    parser.add_argument("--sheets", type=Path, help="Where to leave the results, to look at.")
    options, recalls = parser.parse_args(), []
    warnings.simplefilter("ignore", unhole.UnholeWarning)
    paths = {re.split(r"[ .]", path.name)[0]: path for path in options.folder.iterdir()}
    for name, lines in json.loads(Path(__file__).with_suffix(".json").read_text()).items():
        image, find = np.asarray(Image.open(paths[name]).convert("RGB")), f"scratches:{options.sensitivity}"
        recall, on_cracks, marks = score(image, lines, find)
        large = score(cv2.resize(image, None, fx=5, fy=5, interpolation=cv2.INTER_CUBIC), lines, find)[2]
        print(f"{name:8}found {recall:4.0%}, on cracks {on_cracks:4.0%}, marked {marks.mean():.2%}", end=", ")
        print(f"at five times the size {large.mean():.2%}")
        recalls.append(recall)
        if options.sheets:
            options.sheets.mkdir(exist_ok=True)
            shown = np.where(marks[..., None], np.uint8([255, 0, 0]), image)
            restored = unhole.restore(image, sensitivity=options.sensitivity)
            Image.fromarray(np.hstack([image, shown, restored])).save(options.sheets / f"{name}.png")
    print(f"found, on average: {np.mean(recalls):.0%}")
