"""The jobs: finding, removing, restoring, colourising and extending. Every interface builds one and calls it."""

from abc import ABC, abstractmethod
from typing import Any, ClassVar, Self

from unhole.errors import UnholeError
from unhole.images import MAX_PIXELS, Edit, Picture


class Job(ABC):
    """What is done to each picture. Making one checks its arguments; it holds only those, and so can be pickled."""

    makes_mask: ClassVar[bool] = False  # the result is a mask, not a version of the picture

    @classmethod
    def of(cls, **arguments: Any) -> Self:
        """From the keywords of the job's public call."""
        return cls(**arguments)

    def arguments(self) -> dict[str, Any]:
        """The job's settings by name, with those of any job that it holds."""
        return dict(vars(self))

    def check(self, *, masked: bool) -> None:
        """Refuse to run with a mask, or without one, before any picture is read."""
        if masked:
            raise UnholeError(f"This {type(self).__name__.lower()} takes no masks.")

    @abstractmethod
    def __call__(self, picture: Picture, mask: Any = None, max_pixels: int = MAX_PIXELS, /) -> Edit: ...
