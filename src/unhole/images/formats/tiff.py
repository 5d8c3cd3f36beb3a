"""TIFF files. Only the strips or tiles at the hole are compressed again."""

import io
import itertools
import struct
from typing import Any, NamedTuple

import imagecodecs
import numpy as np
import tifffile

from unhole.errors import TooLarge, UnholeError
from unhole.images.codings import Coding, Flipped, Palette, Premultiplied, Widened, pack_rows
from unhole.images.formats import RAW
from unhole.images.metadata import Metadata
from unhole.images.metadata.directory import BYTE, LONG, LONG8, SHORT, UNDEFINED, Directory, entries, read_directory
from unhole.images.metadata.exif import IPTC_TAG, clean_tags
from unhole.images.metadata.photoshop import IPTC, clean_resources, read_resources, write_resources
from unhole.images.metadata.xmp import clean_xmp
from unhole.images.picture import COLOUR_CHANNELS, Colour, Pages, Picture, check_header, check_page

WIDTH, HEIGHT, BITS, COMPRESSION, PHOTOMETRIC, FILL_ORDER, SAMPLES, ROWS = 256, 257, 258, 259, 262, 266, 277, 278
FAX_OPTIONS, PREDICTOR, COLOUR_MAP, EXTRA_SAMPLES, SAMPLE_FORMAT, JPEG_TABLES = 292, 317, 320, 338, 339, 347
XMP, PHOTOSHOP, ICC = 700, 34377, 34675
# The tags that say how samples are stored. All others describe the picture.
LAYOUT = {*range(254, 260), 262, 266, 277, 278, 280, 281, 284, 292, 293, 317, 320, 322, 323, 332, *range(338, 342)}
LAYOUT |= {347, 512, *range(529, 533), 32997, 32998, 50674}
OLD_JPEG, JPEG, DEFLATE, WEBP = 6, 7, 8, 50001
MOSAICS = 32803, 34892  # the photometrics of a sensor's own data
MAX_PAGES = 20_000
FAX = {2: "tiff_ccitt", 3: "group3", 4: "group4"}
LOSSLESS = {1, 5, DEFLATE, 32773, 32946, 34925, 50000}  # none, LZW, Deflate, PackBits, Deflate, LZMA, Zstandard


class Layout(NamedTuple):
    tags: Directory
    block: tuple[int, int, int]  # the height, width and channels of one strip or tile
    tiled: bool
    pieces: list[memoryview]  # their compressed data, if they come from a file
    big: bool = False


class Page(NamedTuple):
    """One directory of a file, with its samples still compressed."""

    metadata: Metadata
    layout: Layout
    at: int = 0  # where the directory was found


def read(data: bytes, max_pixels: int, number: int | None = None) -> Picture:
    """The only page, or the page with this number, from 1."""
    with tifffile.TiffFile(io.BytesIO(data)) as file:
        first, found = file.pages.first, _full_pages(file)
        if file.is_dng or first.photometric in MOSAICS or (first.subifds and _is_preview(first)):
            raise UnholeError(RAW)
        check_header(first.imagewidth, first.imagelength, max_pixels, len(found) if number is None else 1)
        stacked = (file.imagej_metadata or {}).get("images", 1)  # ImageJ may write one directory for a whole stack
        if stacked > len(found) or any(page.imagedepth > 1 for page in found):
            raise UnholeError("its slices are stored as one volume; save it with a page for each slice")
        check_page(number or 1, len(found))
        word = file.byteorder + ("Q" if file.is_bigtiff else "I")
        if struct.unpack_from(word, data, file.pages.next_page_offset or 0)[0] + 2 > len(data):
            raise UnholeError("it is cut short")
        stored, budget = [], 2 * len(data) + 2**24  # pages that share their parts must not multiply the file
        for page in found:
            stored.append(_stored(page, data))
            budget -= sum(map(len, stored[-1].layout.pieces)) + sum(tag.valuebytecount for tag in page.tags)
            if budget < 0 < len(found) - 1:
                raise UnholeError("its pages overlap")
        index = (number or 1) - 1
        picture = _decoded(found[index], stored[index], max_pixels)
    picture.pages = Pages(index + 1, stored) if len(stored) > 1 else None
    return picture


