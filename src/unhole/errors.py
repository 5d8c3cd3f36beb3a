"""What unhole raises and warns."""


class UnholeError(ValueError):
    """Bad input. The message names the cause, and is meant for the person who gave it."""


class TooLarge(UnholeError):
    """A picture of more pixels than were allowed."""

    def __init__(self, message: str, pixels: int = 0) -> None:
        super().__init__(message)
        self.pixels = pixels


class UnholeWarning(UserWarning):
    """The job was done, but not as the caller may expect."""


def needs(extra: str) -> str:
    """The end of a sentence that tells how to install an extra."""
    return f'needs the {extra} extra: run pip install ".[{extra}]" in a clone of unhole'
