"""Methods by name. A method's code is imported only when it is asked for."""

import dataclasses
import functools
import os
import pkgutil
from pathlib import Path
from typing import Any

from unhole import checks
from unhole.errors import UnholeError
from unhole.methods.base import Method, Traits
from unhole.methods.classical import CLASSICAL, SEEDED
from unhole.methods.downloaded import DOWNLOADED, download, is_cached
from unhole.methods.options import Option, options_of
from unhole.methods.trainable import RECIPES
from unhole.runtime import WEIGHTS

UNHOLE_NET = Traits(
    "unhole-net",
    "network",
    "after Edge+FSM",
    "The shipped network alone: large holes come out soft",
    context=64,
    rgb=True,
    multiple=32,
    max_side=576,
    sketch=True,
)
AUTO = dataclasses.replace(
    UNHOLE_NET, name="auto", family="default", summary="The shipped network, with full-resolution detail", refine=True
)
EDGE_FSM = dataclasses.replace(
    Traits.of_network("edge-fsm", multiple=64, max_side=256, edges=True),
    paper="Edge+FSM 2022",
    summary="A small network that repairs edges, then paints from them; softer than auto",
)

# With what runs each: an ONNX file, or a function as "module:name".
_ENTRIES: list[tuple[Traits, Path | str]] = [
    (AUTO, WEIGHTS / "unhole-net.onnx"),
    (UNHOLE_NET, WEIGHTS / "unhole-net.onnx"),
    (EDGE_FSM, WEIGHTS / "edge-fsm.onnx"),
    *CLASSICAL,
]
METHODS = {traits.name: (traits, source) for traits, source in _ENTRIES}

# All that `unhole train` takes: the networks that fill, and three that do other jobs.
TRAINABLE = RECIPES | {
    "scratch-net": "unhole.networks.mark_net:ScratchNetRecipe",
    "stroke-net": "unhole.networks.mark_net:StrokeNetRecipe",
    "colour-net": "unhole.networks.colour_net:ColourNetRecipe",
}


# What runs when someone asks, in IOPaint's way, for one of its erasing models that unhole cannot run now.
STAND_INS = dict.fromkeys(("lama", "anime-lama", "ldm", "zits", "mat", "fcf", "manga", "migan"), "auto")
STAND_INS["cv2"] = "telea"


def runnable() -> dict[str, Traits]:
    """The methods that need no download, training or option."""
    cached = {name: model.traits for name, model in DOWNLOADED.items() if is_cached(name)}
    return {name: traits for name, (traits, _) in METHODS.items() if traits.needs is None} | cached


def find(name: str | os.PathLike[str], /, **options: Any) -> Method:
    """The method with this name, or the exported network at this path, with its options bound."""
    name = str(name)
    traits, source = METHODS.get(name, (None, Path(name)))
    if name in DOWNLOADED:
        traits, source = DOWNLOADED[name].traits, download(name)
    if traits is None and name in RECIPES:
        raise UnholeError(
            f"{name} comes without weights. Run 'unhole train {name} --data FOLDER --out RUN', "
            "then give RUN/model.onnx as the method."
        )
    if traits is None and not name.lower().endswith(".onnx"):
        names = [*METHODS, *DOWNLOADED]
        raise UnholeError(
            f"There is no method {name!r}.{checks.nearest(name, names)} "
            f"Give one of {', '.join(names)}, or an exported .onnx file."
        )
    if isinstance(source, Path):
        from unhole.methods import neural

        network = neural.load(source)
        traits, fill = traits or network.traits, network.fill
    else:
        fill = pkgutil.resolve_name(source)
    assert traits is not None
    accepted = options_of(fill)
    checks.names(traits.name, options, accepted)
    return Method(traits, functools.partial(fill, **{key: accepted[key].checked(options[key]) for key in options}))


def options(name: str) -> dict[str, Option]:
    """A named method's options. Networks have none, and none is loaded."""
    source = METHODS[name][1] if name in METHODS else None
    return options_of(pkgutil.resolve_name(source)) if isinstance(source, str) else {}


def uses_seed(traits: Traits) -> bool:
    """Whether another seed can give another result. Thin holes and exact fills may come out the same."""
    return traits.rgb or traits.name in SEEDED
