"""PNG files. libpng sees only the samples; every other chunk is kept or dropped here."""

import collections
import itertools
import struct
import zlib

import imagecodecs
import numpy as np

from unhole.errors import UnholeError
from unhole.images import losses
from unhole.images.codings import Coding, ColourKey, Palette, pack_rows
from unhole.images.metadata import Metadata, raw_profile
from unhole.images.metadata.exif import read_exif
from unhole.images.metadata.photoshop import IPTC, clean_resources, read_resources, write_resources
from unhole.images.metadata.text import safe_texts
from unhole.images.metadata.xmp import clean_xmp
from unhole.images.picture import Picture, check_header

Chunk = tuple[bytes, bytes]
SIGNATURE = b"\x89PNG\r\n\x1a\n"
XMP, PROFILE = "XML:com.adobe.xmp", "Raw profile type "
KEPT = b"PLTE tRNS iCCP gAMA cHRM sRGB cICP mDCV cLLI mDCv cLLi sBIT bKGD pHYs tIME oFFs pCAL sCAL sTER grAb".split()
TEXTS = b"tEXt", b"zTXt", b"iTXt"
LOST = {b"mkBT": losses.LAYERS, b"caBX": losses.CREDENTIALS, b"gdAT": losses.GAIN}
NO_LOSS = (
    b"IDAT eXIf sPLT prVW mkBS mkTS mkBF".split()
)  # the last four are Fireworks' preview and the index of its layers
COLOUR_TYPES = {1: 0, 2: 4, 3: 2, 4: 6}  # by the number of channels
INFLATED_LIMIT = 2**27  # bytes, for all texts and profiles together


def read(data: bytes, max_pixels: int) -> Picture:
    width, height, bits, kind, _, _, interlace = struct.unpack_from(">IIBBBBB", data, 16)
    check_header(width, height, max_pixels)
    chunks = _split(data)
    found = dict(reversed(chunks))
    if b"acTL" in found:  # the still picture is a frame of its own unless a frame header comes before it
        names = [name for name, _ in chunks]
        frames = names.count(b"fcTL") + (b"fcTL" not in names[: names.index(b"IDAT")])
        check_header(width, height, max_pixels, frames)
    # Declared as grey, a palette picture decodes to its indices.
    bare = [_header(width, height, bits, 0 if kind == 3 else kind, interlace), *(c for c in chunks if c[0] == b"IDAT")]
    samples = np.atleast_3d(imagecodecs.png_decode(b"".join(_join(bare))))
    if bits < 8:
        samples >>= 8 - bits
    key, codings = found.get(b"tRNS", b""), list[Coding]()
    if kind == 3:
        codings.append(Palette.of(np.frombuffer(found[b"PLTE"], np.uint8).reshape(-1, 3), np.frombuffer(key, np.uint8)))
    elif bits < 8:
        alpha = np.where(np.arange(1 << bits) == int.from_bytes(key), 0, 255).astype(np.uint8) if key else None
        codings.append(Palette.of(Palette.ramp(bits).rgb, alpha))
    elif kind in (0, 2) and len(key) == 2 * samples.shape[2]:
        codings.append(ColourKey(np.frombuffer(key, ">u2").astype(samples.dtype)))
    metadata, texts = _read_metadata(chunks, found)
    sizes = collections.Counter[bytes]()
    for name, body in chunks:
        sizes[name] += len(body)
    for name, size in sizes.items():
        if name in LOST:
            losses.note(LOST[name])
        elif size > losses.SMALL and name not in (*KEPT, *TEXTS, *NO_LOSS):
            losses.note_part("chunk", name)
    losses.note_trailer(data[data.find(b"\0\0\0\0IEND", sum(sizes.values()) + 12 * len(chunks)) + 12 :])
    kept = [_header(width, height, bits, kind), *(chunk for chunk in chunks if chunk[0] in KEPT), *texts]
    return Picture.of(samples, *codings, bits=bits, metadata=metadata, details=kept)


def write(picture: Picture, samples: np.ndarray, changed: np.ndarray) -> list[bytes]:
    metadata = picture.metadata
    chunks = list(picture.details or _new_chunks(picture))
    if metadata.icc and not any(name == b"iCCP" for name, _ in chunks):
        chunks.insert(1, (b"iCCP", b"ICC profile\0\0" + zlib.compress(metadata.icc)))
    if metadata.exif:
        chunks.append((b"eXIf", metadata.exif.serialise()))
    if metadata.xmp:
        chunks.append((b"iTXt", XMP.encode() + bytes(5) + metadata.xmp))
    if block := write_resources(metadata.photoshop):
        text = f"\niptc\n{len(block):8}\n" + block.hex("\n", -36) + "\n"
        chunks.append((b"zTXt", f"{PROFILE}iptc\0\0".encode() + zlib.compress(text.encode())))
    stream = _compress(samples, picture.bits)
    return _join(chunks + [(b"IDAT", stream[start : start + 2**20]) for start in range(0, len(stream), 2**20)])


def reshaped(chunks: list[Chunk], samples: np.ndarray, *, plain: bool) -> list[Chunk]:
    """A file's chunks, for samples of another size; and if they are now `plain`, without what held for the old ones."""
    height, width, channels = samples.shape
    bits, kind = (8 * samples.itemsize, COLOUR_TYPES[channels]) if plain else chunks[0][1][8:10]
    stale = (b"PLTE", b"tRNS", b"iCCP", b"sBIT", b"bKGD") if plain else ()
    return [_header(width, height, bits, kind), *(chunk for chunk in chunks[1:] if chunk[0] not in stale)]


