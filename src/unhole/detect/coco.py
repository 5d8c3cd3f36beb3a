"""The 80 classes of COCO (Lin et al. 2014), which the detector knows."""

from typing import NamedTuple

import numpy as np

from unhole import checks
from unhole.errors import UnholeError

_NAMES = """
person bicycle car motorcycle airplane bus train truck boat traffic-light fire-hydrant stop-sign parking-meter bench
bird cat dog horse sheep cow elephant bear zebra giraffe backpack umbrella handbag tie suitcase frisbee skis
snowboard sports-ball kite baseball-bat baseball-glove skateboard surfboard tennis-racket bottle wine-glass cup fork
knife spoon bowl banana apple sandwich orange broccoli carrot hot-dog pizza donut cake chair couch potted-plant bed
dining-table toilet tv laptop mouse remote keyboard cell-phone microwave oven toaster sink refrigerator book clock
vase scissors teddy-bear hair-drier toothbrush
"""
CLASSES = tuple(name.replace("-", " ") for name in _NAMES.split())
# PASCAL VOC's names, and plurals that do not end in s.
ALIASES = {"aeroplane": "airplane", "motorbike": "motorcycle", "sofa": "couch", "tvmonitor": "tv", "people": "person"}


class Proposal(NamedTuple):
    label: str
    score: float
    corners: np.ndarray  # left, top, right and bottom, in pixels


def named(word: str) -> str:
    """The class that a word means, in any case, singular or plural, and with any or nothing between its parts."""
    known = {name.replace(" ", ""): name for name in CLASSES} | ALIASES
    plain = "".join(filter(str.isalnum, word.lower()))
    for form in (plain, plain.removesuffix("s"), plain.removesuffix("es")):
        if form in known:
            return known[form]
    hint = checks.nearest(word.lower(), CLASSES)
    raise UnholeError(f"Cannot find the object {word[:40]!r}.{hint} Give object: and one of {', '.join(CLASSES)}.")
