"""`unhole colorize`."""

from typing import Any

from unhole.cli import options as o
from unhole.cli.target import Target, targeted
from unhole.parameters import Colorizing


@targeted
@o.taking(Colorizing)
def colorize(target: Target, **arguments: Any) -> None:
    """Give a grey or toned photograph plausible colours."""
    target.run("colorize", **arguments)
