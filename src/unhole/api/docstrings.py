"""The entries that several public calls share in their docstrings."""

import re
import textwrap
from collections.abc import Callable
from typing import Any, TypeVar

from unhole.parameters import FINDERS

Call = TypeVar("Call", bound=Callable[..., Any])

ENTRIES = {
    "image": """
image : (H, W) or (H, W, C) array, or PIL.Image.Image
    Of any boolean, integer or float type; it is not changed. The channel order is grey, grey and alpha, RGB, or
    RGBA; more channels are data. Reverse OpenCV's BGR with ``image[..., ::-1]``. Floats in the range 0 to 1 are a
    picture, and the result stays in that range; other floats and signed integers are measurements of any range.
    NaN, infinity and values of 1e30 or more in size are never read: in the hole they are filled, and outside it
    they stay.""",
    "picture": """
image : array, PIL.Image.Image or path
    As for `inpaint`. It is not changed.""",
    "mask": """
mask : (H, W) array, PIL.Image.Image or path, optional
    True or white marks the hole, as does any paint on transparent. A path may name LabelMe or COCO JSON.""",
    "masks": """
masks : mask, iterable of masks, or path, optional
    One mask for every frame, as for `inpaint`; or one a frame, where None marks nothing; or the path of a folder or
    a video of them.""",
    "track": """
track : bool, optional
    Follow the object that is marked in the first frame. It needs the select extra.""",
    "finding": f"""
find : str or sequence of str, optional
    What to find and add to the hole:
    {FINDERS}.
    People, bystanders and objects need the `select` extra.
boxes : sequence of (x, y, width, height), optional
    Rectangles to add to the hole.
within : (x, y, width, height), optional
    A rectangle outside which nothing is found.
shadows : bool, optional
    Add the shadows on the ground that touch the foot of the hole.
grow : int, optional
    Widen the hole by this many pixels.
wrap : {{"x", "xy", "none"}}, optional
    The left and right sides meet, as in a panorama; or all four do, as in a tile. By default only a picture whose XMP
    says that it is a full panorama wraps.""",
    "reading": """
invert_mask : bool, optional
    Whether black marks the hole. If it is not given, white does, but a mask file that is mostly white round black
    islands is refused, as is a grey photograph.
label : str, int or a sequence of them, optional
    Take only these labels from a LabelMe or COCO file, or these values from a label image.""",
    "avoid": """
avoid : (H, W) array, PIL.Image.Image or path, optional
    A mask of what must stay, but never be copied from.""",
    "method": """
method : str or path, optional
    A name from `list_methods`, or the path of an exported ``.onnx`` file.""",
    "guides": """
sketch : (H, W) array, PIL.Image.Image or path, optional
    A mask of lines for edges inside the hole to follow.
edges : (H, W) array, PIL.Image.Image or path, optional
    An edited map from `repair_edges`, to paint from in place of the method's own.""",
    "seed": """
seed : int, optional
    Another seed gives another fill. One seed gives one result, on any number of threads.""",
    "options": """
**options
    The method's own, such as ``radius=5`` for ``"telea"``.""",
    "steps": """
mask : (H, W) array, PIL.Image.Image or path, optional
    The damage, in place of what would be found.
damage : bool, optional
    Fill scratches, cracks and dust.
denoise : bool, optional
    Reduce grain and noise.
fading : bool, optional
    Bring back black and white, and take out a colour cast.
find : str, optional
    What finds the damage, as for `inpaint`; ``"infrared"`` suits film scans.
sensitivity : {"low", "normal", "high"}, optional
    How readily a mark is taken for a scratch. "high" finds fainter damage, and may take real things with it.""",
    "model": """
model : path, optional
    An exported colouriser of your own.
hints : (H, W, 3 or 4) array, PIL.Image.Image or path, optional
    Dabs of the right colours, on a transparent layer or on a copy of the picture. Each fills its surface.""",
    "margins": """
left, top, right, bottom : int, optional
    Pixels to add on each side.
aspect : str, float or (width, height), optional
    In place of margins: add evenly to two sides, to reach a ratio such as ``"16:9"``.""",
    "channel_axis": """
channel_axis : int or None, optional
    Which axis of a 3-D array holds the channels, in the image, the mask and the result. None insists on (H, W).""",
    "files": """
source : path
    The picture. Masks match it as it is displayed.
destination : path
    Its suffix chooses the format. It is written whole or not at all.""",
    "writing": """
page : int, optional
    Of a TIFF, the only page to change, counted from 1. By default every page is.
overwrite : bool, optional
    Replace the destination if it exists.
max_pixels : int, optional
    Larger files are refused before they are decoded.""",
}


def documented(call: Call) -> Call:
    """Replace each line of the docstring that is a name in braces with that entry."""

    def entry(line: re.Match[str]) -> str:
        return textwrap.indent(ENTRIES[line[2]].lstrip("\n"), line[1])

    call.__doc__ = call.__doc__ and re.sub(r"(?m)^( *)\{(\w+)\}$", entry, call.__doc__)
    return call
