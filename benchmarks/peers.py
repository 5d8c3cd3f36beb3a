"""Other inpainters, each as a function from an RGB uint8 image with a blanked hole, and that hole, to a result."""

import subprocess
import tempfile
from pathlib import Path

import cv2
import numpy as np
from PIL import Image


def pypatchmatch(image, hole):
    from patchmatch import patch_match

    return patch_match.inpaint(image, hole, patch_size=3)  # the setting of its own example; the default, 15, is slower


def gmic(image, hole):
    with tempfile.TemporaryDirectory() as folder:
        Image.fromarray(image).save(Path(folder, "image.ppm"))
        Image.fromarray(hole.astype(np.uint8)).save(Path(folder, "hole.pgm"))
        script = "-v -1 image.ppm hole.pgm inpaint_matchpatch[0] [1] keep[0] cut 0,255 output result.bmp"
        subprocess.run(["gmic", *script.split()], cwd=folder, check=True, capture_output=True)
        return np.array(Image.open(Path(folder, "result.bmp")).convert("RGB"))


def opencv_telea(image, hole):
    return cv2.inpaint(image, hole.astype(np.uint8), 3, cv2.INPAINT_TELEA)


PEERS = {"pypatchmatch": pypatchmatch, "gmic": gmic, "opencv-telea": opencv_telea}
