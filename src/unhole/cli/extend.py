"""`unhole extend`."""

from typing import Any

from unhole.cli import options as o
from unhole.cli.target import Target, targeted
from unhole.errors import UnholeError
from unhole.parameters import Extending


@targeted
@o.taking(Extending)
def extend(target: Target, changes: o.Changes = None, **arguments: Any) -> None:
    """Continue a picture past its borders."""
    if not any(arguments[name] for name in ("left", "top", "right", "bottom", "aspect")):
        raise UnholeError("Say how far: give --left, --top, --right, --bottom or --aspect.")
    target.run("extend", **arguments, options=o.settings(changes))
