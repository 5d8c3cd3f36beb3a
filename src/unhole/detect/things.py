"""People and other things: a detector proposes rectangles, and Segment Anything outlines what is in each."""

import functools
import math
from typing import TYPE_CHECKING, NamedTuple

import numpy as np

from unhole.detect import coco, models
from unhole.detect.coco import Proposal
from unhole.detect.outlines import Patch, refined
from unhole.detect.subjects import subjects

if TYPE_CHECKING:
    from unhole.detect.objects import Embedding

SURE, IN_COMPANY, CARRIED_SURE = 0.9, 0.7, 0.5  # scores: for the best of its class, for others, and for what is held
PERSON_SURE = 0.97  # in place of the first: a rock or a dark tree can score 0.95 as a person
SAME = 0.85  # of a thing's area: if so much has been outlined already, it is no new one
SMALLEST = 24  # pixels: a picture with a shorter side holds nothing that could be recognised
CARRIED = (
    *("backpack", "handbag", "suitcase", "umbrella", "tie", "cell phone", "bottle", "cup", "wine glass", "book"),
    *("bowl", "remote", "kite"),
    *("baseball bat", "baseball glove", "tennis racket", "frisbee", "sports ball", "teddy bear"),
    *("skateboard", "surfboard", "snowboard", "skis"),
)
RIDDEN = ("bicycle", "motorcycle")
MARGIN = 1 / 330, 1 / 120  # of the picture's longer side, and of the thing's, which add up
LEAST_MARGIN = 3  # pixels


class Thing(NamedTuple):
    outline: Patch
    hole: Patch  # with a margin that leaves no rim
    is_subject: bool = False


def names_things(kind: str) -> bool:
    return kind in ("people", "bystanders") or str(kind).partition(":")[0] == "object"


def check_things(kind: str) -> None:
    """Without loading a model: a folder's workers load their own."""
    _label(kind)
    models.check_installed()


class Scene:
    """What the models make of one picture, however many kinds of thing are asked for."""

    def __init__(self, rgb: np.ndarray, select_model: str | None = None) -> None:
        self.rgb, self.select_model = rgb, select_model

    def named(self, kind: str) -> list[Thing]:
        """By a word of `--find`."""
        return self.bystanders() if kind == "bystanders" else self.things(_label(kind))

    def things(self, label: str) -> list[Thing]:
        """Each one of a COCO class. People come with what they carry."""
        if label == "person":
            return [self._thing(whole) for _, whole in self._people]
        return [self._thing(outline) for outline in self._outlines(label)]

    def bystanders(self) -> list[Thing]:
        """All people, with the main subjects told apart. No other's hole cuts into a subject."""
        chosen = subjects(self.rgb, [body for body, _ in self._people])
        people = [one._replace(is_subject=flag) for one, flag in zip(self.things("person"), chosen, strict=True)]
        kept = [one.outline for one in people if one.is_subject]
        return [
            one if one.is_subject else one._replace(hole=functools.reduce(Patch.without, kept, one.hole))
            for one in people
        ]

    @functools.cached_property
    def _proposals(self) -> list[Proposal]:
        """The surest first."""
        found = models.detector().proposals(self.rgb) if min(self.rgb.shape[:2]) >= SMALLEST else []
        return sorted(found, key=lambda proposal: -proposal.score)

    @functools.cached_property
    def _embedding(self) -> "Embedding":
        return models.selector(self.select_model).embed(self.rgb)

    @functools.cached_property
    def _people(self) -> list[tuple[Patch, Patch]]:
        """Each one's body, alone and with what it carries."""
        bodies = self._outlines("person")
        wholes = bodies.copy()
        for proposal in self._proposals:
            if proposal.score < CARRIED_SURE or proposal.label not in CARRIED + RIDDEN:
                continue
            near = [number for number, body in enumerate(bodies) if _may_hold(body, proposal)]
            if near and (item := self._outline(proposal)).area:
                reach = item.grown(2 * self._margin(item), self.rgb.shape)
                touch, owner = max((reach.shared(bodies[number]), number) for number in near)
                if touch:
                    wholes[owner] = wholes[owner].joined(item)
        return list(zip(bodies, wholes, strict=True))

    def _outlines(self, label: str) -> list[Patch]:
        """A doubtful proposal counts only in a picture that has a sure one, so that an empty scene stays as it is."""
        proposals = [one for one in self._proposals if one.label == label and one.score > IN_COMPANY]
        sure = PERSON_SURE if label == "person" else SURE
        found: list[Patch] = []
        for outline in map(self._outline, proposals if proposals and proposals[0].score > sure else ()):
            if not outline.area:
                continue
            same = [n for n, other in enumerate(found) if outline.shared(other) > SAME * outline.area]
            if same:
                found[same[0]] = found[same[0]].joined(outline)
            else:
                found.append(outline)
        return found

    def _outline(self, proposal: Proposal) -> Patch:
        places = proposal.corners.reshape(2, 2) / self.rgb.shape[1::-1]
        logits = models.selector(self.select_model).readings(self._embedding, places)[0]
        # Stray parts lie far from the rectangle. Those in it are limbs that show past something in front.
        room = 0.1 * (places[1] - places[0]) + 1 / len(logits)
        (left, top), (right, bottom) = np.rint([places[0] - room, places[1] + room] * np.array(len(logits))).clip(0)
        inside = np.zeros(logits.shape, bool)
        inside[int(top) : int(bottom), int(left) : int(right)] = True
        return refined(self.rgb, np.where(inside, logits, np.minimum(logits, -4)))

    def _margin(self, outline: Patch) -> int:
        sides = max(self.rgb.shape[:2]), max(outline.box.shape)
        return max(LEAST_MARGIN, math.ceil(np.dot(MARGIN, sides)))

    def _thing(self, outline: Patch) -> Thing:
        return Thing(outline, outline.grown(self._margin(outline), self.rgb.shape))


def _label(kind: str) -> str:
    return coco.named(kind.partition(":")[2]) if kind.startswith("object") else "person"


def _may_hold(body: Patch, item: Proposal) -> bool:
    """By their rectangles alone, which spares outlining most."""
    (left, top, right, bottom), box = item.corners, body.box
    size, middle = max(box.shape), (box.left + box.right) / 2
    if item.label in RIDDEN:
        return left < middle < right and box.top < top < box.bottom < bottom + 0.1 * size and right - left < 2 * size
    apart = max(left - box.right, box.left - right, top - box.bottom, box.top - bottom)
    return apart < 0.05 * size and max(right - left, bottom - top) < 1.5 * size
