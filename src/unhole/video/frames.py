"""What every reader gives and every writer takes."""

from abc import ABC, abstractmethod
from collections.abc import Iterator
from pathlib import Path

from unhole.images import Edit, Picture


class Frame(ABC):
    time: float  # in seconds, from the first frame
    duration: float

    @abstractmethod
    def picture(self) -> Picture:
        """As displayed."""

    @abstractmethod
    def change(self, edit: Edit) -> None:
        """Take the pixels that an edit of `picture()` changed."""


class Film(ABC):
    """A file whose header has been read and checked."""

    path: Path
    count: int  # of its frames
    exact: bool = True  # whether that is sure: a video's decoder may give a few more or fewer
    lost: list[str]  # the names of the parts that the result lacks

    @abstractmethod
    def frames(self) -> Iterator[Frame]: ...
