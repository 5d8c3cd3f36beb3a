"""Read and write pictures with everything kept but the hole, and read masks."""

from unhole.images.files import (
    check_destination,
    check_format,
    decode_picture,
    encode_picture,
    read_picture,
    write_picture,
)
from unhole.images.masks import decode_mask, mask_of, read_mask
from unhole.images.memory import from_array, from_pillow, to_pillow
from unhole.images.pages import each_page
from unhole.images.picture import MAX_PIXELS, Picture
from unhole.images.reshape import Edit, Reshape

__all__ = [
    "MAX_PIXELS",
    "Edit",
    "Picture",
    "Reshape",
    "check_destination",
    "check_format",
    "decode_mask",
    "decode_picture",
    "each_page",
    "encode_picture",
    "from_array",
    "from_pillow",
    "mask_of",
    "read_mask",
    "read_picture",
    "to_pillow",
    "write_picture",
]
