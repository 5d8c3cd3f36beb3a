"""`unhole fill`."""

from typing import Any

from unhole.cli import options as o
from unhole.cli.target import Target, targeted
from unhole.parameters import Finding, Removing


@targeted
@o.taking(Finding, Removing)
def fill(
    target: Target, mask: o.MaskPath = None, changes: o.Changes = None, library: o.Library = None, **arguments: Any
) -> None:
    """Remove what a mask marks, or what is found."""
    target.run("fill", mask, **arguments, options=o.settings(changes) | ({"library": library} if library else {}))
