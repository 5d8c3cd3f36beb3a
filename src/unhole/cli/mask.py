"""`unhole mask`."""

from typing import Any

from unhole.cli import options as o
from unhole.cli.target import Target, targeted
from unhole.parameters import Finding


@targeted
@o.taking(Finding)
def mask(target: Target, mask: o.MaskPath = None, **arguments: Any) -> None:
    """Write the mask that fill would use, to check and correct."""
    target.run("mask", mask, **arguments)
