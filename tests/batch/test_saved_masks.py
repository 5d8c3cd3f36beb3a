import numpy as np
import pytest
from batch.kit import HOLE
from PIL import Image

import unhole
from unhole import UnholeError

pytestmark = pytest.mark.usefixtures("inline")


@pytest.mark.parametrize("job", ["fill", "restore"])
def test_the_hole_is_reported_and_kept_as_a_mask_for_another_run(archive, job):
    archive.add("a.png", "b/c.jpg")
    unhole.process_folder(job, archive.source, archive.out, archive.mask, save_masks=True)
    assert archive.report()["b/c.jpg"]["marked"] == pytest.approx(HOLE.mean(), rel=0.01)
    assert np.array_equal(np.asarray(Image.open(archive.out / "unhole-masks/b/c.jpg.png")) > 0, HOLE > 0)
    unhole.process_folder(job, archive.source, again := archive.root / "again", archive.out / "unhole-masks")
    assert (again / "b/c.jpg").read_bytes() == (archive.out / "b/c.jpg").read_bytes()


def test_a_corrected_mask_is_not_lost(archive):
    archive.add("a.png")
    archive.put("out/unhole-masks/a.png.png", ~HOLE)
    before = archive.results()["unhole-masks/a.png.png"]
    archive.fill(save_masks=True)
    assert "is kept" in archive.report()["a.png"]["warnings"][0]
    masks = archive.out / "unhole-masks"
    with pytest.raises(UnholeError, match="among the masks"):
        unhole.process_folder("fill", archive.source, archive.out, masks, save_masks=True, overwrite=True)
    assert archive.results()["unhole-masks/a.png.png"] == before


def test_a_job_without_a_hole_has_no_masks_to_save(archive):
    with pytest.raises(UnholeError, match="colorize has none"):
        unhole.process_folder("colorize", archive.source, archive.out, save_masks=True)
