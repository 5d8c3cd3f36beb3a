"""What all the public calls promise: their keywords, errors, warnings and examples."""

import doctest
import inspect
import re
import shutil
import warnings
from pathlib import Path

import numpy as np
import pytest
from PIL import Image
from scenes import box, captioned, cracked, disc, photo
from skimage import data
from typer.main import get_command

import unhole
from unhole import errors, threads
from unhole.api.running import public
from unhole.cli import app
from unhole.jobs.catalogue import JOBS

ROOT = Path(__file__).parent.parent
CALLS = [name for name in unhole.__all__ if name.islower()]
OF_JOB = {"fill": ("inpaint", "inpaint_file"), "mask": ("find_mask", "mask_file")}
IMAGE, HOLE = photo((64, 80)), disc((64, 80), 12)
SNIPPETS = {
    f"{page.name}-{number}": code
    for page in [ROOT / "README.md", *sorted(ROOT.glob("docs/*.md"))]
    for number, code in enumerate(re.findall(r"(?ms)^```python\n(.*?)^```", page.read_text(encoding="utf-8")))
}


@pytest.fixture
def workplace(tmp_path, monkeypatch):
    """A current folder with the files that the examples name, and the variables that they take as given."""
    image = captioned(data.chelsea()[60:252, 100:356], size=24)[0]
    mask = disc(image.shape, 20)
    for name, pixels in {"photo.jpg": image, "mask.png": mask, "scan.tif": cracked(image[..., 1], 3)[0]}.items():
        Image.fromarray(pixels).save(tmp_path / name)
    for folder, name in {"photos": "photo.jpg", "scans": "scan.tif", "masks": "mask.png"}.items():
        (tmp_path / folder).mkdir()
        shutil.copy(tmp_path / name, tmp_path / folder / f"a{Path(name).suffix}")
    Image.fromarray(image).save(tmp_path / "clip.gif", save_all=True, append_images=[Image.fromarray(image[::-1])])
    (tmp_path / "holiday").mkdir()
    Image.fromarray(data.chelsea()).save(tmp_path / "holiday" / "cat.jpg")
    shutil.copytree(ROOT / "examples", tmp_path / "examples")
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("XDG_CACHE_HOME", str(tmp_path / "cache"))
    return {"unhole": unhole, "image": image, "mask": mask, "my_function": lambda image, hole: image}


@pytest.mark.filterwarnings("ignore::unhole.UnholeWarning")
@pytest.mark.parametrize("name", SNIPPETS)
def test_the_manuals_snippets_run(workplace, name):
    exec(SNIPPETS[name], workplace | {"__name__": "__main__"})


@pytest.mark.parametrize("name", CALLS)
def test_a_docstring_tells_every_parameter_and_its_examples_hold(workplace, name):
    call = getattr(unhole, name)
    text = inspect.getdoc(call)
    section = re.search(r"(?s)Parameters\n-+\n(.*?)\n\n\w[\w ]*\n---", text)
    told = re.findall(r"\w+", " ".join(re.findall(r"(?m)^\S[^:\n]*", section[1]))) if section else []
    assert sorted(told) == sorted(inspect.signature(call).parameters)
    examples = doctest.DocTestParser().get_doctest(text, {}, name, None, 0)
    assert examples.examples
    assert doctest.DocTestRunner().run(examples).failed == 0


@pytest.mark.parametrize("job", JOBS)
def test_a_jobs_parameters_reach_the_library_and_the_command(job):
    defaults = {name: parameter.default for name, parameter in JOBS[job].parameters().items()}
    for name in OF_JOB.get(job, (job, f"{job}_file")):
        taken = inspect.signature(getattr(unhole, name)).parameters
        assert {key: taken[key].default for key in defaults} == defaults
    assert defaults.keys() <= {option.name for option in get_command(app).commands[job].params}


@pytest.mark.parametrize(
    ("call", "meant"),
    [
        (lambda: unhole.inpaint(IMAGE, HOLE, gro=2), "grow"),
        (lambda: unhole.inpaint(IMAGE, HOLE, chanel_axis=0), "channel_axis"),
        (lambda: unhole.inpaint(IMAGE, HOLE, "telea", raduis=2), "radius"),
        (lambda: unhole.inpaint(IMAGE, HOLE, "tela"), "telea"),
        (lambda: unhole.inpaint(IMAGE, find="scratch"), "scratches"),
        (lambda: unhole.inpaint_file("photo.jpg", HOLE, "out.png", overwite=True), "overwrite"),
        (lambda: unhole.restore(IMAGE, denoize=False), "denoise"),
        (lambda: unhole.extend(IMAGE, aspct=2), "aspect"),
        (lambda: unhole.find_mask(IMAGE, box=[(0, 0, 5, 5)]), "boxes"),
        (lambda: unhole.colorize_file("photo.jpg", "out.png", modle="a"), "model"),
        (lambda: unhole.process_folder("restore", "photos", "out", fadeing=False), "fading"),
    ],
)
def test_a_mistyped_name_gets_the_nearest(workplace, call, meant):
    with pytest.raises(unhole.UnholeError, match=f"Did you mean '{meant}'"):
        call()


@pytest.mark.parametrize(
    "call",
    [
        lambda: unhole.inpaint(IMAGE, HOLE & False),
        lambda: unhole.inpaint_file("photo.jpg", None, "out.png", find="alpha"),
        lambda: unhole.repair_edges(IMAGE, HOLE & False),
        lambda: unhole.restore(IMAGE, ~disc(HOLE.shape, 6)),
        lambda: unhole.colorize(data.astronaut()[::4, ::4]),
        lambda: unhole.extend_file("photo.jpg", "out.jpg", left=3, method="harmonic"),
        lambda: public(lambda: threads.each(errors.warn, "ab"))(),
    ],
)
def test_a_warning_points_at_the_callers_line(workplace, monkeypatch, call):
    monkeypatch.setenv("UNHOLE_THREADS", "2")
    with warnings.catch_warnings(record=True) as heard:
        warnings.simplefilter("always")
        call()
    assert {(one.category, one.filename, one.lineno) for one in heard} == {
        (unhole.UnholeWarning, __file__, call.__code__.co_firstlineno)
    }


@pytest.mark.parametrize("axis", [0, 1, -3])
def test_channels_may_lie_on_any_axis(axis):
    moved, wanted = np.moveaxis(IMAGE, -1, axis), np.moveaxis(unhole.inpaint(IMAGE, HOLE), -1, axis)
    for mask in (HOLE, np.expand_dims(HOLE, axis)):
        assert np.array_equal(unhole.inpaint(moved, mask, channel_axis=axis), wanted)
    wide = unhole.extend(moved, left=4, method="telea", radius=2, channel_axis=axis)
    assert np.array_equal(np.moveaxis(wide, axis, -1), unhole.extend(IMAGE, left=4, method="telea", radius=2))
    assert np.array_equal(
        unhole.find_mask(moved, boxes=[(0, 0, 5, 3)], channel_axis=axis), box(HOLE.shape, (0, 3), (0, 5))
    )
    assert unhole.colorize(IMAGE[..., 0], channel_axis=axis).shape == moved.shape


def test_no_channel_axis_means_a_plane():
    grey = IMAGE[..., 0]
    assert np.array_equal(unhole.inpaint(grey, HOLE, channel_axis=None), unhole.inpaint(grey, HOLE))
    for axis in (None, 3, "last"):
        with pytest.raises(unhole.UnholeError, match="channel_axis"):
            unhole.inpaint(IMAGE, HOLE, channel_axis=axis)
