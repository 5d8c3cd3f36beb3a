"""Real workers: their memory, and Ctrl-C."""

import functools
import os
import signal
import time

import cv2
import numpy as np
import psutil
from scenes import box

from unhole.batch import worker
from unhole.jobs import remove

LARGE = 3000, 4000


def test_a_large_hole_is_counted_before_it_is_filled(archive, inline, monkeypatch):
    archive.mask = archive.root / "masks"
    for name, side in (("small.bmp", 10), ("large.bmp", 2900)):
        archive.put(f"in/{name}", np.zeros(LARGE, np.uint8))
        archive.put(f"masks/{name}", box(LARGE, (0, side), (0, side)))
    orders, real = [], worker.process
    monkeypatch.setattr(worker, "process", lambda order: orders.append(order) or real(order))
    monkeypatch.setattr(remove, "fill_in_place", lambda *_: None)
    assert archive.fill(memory_mb=1200, workers=1)[:3] == (1, 0, 1)
    assert "1200 MB are allowed" in archive.report()["large.bmp"]["message"]
    assert archive.fill(memory_mb=3000, workers=2)[:3] == (1, 1, 0)
    assert orders[-1].memory > 2000 << 20


def test_a_worker_that_outgrows_the_limit_is_stopped_and_the_rest_go_on(archive):
    """What is found is not counted beforehand, and to solve for this much would take gigabytes."""
    archive.add("small.png")
    keyed = np.zeros((2500, 2500, 3), np.uint8)
    keyed[100:-100, 100:-100] = 255, 0, 255
    keyed[:100, ::2] = 99, 77, 33
    archive.put("in/large.bmp", keyed)
    line = "fill in -o out --find color:magenta --method biharmonic --workers 1 --memory-mb 500"
    status, errors = archive.run(line)
    assert (status, list(archive.results())) == (1, ["small.png"])
    assert "large.bmp: It needs over 500 MB of memory" in errors


def test_a_failed_allocation_is_one_line(archive, inline, monkeypatch):
    archive.add("a.png")
    monkeypatch.setattr(remove, "fill_in_place", lambda picture, *_: cv2.resize(picture.pixels, (2**26, 2**26)))
    assert archive.fill().failed == 1
    assert archive.report()["a.png"]["message"] == "There is not enough memory for this picture."


def test_ctrl_c_while_the_workers_start_prints_no_traceback(archive):
    archive.add(*(f"{number}.png" for number in range(8)))
    line = "fill in mask.png -o out --workers 2 --method telea"
    heeding = functools.partial(signal.signal, signal.SIGINT, signal.SIG_DFL)  # a background job inherits SIG_IGN
    with archive.start(line, start_new_session=True, preexec_fn=heeding) as process:
        while not any("spawn_main" in " ".join(child.cmdline()) for child in psutil.Process(process.pid).children()):
            assert process.poll() is None
        time.sleep(0.1)  # into its imports
        os.killpg(process.pid, signal.SIGINT)
        errors = process.communicate()[1]
    assert (process.returncode, errors.strip()) == (130, "")
    assert archive.run(line)[0] == 0
    assert len(archive.results()) == 8
