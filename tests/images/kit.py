"""Pictures, files and checks that the tests of the file layer share."""

import base64
import io
import struct
import zlib

import numpy as np
from PIL import Image, ImageCms

from unhole.images import read_picture, write_picture

ICC = ImageCms.ImageCmsProfile(ImageCms.createProfile("sRGB")).tobytes()
LOSSLESS = (".png", ".tif", ".webp", ".avif", ".heic", ".bmp")
WITH_METADATA = (".jpg", ".png", ".tif", ".webp", ".avif", ".heic")


def noise(shape=(40, 60, 3), dtype=np.uint8, top=None):
    values = np.random.default_rng(1).random(shape)
    if np.dtype(dtype).kind == "f":
        return (values * 8400 - 400).astype(dtype)
    return (values * (top or np.iinfo(dtype).max + 1)).astype(dtype)


def scene(height=40, width=60, channels=3, grain=4):
    """Smooth waves with a little grain, like a photograph to a lossy codec."""
    y, x, c = np.ogrid[:height, :width, :channels]
    waves = 128 + 60 * np.sin(x / 17 + c) + 40 * np.cos(y / 13 + 2 * c)
    return (waves + np.random.default_rng(2).normal(0, grain, (height, width, 1))).clip(0, 255).astype(np.uint8)


def encoded(image, kind, **options):
    out = io.BytesIO()
    (image if isinstance(image, Image.Image) else Image.fromarray(image)).save(out, kind, **options)
    return out.getvalue()


def opened(path):
    """The file as Pillow sees it."""
    import pillow_heif

    pillow_heif.register_heif_opener()
    image = Image.open(io.BytesIO(path.read_bytes()))
    image.getexif()
    return image


def box(shape, top=10, left=20, size=8):
    hole = np.zeros(shape[:2], bool)
    hole[top : top + size, left : left + size] = True
    return hole


def refill(source, suffix=None, value=None, hole=None):
    """Paint a hole with one value, by default the first pixel's. Gives the new file, its pixels, and the hole."""
    picture = read_picture(source)
    hole = box(picture.pixels.shape) if hole is None else hole
    filled = picture.pixels.copy()
    filled[hole] = filled[0, 0] if value is None else value
    destination = source.with_name(f"{source.stem}-out{suffix or source.suffix}")
    write_picture(picture, filled, hole, destination)
    return destination, filled, hole


def xmp(attributes="", elements=""):
    return (
        '<?xpacket begin="" id="W5M0MpCehiHzreSzNTczkc9d"?><x:xmpmeta xmlns:x="adobe:ns:meta/">'
        '<rdf:RDF xmlns:rdf="http://www.w3.org/1999/02/22-rdf-syntax-ns#"><rdf:Description rdf:about="" '
        f'xmlns:dc="http://purl.org/dc/elements/1.1/" dc:source="Åse" {attributes}>{elements}</rdf:Description>'
        '</rdf:RDF></x:xmpmeta><?xpacket end="w"?>'
    ).encode()


def camera_exif(orientation=1):
    exif = Image.Exif()
    exif.update({271: "Maker", 272: "Model 7", 274: orientation})
    exif[0x8769] = {36867: "2020:01:02 03:04:05", 34855: 400}
    exif[0x8825] = {1: "N", 2: (51.0, 30.0, 12.5)}
    return exif


def with_segments(jpeg, *segments):
    """A JPEG with (marker, body) pairs put in after its start."""
    return jpeg[:2] + b"".join(struct.pack(">BBH", 255, m, len(body) + 2) + body for m, body in segments) + jpeg[2:]


def chunk(name, body):
    return struct.pack(">I4s", len(body), name) + body + struct.pack(">I", zlib.crc32(name + body))


def with_chunks(png, *chunks):
    """A PNG with (name, body) pairs put in after its header."""
    return png[:33] + b"".join(chunk(*pair) for pair in chunks) + png[33:]


def resource(number, value):
    return struct.pack(">4sHHI", b"8BIM", number, 0, len(value)) + value + bytes(len(value) % 2)


def dataset(number, value):
    return struct.pack(">BBBH", 0x1C, 2, number, len(value)) + value


def directory(start, entries, following=0):
    """A little-endian tag directory at `start`, followed by its values. Entries are (tag, type, bytes)."""
    table, values, at = b"", b"", start + 6 + 12 * len(entries)
    for tag, kind, value in entries:
        inline = value.ljust(4, b"\0") if len(value) <= 4 else struct.pack("<I", at + len(values))
        table += struct.pack("<HHI", tag, kind, len(value) // {3: 2, 4: 4}.get(kind, 1)) + inline
        values += value if len(value) > 4 else b""
    return struct.pack("<H", len(entries)) + table + struct.pack("<I", following) + values


def raw_profile(name, data):
    return b"zTXt", b"Raw profile type %b\0\0" % name + zlib.compress(
        b"\n%b\n%8d\n" % (name, len(data)) + data.hex("\n", -36).encode()
    )


def grey_profile(gamma):
    white = b"XYZ " + struct.pack(">4x3i", 63190, 65536, 54061)
    tags = {b"wtpt": white, b"kTRC": b"curv" + struct.pack(">4xIH2x", 1, round(256 * gamma))}
    table = struct.pack(">I4sII4sII", 2, b"wtpt", 156, 20, b"kTRC", 176, 16)
    header = struct.pack(">I4xI4s4s4s12x4s28x12s48x", 192, 0x02100000, b"mntr", b"GRAY", b"XYZ ", b"acsp", white[8:])
    return header + table + b"".join(tags.values())


HDRGM = 'xmlns:hdrgm="http://ns.adobe.com/hdr-gain-map/1.0/" hdrgm:Version="1.0" '
GAINS = 'hdrgm:GainMapMin="0" hdrgm:GainMapMax="2" hdrgm:HDRCapacityMin="0" hdrgm:HDRCapacityMax="2"'
APPLE = "<apdi:AuxiliaryImageType>urn:com:apple:photo:2020:aux:hdrgainmap</apdi:AuxiliaryImageType>"


def ultra_hdr(pixels, gain, *, apple=False, **options):
    """A JPEG and its gain map. The index that should join them is missing, as after some editors."""
    packet = xmp(elements=APPLE) if apple else xmp(HDRGM + GAINS)
    first = encoded(pixels, "JPEG", quality=95, xmp=xmp("" if apple else HDRGM), **options)
    return first + encoded(gain, "JPEG", quality=95, xmp=packet)


def depth_photo(pixels, depth, more=""):
    names = 'xmlns:GDepth="http://ns.google.com/photos/1.0/depthmap/" GDepth:Near="1.5" GDepth:Mime="image/png"'
    data = base64.b64encode(encoded(depth, "PNG")).decode()
    return encoded(pixels, "JPEG", xmp=xmp(f'{names} GImage:Mime="image/jpeg" GDepth:Data="{data}" {more}'))
