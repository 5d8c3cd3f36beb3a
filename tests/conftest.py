import os
import shutil

import cv2
import pytest
from PIL import Image
from playwright.sync_api import sync_playwright
from skimage import data

if "PYTEST_XDIST_WORKER" in os.environ:  # there is a worker for each core, and PyTorch's idle threads would spin
    os.environ.setdefault("OMP_NUM_THREADS", "1")


@pytest.fixture(scope="session")
def photos(tmp_path_factory):
    """A folder of 24 small photographs, cut from three of scikit-image's."""
    folder = tmp_path_factory.mktemp("photos")
    for name in ("astronaut", "coffee", "chelsea"):
        whole = cv2.resize(getattr(data, name)(), (320, 144), interpolation=cv2.INTER_AREA)
        for index in range(8):
            top, left = 72 * (index // 4), 80 * (index % 4)
            Image.fromarray(whole[top : top + 72, left : left + 80]).save(folder / f"{name}{index}.png")
    return folder


@pytest.fixture(scope="module")
def browser():
    if not (path := shutil.which("chromium") or shutil.which("google-chrome")):
        pytest.skip("Chromium is not on the PATH")
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=path, args=["--disable-gpu", "--disable-quic"])
