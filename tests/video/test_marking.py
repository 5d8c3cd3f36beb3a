"""Holes that are found in frames, or tracked through them."""

import numpy as np
import pytest
from films import panning
from scenes import box, captioned, disc, error
from skimage import data

import unhole
from unhole.images import Picture
from unhole.pipeline.marks import Marks
from unhole.video import lettering

SHAPE = 120, 320


def steadied(lines, blind=()):
    """The holes for frames with these texts and places, the true strokes, and how often the finder ran."""
    scenes = panning(len(lines), 2, SHAPE)
    frames = [
        captioned(scene, *line, outline=2)[0] if line else scene for scene, line in zip(scenes, lines, strict=True)
    ]
    strokes = [(frame != scene).any(2) for frame, scene in zip(frames, scenes, strict=True)]
    pictures, asked = [Picture.of(frame) for frame in frames], []

    def finder(picture):
        asked.append(number := pictures.index(picture))
        return strokes[number] & (number not in blind)

    found = lettering.steadied(((picture, Marks(np.zeros(SHAPE, bool))) for picture in pictures), finder)
    return np.array([marks.hole for _, marks in found]), np.array(strokes), len(asked)


def test_subtitles_are_marked_exactly_while_they_show_from_few_searches():
    one, two, brief = ("Where to now?", (40, 70)), ("Home, I think.", (50, 70)), ("No!", (120, 70))
    holes, strokes, searches = steadied([None] * 3 + [one] * 14 + [two] * 13 + [None] * 4 + [brief] * 5 + [None] * 10)
    assert np.array_equal(holes.any((1, 2)), strokes.any((1, 2)))
    assert (holes ^ strokes).sum((1, 2)).max() < 0.03 * strokes[3].sum()
    assert searches <= 7


def test_a_line_that_the_finder_misses_once_stays_marked():
    holes, strokes, _ = steadied([("Where to now?", (40, 70))] * 30, blind=(0, 29))
    assert (holes == strokes[24]).all()


@pytest.mark.parametrize(
    "line", [lambda n: ("Directed by", (40, 80 - 3 * n)), lambda n: (f"Camera 2   00:{10 + n}", (30, 70))]
)
def test_text_that_moves_or_changes_is_covered_in_every_frame(line):
    holes, strokes, _ = steadied([line(number) for number in range(20)])
    assert (strokes & ~holes).sum((1, 2)).max() < 0.03 * strokes[0].sum()


def test_found_text_is_removed():
    truth = np.array([data.chelsea()[90:210, 4 * number :][:, :320] for number in range(6)])
    frames = np.array([captioned(frame, place=(40, 70), outline=2)[0] for frame in truth])
    result, strokes = np.array(list(unhole.inpaint_frames(frames, find="text"))), (frames != truth).any(3)
    assert error(result, truth)[strokes].mean() < 0.15 * error(frames, truth)[strokes].mean()


def test_a_mask_follows_its_object():
    truth = data.chelsea()[:200, :300]
    discs = [disc(truth.shape, 25, (100, 60 + 20 * number)) for number in range(2)]
    frames = [np.where(one[..., None], np.uint8([20, 60, 230]), truth) for one in discs]
    last = list(unhole.inpaint_frames(frames, discs[0], track=True))[-1]
    changed = (last != frames[-1]).any(2)
    assert changed[discs[1]].all()
    assert changed.sum() < 1.5 * discs[1].sum()


@pytest.mark.parametrize(
    ("masks", "message"), [([box(SHAPE, (0, 5), (0, 5))] * 2, "one mask"), (np.zeros(SHAPE), "Nothing")]
)
def test_tracking_needs_one_mask_with_something_in_it(masks, message):
    with pytest.raises(unhole.UnholeError, match=message):
        list(unhole.inpaint_frames(panning(2, shape=SHAPE), masks, track=True))