def _compress(samples: np.ndarray, bits: int) -> bytes:
    """Rows filtered by libpng and deflated by libdeflate, which is several times as fast as libpng's own zlib."""

    def deflated(rows: np.ndarray, choice: int, level: int) -> bytes:
        room = (rows.nbytes + len(rows)) * 33 // 32 + 4096  # the library's own guess forgets each row's filter byte
        stored = _split(bytes(imagecodecs.png_encode(np.ascontiguousarray(rows), 0, filter=choice, out=room)))
        stream = b"".join(body for name, body in stored if name == b"IDAT")
        return bytes(imagecodecs.deflate_encode(imagecodecs.deflate_decode(stream, out=rows.nbytes + len(rows)), level))

    rows, filters = pack_rows(samples, bits) if bits < 8 else samples, imagecodecs.PNG.FILTER
    trial = rows[np.arange(len(rows)) // 8 % (1 + rows.nbytes // 2**19) == 0]  # bands from all over the picture
    size, best = min(
        (len(deflated(trial, choice, 4)), choice) for choice in (filters.NONE, filters.UP, filters.PAETH, filters.SUB)
    )
    return deflated(rows, best, 9 if size * rows.nbytes < 2**18 * trial.nbytes else 5)  # effort costs by the result


def _header(width: int, height: int, bits: int, kind: int, interlace: int = 0) -> Chunk:
    return b"IHDR", struct.pack(">IIBBxxB", width, height, bits, kind, interlace)


def _new_chunks(picture: Picture) -> list[Chunk]:
    """The header, colours and text of a picture that comes from another format."""
    metadata, (height, width, channels) = picture.metadata, picture.samples.shape
    palette = None if picture.palette is None or picture.palette.is_ramp(picture.bits) else picture.palette
    chunks = [_header(width, height, picture.bits, 3 if palette else COLOUR_TYPES[channels])]
    if metadata.cicp and metadata.cicp != (1, 13) and not metadata.icc:
        chunks.append((b"cICP", bytes([*metadata.cicp, 0, 1])))
    if palette:
        chunks.append((b"PLTE", palette.rgb.tobytes()))
    if metadata.resolution:
        density = (min(round(value / 0.0254), 2**31 - 1) for value in metadata.resolution)
        chunks.append((b"pHYs", struct.pack(">IIB", *density, 1)))
    return chunks + [(b"iTXt", key.encode("latin-1") + bytes(5) + text.encode()) for key, text in metadata.text]


def _read_metadata(chunks: list[Chunk], found: dict[bytes, bytes]) -> tuple[Metadata, list[Chunk]]:
    """The metadata, and the text chunks that can be kept as they are."""
    budget = INFLATED_LIMIT

    def inflate(data: bytes) -> bytes:
        nonlocal budget
        try:
            plain = zlib.decompressobj().decompress(data, budget)
        except zlib.error:
            return b""
        if (budget := budget - len(plain)) <= 0:
            raise UnholeError(f"its text and profiles take more than {INFLATED_LIMIT >> 20} MB")
        return plain

    metadata, texts, kept, profiles = Metadata(), [], [], {}
    for name, body in chunks:
        keyword, _, text = body.partition(b"\0")
        if name not in TEXTS or len(keyword) > 79:
            continue
        if name == b"iTXt":
            rest = text[2:].split(b"\0", 2)[-1]
            text = inflate(rest) if text[:1] == b"\1" else rest
        elif name == b"zTXt":
            text = inflate(text[1:])
        key = keyword.decode("latin-1")
        if key == XMP:
            profiles["xmp"] = text
        elif key.startswith(PROFILE):
            profiles[key.removeprefix(PROFILE).lower()] = raw_profile(text)
        else:
            texts.append((key, text, name, body))
    for key, text, name, body in itertools.compress(texts, safe_texts([text[:2] for text in texts])):
        kept.append((name, body))
        metadata.text.append((key, text.decode("utf-8" if name == b"iTXt" else "latin-1", errors="replace")))

    metadata.exif = read_exif(found.get(b"eXIf") or profiles.get("exif") or profiles.get("app1", b""))
    metadata.xmp = clean_xmp(profiles.get("xmp", b""))
    metadata.icc = inflate(found.get(b"iCCP", b"").partition(b"\0")[2][1:]) or profiles.get("icc", b"")
    iptc = profiles.get("iptc", b"")  # bare, or among Photoshop's resources
    metadata.photoshop = read_resources(profiles.get("8bim", iptc)) | clean_resources({IPTC: (b"", iptc)})
    x, y, unit = struct.unpack_from(">IIB", found.get(b"pHYs", b"").ljust(9, b"\0"))
    metadata.dpi = (x * 0.0254, y * 0.0254) if x and y and unit == 1 else None
    if len(cicp := found.get(b"cICP", b"")) == 4:
        metadata.cicp = cicp[0], cicp[1]
    return metadata, kept


def _split(data: bytes) -> list[Chunk]:
    """The chunks before the end marker. A damaged one is left out, unless the picture needs it."""
    chunks, at = [], len(SIGNATURE)
    while (name := data[at + 4 : at + 8]) != b"IEND":
        end = at + 8 + int.from_bytes(data[at : at + 4])
        if end + 4 > len(data):
            raise UnholeError("it is cut short")
        body = data[at + 8 : end]
        if _checksum(name, body) == data[end : end + 4]:
            chunks.append((name, body))
        elif name[:1].isupper():
            raise UnholeError("its PNG data is damaged")
        at = end + 4
    return chunks


def _join(chunks: list[Chunk]) -> list[bytes]:
    parts = [SIGNATURE]
    for name, body in [*chunks, (b"IEND", b"")]:
        parts += [len(body).to_bytes(4) + name, body, _checksum(name, body)]
    return parts


def _checksum(name: bytes, body: bytes) -> bytes:
    return imagecodecs.deflate_crc32(body, imagecodecs.deflate_crc32(name)).to_bytes(4)
