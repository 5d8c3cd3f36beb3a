"""Draw the README's picture: python examples/before_after.py"""

from pathlib import Path

from PIL import Image

import unhole

here = Path(__file__).parent
before = Image.open(here / "rocket.jpg")
sheet = Image.new("RGB", (2 * before.width + 8, before.height), "white")
sheet.paste(before)
sheet.paste(unhole.inpaint(before, here / "rocket-mask.png"), (before.width + 8, 0))
sheet.save(here.parent / "docs" / "before-after.jpg", quality=92, subsampling=0)
