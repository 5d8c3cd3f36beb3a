"""`unhole compare`."""

import warnings
from pathlib import Path
from typing import Annotated, Any

from typer import Argument, Option

import unhole
from unhole.cli import options as o
from unhole.parameters import Finding, Removing
from unhole.runtime import devices


@o.taking(Finding, Removing, only=("grow", "invert_mask", "label", "avoid", "seed"))
def compare(
    image: Annotated[Path, Argument(metavar="IMAGE", help="As for fill.")],
    mask: Annotated[Path, Argument(metavar="MASK", help="As for fill.")],
    output: Annotated[Path, Option("--output", "-o", help="The sheet; its suffix chooses the format.")],
    method: Annotated[list[str] | None, Option(help="A name or an .onnx file; repeat it. By default, all.")] = None,
    library: o.Library = None,
    size: Annotated[int, Option(min=64, max=4096, help="The longest side of a tile.")] = 512,
    device: o.Device = None,
    overwrite: o.Overwrite = False,
    **arguments: Any,
) -> None:
    """Draw a sheet of what each method makes of a hole, with its time."""
    import numpy as np

    from unhole import comparison, images
    from unhole.images.masks import for_picture
    from unhole.jobs.find import Find
    from unhole.jobs.remove import Remove
    from unhole.methods import registry

    devices.use(device)
    images.check_destination(None, output, overwrite=overwrite)
    borrowers = [name for name, (traits, _) in registry.METHODS.items() if traits.needs == "library"]
    jobs, seed = [], arguments.pop("seed")
    for name in method or unhole.list_methods() + (borrowers if library else []):
        if name in borrowers and not (library and library.is_dir()):  # say so now, not after all the others have run
            raise unhole.UnholeError(f"{name} needs --library with a folder of photographs.")
        jobs.append(Remove(method=name, seed=seed, options={"library": library} if name in borrowers else {}))
    picture, tiles = images.read_picture(image), []
    marks = Find(**arguments).marks(picture, for_picture(mask, image.absolute()))
    warnings.simplefilter("once", unhole.UnholeWarning)
    for tile in comparison.tiles(picture, marks, jobs, size):
        tiles.append(tile)
        if tile[2] is not None:
            print(f"{tile[1]:<18}{tile[2]:8.3f} s", flush=True)
    drawn = images.from_array(comparison.draw(tiles))
    images.write_picture(drawn, drawn.pixels, np.ones(drawn.pixels.shape[:2], bool), output, overwrite=overwrite)
