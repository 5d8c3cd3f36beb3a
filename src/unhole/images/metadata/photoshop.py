"""Photoshop resources and IPTC records, less their previews."""

import itertools
import struct

from unhole.images import losses
from unhole.images.metadata.text import are_plain, is_plain
from unhole.images.previews import holds_picture

IPTC = 0x0404
TEXTS = {0x3F0, 0x40B}  # caption, URL
SAFE = {
    *(0x3ED, 0x406, 0x40A),  # resolution, quality, copyright
    *(0x425, 0x428),  # digest, pixel shape
    *(0x408, 0x40D, 0x419, 0x41A, 0x41E, 0x421, *range(0x7D0, 0xBB8)),  # guides, light, slices, version, paths
    *(*range(0x3F3, 0x3F9), 0x426, 0x42F, 0x43A, 0x43B, 0x2710),  # print settings
}

Resources = dict[int, tuple[bytes, bytes]]  # the name and the value of each


def read_resources(block: bytes) -> Resources:
    """The safe resources of a Photoshop block."""
    resources, at = {}, 0
    while block.startswith(b"8BIM", at) and at + 12 <= len(block):
        number, length = struct.unpack_from(">HB", block, at + 4)
        name = block[at + 7 : at + 7 + length]
        at += 12 + length // 2 * 2
        size = int.from_bytes(block[at - 4 : at])
        resources[number] = name, block[at : at + size]
        at += size + size % 2
    return clean_resources(resources)


def clean_resources(resources: Resources) -> Resources:
    kept = {number: item for number, item in resources.items() if _is_safe(number, item[1])}
    if IPTC in resources and (records := clean_iptc(resources[IPTC][1])):
        kept = {IPTC: (resources[IPTC][0], records)} | kept
    return kept


def _is_safe(number: int, value: bytes) -> bool:
    return is_plain(value) if number in TEXTS else number in SAFE and not holds_picture(value)


def write_resources(resources: Resources) -> bytes:
    return b"".join(
        struct.pack(f">4sH{len(name) // 2 * 2 + 2}pI", b"8BIM", number, name, len(value))
        + value
        + bytes(len(value) % 2)
        for number, (name, value) in resources.items()
    )


def clean_iptc(block: bytes) -> bytes:
    """The envelope and the description, without the rasterised caption (2:125) and the preview (2:200 on)."""
    datasets, at = [], 0
    while block.startswith(b"\x1c", at) and at + 5 <= len(block):
        record, number, size = struct.unpack_from(">BBH", block, at + 1)
        if size >= 0x8000:  # the size of the size
            size = size - 0x8000 + int.from_bytes(block[at + 5 : at + 5 + size - 0x8000])
        dataset = block[at : at + 5 + size]
        if record <= 2 and number not in (125, 200, 201, 202):
            datasets.append(dataset)
        at += 5 + size
    verdicts = are_plain([dataset[5:] for dataset in datasets])
    if not all(verdicts):
        losses.note("encoded data in IPTC")
    return b"".join(itertools.compress(datasets, verdicts))
