"""The jobs: removing, restoring, colourising and extending."""

from typing import Any, Protocol

from unhole.images import Edit, Picture


class Job(Protocol):
    """What is done to each picture. Making one checks its arguments; it holds only those, and so can be pickled."""

    def __call__(self, picture: Picture, mask: Any, max_pixels: int, /) -> Edit: ...