def read_page(data: bytes, stored: Page, max_pixels: int) -> Picture:
    """Another page of a file that `read` has been through."""
    with tifffile.TiffFile(io.BytesIO(data), is_ome=False) as file:
        file.filehandle.seek(stored.at)
        return _decoded(tifffile.TiffPage(file, index=0), stored, max_pixels)


def write(picture: Picture, samples: np.ndarray, changed: np.ndarray) -> list[bytes]:
    pages = list(picture.pages.stored) if picture.pages else []
    number = picture.pages.number if picture.pages else 1
    pages[number - 1 : number] = [compressed(picture, samples, changed)]
    directories = [_tags(page) for page in pages]
    pieces = [piece for page in pages for piece in page.layout.pieces]
    big, head = any(page.layout.big for page in pages) or sum(map(len, pieces)) > 2**32 - 2**27, b""
    for _ in range(2):  # the first round finds where the samples start. ImageJ needs those of all pages in one run
        start = len(head)
        for tags, page in zip(directories, pages, strict=True):
            sizes = [len(piece) for piece in page.layout.pieces]
            starts = ((start + np.cumsum(sizes) - sizes) * np.sign(sizes)).tolist()  # an empty piece is at 0
            for tag, values in zip((324, 325) if page.layout.tiled else (273, 279), (starts, sizes), strict=True):
                tags.put(tag, LONG8 if big else LONG, values)
            start += sum(sizes)
        head = directories[0].serialise(*directories[1:], big=big)
    return [head, *pieces]


def compressed(picture: Picture, samples: np.ndarray, changed: np.ndarray) -> Page:
    layout = picture.details or _new_layout(picture)
    (tall, wide, deep), (height, width, channels) = layout.block, samples.shape
    pieces: list[Any] = []
    corners = itertools.product(range(0, channels, deep), range(0, height, tall), range(0, width, wide))
    for index, (channel, top, left) in enumerate(corners):
        piece = layout.pieces[index] if layout.pieces else None
        hole = changed[top : top + tall, left : left + wide]
        if piece is None or hole.any():
            block = samples[top : top + tall, left : left + wide, channel : channel + deep]
            piece = _compress(block, hole, piece, layout, picture.bits)
        pieces.append(piece)
    return Page(picture.metadata, layout._replace(pieces=pieces))


def _full_pages(file: Any) -> list[Any]:
    """The first page, and the others that are no reduced copy."""
    pages = {page.offset: page.aspage() for page in itertools.islice(file.pages, MAX_PAGES + 1)}
    if len(pages) > MAX_PAGES:
        raise UnholeError(f"it has more than {MAX_PAGES:,} pages")
    return [page for index, page in enumerate(pages.values()) if not (index and page.is_reduced)]


def _is_preview(page: Any) -> bool:
    """Whether a page with others under it only stands for them, as in a raw file."""
    return page.is_reduced or not page.imagewidth


def _stored(page: Any, data: bytes) -> Page:
    big, order = page.parent.is_bigtiff, page.parent.byteorder
    spans = list(zip(page.dataoffsets, page.databytecounts, strict=True))
    values = [(start, size) for _, _, start, size in entries(data, page.offset, order, big=big)]
    if len(spans) < np.prod(page.chunked) or any(at + size > len(data) for at, size in [*spans, *values]):
        raise UnholeError("it is cut short")
    tags = read_directory(data, page.offset)
    size = (page.tilelength, page.tilewidth) if page.is_tiled else (page.rowsperstrip, page.imagewidth)
    pieces = [memoryview(data)[start : start and start + length] for start, length in spans]  # an empty one is at 0
    layout = Layout(_storing(tags, page), (*size, page.shaped[-1]), page.is_tiled, pieces, big)
    return Page(_read_metadata(tags, data), layout, page.offset)


