"""`unhole restore`."""

from typing import Annotated, Any

from typer import Option

from unhole.cli import options as o
from unhole.cli.target import Target, targeted
from unhole.parameters import Restoring

Damage = Annotated[str | None, Option(help="The damage, in place of what is found; or a folder of masks.")]


@targeted
@o.taking(Restoring)
def restore(target: Target, mask: Damage = None, **arguments: Any) -> None:
    """Repair an old photograph: damage, noise and fading."""
    target.run("restore", mask, **arguments)
