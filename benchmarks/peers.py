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


def opencv_ns(image, hole):
    return cv2.inpaint(image, hole.astype(np.uint8), 3, cv2.INPAINT_NS)


def opencv_shift_map(image, hole):
    """Needs opencv-contrib-python-headless."""
    lab = cv2.cvtColor(image, cv2.COLOR_RGB2Lab)
    result = np.zeros_like(lab)
    cv2.xphoto.inpaint(lab, np.uint8(255) * ~hole, result, cv2.xphoto.INPAINT_SHIFTMAP)
    return cv2.cvtColor(result, cv2.COLOR_Lab2RGB)


def skimage_biharmonic(image, hole):
    from skimage.restoration import inpaint_biharmonic

    return np.rint(255 * inpaint_biharmonic(image, hole, channel_axis=-1)).astype(np.uint8)


PEERS = {
    peer.__name__.replace("_", "-"): peer
    for peer in (pypatchmatch, gmic, opencv_telea, opencv_ns, opencv_shift_map, skimage_biharmonic)
}