def _decoded(page: Any, stored: Page, max_pixels: int) -> Picture:
    check_header(page.imagewidth, page.imagelength, max_pixels)
    if page.dtype is None or page.dtype.kind not in "buif" or not isinstance(page.bitspersample, int):
        raise UnholeError("its type of sample is not supported")
    if (values_held := max(page.size, np.prod(page.chunks, dtype=float))) > max(8 * max_pixels, 2**24):
        message = f"its {page.samplesperpixel} channels or its tiles go over the limit of {max_pixels:,}"
        raise TooLarge(message, int(values_held) // 8 + 1)
    planes = page.asarray(squeeze=False)[:, 0]
    samples = planes[0] if len(planes) == 1 else np.moveaxis(planes[..., 0], 0, -1)
    samples = samples.astype(np.uint8) if samples.dtype == bool else samples
    codings, channels = _interpret(page, samples)
    return Picture.of(
        samples,
        *codings,
        channels=channels,
        bits=page.bitspersample,
        metadata=stored.metadata,
        lossless=page.compression not in (OLD_JPEG, JPEG),
        details=stored.layout if page.compression in {*LOSSLESS, *FAX, JPEG, WEBP} else None,
    )


def _tags(page: Page) -> Directory:
    metadata = page.metadata
    if page.layout.tags.numbers(COMPRESSION) == (OLD_JPEG,):  # its tables lie outside its strips
        raise UnholeError("a page in TIFF's obsolete kind of JPEG cannot be kept as it is; fill all pages")
    tags = metadata.as_tags().without(LAYOUT)
    tags.fields |= page.layout.tags.fields
    resources = write_resources(metadata.photoshop) if metadata.photoshop.keys() - {IPTC} else b""
    for tag, kind, value in ((XMP, BYTE, metadata.xmp), (PHOTOSHOP, BYTE, resources), (ICC, UNDEFINED, metadata.icc)):
        if value:
            tags.put(tag, kind, value)
    return tags


def _storing(tags: Directory, page: Any) -> Directory:
    """The tags that say how samples are stored. They are written again, so they must say what tifffile took them to."""
    storing = tags.without([tag for tag in tags.fields if tag not in LAYOUT or tag not in page.tags])
    for tag, taken in ((COMPRESSION, page.compression), (PREDICTOR, page.predictor), (FILL_ORDER, page.fillorder)):
        if (storing.numbers(tag)[:1] or (1,)) != (taken,):
            raise UnholeError("its TIFF header is damaged")
    return storing


def _interpret(page: Any, samples: np.ndarray) -> tuple[list[Coding], tuple[Colour, int | None] | None]:
    """The codings of the samples, and what the channels mean."""
    bits, count, photometric = page.bitspersample, samples.shape[2], int(page.photometric)
    if photometric == 3 and count == 1:
        table = page.colormap.T[: 1 << bits]
        return [Palette.of((table >> 8 if table.max() > 255 else table).astype(np.uint8))], None
    if bits < 8 and count == 1:
        return [Palette(Palette.ramp(bits).table[:: -1 if photometric == 0 else 1])], None
    if bits < 8 or photometric == 3:
        raise UnholeError(f"TIFF with {count} samples of {bits} bits and photometric {photometric} is not supported")

    colours: dict[int, Colour] = {0: "grey", 1: "grey", 2: "rgb", 5: "cmyk"}
    colour = "rgb" if photometric == 6 and page.compression in (OLD_JPEG, JPEG) else colours.get(photometric, "data")
    leading = COLOUR_CHANNELS.get(colour, count - len(page.extrasamples))
    extras = [int(kind) for kind in page.extrasamples][: max(0, count - leading)]
    alpha = next((leading + index for index, kind in enumerate(extras) if kind in (1, 2)), None)
    if count < leading or (colour == "grey" and count > 2):
        colour = "data"
    codings: list[Coding] = [Widened(bits)] if 8 < bits < 16 and samples.dtype.kind == "u" else []
    if samples.dtype.kind == "u" and photometric in (0, 8):
        flips, top = np.zeros(count, samples.dtype), np.iinfo(samples.dtype).max
        flips[slice(1) if photometric == 0 else slice(1, 3)] = top if photometric == 0 else top // 2 + 1
        codings.append(Flipped(flips))
    if alpha is not None and extras[alpha - leading] == 1:
        codings.append(Premultiplied(leading, alpha))
    return codings, (colour, alpha)


def _read_metadata(tags: Directory, data: bytes) -> Metadata:
    values = {tag: item.value for tag, item in tags.fields.items()}
    return Metadata(
        exif=clean_tags(tags.without({*LAYOUT, IPTC_TAG}), data),
        icc=values.get(ICC, b""),
        xmp=clean_xmp(values.get(XMP, b"")),
        photoshop=read_resources(values.get(PHOTOSHOP, b""))
        | clean_resources({IPTC: (b"", values.get(IPTC_TAG, b""))}),
    )


def _new_layout(picture: Picture) -> Layout:
    """Deflate in strips, for a picture that comes from another format or compression."""
    samples, tags = picture.samples, Directory(picture.metadata.exif.order)
    height, width, channels = samples.shape
    palette = None if picture.palette is None or picture.palette.is_ramp(picture.bits) else picture.palette
    rows = min(height, 1 + 2**18 // samples[0].nbytes)
    for tag, value in ((WIDTH, width), (HEIGHT, height), (ROWS, rows)):
        tags.put(tag, LONG, [value])
    extras = range(COLOUR_CHANNELS.get(picture.colour, 1), channels)
    for tag, values in {
        BITS: [picture.bits] * channels,
        COMPRESSION: [DEFLATE],
        PHOTOMETRIC: [3 if palette else {"rgb": 2, "cmyk": 5}.get(picture.colour, 1)],
        SAMPLES: [channels],
        PREDICTOR: [2] if samples.dtype.kind != "f" and not picture.palette else [],
        COLOUR_MAP: [] if palette is None else _colour_map(palette, picture.bits),
        EXTRA_SAMPLES: [2 if channel == picture.alpha else 0 for channel in extras],
        SAMPLE_FORMAT: {"i": [2], "f": [3]}.get(samples.dtype.kind, []) * channels,
    }.items():
        if values:
            tags.put(tag, SHORT, values)
    return Layout(tags, (rows, width, channels), False, [])


def _colour_map(palette: Palette, bits: int) -> list[int]:
    return (np.pad(palette.rgb, ((0, (1 << bits) - len(palette.rgb)), (0, 0))).T.ravel() * np.uint16(257)).tolist()


def _compress(block: np.ndarray, hole: np.ndarray, old: memoryview | None, layout: Layout, bits: int) -> Any:
    """One strip or tile, in the file's own compression."""
    tags = layout.tags
    (compression,), (predictor,) = tags.numbers(COMPRESSION)[:1] or (1,), tags.numbers(PREDICTOR)[:1] or (1,)
    if compression == JPEG:
        return _rewrite_jpeg(block, hole, bytes(old or b""), tags)
    if layout.tiled:
        block = np.pad(block, [(0, more) for more in np.subtract(layout.block, block.shape)])
    if compression == WEBP:
        return imagecodecs.webp_encode(np.ascontiguousarray(block), lossless=True)
    out = io.BytesIO()
    if compression in FAX:
        from PIL import Image

        options = {tag: tags.numbers(tag)[0] for tag in (FAX_OPTIONS,) if tags.numbers(tag)} | {ROWS: len(block)}
        Image.fromarray(block[..., 0] > 0).save(out, "TIFF", compression=FAX[compression], tiffinfo=options)
    else:
        block = pack_rows(block, bits)[..., None] if bits != 8 * block.itemsize else block
        tifffile.imwrite(
            out,
            block if block.shape[2] > 1 else block[..., 0],
            byteorder=tags.order,  # type: ignore[arg-type]
            photometric="minisblack",
            planarconfig="contig" if block.shape[2] > 1 else None,
            compression=compression,
            predictor=predictor if compression != 1 else 1,
            rowsperstrip=len(block),
            metadata=None,
        )
    single = read_directory(out.getvalue())
    (start,), (size,) = single.numbers(273), single.numbers(279)
    piece = out.getvalue()[start : start + size]
    return imagecodecs.bitorder_encode(piece) if tags.numbers(FILL_ORDER) == (2,) else piece


def _rewrite_jpeg(block: np.ndarray, hole: np.ndarray, old: bytes, tags: Directory) -> bytes:
    from unhole.images.formats.jpeg.blocks import Blocks
    from unhole.images.formats.jpeg.segments import join, read_frame, split

    shared = split(tags.fields[JPEG_TABLES].value)[:-1] if JPEG_TABLES in tags.fields else []
    segments = shared + split(old)
    frame = read_frame(segments)
    frame = frame._replace(space="YCbCr" if tags.numbers(PHOTOMETRIC) == (6,) and block.shape[2] == 3 else "RGB")
    padding = [(0, max(0, frame.height - len(block))), (0, max(0, frame.width - block.shape[1]))]
    block, hole = np.pad(block, [*padding, (0, 0)], mode="edge"), np.pad(hole, padding, mode="edge")
    return join(Blocks.read(frame, segments).rewrite(block, hole))
