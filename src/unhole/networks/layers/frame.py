"""For networks that run at one size, whatever the picture's."""

from dataclasses import dataclass
from typing import ClassVar, Self

from torch import Tensor

from unhole.errors import UnholeError
from unhole.networks.layers.basic import box_resized
from unhole.networks.recipe import Scalable


@dataclass(frozen=True)
class Framed(Scalable):
    published: ClassVar[int]  # the paper's side
    side: int = 0  # of the network's square; 0 for the largest that the size allows, up to the paper's

    def fitted(self, size: int) -> Self:
        sides = [side for side in (32, 64, 128, 256, 512) if side <= min(size, self.published)]
        if self.side and self.side not in sides:
            raise UnholeError(f"With a size of {size}, side must be {' or '.join(map(str, sides))}.")
        return self.replace(side=self.side or sides[-1])


def framed(image: Tensor, hole: Tensor, side: int) -> tuple[Tensor, Tensor]:
    """Both as squares. The new hole has every pixel that took anything from the old one."""
    return box_resized(image, side), (box_resized(hole, side) > 0).float()
