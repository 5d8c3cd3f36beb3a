"""What each job takes, defined once. The jobs inherit these fields; the command and the HTTP forms are built from them.

Nothing heavy is imported here, because `unhole --help` reads it.
"""

from __future__ import annotations

import dataclasses
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any, Final, Literal, NamedTuple

if TYPE_CHECKING:
    from collections.abc import Sequence
    from os import PathLike

    from unhole.images.masks import AnyMask

# A `choice` is one of its `choices`. A `mask` is a file to an interface. A `network` is a name or a path.
Kind = Literal["flag", "count", "text", "texts", "choice", "box", "boxes", "mask", "network"]
FINDERS = (
    "people, bystanders, object:CLASS, wires, text, scratches, dust, alpha, infrared, nodata, value:N or color:#RRGGBB"
)
SENSITIVITIES = "low", "normal", "high"


class Parameter(NamedTuple):
    name: str
    kind: Kind
    default: Any  # if it is None, None may be given too
    help: str
    placeholder: str | None  # for the value, in a line of help
    choices: tuple[str, ...]


def parameters_of(*records: type) -> dict[str, Parameter]:
    fields = [field for record in records for field in dataclasses.fields(record) if field.metadata]
    return {field.name: Parameter(field.name, default=field.default, **field.metadata) for field in fields}


def parameter(kind: Kind, default: Any, help: str, placeholder: str | None = None, *choices: str) -> Any:
    about = {"kind": kind, "help": help, "placeholder": placeholder, "choices": choices}
    return dataclasses.field(default=default, metadata=about)


AVOID: Final = "mask", None, "A mask of what must stay but never be copied from."
INVERT: Final = "flag", None, "Whether black marks the hole. Unless one is given, a mostly white mask is refused."
LABEL: Final = (
    "texts",
    (),
    "Take only this label from a LabelMe or COCO file, or this value from a label image.",
    "NAME",
)
MARGIN: Final = "count", 0, "Pixels to add on this side."
METHOD: Final = "network", "auto", "A name from 'unhole methods', lama, migan, or an .onnx file."
SEED: Final = "count", 0, "Another seed gives another fill."


@dataclass(frozen=True, kw_only=True)
class Finding:
    find: str | Sequence[str] = parameter("texts", (), f"What to find: {FINDERS}.", "WHAT")
    boxes: Sequence[Sequence[int]] = parameter("boxes", (), "A rectangle to remove.", "X,Y,W,H")
    within: Sequence[int] | None = parameter("box", None, "Find nothing outside this rectangle.", "X,Y,W,H")
    shadows: bool = parameter("flag", False, "Add the shadows that what is removed casts on the ground.")
    grow: int = parameter("count", 0, "Widen the hole by this many pixels.")
    invert_mask: bool | None = parameter(*INVERT)
    label: str | int | Sequence[str | int] = parameter(*LABEL)
    avoid: AnyMask | None = parameter(*AVOID)
    wrap: str | None = parameter(
        "choice",
        None,
        "Its sides meet (x), or it is a tile (xy). By default, as its XMP says.",
        None,
        "x",
        "xy",
        "none",
    )


@dataclass(frozen=True, kw_only=True)
class Removing:
    sketch: AnyMask | None = parameter("mask", None, "Lines for edges inside the hole to follow.")
    edges: AnyMask | None = parameter("mask", None, "An edited map from 'unhole edges', for edge-fsm to paint from.")
    method: str | PathLike[str] = parameter(*METHOD)
    seed: int = parameter(*SEED)


@dataclass(frozen=True, kw_only=True)
class Restoring:
    damage: bool = parameter("flag", True, "Fill scratches, cracks and dust.")
    denoise: bool = parameter("flag", True, "Reduce grain and noise.")
    fading: bool = parameter("flag", True, "Bring back black and white, and take out a colour cast.")
    find: str = parameter("text", "scratches", "What finds the damage; infrared suits film.", "WHAT")
    sensitivity: str = parameter("choice", "normal", "How readily a mark is taken for a scratch.", None, *SENSITIVITIES)
    invert_mask: bool | None = parameter(*INVERT)
    label: str | int | Sequence[str | int] = parameter(*LABEL)
    avoid: AnyMask | None = parameter(*AVOID)
    seed: int = parameter(*SEED)


@dataclass(frozen=True, kw_only=True)
class Colorizing:
    model: str | PathLike[str] | None = parameter("network", None, "An exported colour-net of your own.")
    hints: AnyMask | None = parameter("mask", None, "A picture with dabs of the right colours, each to fill a surface.")
    avoid: AnyMask | None = parameter("mask", None, "A mask of what must stay as it is.")


@dataclass(frozen=True, kw_only=True)
class Extending:
    left: int = parameter(*MARGIN)
    top: int = parameter(*MARGIN)
    right: int = parameter(*MARGIN)
    bottom: int = parameter(*MARGIN)
    aspect: str | float | tuple[float, float] | None = parameter(
        "text", None, "Add to both sides, or above and below, to reach this width over height.", "W:H"
    )
    method: str | PathLike[str] = parameter(*METHOD)
    avoid: AnyMask | None = parameter("mask", None, "A mask of what must not be copied into the margins.")
    seed: int = parameter(*SEED)


@dataclass(frozen=True, kw_only=True)
class Unblending:
    avoid: AnyMask | None = parameter(*AVOID)
    seed: int = parameter(*SEED)
