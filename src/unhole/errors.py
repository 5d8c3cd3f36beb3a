"""What unhole raises and warns."""


class UnholeError(ValueError):
    """Bad input. The message names the cause, and is meant for the person who gave it."""


class UnholeWarning(UserWarning):
    """The job was done, but not as the caller may expect."""
