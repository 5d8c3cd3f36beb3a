"""People and things. Only the last test runs the real models."""

import cv2
import numpy as np
import pytest
from scenes import box
from skimage import data
from street import BAG, CAR, FAR, SHAPE, STRANGER, SUBJECT, SUITCASE, Models, drawn

import unhole
from unhole import UnholeError
from unhole.detect import coco, models
from unhole.detect.outlines import painted, refined
from unhole.geometry import dilate

STREET = drawn()


def is_round(found, wanted):
    return found[dilate(wanted, 2)].all() and not (found & ~dilate(wanted, 7)).any()


def test_people_come_with_what_they_carry_and_not_with_what_lies_about(monkeypatch):
    Models(monkeypatch)
    assert is_round(unhole.find_mask(STREET, "people"), SUBJECT | STRANGER | FAR | BAG)


def test_several_classes_share_one_look_at_the_picture(monkeypatch):
    stand_in = Models(monkeypatch)
    assert is_round(unhole.find_mask(STREET, ["object:Cars", "object:suitcase", "object:dog"]), CAR | SUITCASE)
    assert stand_in.runs == 1


def test_doubtful_proposals_alone_find_nothing(monkeypatch):
    stand_in = Models(monkeypatch, score=0.8)
    assert not unhole.find_mask(STREET, "people").any()
    assert not stand_in.runs


@pytest.mark.parametrize("method", ["auto", "harmonic"])
def test_a_subject_is_neither_changed_nor_copied(monkeypatch, method):
    Models(monkeypatch)
    filled = unhole.inpaint(STREET, find="bystanders", method=method, grow=3, shadows=True)
    assert np.array_equal(filled[SUBJECT], STREET[SUBJECT])
    assert filled[STRANGER | FAR | BAG][:, 1].min() > 90  # neither red nor the dark of a stranger


def test_what_the_user_marks_on_a_subject_goes(monkeypatch):
    Models(monkeypatch)
    assert unhole.find_mask(STREET, "bystanders", boxes=[(220, 100, 10, 10)])[100:110, 220:230].all()


@pytest.mark.parametrize(
    ("rows", "cols", "blurred", "stays"),
    [
        ((90, 355), (330, 410), False, True),
        ((220, 360), (295, 335), False, True),
        ((100, 240), (300, 340), False, False),
        ((100, 340), (330, 400), True, False),
        ((100, 384), (0, 50), False, False),
    ],
    ids=["a peer", "a child beside", "someone behind", "out of focus", "cut by the frame"],
)
def test_subjects_are_told_by_size_focus_and_place(monkeypatch, rows, cols, blurred, stays):
    things = [("person", SUBJECT), ("person", other := box(SHAPE, rows, cols))]
    Models(monkeypatch, things)
    image = drawn(things)
    if blurred:
        image[dilate(other, 8)] = cv2.GaussianBlur(image, (0, 0), 3)[dilate(other, 8)]
    found = unhole.find_mask(image, "bystanders")
    assert not found[SUBJECT].any()
    assert found[other].mean() == (not stays)


def test_a_view_with_only_small_people_has_no_subject(monkeypatch):
    Models(monkeypatch, things := [("person", FAR), ("person", STRANGER)])
    assert is_round(unhole.find_mask(drawn(things), "bystanders"), FAR | STRANGER)


def test_an_outline_moves_onto_the_edge():
    truth = cv2.circle(np.zeros((2048, 2048), np.uint8), (1000, 1000), 300, 1, -1).view(bool)
    coarse = cv2.resize(np.roll(truth, 6, 1).astype(np.float32), (256, 256), interpolation=cv2.INTER_AREA)
    logits = 10 * cv2.GaussianBlur(coarse, (0, 0), 1) - 5
    found = painted([refined(np.where(truth[..., None], np.uint8([200, 40, 40]), np.uint8(90)), logits)], truth.shape)
    assert (truth & ~found).sum() < 0.3 * (truth & ~np.roll(truth, 6, 1)).sum()


def test_classes_are_named_freely_and_mistakes_are_explained():
    words = "Traffic_Light", "cell-phones", "buses", "bus", "skis", "sofa"
    assert list(map(coco.named, words)) == ["traffic light", "cell phone", "bus", "bus", "skis", "couch"]
    for kind, message in (("object:trukc", "Did you mean 'truck'"), ("object", "one of person"), ("peple", "'people'")):
        with pytest.raises(UnholeError, match=message):
            unhole.find_mask(STREET, kind)


def test_a_missing_extra_is_named(monkeypatch):
    monkeypatch.setattr(models, "installed", lambda: False)
    with pytest.raises(UnholeError, match=r"\.\[select\]"):
        unhole.find_mask(STREET, "people")


@pytest.mark.skipif(not models.installed(), reason="the select extra is not installed")
def test_the_real_models_find_a_photographer():
    try:
        models.detector(), models.selector()
    except UnholeError as error:
        if not isinstance(error.__cause__, OSError):
            raise
        pytest.skip(str(error))
    image = data.camera()
    found = unhole.find_mask(image, ["people", "object:car"])
    assert found[:, :240][image[:, :240] < 30].mean() > 0.97  # his coat
    assert not found[:50].any()
    assert not found[:, 420:].any()
